import type { Group, InventoryEntry } from "../configsync/group.ts";
import { GROUPS, SYNCS } from "../configsync/names.ts";
import { faultOf } from "../configsync/reference.ts";
import { keyOf, type NamespacedName } from "../kube/resource.ts";
import type { Access } from "./access.ts";
import { NOT_FOUND, syntheticStatus, type ObjectStatus } from "./status-watcher/object-status.ts";

/** An entry of a group or of one of its subgroups, and where it was found. */
export interface ResolvedEntry {
  readonly item: InventoryEntry;
  /** The key of the top-level subgroup that it is under. Undefined for the group's own entries. */
  readonly branch?: string;
  /** Whether a Config Sync reconciler manages the group that lists it. */
  readonly managed: boolean;
  /** A status that needs no watch: for a subgroup itself, or an entry that is malformed or may not be read. */
  readonly fixed?: ObjectStatus;
}

/** A subgroup, or undefined if it does not exist, or why it cannot be seen. */
export type Lookup = (named: NamespacedName) => Group | undefined | Error;

/** The most subgroups that are followed from one group, at all depths together. */
const SUBGROUP_LIMIT = 500;

const PRESENT = syntheticStatus("Current", "subgroup");
const AHEAD = syntheticStatus("InProgress", "its reconciler has not written its status yet");
const ITSELF = syntheticStatus("Current", "the sync itself");

/** Every object that counts for a group: its own, then each subgroup followed by what it holds. */
export function resolveEntries(root: Group, access: Access, lookup: Lookup): ResolvedEntry[] {
  const resolved: ResolvedEntry[] = [];
  let budget = SUBGROUP_LIMIT;

  /** An object is visible only if every group on the way to it may see it. */
  const obstacleTo = (item: InventoryEntry, path: readonly Group[]): ObjectStatus | undefined => {
    const fault = faultOf(item);
    if (fault) return syntheticStatus("Unknown", `the inventory's entry is malformed: ${fault}`);
    const barred = path.find(({ namespace }) => !access(namespace, item.namespace));
    return (
      barred &&
      syntheticStatus(
        "Unknown",
        `outside the group's namespace ${barred.namespace}, which a standalone controller allows with --trust-namespace`,
      )
    );
  };

  const follow = (item: InventoryEntry, path: readonly Group[]): Group | ObjectStatus => {
    const obstacle = obstacleTo(item, path);
    if (obstacle) return obstacle;
    const start = path.findIndex((group) => keyOf(group) === keyOf(item));
    if (start >= 0)
      return syntheticStatus(
        "Unknown",
        `subgroups form a cycle: ${[...path.slice(start), item].map(keyOf).join(" > ")}`,
      );
    if (budget-- <= 0) return syntheticStatus("Unknown", `the group has more than ${SUBGROUP_LIMIT} subgroups`);
    const found = lookup(item);
    return found instanceof Error
      ? syntheticStatus("Unknown", `cannot be watched: ${found.message}`)
      : (found ?? NOT_FOUND);
  };

  const visit = (path: readonly Group[], group: Group, seen: Set<string>, branch?: string): void => {
    const { managed } = group;
    for (const item of group.items) {
      resolved.push({ item, branch, managed, fixed: isOwnerOf(root, item) ? ITSELF : obstacleTo(item, path) });
    }
    for (const named of group.subgroups) {
      const key = keyOf(named);
      const visited = branch === undefined ? new Set<string>() : seen;
      const item = {
        ...named,
        group: GROUPS.group,
        kind: GROUPS.kind,
        strategy: "",
        actuation: "",
        resourceStatus: undefined,
      };
      if (visited.has(key) && !path.some((ancestor) => keyOf(ancestor) === key)) continue;
      visited.add(key);
      const next = follow(item, path);
      const followed = "items" in next;
      resolved.push({
        item,
        branch: branch ?? key,
        managed: false,
        fixed: followed ? (next.reconcilerObservedGeneration ? PRESENT : AHEAD) : next,
      });
      if (followed) visit([...path, next], next, visited, branch ?? key);
    }
  };

  visit([root], root, new Set());
  return resolved;
}

/** A sync that lists itself, or its own group, must not wait on itself. */
function isOwnerOf(root: Group, item: InventoryEntry): boolean {
  if (item.name !== root.name || item.namespace !== root.namespace || item.strategy === "Delete") return false;
  return [GROUPS, ...Object.values(SYNCS)].some(({ group, kind }) => item.group === group && item.kind === kind);
}
