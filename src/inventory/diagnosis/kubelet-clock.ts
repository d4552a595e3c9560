// A Pod's timestamps are from its node's clock. `managedFields` has the API server's time of the kubelet's last write,
// which shows how far the two clocks are apart.
import { conditionsOf } from "../../kstatus/conditions.ts";
import { latestTime, managersOf } from "../../kube/managed-fields.ts";
import { maxOf } from "../../util/collections.ts";
import { asTime, endOfSecond, type JsonObject } from "../../util/json.ts";
import type { Container } from "./containers.ts";

/** The kubelet notices a change within a second, and then has to write it. */
const REPORT_LATENCY = 3000;
/** We learn the API server's time from `Date` headers, which have whole seconds. */
const OWN_CLOCK_ERROR = 1000;

/** When the kubelet last wrote an object, by the API server's clock. */
export function kubeletWriteOf(object: JsonObject): number | undefined {
  return latestTime(managersOf(object).filter(({ name }) => name === "kubelet"));
}

/**
 * By when a container had surely started, given its timestamp less the known skew. Timestamps have whole seconds, so a
 * small error in the node's clock, or in our reckoning of the API server's, goes unnoticed and has to be allowed for.
 */
export function startedBy(pod: JsonObject, startedAt: number): number {
  const reportedAt = Math.min(kubeletWriteOf(pod) ?? 0, startedAt + REPORT_LATENCY);
  return endOfSecond(Math.max(startedAt, reportedAt)) + OWN_CLOCK_ERROR;
}

/** How far the clock of a Pod's node is ahead of the API server's, in milliseconds. Undefined if this version does not show it. */
export function kubeletSkewOf(pod: JsonObject, containers: readonly Container[]): number | undefined {
  const writtenAt = kubeletWriteOf(pod);
  if (writtenAt === undefined) return undefined;
  // The scheduler dates PodScheduled.
  const changes = conditionsOf(pod).flatMap(({ type, lastTransitionTime }) =>
    type === "PodScheduled" ? [] : (asTime(lastTransitionTime) ?? []),
  );
  const runs = containers.flatMap(({ startedAt = 0, lastExit }) => [startedAt, asTime(lastExit.finishedAt) ?? 0]);
  const lead = maxOf([...changes, ...runs]) - writtenAt;
  if (lead > 0) return lead;
  // A waiting container's status is written again with no new timestamp, so then an old one shows nothing.
  const running = containers.length > 0 && containers.every((container) => container.running);
  if (!running || changes.length === 0) return undefined;
  return lead < -REPORT_LATENCY ? lead : 0;
}
