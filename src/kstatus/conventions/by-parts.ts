import { isObject, type JsonObject } from "../../util/json.ts";
import type { Result } from "../verdict.ts";
import { byNamedCounts } from "./by-counts.ts";
import { byErrorTexts, byMainFields, isAboutNow } from "./by-fields.ts";
import { signal } from "./signal.ts";
import { wordsOf } from "./words.ts";

/** Lists and maps of what an object consists of. Others are mostly records of the past, or findings about strangers. */
const COLLECTIONS =
  /\b(components|instances|members|racks|shards|pools|deployments|workloads|services|statuses|aggregated status|by pod)$/;

const MOST_PARTS = 200;

type Part = readonly [path: string, status: JsonObject];

/**
 * Trouble in a status that is nested in the object's own, for an object that says nothing of itself as a whole. Where it
 * has `vouched` for itself, only a part whose health has failed counts. It is never worse than InProgress.
 */
export function byParts(status: Readonly<JsonObject>, vouched: boolean): Result | undefined {
  for (const [path, part] of partsOf(status).slice(0, MOST_PARTS)) {
    const found = vouched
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
    if (typeof value !== "object" || value === null || !isAboutNow(words)) return [];
    const entries = COLLECTIONS.test(words) ? Object.entries(value) : [];
    const members = entries.flatMap(([key, entry]): Part[] => (isObject(entry) ? [[`${name}[${key}]`, entry]] : []));
    return isObject(value) ? [[name, value], ...members] : members;
  });
}
