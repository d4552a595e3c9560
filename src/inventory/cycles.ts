// A group that is listed as a resource is judged by its stored status. If that status is in turn made from the status
// of the group that lists it, the two would keep each other's failures alive, so such an entry is not read.
import type { Group } from "../configsync/group.ts";
import { keyOf, type NamespacedName } from "../kube/resource.ts";
import { getOrCreate } from "../util/collections.ts";
import { syntheticStatus, type ObjectStatus } from "./status-watcher/object-status.ts";

/** The group that `from` names, if it exists and may be seen. */
type Lookup = (from: NamespacedName, named: NamespacedName) => Group | undefined;

export interface Cycles {
  /** By key, the status of each listed group that leads back to the root. */
  readonly cycles: ReadonlyMap<string, ObjectStatus>;
  /** How many references from one group to another were looked at. */
  readonly steps: number;
}

/** A longer cycle is named by this many of its groups, and by its end. */
const GROUPS_NAMED = 6;

/** `a/one > a/two > a/one`. */
export function describeCycle(keys: readonly string[]): string {
  const named = keys.length > GROUPS_NAMED + 1 ? [...keys.slice(0, GROUPS_NAMED), "...", keys.at(-1)] : keys;
  return named.join(" > ");
}

/**
 * Finds the groups that the root or its subgroups list as resources, and that lead through resources and subgroups to
 * a group which lists the root as a resource. It gives up once it has taken more than `mostSteps`.
 */
export function findCycles(root: Group, withSubgroups: Iterable<Group>, lookup: Lookup, mostSteps: number): Cycles {
  const rootKey = keyOf(root);
  const reached = new Map<string, Group>();
  const namedBy = new Map<string, string[]>();
  /** For each group that leads back to the root, the next group on the way. */
  const towardsRoot = new Map<string, string>();
  let steps = 0;

  const reach = (from: Group, named: NamespacedName, asResource: boolean): string | undefined => {
    const group = ++steps > mostSteps ? undefined : lookup(from, named);
    if (!group || (asResource && group.ignored)) return undefined;
    const key = keyOf(group);
    if (key !== rootKey) reached.set(key, group);
    return key;
  };

  for (const group of withSubgroups) {
    for (const named of group.listedGroups) if (steps <= mostSteps) reach(group, named, true);
  }
  const listed = [...reached.keys()];
  // A Map's iterator also gives the entries that are added meanwhile, so both searches are breadth first.
  for (const [key, group] of reached) {
    for (const [index, named] of [...group.listedGroups, ...group.subgroups].entries()) {
      if (steps > mostSteps) return { cycles: new Map(), steps };
      const asResource = index < group.listedGroups.length;
      const next = reach(group, named, asResource);
      if (next === rootKey && asResource) towardsRoot.set(key, rootKey);
      else if (next !== undefined) getOrCreate(namedBy, next, () => []).push(key);
    }
  }
  for (const key of towardsRoot.keys()) {
    for (const earlier of namedBy.get(key) ?? []) if (!towardsRoot.has(earlier)) towardsRoot.set(earlier, key);
  }

  const statusOf = (start: string): ObjectStatus => {
    const keys = [rootKey];
    for (let key = start; key !== rootKey && keys.length <= GROUPS_NAMED; key = towardsRoot.get(key) ?? rootKey) {
      keys.push(key);
    }
    return syntheticStatus("Unknown", `groups list each other in a cycle: ${describeCycle([...keys, rootKey])}`);
  };
  return { cycles: new Map(listed.filter((key) => towardsRoot.has(key)).map((key) => [key, statusOf(key)])), steps };
}
