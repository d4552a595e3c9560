// Which groups make up an inventory, and how large it is. The cost depends on the groups, and not on their entries.
import type { Group, InventoryEntry } from "../configsync/group.ts";
import { GROUPS } from "../configsync/names.ts";
import { faultOf, type ObjectReference } from "../configsync/reference.ts";
import { keyOf, type NamespacedName } from "../kube/resource.ts";
import type { Access } from "./access.ts";
import { describeCycle, findCycles } from "./cycles.ts";
import { listedSizeOf, GROUP_WEIGHT } from "./limits.ts";
import { NOT_FOUND, syntheticStatus, type ObjectStatus } from "./status-watcher/object-status.ts";

/** Where the groups come from. */
export interface GroupSource {
  readonly access: Access;
  /** A subgroup, or undefined if it does not exist, or why it cannot be seen. */
  subgroup(named: NamespacedName): Group | undefined | Error;
  /** A group that is looked at only to find cycles. */
  related(named: NamespacedName): Group | undefined;
}

/** The entries of the group, a subgroup or a shard. `branch` is the key of the top-level subgroup that they are under. */
export interface Contents {
  readonly branch: string | undefined;
  readonly group: Group;
  /** Whether a Config Sync reconciler manages the group, or the one that it is a shard of. */
  readonly managed: boolean;
  /** The namespaces of the groups on the way to it, each once. */
  readonly namespaces: readonly string[];
}

/** The entry that stands for a subgroup itself. */
interface SubgroupEntry {
  readonly branch: string;
  readonly item: InventoryEntry;
  readonly fixed: ObjectStatus;
}

export interface Outline {
  readonly root: Group;
  /** The group's contents, then each subgroup followed by its own. */
  readonly parts: readonly (Contents | SubgroupEntry)[];
  /** The contents of the group's own shards. They do not count towards `size`, since they are built one by one. */
  readonly shards: readonly Contents[];
  /** By key, the status of each group that is listed as a resource and whose own status depends on the root's. */
  readonly cycles: ReadonlyMap<string, ObjectStatus>;
  /** What it counts towards the limits. If that is more than the limit that was given, the outline is incomplete. */
  readonly size: number;
}

/** The most subgroups that are followed from one group, at all depths together. */
const SUBGROUP_LIMIT = 500;

const PRESENT = syntheticStatus("Current", "subgroup");
const AHEAD = syntheticStatus("InProgress", "its reconciler has not written its status yet");
const TOO_MANY = syntheticStatus("Unknown", `the group has more than ${SUBGROUP_LIMIT} subgroups`);

export function outlineOf(root: Group, source: GroupSource, limit: number): Outline {
  const parts: (Contents | SubgroupEntry)[] = [];
  const shards: Contents[] = [];
  const groups = new Set<Group>();
  /** The keys of the groups from the root down to the one that is being visited. */
  const path = new Set<string>();
  let budget = SUBGROUP_LIMIT;
  let size = GROUP_WEIGHT;

  const follow = (item: InventoryEntry, namespaces: readonly string[]): Group | ObjectStatus => {
    const obstacle = obstacleTo(item, namespaces, source.access);
    if (obstacle) return obstacle;
    const key = keyOf(item);
    if (path.has(key)) {
      const keys = [...path, key];
      return syntheticStatus("Unknown", `subgroups form a cycle: ${describeCycle(keys.slice(keys.indexOf(key)))}`);
    }
    if (budget-- <= 0) return TOO_MANY;
    const found = source.subgroup(item);
    return found instanceof Error
      ? syntheticStatus("Unknown", `cannot be watched: ${found.message}`)
      : (found ?? NOT_FOUND);
  };

  const visit = (group: Group, above: readonly string[], seen: Set<string>, branch?: string): void => {
    const namespaces = above.includes(group.namespace) ? above : [...above, group.namespace];
    // The group itself was counted where it was named.
    size -= GROUP_WEIGHT;
    for (const [index, part] of (group.parts ?? [group]).entries()) {
      const isOwnShard = index > 0 && branch === undefined;
      (isOwnShard ? shards : parts).push({ branch, group: part, managed: group.managed, namespaces });
      if (!isOwnShard) size += listedSizeOf(part);
    }
    groups.add(group);
    path.add(keyOf(group));
    for (const named of group.subgroups) {
      if (size > limit) break;
      const key = keyOf(named);
      const visited = branch === undefined ? new Set<string>() : seen;
      if (visited.has(key) && !path.has(key)) continue;
      visited.add(key);
      const item = entryOf(named);
      const next = follow(item, namespaces);
      const followed = "items" in next;
      const fixed = followed ? (next.reconcilerObservedGeneration ? PRESENT : AHEAD) : next;
      parts.push({ branch: branch ?? key, item, fixed });
      if (followed) visit(next, namespaces, visited, branch ?? key);
    }
    path.delete(keyOf(group));
  };

  visit(root, [], new Set());
  const lookup = (from: NamespacedName, named: NamespacedName): Group | undefined =>
    obstacleTo(entryOf(named), [root.namespace, from.namespace], source.access) ? undefined : source.related(named);
  const { cycles, steps } = findCycles(root, groups, lookup, (limit - size) / GROUP_WEIGHT);
  return { root, parts, shards, cycles, size: size + GROUP_WEIGHT * steps };
}

/** Why an object is not read. It is visible only if the groups of all these namespaces may see it. */
export function obstacleTo(
  item: ObjectReference,
  namespaces: readonly string[],
  access: Access,
): ObjectStatus | undefined {
  const fault = faultOf(item);
  if (fault) return syntheticStatus("Unknown", `the inventory's entry is malformed: ${fault}`);
  const barred = namespaces.find((namespace) => !access(namespace, item.namespace));
  if (barred === undefined) return undefined;
  return syntheticStatus(
    "Unknown",
    `outside the group's namespace ${barred}, which a standalone controller allows with --trust-namespace`,
  );
}

function entryOf({ namespace, name }: NamespacedName): InventoryEntry {
  const { group, kind } = GROUPS;
  return { group, kind, namespace, name, strategy: "", actuation: "", resourceStatus: undefined };
}
