// How much a group, and all the groups of a namespace, may make us track. docs/tenants.md states these limits.
import type { Group } from "../configsync/group.ts";

// An entry counts 1.
/** What a group counts, for its writers, and each time that another group names it. */
export const GROUP_WEIGHT = 10;
/** What a kind counts, for its watch, or for the search for it if the server does not have it. */
export const KIND_WEIGHT = 30;

/** One inventory is built and counted in one turn of the event loop, so it has a limit of its own. */
export function groupLimitOf(namespaceLimit: number): number {
  return Math.max(20_000, Math.floor(namespaceLimit / 5));
}

/** What a group counts by itself, without the contents of its subgroups. */
export function listedSizeOf({ droppedSize, items, subgroups }: Group): number {
  return droppedSize ?? items.length + GROUP_WEIGHT * (1 + subgroups.length);
}

// Neither reason gives the present size, since every change of that would then be a write to every sync.

export function namespacePastLimit(namespace: string, limit: number): string {
  return `the ResourceGroups in namespace ${namespace} list more than the limit of ${limit} entries, with their subgroups (--namespace-limit)`;
}

export function groupPastLimit(limit: number): string {
  return `the ResourceGroup lists more than the limit of ${limit} entries for one group, with its subgroups`;
}
