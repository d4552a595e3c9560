import { asNumber, asObject, asString, type JsonObject } from "../../util/json.ts";
import type { Result } from "../verdict.ts";
import { signal } from "./signal.ts";
import { wordsOf } from "./words.ts";

const READY_COUNTS = ["readyReplicas", "availableReplicas", "updatedReadyReplicas"];

/** Compares the replicas that are ready with those that are wanted, under the names that workloads use. */
export function byCounts(object: JsonObject): Result | undefined {
  const status = asObject(object.status);
  const nodes = asNumber(status.desiredNumberScheduled);
  if (nodes !== undefined) return compare(asNumber(status.numberReady) ?? 0, nodes, "numberReady");

  // A run-to-completion kind with the same counters as a Job.
  if (asNumber(status.active) && asNumber(status.succeeded) !== undefined) {
    return signal("InProgress", `${Number(status.active)} still active`, "status.active");
  }

  const wanted = [asObject(object.spec).replicas, status.desiredReplicas, status.replicas].map(asNumber);
  const replicas = wanted.find((count) => count !== undefined);
  const field = READY_COUNTS.find((name) => asNumber(status[name]) !== undefined);
  if (replicas !== undefined && field) {
    // In a pool, an allocated or reserved replica is healthy but is no longer counted as ready.
    const taken = (asNumber(status.allocatedReplicas) ?? 0) + (asNumber(status.reservedReplicas) ?? 0);
    const ready = compare(Number(status[field]) + taken, replicas, field);
    return (ready.status === "Current" && awaitsUpdate(object, replicas)) || ready;
  }
  // Go's `omitempty` drops a ready count of zero, but `unavailableReplicas` is then set.
  const unavailable = asNumber(status.unavailableReplicas);
  if (replicas && unavailable) return compare(Math.max(replicas - unavailable, 0), replicas, "unavailableReplicas");

  // For a printer column, some operators write the two counts as one string.
  return fromFraction(status, "") ?? fromFraction(asObject(status.scale), "scale.");
}

/** InProgress if a ready count is below the matching total, such as `readyWorkers` below `desiredWorkers`. */
export function byNamedCounts(status: Readonly<JsonObject>): Result | undefined {
  const numbers = Object.entries(status).filter((entry): entry is [string, number] => typeof entry[1] === "number");
  const counts = new Map(numbers.map(([name, count]) => [wordsOf(name), count]));
  for (const [name, count] of numbers) {
    const words = wordsOf(name);
    const [, noun] = /^ready ?(.*)$/.exec(words) ?? /^(.*) ready$/.exec(words) ?? [];
    if (noun === undefined) continue;
    const names = [`desired ${noun}`, `desired ${words}`, `expected ${noun}`, noun || "replicas", `total ${noun}`];
    const wanted = names.map((each) => counts.get(each.trim())).find((each) => each !== undefined);
    if (wanted !== undefined && count < wanted) return compare(count, wanted, name);
  }
  return undefined;
}

function fromFraction(holder: Readonly<JsonObject>, prefix: string): Result | undefined {
  for (const [name, value] of Object.entries(holder)) {
    const [, ready, total] = /^(\d{1,9})\/(\d{1,9})$/.exec(asString(value)) ?? [];
    if (total && /ready|replicas|available/i.test(name)) return compare(Number(ready), Number(total), prefix + name);
  }
  return undefined;
}

/** Old replicas may be ready while new ones are still to come, unless the strategy keeps them on purpose. */
function awaitsUpdate(object: JsonObject, wanted: number): Result | undefined {
  const updated = asNumber(asObject(object.status).updatedReplicas) ?? wanted;
  const { paused, strategy, updateStrategy } = asObject(object.spec);
  if (updated >= wanted || paused || /partition|paused|OnDelete/.test(JSON.stringify([strategy, updateStrategy]))) {
    return undefined;
  }
  return signal("InProgress", `${updated}/${wanted} updated`, "status.updatedReplicas");
}

function compare(ready: number, wanted: number, field: string): Result {
  return signal(ready < wanted ? "InProgress" : "Current", `${ready}/${wanted} ready`, `status.${field}`);
}
