// What a sharded group's status says about each shard. It is made from the shard's stored status, so that a change in
// one shard costs nothing for the others.
import type { Group, InventoryEntry } from "../configsync/group.ts";
import { GROUPS } from "../configsync/names.ts";
import { syntheticStatus } from "../inventory/status-watcher/object-status.ts";
import type { Status } from "../kstatus/verdict.ts";
import { keyOf } from "../kube/resource.ts";
import { asObjects, asString } from "../util/json.ts";
import { contributionOf, type EntryInput } from "./status.ts";

const summaries = new WeakMap<Group, readonly EntryInput[]>();

/** The shard itself, and then its first object of each status. They give the same subgroup status as all would. */
export function summaryOf(shard: Group): readonly EntryInput[] {
  const known = summaries.get(shard);
  if (known) return known;
  const { namespace, name } = shard;
  const branch = keyOf(shard);
  const examples = new Map<Status, EntryInput>();
  for (const item of shard.items) {
    const input = { item, branch, objectStatus: storedStatusOf(item) };
    const contribution = contributionOf(input);
    if (!examples.has(contribution)) examples.set(contribution, input);
  }
  const item = { ...GROUPS, namespace, name, strategy: "", actuation: "", resourceStatus: undefined };
  const summary = [{ item, branch, objectStatus: syntheticStatus("Current", "shard") }, ...examples.values()];
  summaries.set(shard, summary);
  return summary;
}

function storedStatusOf({ resourceStatus = {} }: InventoryEntry): EntryInput["objectStatus"] {
  const status = (asString(resourceStatus.status) || "Unknown") as Status;
  const messages = asObjects(resourceStatus.conditions).flatMap(({ message }) => asString(message) || []);
  return syntheticStatus(status, messages.join("; ") || status);
}
