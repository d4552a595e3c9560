import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { expand } from "../../test/reference/shorthand.ts";
import { computeStatus } from "./compute-status.ts";
import { compute } from "./compute.ts";
import { isStatusless } from "./statusless.ts";

const CREATED = Date.parse("2025-01-01T00:00:00Z");
const now = CREATED + 3_600_000;

function make(type: string, { metadata = {}, ...rest }: any = {}) {
  const [apiVersion, kind] = type.split(" ");
  return expand({
    apiVersion,
    kind,
    metadata: { name: "web", generation: 2, creationTimestamp: "2025-01-01T00:00:00Z", ...metadata },
    ...rest,
  });
}

const rolledOut = {
  replicas: 3,
  updatedReplicas: 3,
  readyReplicas: 3,
  availableReplicas: 3,
  conditions: ["Available=True"],
};
const deployment = (status = {}, spec = {}, type = "apps/v1 Deployment") =>
  make(type, { spec: { replicas: 3, ...spec }, status: { ...rolledOut, ...status } });
const statefulSet = (status = {}, updateStrategy = {}) =>
  deployment({ currentReplicas: 3, ...status }, { updateStrategy }, "apps/v1 StatefulSet");
const nodes = {
  desiredNumberScheduled: 2,
  currentNumberScheduled: 2,
  updatedNumberScheduled: 2,
  numberAvailable: 2,
  numberReady: 2,
};
const daemonSet = (status = {}, spec = {}) =>
  make("apps/v1 DaemonSet", { spec, status: { observedGeneration: 2, ...nodes, ...status } });
const job = (conditions: string[], spec = {}) =>
  make("batch/v1 Job", { spec, status: { startTime: "2025-01-01T00:00:00Z", conditions } });
const withConditions = (type: string, ...conditions: string[]) => make(type, { status: { conditions } });
const pod = (status) => make("v1 Pod", { status });
const HPA = "autoscaling/v2 HorizontalPodAutoscaler";
const CRD = "apiextensions.k8s.io/v1 CustomResourceDefinition";
const balancer = { type: "LoadBalancer", clusterIP: "10.0.0.1" };

describe("built-in kinds, by kstatus alone and by default", () => {
  test.each([
    ["a Deployment that is rolled out", deployment(), "Current", "Current"],
    ["a Deployment with an unobserved generation", deployment({ observedGeneration: 1 }), "InProgress", "InProgress"],
    ["a Deployment with an old replica", deployment({ replicas: 4 }), "InProgress", "InProgress"],
    ["a Deployment that is not all updated", deployment({ updatedReplicas: 2 }), "InProgress", "InProgress"],
    [
      "a Deployment with a deadline and no Progressing",
      deployment({}, { progressDeadlineSeconds: 600 }),
      "InProgress",
      "InProgress",
    ],
    [
      "a Deployment past its deadline",
      deployment({ conditions: ["Progressing=False/ProgressDeadlineExceeded"] }),
      "Failed",
      "Failed",
    ],
    [
      "a Deployment of the extensions group",
      deployment({ readyReplicas: 0 }, {}, "extensions/v1beta1 Deployment"),
      "InProgress",
      "InProgress",
    ],
    ["a count that is a string", deployment({ readyReplicas: "3" }), "InProgress", "InProgress"],
    ["a generation that is a string", deployment({ observedGeneration: "2" }), "Unknown", "Unknown"],
    [
      "a condition whose status is a boolean",
      deployment({ conditions: [{ type: "Available", status: true }] }),
      "Unknown",
      "Unknown",
    ],
    [
      "a StatefulSet between revisions",
      statefulSet({ currentRevision: "a", updateRevision: "b" }),
      "InProgress",
      "InProgress",
    ],
    [
      "a StatefulSet at its partition",
      statefulSet({ updatedReplicas: 1, updateRevision: "b" }, { rollingUpdate: { partition: 2 } }),
      "Current",
      "Current",
    ],
    [
      "an OnDelete StatefulSet that is not ready",
      statefulSet({ readyReplicas: 1 }, { type: "OnDelete" }),
      "Current",
      "InProgress",
    ],
    [
      "a ReplicaSet that cannot create Pods",
      withConditions("apps/v1 ReplicaSet", "ReplicaFailure=True"),
      "InProgress",
      "InProgress",
    ],
    ["a DaemonSet on every node", daemonSet(), "Current", "Current"],
    ["a DaemonSet that was never observed", daemonSet({ observedGeneration: undefined }), "InProgress", "InProgress"],
    [
      "an OnDelete DaemonSet with old Pods",
      daemonSet({ updatedNumberScheduled: 0 }, { updateStrategy: { type: "OnDelete" } }),
      "InProgress",
      "Current",
    ],
    ["a running Job", job([]), "Current", "InProgress"],
    ["a complete Job", job(["Complete=True"]), "Current", "Current"],
    ["a failed Job", job(["Failed=True"]), "Failed", "Failed"],
    ["a Job that was given up", job(["FailureTarget=True"]), "Current", "Failed"],
    ["a suspended Job", make("batch/v1 Job", { spec: { suspend: true } }), "InProgress", "Current"],
    ["a suspended Job that had failed", job(["Failed=True"], { suspend: true }), "Failed", "Failed"],
    ["a failed Pod", pod({ phase: "Failed" }), "Current", "Failed"],
    ["a Pod in an unknown phase", pod({ phase: "Unknown" }), "Unknown", "Unknown"],
    [
      "a crashing Pod",
      pod({
        phase: "Running",
        containerStatuses: [{ name: "app", state: { waiting: { reason: "CrashLoopBackOff" } } }],
      }),
      "Failed",
      "Failed",
    ],
    ["a LoadBalancer with no address", make("v1 Service", { spec: balancer }), "Current", "InProgress"],
    [
      "a LoadBalancer with one",
      make("v1 Service", { spec: balancer, status: { loadBalancer: { ingress: [{ ip: "192.0.2.1" }] } } }),
      "Current",
      "Current",
    ],
    ["a ClusterIP Service", make("v1 Service"), "Current", "Current"],
    ["an Ingress with no address", make("networking.k8s.io/v1 Ingress"), "Current", "InProgress"],
    [
      "an APIService with no endpoints",
      withConditions("apiregistration.k8s.io/v1 APIService", "Available=False"),
      "Current",
      "InProgress",
    ],
    [
      "an autoscaler at its limit",
      withConditions(HPA, "AbleToScale=True/SucceededRescale", "ScalingLimited=True"),
      "Current",
      "Current",
    ],
    [
      "an autoscaler of a workload at zero",
      withConditions(HPA, "AbleToScale=True", "ScalingActive=False/ScalingDisabled"),
      "Current",
      "Current",
    ],
    [
      "an autoscaler with no metric",
      withConditions(HPA, "AbleToScale=True", "ScalingActive=False/FailedGetResourceMetric"),
      "Current",
      "InProgress",
    ],
    [
      "an autoscaler with a bad selector",
      withConditions(HPA, "AbleToScale=True", "ScalingActive=False/InvalidSelector"),
      "Current",
      "Failed",
    ],
    [
      "an autoscaler in v1",
      make("autoscaling/v1 HorizontalPodAutoscaler", {
        metadata: {
          annotations: { "autoscaling.alpha.kubernetes.io/conditions": '[{"type":"AbleToScale","status":"True"}]' },
        },
      }),
      "Current",
      "Current",
    ],
    [
      "a budget that allows nothing",
      withConditions("policy/v1 PodDisruptionBudget", "DisruptionAllowed=False/InsufficientPods"),
      "Current",
      "Current",
    ],
    [
      "a budget that cannot count",
      withConditions("policy/v1 PodDisruptionBudget", "DisruptionAllowed=False/SyncFailed"),
      "Current",
      "InProgress",
    ],
    [
      "a claim that lost its volume",
      make("v1 PersistentVolumeClaim", { status: { phase: "Lost" } }),
      "InProgress",
      "Failed",
    ],
    ["a CRD that is installing", withConditions(CRD, "Established=False/Installing"), "InProgress", "InProgress"],
    ["a CRD whose names clash", withConditions(CRD, "NamesAccepted=False"), "Failed", "Failed"],
  ])("%s", (_, object, plain, corrected) => {
    expect([compute(object, { now, kstatusOnly: true }).status, compute(object, { now }).status]).toEqual([
      plain,
      corrected,
    ]);
  });

  test("a workload's message leads with what is ready", () => {
    expect(computeStatus(deployment({ replicas: 2, readyReplicas: 1 }))).toEqual({
      status: "InProgress",
      message: "1/3 ready",
      basis: "kstatus",
      field: "status.readyReplicas",
    });
  });

  test("an unschedulable Pod fails after 15 s by kstatus alone, and otherwise waits for a node", () => {
    const unschedulable = pod({ phase: "Pending", conditions: ["PodScheduled=False/Unschedulable"] });
    expect(compute(unschedulable, { now: CREATED + 14_999, kstatusOnly: true })).toMatchObject({
      status: "InProgress",
      next: { at: CREATED + 15_000, result: { status: "Failed" } },
    });
    expect(compute(unschedulable, { now: CREATED + 14_999 }).next).toBeUndefined();
    expect(computeStatus(unschedulable, { now: new Date(CREATED + 15_000) }).status).toBe("InProgress");
  });

  test.for([
    [{ replicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2 }, "Current", /^paused, with every/],
    [{ replicas: 2, updatedReplicas: 0, readyReplicas: 2, availableReplicas: 2 }, "InProgress", /^paused; /],
    [{ replicas: 2, updatedReplicas: 2, readyReplicas: 1, availableReplicas: 1 }, "InProgress", /^paused; /],
  ] as const)("a paused Deployment with %j", ([counts, status, message]) => {
    const spec = { replicas: 2, paused: true, progressDeadlineSeconds: 600 };
    const conditions = [{ type: "Progressing", status: "Unknown", reason: "DeploymentPaused" }];
    const object = { apiVersion: "apps/v1", kind: "Deployment", metadata: { generation: 1 }, spec };
    const result = compute({ ...object, status: { observedGeneration: 1, conditions, ...counts } }, { now });
    expect(result).toMatchObject({ status, message: expect.stringMatching(message) });
  });

  test.for([
    [30, 0, "InProgress"],
    [30, 1, "Current"],
    [0, 0, "Current"],
  ] as const)(
    "a StatefulSet with minReadySeconds %d and %d available is %s",
    ([minReadySeconds, available, verdict]) => {
      const counts = { replicas: 1, readyReplicas: 1, currentReplicas: 1, availableReplicas: available };
      const object = { apiVersion: "apps/v1", kind: "StatefulSet", spec: { replicas: 1, minReadySeconds } };
      expect(compute({ ...object, status: counts }, { now }).status).toBe(verdict);
    },
  );

  test("only a complete Job with a TTL is expiring", () => {
    const ttl = { ttlSecondsAfterFinished: 0 };
    const jobs = [job(["Complete=True"], ttl), job(["Complete=True"]), job(["Failed=True"], ttl), job([], ttl)];
    expect(jobs.map((each) => compute(each, { now }).expiring)).toEqual([true, undefined, undefined, undefined]);
    for (const { metadata } of jobs) Object.assign(metadata, { deletionTimestamp: "2026-01-01T00:00:00Z" });
    expect(jobs.map((each) => compute(each, { now }).expiring)).toEqual([true, undefined, undefined, undefined]);
  });

  test("a claim waits for its first consumer only until a node is picked", () => {
    const claim = (annotations) =>
      make("v1 PersistentVolumeClaim", {
        metadata: { annotations },
        spec: { storageClassName: "late" },
        status: { phase: "Pending" },
      });
    expect(compute(claim({}), { now })).toMatchObject({
      status: "InProgress",
      ifFirstConsumer: { storageClass: "late", result: { status: "Current" } },
    });
    expect(compute(claim({ "volume.kubernetes.io/selected-node": "a" }), { now }).ifFirstConsumer).toBeUndefined();
  });

  test("healthy objects share one result object", () => {
    expect(compute(deployment(), { now })).toBe(compute(deployment(), { now }));
    expect(compute(make("v1 Secret"), { now })).toBe(compute(make("rbac.authorization.k8s.io/v1 Role"), { now }));
  });

  test("a kind is statusless only in its own group", () => {
    expect([isStatusless("", "Secret"), isStatusless("", "Service"), isStatusless("example.com", "Secret")]).toEqual([
      true,
      false,
      false,
    ]);
  });
});

describe("a sync in an inventory", () => {
  const syncing = (status: string, commit: string) => ({ type: "Syncing", status, commit });
  const errors = (commit: string, code = "2009") => ({ commit, errors: [{ code, errorMessage: "denied" }] });
  test.each([
    ["synced", { lastSyncedCommit: "a", conditions: [syncing("False", "a")] }, "Current"],
    [
      "synced, whatever its Stabilizing says",
      { lastSyncedCommit: "a", conditions: [syncing("False", "a"), "Stabilizing=False/Failed"] },
      "Current",
    ],
    ["in a periodic re-sync", { lastSyncedCommit: "a", conditions: [syncing("True", "a")] }, "Current"],
    ["synced, with no Syncing", { lastSyncedCommit: "a", source: { commit: "a" } }, "Current"],
    ["new", {}, "InProgress"],
    ["on a new commit", { lastSyncedCommit: "a", conditions: [syncing("True", "b")] }, "InProgress"],
    ["with an older commit's errors", { sync: errors("a"), conditions: [syncing("True", "b")] }, "InProgress"],
    ["retrying this commit's errors", { sync: errors("b"), conditions: [syncing("True", "b")] }, "Failed"],
    [
      "with a failed fetch",
      { lastSyncedCommit: "a", source: errors(""), conditions: [syncing("False", "a")] },
      "Failed",
    ],
    ["switching rendering", { rendering: errors("b", "2016"), conditions: [syncing("False", "b")] }, "InProgress"],
    ["Stalled and Reconciling", { conditions: ["Reconciling=True", "Stalled=True"] }, "Failed"],
    ["Stalled on an older spec", { observedGeneration: 1, conditions: ["Stalled=True"] }, "InProgress"],
  ])("%s", (_, status, expected) => {
    expect(compute(make("configsync.gke.io/v1beta1 RepoSync", { status }), { now }).status).toBe(expected);
  });
});

describe("the order of sources", () => {
  const rules = { has: () => true, compute: () => ({ status: "Failed", message: "", basis: "rule" }) as const };
  const deleted = { deletionTimestamp: "2025-01-01T00:00:00Z" };

  test.each([true, false])(
    "the annotation, then deletion, then the user's rule, with kstatusOnly %s",
    (kstatusOnly) => {
      const ignored = { ...deleted, annotations: { "config-sync-stabilizer/ignore": "true" } };
      const verdicts = [ignored, deleted, {}].map((metadata) =>
        compute(make("v1 Pod", { metadata }), { now, rules, kstatusOnly }),
      );
      expect(verdicts).toMatchObject([
        { status: "Current", basis: "ignored" },
        { status: "Terminating" },
        { basis: "rule" },
      ]);
    },
  );
});

describe("conditions for the group's status", () => {
  test("a failure carries Stalled", () => {
    expect(compute(job(["Failed=True"]), { now }).conditions).toMatchObject([
      { type: "Stalled", status: "True", reason: "JobFailed" },
    ]);
    expect(compute(pod({ phase: "Failed" }), { now }).conditions).toMatchObject([{ type: "Stalled", status: "True" }]);
  });

  test("a Config Connector object carries its own until it is Current", () => {
    const bucket = (condition: string) =>
      compute(withConditions("storage.cnrm.cloud.google.com/v1beta1 StorageBucket", condition), { now });
    expect(bucket("Ready=False/Updating").conditions).toMatchObject([
      { type: "Ready", status: "False", reason: "Updating" },
    ]);
    expect(bucket("Ready=True/UpToDate").conditions).toBeUndefined();
  });
});

test("a message is one short line, whatever the object says", () => {
  const condition = { type: "Ready", status: "False", message: `\u001b[2J\n${"x".repeat(100_000)}` };
  const { message } = compute(make("example.com/v1 Widget", { status: { conditions: [condition] } }), { now });
  expect(message).toBe(`\\u001b[2J ${"x".repeat(140)}…${"x".repeat(149)}`);
});

test("any JSON gets a verdict, and only a wrong type is Unknown", () => {
  const types = fc.constantFrom(
    "v1 Pod",
    "batch/v1 Job",
    HPA,
    "example.com/v1 Widget",
    "argoproj.io/v1 Rollout",
    "gateway.networking.k8s.io/v1 HTTPRoute",
    "configsync.gke.io/v1 RootSync",
  );
  const keys = fc.constantFrom(
    "conditions",
    "phase",
    "parents",
    "type",
    "status",
    "observedGeneration",
    "replicas",
    "error",
  );
  const fields = fc.object({
    key: keys,
    values: [fc.constantFrom("Ready", "True", "Failed", 1, null, true)],
    maxDepth: 3,
  });
  fc.assert(
    fc.property(types, fields, fields, (type, spec, status) => {
      const verdict = compute({ ...make(type), spec, status }, { now });
      if (verdict.status === "Unknown")
        expect(verdict.message).toMatch(/is not an? (list|string|integer|mapping)|its phase is/);
    }),
    { numRuns: 1000 },
  );
});
