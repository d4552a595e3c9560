// Combines and shortens the lists of what a rollout changed.
import { referenceKey } from "../configsync/reference.ts";
import { CHANGE_LISTS, type ChangedObject, type ChangeList, type Changes } from "./record.ts";

/** The most objects in each list. */
export const OBJECTS_KEPT = 50;

/** How many objects a list had before it was shortened. */
export function totalOf(changes: Changes, list: ChangeList): number {
  return changes[list].length + (changes.omitted?.[list] ?? 0);
}

/** All that either of two looks at one rollout saw. They may be those of two processes. */
export function mergeChanges(earlier: Changes, later: Changes | undefined): Changes {
  if (!later) return earlier;
  const union = (list: ChangeList): ChangedObject[] => {
    const byKey = new Map(earlier[list].map((object) => [referenceKey(object), object]));
    for (const object of later[list]) {
      const known = byKey.get(referenceKey(object));
      byKey.set(referenceKey(object), { ...known, ...object, images: known?.images ?? object.images });
    }
    return [...byKey.values()];
  };
  const merged = {
    ...earlier,
    ...{ changed: union("changed"), added: union("added"), pruned: union("pruned") },
    unknown: earlier.unknown.filter((list) => later.unknown.includes(list) || !isChangeList(list)),
    comparedWith: earlier.comparedWith ?? later.comparedWith,
  };
  return shortened(merged, OBJECTS_KEPT, (list) => Math.max(totalOf(earlier, list), totalOf(later, list)));
}

/** Keeps at most `limit` objects in each list, and counts the rest. Those with a new image are the last to go. */
export function shortened(
  changes: Changes,
  limit: number,
  total: (list: ChangeList) => number = (list) => totalOf(changes, list),
): Changes {
  let result = changes;
  for (const list of CHANGE_LISTS) {
    const all = changes[list];
    const omitted = Math.max(total(list), all.length) - Math.min(all.length, limit);
    if (omitted === 0 && !changes.omitted?.[list]) continue;
    const kept = all.toSorted((a, b) => Number(!a.images) - Number(!b.images)).slice(0, limit);
    result = { ...result, [list]: kept, omitted: { ...result.omitted, [list]: omitted || undefined } };
  }
  return result;
}

function isChangeList(name: string): boolean {
  return (CHANGE_LISTS as readonly string[]).includes(name);
}
