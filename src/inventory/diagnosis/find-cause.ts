import { brief } from "../../kstatus/results.ts";
import { asObject, asObjects, asString, type JsonObject } from "../../util/json.ts";
import { diagnosePod, diagnosePods, diagnoseReplicaSet, isUnready } from "./diagnose.ts";
import { diagnoseOwnerEvents, diagnosePodEvents, stuckPod } from "./events.ts";
import { equals, REVISION, type Workload } from "./workload.ts";

type Get = (path: string, query: Record<string, string>) => Promise<JsonObject>;

/** The `limit` of each list request. A Deployment keeps 10 old ReplicaSets by default. */
const PAGE = "50";

/** Kinds that have no ReplicaFailure condition, and report a failure to create a Pod only in an Event. */
const WITHOUT_REPLICA_FAILURE = new Set(["StatefulSet", "DaemonSet", "Job"]);

/**
 * Says why a workload is not healthy, from the Pods of its current revision or from its ReplicaSet. It makes at most
 * four list requests, all in the workload's namespace, and rejects if one of them does.
 */
export async function findCause(workload: Workload, get: Get): Promise<string | undefined> {
  const cause = await search(workload, get);
  return cause && brief(cause);
}

async function search(workload: Workload, get: Get): Promise<string | undefined> {
  const { kind, namespace, name, uid, selector } = workload;
  if (kind === "Pod") {
    const { items } = await get(`/api/v1/namespaces/${namespace}/pods`, { fieldSelector: `metadata.name=${name}` });
    const [pod] = asObjects(items).filter(isUnready);
    return pod && (diagnosePod(pod)?.text ?? diagnosePodEvents(pod, await warnings(namespace, uid, get)));
  }
  if (kind !== "Deployment") return fromPods(workload, get);

  const { items } = await get(`/apis/apps/v1/namespaces/${namespace}/replicasets`, {
    labelSelector: selector,
    limit: PAGE,
  });
  const replicaSet = currentReplicaSet(workload, ownedBy(uid, items));
  if (!replicaSet) return undefined;
  const metadata = asObject(replicaSet.metadata);
  const failure = diagnoseReplicaSet(replicaSet);
  if (failure) return `replicaset ${asString(metadata.name)} ${failure}`;
  const hash = equals("pod-template-hash", asObject(metadata.labels)["pod-template-hash"]);
  const narrowed = hash ? `${selector},${hash}` : selector;
  return fromPods({ ...workload, selector: narrowed, uid: asString(metadata.uid) }, get);
}

async function fromPods({ kind, namespace, selector, uid }: Workload, get: Get): Promise<string | undefined> {
  const path = `/api/v1/namespaces/${namespace}/pods`;
  const query = { labelSelector: selector, limit: PAGE };
  const page = await get(path, query);
  const pods = ownedBy(uid, page.items);
  if (!diagnosePods(pods) && asObject(page.metadata).continue) {
    // There are more Pods than one page. A field selector can find those not running, but not those crash-looping.
    const fieldSelector = "status.phase!=Running,status.phase!=Succeeded";
    pods.push(...ownedBy(uid, (await get(path, { ...query, fieldSelector })).items));
  }
  const cause = diagnosePods(pods);
  if (cause) return cause;

  const stuck = stuckPod(pods);
  if (!stuck) {
    return WITHOUT_REPLICA_FAILURE.has(kind)
      ? diagnoseOwnerEvents(pods, await warnings(namespace, uid, get))
      : undefined;
  }
  const metadata = asObject(stuck.metadata);
  const fromEvents = diagnosePodEvents(stuck, await warnings(namespace, asString(metadata.uid), get));
  return fromEvents && `pod ${asString(metadata.name)} ${fromEvents}`;
}

async function warnings(namespace: string, uid: string, get: Get): Promise<JsonObject[]> {
  // The uid is put in a field selector, so it must not contain selector syntax.
  if (!/^[\w-]+$/.test(uid)) return [];
  const fieldSelector = `involvedObject.uid=${uid},type=Warning`;
  return asObjects((await get(`/api/v1/namespaces/${namespace}/events`, { fieldSelector, limit: PAGE })).items);
}

function currentReplicaSet({ revision }: Workload, replicaSets: JsonObject[]): JsonObject | undefined {
  const revisionOf = ({ metadata }: JsonObject): number =>
    Number(asString(asObject(asObject(metadata).annotations)[REVISION]));
  const wanted = revision === "" ? Math.max(...replicaSets.map(revisionOf)) : Number(revision);
  return replicaSets.find((replicaSet) => revisionOf(replicaSet) === wanted);
}

/** Leaves out what another controller owns, since selectors may overlap. */
function ownedBy(uid: string, items: unknown): JsonObject[] {
  return asObjects(items).filter(({ metadata }) =>
    asObjects(asObject(metadata).ownerReferences).every((owner) => owner.controller !== true || owner.uid === uid),
  );
}
