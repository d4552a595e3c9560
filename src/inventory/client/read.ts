// Reads an inventory together with its shards.
import { SHARDS_ANNOTATION, shardName, UNREADABLE_MANIFEST } from "../../configsync/shards.ts";
import { ApiError } from "../../kube/errors.ts";
import { identityOf, keyOf } from "../../kube/resource.ts";
import { UserError } from "../../util/errors.ts";
import { asObject, type JsonObject } from "../../util/json.ts";
import type { GroupStore } from "./store.ts";
import { hasForeignActuations, membersOf, resetEntry, storedGroup, type StoredInventory } from "./stored.ts";
import type { InventoryObject } from "./types.ts";
import { inventoryObjectOf } from "./update-request.ts";

export function isSharded(root: JsonObject | undefined): boolean {
  return manifestOf(root) !== undefined;
}

function manifestOf(root: JsonObject | undefined): unknown {
  return asObject(asObject(root?.metadata).annotations)[SHARDS_ANNOTATION];
}

/** `live` is the named group, which the caller has just read. */
export async function readInventory(store: GroupStore, live: JsonObject | undefined): Promise<StoredInventory> {
  const root = live && storedGroup(live);
  if (root?.group.manifest?.unreadable) {
    throw new UserError(
      `cannot read the inventory ${keyOf(root.group)}: ${UNREADABLE_MANIFEST}; upgrade, or remove the annotation`,
    );
  }
  const labelled = (await store.listShards()).map(storedGroup).filter(({ group }) => group.isShard);
  const shards = new Map(labelled.map((shard) => [shard.group.name, shard]));
  // Someone may have removed a shard's label.
  for (const name of root?.group.shardNames ?? []) {
    const object = shards.has(name) ? undefined : await store.read(name);
    if (object) shards.set(name, storedGroup(object));
  }
  return { root: live && isSharded(live) ? storedGroup(await readAgain(store, live)) : root, shards };
}

/**
 * The named group as it is now. Rejects with a conflict if another client has written it since it was `known`, since
 * that client may have rewritten shards too. A controller's write to its status does not count.
 */
export async function readAgain(store: GroupStore, known: JsonObject): Promise<JsonObject> {
  const live = await store.read();
  const versionOf = (root: JsonObject): string => {
    const { uid, generation, annotations } = asObject(root.metadata);
    return JSON.stringify([uid, generation, annotations]);
  };
  if (live && versionOf(live) === versionOf(known)) return live;
  throw new ApiError(409, "Conflict", `another client is writing the inventory ${keyOf(identityOf(known))}`);
}

export async function readObjects(store: GroupStore): Promise<InventoryObject[]> {
  const live = await store.read();
  if (!live) return [];
  const { group } = storedGroup(live);
  const stored = isSharded(live)
    ? await readInventory(store, live)
    : { root: { object: live, group }, shards: new Map() };
  const missing = group.manifest?.digests
    .map((_, index) => shardName(group.name, index))
    .find((name) => !stored.shards.has(name));
  if (missing) {
    throw new UserError(
      `the inventory ${keyOf(group)} has lost its shard ${missing}, so some of its objects are not known; apply it again to write that shard anew`,
    );
  }
  const reset = hasForeignActuations(stored);
  return Array.from(membersOf(stored).values(), (member) =>
    inventoryObjectOf(member.reference, reset ? resetEntry(member) : member.entry),
  );
}
