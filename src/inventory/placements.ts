import type { Named } from "../kube/mirror.ts";
import { keyOf } from "../kube/resource.ts";
import type { Access } from "./access.ts";
import type { Group, Item } from "./group.ts";
import type { Placement } from "./member.ts";
import { GROUPS, SYNCS } from "./names.ts";
import { without, type Observation } from "./objects/observation.ts";
import { faultOf } from "./reference.ts";

/** A subgroup, or undefined if it does not exist, or why it cannot be seen. */
export type Lookup = (named: Named) => Group | undefined | Error;

/** The most subgroups that are followed from one group, at all depths together. */
const SUBGROUP_LIMIT = 500;

const PRESENT = without("Current", "subgroup");
const AHEAD = without("InProgress", "its reconciler has not written its status yet");
const MISSING = without("NotFound", "not found");
const ITSELF = without("Current", "the sync itself");

/** Every object that counts for a group: its own, then each subgroup followed by what it holds. */
export function placementsOf(root: Group, access: Access, lookup: Lookup): Placement[] {
  const placements: Placement[] = [];
  let budget = SUBGROUP_LIMIT;

  /** An object is visible only if every group on the way to it may see it. */
  const obstacleTo = (item: Item, path: readonly Group[]): Observation | undefined => {
    const fault = faultOf(item);
    if (fault) return without("Unknown", `the inventory's entry is malformed: ${fault}`);
    const barred = path.find(({ namespace }) => !access(namespace, item.namespace));
    return (
      barred &&
      without(
        "Unknown",
        `outside the group's namespace ${barred.namespace}, which a standalone controller allows with --trust-namespace`,
      )
    );
  };

  const follow = (item: Item, path: readonly Group[]): Group | Observation => {
    const obstacle = obstacleTo(item, path);
    if (obstacle) return obstacle;
    const start = path.findIndex((group) => keyOf(group) === keyOf(item));
    if (start >= 0)
      return without("Unknown", `subgroups form a cycle: ${[...path.slice(start), item].map(keyOf).join(" > ")}`);
    if (budget-- <= 0) return without("Unknown", `the group has more than ${SUBGROUP_LIMIT} subgroups`);
    const found = lookup(item);
    return found instanceof Error ? without("Unknown", `cannot be watched: ${found.message}`) : (found ?? MISSING);
  };

  const visit = (path: readonly Group[], group: Group, seen: Set<string>, branch?: string): void => {
    const { managed } = group;
    for (const item of group.items) {
      placements.push({ item, branch, managed, fixed: isOwnerOf(root, item) ? ITSELF : obstacleTo(item, path) });
    }
    for (const named of group.subgroups) {
      const key = keyOf(named);
      const visited = branch === undefined ? new Set<string>() : seen;
      const item = { ...named, group: GROUPS.group, kind: GROUPS.kind, strategy: "", actuation: "", entry: undefined };
      if (visited.has(key) && !path.some((ancestor) => keyOf(ancestor) === key)) continue;
      visited.add(key);
      const next = follow(item, path);
      const followed = "items" in next;
      placements.push({
        item,
        branch: branch ?? key,
        managed: false,
        fixed: followed ? (next.inStep ? PRESENT : AHEAD) : next,
      });
      if (followed) visit([...path, next], next, visited, branch ?? key);
    }
  };

  visit([root], root, new Set());
  return placements;
}

/** A sync that lists itself, or its own group, must not wait on itself. */
function isOwnerOf(root: Group, item: Item): boolean {
  if (item.name !== root.name || item.namespace !== root.namespace || item.strategy === "Delete") return false;
  return [GROUPS, ...Object.values(SYNCS)].some(({ group, kind }) => item.group === group && item.kind === kind);
}
