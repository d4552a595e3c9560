import { asObjects, type JsonObject } from "../util/json.ts";
import { isStale } from "./generation.ts";

/**
 * The entries of a list such as a route's `status.parents`, with their indexes. A controller may leave behind the entry
 * for a parent that the spec no longer names, so a stale entry is dropped once its controller has written a newer one.
 */
export function liveEntries(list: unknown, generation: number | undefined): [number, JsonObject][] {
  const entries = asObjects(list);
  const stale = (entry: JsonObject): boolean =>
    asObjects(entry.conditions).some((condition) => isStale(condition, generation));
  const caughtUp = new Set(entries.filter((entry) => !stale(entry)).map((entry) => entry.controllerName));
  caughtUp.delete(undefined);
  return [...entries.entries()].filter(([, entry]) => !(caughtUp.has(entry.controllerName) && stale(entry)));
}
