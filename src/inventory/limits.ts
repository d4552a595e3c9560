// How much a group, and all the groups of a namespace, may make us track. docs/tenants.md states these limits.
import type { Group } from "../configsync/group.ts";

/** An entry counts 1. A group or a kind needs about this many times the memory, for its writers or for its watch. */
export const WEIGHT = 10;

/** One inventory is built and counted in one turn of the event loop, so it has a limit of its own. */
export function groupLimitOf(namespaceLimit: number): number {
  return Math.max(20_000, Math.floor(namespaceLimit / 5));
}

/** What a group counts by itself, without the contents of its subgroups. */
export function listedSizeOf({ droppedSize, items, subgroups }: Group): number {
  return droppedSize ?? items.length + WEIGHT * (1 + subgroups.length);
}

// Neither reason gives the present size, since every change of that would then be a write to every sync.

export function namespacePastLimit(namespace: string, limit: number): string {
  return `the ResourceGroups in namespace ${namespace} list more than the limit of ${limit} entries, with their subgroups (--namespace-limit)`;
}

export function groupPastLimit(limit: number): string {
  return `the ResourceGroup lists more than the limit of ${limit} entries for one group, with its subgroups`;
}
