import { describe, expect, test } from "vitest";
import { diagnosePods, diagnoseReplicaSet } from "./diagnose.ts";
import { diagnoseOwnerEvents, diagnosePodEvents } from "./events.ts";
import { workloadOf } from "./workload.ts";

const pod = (status, name = "web-1", extra = {}) => ({ metadata: { name, ...extra }, status });
const container = (state, lastState = {}) => ({
  containerStatuses: [{ name: "app", image: "app:2", state, lastState }],
});
const waiting = (reason: string, message = "") => ({ waiting: { reason, message } });
const terminated = (exitCode: number, reason = "Error") => ({ terminated: { exitCode, reason } });

describe("a cause", () => {
  test.each([
    [terminated(3), "pod web-1 CrashLoopBackOff: container app stopped with exit code 3"],
    [terminated(0, "Completed"), "pod web-1 CrashLoopBackOff: container app stopped with exit code 0"],
    [terminated(137, "OOMKilled"), "pod web-1 OOMKilled: container app ran out of memory (exit code 137)"],
  ])("stays the same throughout a crash loop of %j", (end, cause) => {
    const states = [
      container(end),
      container({ running: {} }, end),
      container(waiting("CrashLoopBackOff", "back-off 40s"), end),
    ];
    expect(states.map((status) => diagnosePods([pod(status)]))).toEqual([cause, cause, cause]);
  });

  test("stays the same between pulls of a missing image", () => {
    const error =
      'failed to pull and unpack image "registry.example/denied/app:2": registry.example/library/app:2: not found';
    const states = [
      waiting("ErrImagePull", error),
      waiting("ImagePullBackOff", `Back-off pulling image "app:2": ErrImagePull: ${error}`),
    ];
    for (const state of states)
      expect(diagnosePods([pod(container(state))])).toBe("pod web-1 ImagePullBackOff: app:2 not found");
  });

  test("keeps the kubelet's message if it is not recognised", () => {
    const state = waiting("ImagePullBackOff", "disk is full");
    expect(diagnosePods([pod(container(state))])).toBe(
      "pod web-1 ImagePullBackOff: app:2 cannot be pulled: disk is full",
    );
  });

  test.each([
    [
      container(waiting("CreateContainerConfigError", 'secret "db" not found')),
      'CreateContainerConfigError: secret "db" not found',
    ],
    [
      { initContainerStatuses: [{ name: "migrate", state: terminated(1) }], ...container(waiting("PodInitializing")) },
      "CrashLoopBackOff: init container migrate stopped with exit code 1",
    ],
    [
      {
        conditions: [
          {
            type: "PodScheduled",
            status: "False",
            reason: "Unschedulable",
            message: "0/3 nodes are available: 3 Insufficient cpu. preemption: 0/3",
          },
        ],
      },
      "Unschedulable: 0/3 nodes are available: 3 Insufficient cpu",
    ],
    [
      { phase: "Failed", reason: "Evicted", message: "low on disk", ...container(terminated(137)) },
      "Evicted: low on disk",
    ],
  ])("%# is found", (status, cause) => {
    expect(diagnosePods([pod(status)])).toBe(`pod web-1 ${cause}`);
  });

  test("is not found in Pods that are starting, have recovered or are terminating", () => {
    const pods = [
      pod({
        initContainerStatuses: [{ name: "migrate", state: terminated(0) }],
        ...container(waiting("ContainerCreating")),
      }),
      pod({ conditions: [{ type: "Ready", status: "True" }], ...container({ running: {} }, terminated(1)) }),
      pod(container(terminated(143)), "web-3", { deletionTimestamp: "2025-01-01T00:00:00Z" }),
    ];
    expect(diagnosePods(pods)).toBeUndefined();
  });

  test("names the same Pod in any order", () => {
    const pods = ["b", "a", "c"].map((name) => pod(container(terminated(1)), name));
    for (const order of [pods, pods.toReversed()]) expect(diagnosePods(order)).toMatch(/^pod a /);
  });

  test("of quota leaves out what changes between attempts", () => {
    const message =
      'pods "web-1-x7" is forbidden: exceeded quota: small, requested: pods=1, used: pods=2, limited: pods=2';
    const status = { conditions: [{ type: "ReplicaFailure", status: "True", reason: "FailedCreate", message }] };
    expect(diagnoseReplicaSet({ status })).toBe(
      "FailedCreate: exceeded quota: small, requested: pods=1, limited: pods=2",
    );
  });
});

describe("a workload", () => {
  const statefulSet = (selector, status = {}, namespace = "shop") => ({
    apiVersion: "apps/v1",
    kind: "StatefulSet",
    metadata: { namespace, name: "db", generation: 2 },
    spec: { selector },
    status: { observedGeneration: 2, updateRevision: "db-7f", ...status },
  });
  const matchLabels = { app: "db" };

  test("selects its current revision", () => {
    const matchExpressions = [
      { key: "example.com/tier", operator: "In", values: ["a", "b"] },
      { key: "canary", operator: "DoesNotExist" },
    ];
    expect(workloadOf(statefulSet({ matchLabels, matchExpressions }))?.selector).toBe(
      "app=db,example.com/tier in (a,b),!canary,controller-revision-hash=db-7f",
    );
  });

  test.each([
    ["an empty selector", statefulSet({})],
    ["a value with a comma", statefulSet({ matchLabels: { app: "db,other" } })],
    ["a key with an operator", statefulSet({ matchLabels: { "app!": "db" } })],
    ["a revision with a bracket", statefulSet({ matchLabels }, { updateRevision: "a)" })],
    ["a namespace with a slash", statefulSet({ matchLabels }, {}, "a/../b")],
    ["a generation that is not observed", statefulSet({ matchLabels }, { observedGeneration: 1 })],
    ["another group's kind", { ...statefulSet({ matchLabels }), apiVersion: "example.com/v1" }],
  ])("is undefined with %s", (_, object) => {
    expect(workloadOf(object)).toBeUndefined();
  });
});

describe("a cause in Events", () => {
  const at = (minute: number) => new Date(minute * 60_000).toISOString();
  const event = (reason: string, message: string, minute = 1) => ({ reason, message, lastTimestamp: at(minute) });
  const mount = (name: string, minute: number) =>
    event("FailedMount", `MountVolume.SetUp failed for volume "${name}" : configmap "${name}" not found`, minute);
  const creating = pod(container(waiting("ContainerCreating")));

  test("stays the same while two volumes fail in turn, and changes when one is fixed", () => {
    const general = event("FailedMount", "Unable to attach or mount volumes: timed out waiting for the condition", 5);
    const cause = (name: string) => `FailedMount: volume "${name}": configmap "${name}" not found`;
    expect(diagnosePodEvents(creating, [mount("a", 2), mount("b", 1), general])).toBe(cause("a"));
    expect(diagnosePodEvents(creating, [mount("b", 3), mount("a", 2), general])).toBe(cause("a"));
    expect(diagnosePodEvents(creating, [mount("a", 2), mount("b", 30)])).toBe(cause("b"));
  });

  test("ignores volume failures once the sandbox is ready", () => {
    const conditions = [{ type: "PodReadyToStartContainers", status: "True" }];
    expect(diagnosePodEvents(pod({ ...creating.status, conditions }), [mount("a", 1)])).toBeUndefined();
  });

  test("names a failing probe without its output", () => {
    const probe = event("Unhealthy", "Readiness probe failed: password=hunter2");
    expect(diagnosePodEvents(pod(container({ running: {} })), [mount("a", 2), probe])).toBe(
      "Unhealthy: Readiness probe failed",
    );
  });

  test("ignores a quota failure once a Pod has been created since", () => {
    const quota = [event("FailedCreate", 'Error creating: pods "db-x" is forbidden: exceeded quota: q', 5)];
    const created = (minute: number) => [pod({}, "db-0", { creationTimestamp: at(minute) })];
    expect(diagnoseOwnerEvents(created(5), quota)).toBe("FailedCreate: exceeded quota: q");
    expect(diagnoseOwnerEvents(created(6), quota)).toBeUndefined();
  });
});
