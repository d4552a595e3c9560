import { asNumber, asObject, asString, type JsonObject } from "../../util/json.ts";
import type { Judgement } from "../verdict.ts";
import { signal } from "./signal.ts";

const READY_COUNTS = ["readyReplicas", "availableReplicas", "updatedReadyReplicas"];

/** Compares the replicas that are ready with those that are wanted, under the names that workloads use. */
export function byCounts(object: JsonObject): Judgement | undefined {
  const status = asObject(object.status);
  const nodes = asNumber(status.desiredNumberScheduled);
  if (nodes !== undefined) return compare(asNumber(status.numberReady) ?? 0, nodes, "numberReady");

  // Work that runs to an end, counted as a Job counts it.
  if (asNumber(status.active) && asNumber(status.succeeded) !== undefined) {
    return signal("InProgress", `${Number(status.active)} still active`, "status.active");
  }

  const wanted = [asObject(object.spec).replicas, status.desiredReplicas, status.replicas].map(asNumber);
  const replicas = wanted.find((count) => count !== undefined);
  const field = READY_COUNTS.find((name) => asNumber(status[name]) !== undefined);
  if (replicas !== undefined && field) {
    const ready = compare(Number(status[field]), replicas, field);
    return (ready.status === "Current" && awaitsUpdate(object, replicas)) || ready;
  }
  // A count of zero is left out, but then its opposite is there.
  const unavailable = asNumber(status.unavailableReplicas);
  if (replicas && unavailable) return compare(Math.max(replicas - unavailable, 0), replicas, "unavailableReplicas");

  // For a printer column, some operators write the two counts as one string.
  return fromFraction(status, "") ?? fromFraction(asObject(status.scale), "scale.");
}

function fromFraction(holder: Readonly<JsonObject>, prefix: string): Judgement | undefined {
  for (const [name, value] of Object.entries(holder)) {
    const [, ready, total] = /^(\d{1,9})\/(\d{1,9})$/.exec(asString(value)) ?? [];
    if (total && /ready|replicas|available/i.test(name)) return compare(Number(ready), Number(total), prefix + name);
  }
  return undefined;
}

/** Old replicas may be ready while new ones are still to come, unless the strategy keeps them on purpose. */
function awaitsUpdate(object: JsonObject, wanted: number): Judgement | undefined {
  const updated = asNumber(asObject(object.status).updatedReplicas) ?? wanted;
  const { paused, strategy, updateStrategy } = asObject(object.spec);
  if (updated >= wanted || paused || /partition|paused|OnDelete/.test(JSON.stringify([strategy, updateStrategy]))) {
    return undefined;
  }
  return signal("InProgress", `${updated}/${wanted} updated`, "status.updatedReplicas");
}

function compare(ready: number, wanted: number, field: string): Judgement {
  return signal(ready < wanted ? "InProgress" : "Current", `${ready}/${wanted} ready`, `status.${field}`);
}
