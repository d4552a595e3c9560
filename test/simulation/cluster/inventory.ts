// A group together with its shards, as the checks read it.
import { SOURCE_COMMIT } from "../world/catalog.ts";
import { GROUP, type Json, type Ref } from "./kinds.ts";
import type { Store } from "./store.ts";

const MANIFEST = "config-sync-stabilizer/shards";

export const groupRef = (name: string): Ref => (name === GROUP.name ? GROUP : { ...GROUP, name });

export const isSharded = (group: Json) => group?.metadata.annotations?.[MANIFEST] !== undefined;

/** The shards that a version of the group lists, as they were at a revision. */
export function shardsOf(store: Store, group: Json, revision = store.revision): Json[] {
  return (group?.spec.subgroups ?? []).flatMap(({ name }: Json) => {
    const version = store.versions(groupRef(name)).findLast((each) => each.revision <= revision);
    return version && version.type !== "DELETED" ? [version.object] : [];
  });
}

/** The group, with the objects and entries of its shards as its own. */
export function inventoryOf(store: Store, group = store.get(GROUP), revision = store.revision): Json {
  if (!isSharded(group)) return group;
  const parts = [group, ...shardsOf(store, group, revision)];
  const resources = parts.flatMap(({ spec }) => spec.resources ?? []);
  const resourceStatuses = parts.flatMap(({ status }) => status?.resourceStatuses ?? []);
  return { ...group, spec: { ...group.spec, resources }, status: { ...group.status, resourceStatuses } };
}

const observedIn = ({ status }: Json) => [status?.observedGeneration, status?.observedGenerations?.reconciler];

/** A client that merges shards back has its entries in place two generations before it closes the lock-step. */
export function isMerging(group: Json): boolean {
  const { annotations = {}, generation } = group.metadata;
  const observed = observedIn(group);
  return SOURCE_COMMIT in annotations && observed.includes(generation - 2) && !observed.includes(generation);
}

/** In this world, only a change of members changes a plain group's spec. An older reconciler's generation lags behind it. */
export function isInStep(group: Json): boolean {
  const { metadata, spec, status } = group;
  const names = (entries: Json[] = []) =>
    entries
      .map(({ name }) => name)
      .sort()
      .join();
  // An empty status for an empty spec counts, whatever the generations.
  const merging = isMerging(group) && spec.resources?.length > 0;
  if (!isSharded(group) && !merging && names(spec.resources) === names(status?.resourceStatuses)) return true;
  return observedIn(group).includes(metadata.generation);
}
