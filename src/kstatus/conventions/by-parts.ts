import { isObject, type JsonObject } from "../../util/json.ts";
import type { Result } from "../verdict.ts";
import { byNamedCounts } from "./by-counts.ts";
import { byErrorTexts, byMainFields, isCurrentState } from "./by-fields.ts";
import { signal } from "./signal.ts";
import { wordsOf } from "./words.ts";

/** Lists and maps of an object's own components. Other collections are mostly history, or about other objects. */
const COLLECTIONS =
  /\b(components|instances|members|racks|shards|pools|deployments|workloads|services|statuses|aggregated status|by pod)$/;

const MAX_PARTS = 200;

type Part = readonly [path: string, status: JsonObject];

/**
 * Looks for a problem in the statuses nested in an object's own. If the object `reportsHealthy` overall, only a part
 * whose `health` is failed counts. The result is never worse than InProgress.
 */
export function byParts(status: Readonly<JsonObject>, reportsHealthy: boolean): Result | undefined {
  for (const [path, part] of partsOf(status).slice(0, MAX_PARTS)) {
    const found = reportsHealthy
      ? [byMainFields({ health: part.health })].find((each) => each?.status === "Failed")
      : [byMainFields(part), byNamedCounts(part), byErrorTexts(part)].find((each) => each && each.status !== "Current");
    if (found)
      return signal("InProgress", `${path}: ${found.message}`, `status.${path}${found.field?.slice("status".length)}`);
  }
  return undefined;
}

function partsOf(status: Readonly<JsonObject>): Part[] {
  return Object.entries(status).flatMap(([name, value]): Part[] => {
    const words = wordsOf(name);
    if (typeof value !== "object" || value === null || !isCurrentState(words)) return [];
    const entries = COLLECTIONS.test(words) ? Object.entries(value) : [];
    const members = entries.flatMap(([key, entry]): Part[] => (isObject(entry) ? [[`${name}[${key}]`, entry]] : []));
    return isObject(value) ? [[name, value], ...members] : members;
  });
}
