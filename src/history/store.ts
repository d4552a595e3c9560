// The RolloutHistory object in the cluster: whose it is, and how it is read and written.
import { FIELD_MANAGER, kindIn, SYNCS, type SyncKind } from "../configsync/names.ts";
import type { Api } from "../kube/api.ts";
import { ApiError } from "../kube/errors.ts";
import { apiVersionOf, identityOf, pathOf, type NamespacedName, type Resource } from "../kube/resource.ts";
import type { Sync } from "../stabilizing/sync.ts";
import { asObject, asObjects, asString, type JsonObject } from "../util/json.ts";
import { SIZE_LIMIT, sizeOf, withinLimits } from "./limits.ts";
import { EMPTY_HISTORY, lastGoodOf, parseHistory, type History } from "./record.ts";

export const HISTORIES: Resource = {
  group: "config-sync-stabilizer.io",
  version: "v1alpha1",
  kind: "RolloutHistory",
  plural: "rollouthistories",
  namespaced: true,
};

export const HOW_TO_INSTALL = "kubectl apply -k manifests/history";

/** For what the server adds to the metadata. */
const SERVER_METADATA = 2048;
const REQUEST_TIMEOUT = 20_000;

export type Owner = Pick<Sync, "kind" | "namespace" | "name" | "uid">;

/** The sync that a record says it is about. The uid is empty if it has been orphaned, or restored from a backup. */
export function ownerOf(object: JsonObject): Owner {
  const { namespace, name } = identityOf(object);
  const reference = asObjects(asObject(object.metadata).ownerReferences).find(refersToSync);
  const kind = (reference?.kind as SyncKind | undefined) ?? kindIn(namespace);
  return { kind, namespace, name, uid: asString(reference?.uid) };
}

/** False for the record of an earlier sync of the same name, which the garbage collector has yet to delete. */
export function belongsTo(owner: Owner, sync: Owner): boolean {
  return owner.uid === "" || owner.uid === sync.uid;
}

/** What a sync's next write builds on. */
export function historyFor(sync: Owner, stored: JsonObject | undefined): History {
  const owner = stored && ownerOf(stored);
  if (!stored || !owner || !belongsTo(owner, sync)) return EMPTY_HISTORY;
  const history = parseHistory(stored);
  // An orphan may come from another cluster, whose resource versions mean nothing here.
  return owner.uid === "" ? { ...history, observedResourceVersion: "" } : history;
}

/** The object to store. All that we do not write, such as labels and unknown fields, stays as it was read. */
export function objectFor(sync: Owner, stored: JsonObject | undefined, history: History): JsonObject {
  const { kind, namespace, name, uid } = sync;
  // Left out of an update, `managedFields` stay as the server has them.
  const { managedFields, ...metadata } = asObject(stored?.metadata);
  const others = asObjects(metadata.ownerReferences).filter((reference) => !refersToSync(reference));
  const owner = { apiVersion: apiVersionOf(SYNCS[kind]), kind, name, uid };
  const ownerReferences = stored && ownerOf(stored).uid === uid ? metadata.ownerReferences : [...others, owner];
  const object = {
    ...stored,
    apiVersion: apiVersionOf(HISTORIES),
    kind: HISTORIES.kind,
    metadata: { ...metadata, namespace, name, ownerReferences },
    ...history,
    failingSince: history.failingSince,
    lastGood: lastGoodOf(history.rollouts)?.commit,
    rollouts: [],
    notifications: undefined,
  };
  // If others have filled the object, giving up our half of it would not make it fit.
  const ours = Math.max(SIZE_LIMIT - SERVER_METADATA - sizeOf({ object, managedFields }), SIZE_LIMIT / 2);
  const { notifications } = history;
  const room = Math.max(ours - sizeOf({ notifications }), SIZE_LIMIT / 8);
  return { ...object, notifications, rollouts: withinLimits(history.rollouts, room) };
}

function refersToSync({ apiVersion, kind }: JsonObject): boolean {
  return Object.values(SYNCS).some((sync) => kind === sync.kind && asString(apiVersion).startsWith(`${sync.group}/`));
}

/** Undefined if the sync has no record. Rejects with a 404 if the CRD is not installed. */
export async function getRecord(api: Api, named: NamespacedName, signal: AbortSignal): Promise<JsonObject | undefined> {
  try {
    const path = pathOf(HISTORIES, named.namespace, named.name);
    return await api.request({ path, timeout: REQUEST_TIMEOUT, signal });
  } catch (error) {
    if (isNotFound(error)) return undefined;
    throw error;
  }
}

/** Whether an object is missing. For a kind that it does not serve, the server answers 404 with no such reason. */
export function isNotFound(error: unknown): boolean {
  return error instanceof ApiError && error.code === 404 && error.reason === "NotFound";
}

/** Creates the object, or replaces the version that it was made from. Either fails with 409 if someone came first. */
export async function putRecord(api: Api, object: JsonObject, signal: AbortSignal): Promise<void> {
  const { namespace, name, resourceVersion } = identityOf(object);
  await api.request({
    method: resourceVersion ? "PUT" : "POST",
    path: pathOf(HISTORIES, namespace, resourceVersion ? name : undefined),
    query: { fieldManager: FIELD_MANAGER },
    body: object,
    timeout: REQUEST_TIMEOUT,
    signal,
  });
}
