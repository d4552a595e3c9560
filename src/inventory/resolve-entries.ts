import { isGroup, type Group, type InventoryEntry } from "../configsync/group.ts";
import { GROUPS, SYNCS } from "../configsync/names.ts";
import { keyOf } from "../kube/resource.ts";
import type { Access } from "./access.ts";
import { obstacleTo, type Contents, type Outline } from "./outline.ts";
import { syntheticStatus, type ObjectStatus } from "./status-watcher/object-status.ts";

/** An entry of a group or of one of its subgroups, and where it was found. */
export interface ResolvedEntry {
  readonly item: InventoryEntry;
  /** The key of the top-level subgroup that it is under. Undefined for the group's own entries. */
  readonly branch?: string;
  /** Whether a Config Sync reconciler manages the group that lists it. */
  readonly managed: boolean;
  /** A status that needs no watch: for a subgroup itself, or an entry that is malformed, closes a cycle or may not be read. */
  readonly fixed?: ObjectStatus;
}

const ITSELF = syntheticStatus("Current", "the sync itself");

/** The entries of one part of an outline: a subgroup itself, or the objects that a group or a shard lists. */
export function resolvePart(part: Outline["parts"][number], outline: Outline, access: Access): ResolvedEntry[] {
  if (!("item" in part)) return resolveContents(part, outline, access);
  return [{ item: part.item, branch: part.branch, managed: false, fixed: part.fixed }];
}

export function resolveContents(
  { group, branch, managed, namespaces }: Contents,
  { root, cycles }: Pick<Outline, "root" | "cycles">,
  access: Access,
): ResolvedEntry[] {
  // Of a group that is being pruned, it matters only whether it is gone.
  const cycleThrough = (item: InventoryEntry): ObjectStatus | undefined =>
    isGroup(item) && item.strategy !== "Delete" ? cycles.get(keyOf(item)) : undefined;
  return group.items.map((item) => {
    const fixed = isOwnerOf(root, item) ? ITSELF : (obstacleTo(item, namespaces, access) ?? cycleThrough(item));
    return { item, branch, managed, fixed };
  });
}

/** A sync that lists itself, or its own group, must not wait on itself. */
function isOwnerOf(root: Group, item: InventoryEntry): boolean {
  if (item.name !== root.name || item.namespace !== root.namespace || item.strategy === "Delete") return false;
  return [GROUPS, ...Object.values(SYNCS)].some(({ group, kind }) => item.group === group && item.kind === kind);
}
