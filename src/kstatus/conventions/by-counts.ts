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
  if (replicas !== undefined && field) return compare(Number(status[field]), replicas, field);
  // A count of zero is left out, but then its opposite is there.
  const unavailable = asNumber(status.unavailableReplicas);
  if (replicas && unavailable) return compare(Math.max(replicas - unavailable, 0), replicas, "unavailableReplicas");

  // For a printer column, some operators write the two counts as one string.
  for (const name of ["ready", "readyReplicas", "replicas"]) {
    const [, ready, total] = /^(\d+)\/(\d+)$/.exec(asString(status[name])) ?? [];
    if (total) return compare(Number(ready), Number(total), name);
  }
  return undefined;
}

function compare(ready: number, wanted: number, field: string): Judgement {
  return signal(ready < wanted ? "InProgress" : "Current", `${ready}/${wanted} ready`, `status.${field}`);
}
