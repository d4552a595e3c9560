import type { Json, Ref } from "../cluster/kinds.ts";
import type { Store } from "../cluster/store.ts";

export const refOf = ({ apiVersion, kind, metadata }: Json): Ref => ({
  group: apiVersion.includes("/") ? apiVersion.split("/")[0] : "",
  kind,
  namespace: metadata.namespace,
  name: metadata.name,
});

export const ownerOf = (object: Json): Json => object.metadata.ownerReferences[0];

export function ownerReferences({ apiVersion, kind, metadata: { name, uid } }: Json): Json[] {
  return [{ apiVersion, kind, name, uid, controller: true }];
}

/** The objects of a kind that an owner controls, oldest first, but for those that are terminating. */
export function ownedBy(store: Store, owner: Json, kind: "ReplicaSet" | "Pod"): Json[] {
  return store
    .all(kind)
    .map(({ object }) => object)
    .filter((object) => ownerOf(object).uid === owner.metadata.uid && !object.metadata.deletionTimestamp);
}
