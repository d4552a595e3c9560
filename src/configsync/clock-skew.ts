// Config Sync dates what it writes by its own node's clock, while the time of a change of spec is the API server's.
// `managedFields` has the server's time of each writer's last write, which shows how far the two clocks are apart.
import type { Manager } from "../kube/managed-fields.ts";
import { maxOf } from "../util/collections.ts";
import { asObject, asObjects, asTime, type JsonObject } from "../util/json.ts";

/** How far each writer's clock is ahead of the API server's, in milliseconds. */
export interface ClockSkews {
  readonly reconciler: number;
  readonly reconcilerManager: number;
}

/** A timestamp may be this much older than its write without the writer's clock being slow. */
const WRITE_LATENCY = 2000;

export function clockSkewsOf(status: JsonObject, managers: readonly Manager[]): ClockSkews {
  const conditionTimes = (...types: unknown[]): unknown[] =>
    asObjects(status.conditions).flatMap(({ type, lastUpdateTime }) => (types.includes(type) ? [lastUpdateTime] : []));
  const stageTimes = [status.source, status.rendering, status.sync].map((stage) => asObject(stage).lastUpdate);
  const reconciler = lastWriterOf(managers, "f:source", "f:rendering", "f:sync");
  const manager = lastWriterOf(managers, "f:observedGeneration");
  const reconcilerLead = leadOf([...stageTimes, ...conditionTimes("Syncing")], reconciler);
  // Each write of the reconciler has a new timestamp, so an old one shows a slow clock. reconciler-manager also writes
  // without one, so for it, or for one program that does both jobs, only a clock that is fast can be told.
  const slow = manager !== undefined && manager !== reconciler && reconcilerLead < -WRITE_LATENCY;
  return {
    reconciler: slow ? reconcilerLead : Math.max(reconcilerLead, 0),
    reconcilerManager: Math.max(leadOf(conditionTimes("Reconciling", "Stalled"), manager), 0),
  };
}

/** A timestamp of a clock that is `skew` ahead, by the API server's clock. */
export function serverTimeOf(timestamp: unknown, skew: number): number | undefined {
  const time = asTime(timestamp);
  return time === undefined ? undefined : time - skew;
}

function lastWriterOf(managers: readonly Manager[], ...fields: string[]): Manager | undefined {
  const owners = managers.filter((manager) => fields.some((field) => field in asObject(manager.fields["f:status"])));
  return owners.sort((a, b) => (b.time ?? 0) - (a.time ?? 0))[0];
}

/** How much later the newest of a writer's timestamps is than its last write, or 0 if either is missing. */
function leadOf(timestamps: readonly unknown[], writer: Manager | undefined): number {
  const newest = maxOf(timestamps.flatMap((timestamp) => asTime(timestamp) ?? []));
  return writer?.time === undefined || newest === -Infinity ? 0 : newest - writer.time;
}
