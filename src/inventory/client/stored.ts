// An inventory as a client has read it: the named group, and its shards if it has any.
import { parseGroup, type Group } from "../../configsync/group.ts";
import { mismatchedShards } from "../../configsync/join-shards.ts";
import { referenceKey, type ObjectReference } from "../../configsync/reference.ts";
import { namesShardOf } from "../../configsync/shards.ts";
import type { JsonObject } from "../../util/json.ts";
import { isPending, isWrittenByController, pendingEntry } from "./entries.ts";
import { referenceOf } from "./update-request.ts";

export interface StoredGroup {
  readonly object: JsonObject;
  readonly group: Group;
}

export interface StoredInventory {
  readonly root: StoredGroup | undefined;
  /** By name. It includes orphans: those that the named group does not list. */
  readonly shards: ReadonlyMap<string, StoredGroup>;
}

export interface StoredMember {
  readonly reference: ObjectReference;
  /** Its entry in `status.resourceStatuses`, wherever that is. */
  readonly entry: JsonObject | undefined;
}

export function storedGroup(object: JsonObject): StoredGroup {
  return { object, group: parseGroup(object) };
}

/** The names of the shards that the named group lists. Their label tells if someone has removed its annotation. */
export function listedShards({ root, shards }: StoredInventory): readonly string[] {
  if (!root || root.group.manifest) return root?.group.shardNames ?? [];
  return root.group.subgroups.filter(namesShardOf(root.group)).flatMap(({ name }) => (shards.has(name) ? name : []));
}

/** The named group and the shards that it lists. */
export function partsOf(stored: StoredInventory): Group[] {
  const parts = [stored.root, ...listedShards(stored).map((name) => stored.shards.get(name))];
  return parts.flatMap((part) => part?.group ?? []);
}

/** Every object of the inventory, by `referenceKey`. */
export function membersOf(stored: StoredInventory): Map<string, StoredMember> {
  const members = new Map<string, StoredMember>();
  for (const { items } of partsOf(stored)) {
    for (const item of items) {
      const key = referenceKey(item);
      if (!members.get(key)?.entry) members.set(key, { reference: referenceOf(item), entry: item.resourceStatus });
    }
  }
  return members;
}

/** Whether a status controller writes the inventory's status. */
export function hasController(stored: StoredInventory): boolean {
  return partsOf(stored).some(({ status }) => isWrittenByController(status));
}

/**
 * Whether the stored actuations may not be those of the commit that the named group gives: a call for another commit
 * was cut short, or someone else has rewritten a shard. `ownDigests` are those of the shards that this call has written.
 */
export function hasForeignActuations(stored: StoredInventory, ownDigests: ReadonlySet<string> = new Set()): boolean {
  const root = stored.root?.group;
  if (!root?.manifest) return listedShards(stored).length > 0;
  if (root.manifest.update) return root.manifest.update === "newCommit";
  const lookup = ({ name }: { name: string }): Group | undefined => stored.shards.get(name)?.group;
  return mismatchedShards(root, lookup).some((name) => {
    const shard = lookup({ name });
    return shard !== undefined && !ownDigests.has(shard.digest ?? "");
  });
}

/** An entry with nothing left in it of what was done to the object. */
export function resetEntry({ reference, entry }: StoredMember, controlled = false): JsonObject {
  return entry && isPending(entry, controlled) ? entry : pendingEntry(entry ?? reference);
}
