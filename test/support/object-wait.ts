// The reconciler's wait for the objects that it has applied, judged as upstream kstatus judges them.
import type { Api, KubeObject } from "./api.ts";
import { conditionOf } from "./conditions.ts";
import type { Outcomes } from "./reconciler.ts";
import { watchAll } from "./watch-all.ts";

type Outcome = "Succeeded" | "Failed" | "Timeout";

const succeededIf = (done: unknown): Outcome => (done ? "Succeeded" : "Timeout");

/** What the reconciler would record if it stopped waiting now. Objects of any other kind have succeeded. */
const OUTCOMES: Record<string, (object: KubeObject) => Outcome> = {
  Deployment(object) {
    const reason = conditionOf(object, "Progressing")?.reason;
    if (reason === "ProgressDeadlineExceeded") return "Failed";
    const { replicas, updatedReplicas, availableReplicas } = object.status;
    const counted = [replicas, updatedReplicas, availableReplicas].every((count = 0) => count === object.spec.replicas);
    return succeededIf(counted && reason === "NewReplicaSetAvailable");
  },
  StatefulSet: ({ spec, status }) =>
    succeededIf(status.readyReplicas === spec.replicas && status.currentRevision === status.updateRevision),
  DaemonSet: ({ status }) =>
    succeededIf(
      [status.numberAvailable, status.updatedNumberScheduled].every((n) => n === status.desiredNumberScheduled),
    ),
  ReplicaSet: ({ spec, status }) => succeededIf(status.availableReplicas === spec.replicas),
  Pod: (pod) => succeededIf(conditionOf(pod, "Ready")?.status === "True"),
  PersistentVolumeClaim: ({ status }) => succeededIf(status.phase === "Bound"),
};

function outcomeOf(object: KubeObject): Outcome {
  const { generation } = object.metadata;
  const observed = !object.apiVersion.startsWith("apps/") || object.status.observedGeneration === generation;
  return observed ? OUTCOMES[object.kind]!(object) : "Timeout";
}

/** Waits until each object, all in one namespace, has succeeded or failed, or until `timeout` aborts. */
export async function waitForObjects(api: Api, objects: KubeObject[], timeout: AbortSignal): Promise<Outcomes> {
  const awaited = objects.filter(({ kind }) => kind in OUTCOMES);
  const outcomes = new Map(awaited.map((object): [KubeObject, Outcome] => [object, "Timeout"]));
  const done = new AbortController();
  const signal = AbortSignal.any([timeout, done.signal]);
  const ended = new Promise((resolve) => (signal.aborted ? resolve(0) : signal.addEventListener("abort", resolve)));

  function changed(object: KubeObject) {
    const declared = awaited.find(
      ({ kind, metadata }) => kind === object.kind && metadata.name === object.metadata.name,
    );
    if (declared) outcomes.set(declared, outcomeOf(object));
    if (![...outcomes.values()].includes("Timeout")) done.abort();
  }
  const kinds = new Map(awaited.map((object) => [object.kind, object]));
  for (const kind of kinds.values()) await watchAll(api, kind, { changed, deleted() {} }, signal);
  if (awaited.length > 0) await ended;
  return Object.fromEntries([...outcomes].map(([{ metadata }, reconcile]) => [metadata.name, { reconcile }]));
}
