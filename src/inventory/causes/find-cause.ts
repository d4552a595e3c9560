import { brief } from "../../kstatus/judgements.ts";
import { asObject, asObjects, asString, type JsonObject } from "../../util/json.ts";
import { diagnosePod, diagnosePods, diagnoseReplicaSet } from "./diagnose.ts";
import { equals, REVISION, type Workload } from "./workload.ts";

type Get = (path: string, query: Record<string, string>) => Promise<JsonObject>;

/** Objects in one answer. A Deployment keeps 10 old ReplicaSets by default. */
const PAGE = "50";

/**
 * Says why a workload is not healthy, from the Pods of its current revision or from its ReplicaSet. It makes at most
 * three list requests, all in the workload's namespace, and rejects if one of them does.
 */
export async function findCause(workload: Workload, get: Get): Promise<string | undefined> {
  const cause = await search(workload, get);
  return cause && brief(cause);
}

async function search(workload: Workload, get: Get): Promise<string | undefined> {
  const { kind, namespace, name, uid, selector } = workload;
  if (kind === "Pod") {
    const { items } = await get(`/api/v1/namespaces/${namespace}/pods`, { fieldSelector: `metadata.name=${name}` });
    return asObjects(items).map(diagnosePod)[0]?.text;
  }
  if (kind !== "Deployment") return fromPods(namespace, selector, uid, get);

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
  return fromPods(namespace, hash ? `${selector},${hash}` : selector, asString(metadata.uid), get);
}

async function fromPods(
  namespace: string,
  labelSelector: string,
  owner: string,
  get: Get,
): Promise<string | undefined> {
  const path = `/api/v1/namespaces/${namespace}/pods`;
  const page = await get(path, { labelSelector, limit: PAGE });
  const cause = diagnosePods(ownedBy(owner, page.items));
  if (cause || !asObject(page.metadata).continue) return cause;
  // Among many Pods the server can pick out those that do not run, though not those that crash.
  const fieldSelector = "status.phase!=Running,status.phase!=Succeeded";
  return diagnosePods(ownedBy(owner, (await get(path, { labelSelector, fieldSelector, limit: PAGE })).items));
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
