import { describe, expect, test } from "vitest";
import { digest, podWith, STATES } from "../../../test/unit/pods.ts";
import { podsOfRevision, replicaSetSummaryOf, worstCause } from "./workload-pods.ts";
import { workloadOf } from "./workload.ts";

const matchLabels = { app: "db" };
const object = (kind, spec = {}, status = {}, metadata = {}) => ({
  apiVersion: kind === "Job" ? "batch/v1" : "apps/v1",
  kind,
  metadata: { namespace: "shop", name: "db", generation: 2, ...metadata },
  spec: { selector: { matchLabels }, ...spec },
  status: { observedGeneration: 2, updateRevision: "new", ...status },
});
const pod = (name, state, hash = "new", labels = {}) =>
  digest(podWith(state, { name, metadata: { labels: { "controller-revision-hash": hash, ...labels } } }));
const namesOf = (workload, pods) => podsOfRevision(workloadOf(workload)!, pods).map(({ name }) => name);

describe("a workload", () => {
  test("has a label selector for its Pods", () => {
    const matchExpressions = [
      { key: "example.com/tier", operator: "In", values: ["a", "b"] },
      { key: "canary", operator: "DoesNotExist" },
    ];
    expect(workloadOf(object("StatefulSet", { selector: { matchLabels, matchExpressions } }))?.selector).toBe(
      "app=db,example.com/tier in (a,b),!canary",
    );
  });

  test.each([
    ["an empty selector", object("StatefulSet", { selector: {} })],
    ["a value with a comma", object("StatefulSet", { selector: { matchLabels: { app: "db,other" } } })],
    ["a key with an operator", object("StatefulSet", { selector: { matchLabels: { "app!": "db" } } })],
    ["a namespace with a slash", object("StatefulSet", {}, {}, { namespace: "a/../b" })],
    ["another group's kind", { ...object("StatefulSet"), apiVersion: "example.com/v1" }],
  ])("is undefined with %s", (_, each) => {
    expect(workloadOf(each)).toBeUndefined();
  });

  test("has no revision until its controller has seen a new template", () => {
    const unobserved = object("StatefulSet", {}, { observedGeneration: 1 });
    expect(workloadOf(unobserved)?.revision).toBeUndefined();
    expect(workloadOf(unobserved, workloadOf(object("StatefulSet")))?.revision).toBe("new");
  });
});

describe("the Pods that count", () => {
  const pods = [
    pod("db-0", STATES.ready(), "old"),
    pod("db-1", STATES.crashed(), "old"),
    pod("db-2", STATES.starting()),
  ];

  test.for([
    ["a stuck one that blocks the update", {}, ["db-1"]],
    ["the new ones, when the controller replaces any", { podManagementPolicy: "Parallel" }, ["db-2"]],
    [
      "the new ones, when the stuck one is below the partition",
      { updateStrategy: { rollingUpdate: { partition: 2 } } },
      ["db-2"],
    ],
  ] as const)("for a StatefulSet are %s", ([, spec, names]) => {
    expect(namesOf(object("StatefulSet", spec), pods)).toEqual(names);
  });

  test("say that a blocking Pod must be deleted", () => {
    expect(worstCause(podsOfRevision(workloadOf(object("StatefulSet"))!, pods))?.message).toMatch(
      /exit code 1; .* so delete it$/,
    );
  });

  test("for a reverted DaemonSet include those that were never replaced", () => {
    const annotations = { "deprecated.daemonset.template.generation": "3" };
    const daemonSet = object(
      "DaemonSet",
      {},
      { updatedNumberScheduled: 2, currentNumberScheduled: 3 },
      { annotations },
    );
    const onNodes = ["good", "bad", "good"].map((hash, index) =>
      pod(`p${index + 1}`, STATES.ready(), hash, { "pod-template-generation": `${index + 1}` }),
    );
    expect(namesOf(daemonSet, onNodes)).toEqual(["p1", "p3"]);
  });

  test("for a Job are not stuck by crashing, but are by an absent image", () => {
    const judged = podsOfRevision(workloadOf(object("Job"))!, [pod("a", STATES.crashed()), pod("b", STATES.absent())]);
    expect(judged.map(({ stuck }) => stuck?.type)).toEqual([undefined, "imageAbsent"]);
  });

  test("give the same cause in any order", () => {
    const crashing = ["b", "a", "c"].map((name) => pod(name, STATES.crashed()));
    for (const order of [crashing, crashing.toReversed()]) {
      const all = [pod("0", STATES.rateLimited()), ...order];
      expect(worstCause(podsOfRevision(workloadOf(object("ReplicaSet"))!, all))?.object?.name).toBe("a");
    }
  });
});

test("a ReplicaSet's quota failure leaves out what changes between attempts", () => {
  const message =
    'pods "web-1-x7" is forbidden: exceeded quota: small, requested: pods=1, used: pods=2, limited: pods=2';
  const status = { conditions: [{ type: "ReplicaFailure", status: "True", reason: "FailedCreate", message }] };
  expect(replicaSetSummaryOf({ metadata: { name: "web-1" }, status }).failure).toEqual({
    reason: "FailedCreate",
    message: "exceeded quota: small, requested: pods=1, limited: pods=2",
    object: { kind: "ReplicaSet", name: "web-1" },
  });
});
