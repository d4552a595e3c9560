import type { TrackedObject } from "../inventory/tracked-object.ts";
import type { Seq } from "../kube/cache/sequence.ts";
import { isWaiting } from "./clocks.ts";
import type { Stabilizing } from "./condition.ts";
import type { RolloutSummary } from "./rollout-summary.ts";
import type { Trailer } from "./trailer.ts";

/** Times are stored in whole seconds, and a deadline must never come early. */
function roundUp(time: number): number {
  return Math.ceil(time / 1000) * 1000;
}

/** Since when one rollout has been waiting. The condition's trailer carries that through a restart. */
export class DeadlineClock {
  #since: number | undefined;

  /** `prior` is the condition that stands, if it is about this rollout. */
  since(prior: Stabilizing | undefined, now: number): number {
    const stored = prior && isWaiting(prior.reason) ? (prior.trailer.since ?? prior.lastTransitionTime) : undefined;
    if (prior && !isWaiting(prior.reason)) this.#since = undefined;
    return (this.#since = stored ?? this.#since ?? roundUp(now));
  }
}

/** The earliest time since which an object that this rollout left unchanged has been in progress. */
export function lingeringSince(summary: RolloutSummary, readAfter: Seq): number {
  let earliest = Infinity;
  for (const { readSeq, objectStatus } of summary.inProgressBeforeRollout) {
    if (readSeq > readAfter) earliest = Math.min(earliest, roundUp(objectStatus?.unhealthy?.since ?? Infinity));
  }
  return earliest;
}

/** What the trailer must hold for the clocks to run on after a restart. */
export function clockTrailer(members: Iterable<TrackedObject>, since: number): Trailer {
  let oldest: { spec: string; since: number } | undefined;
  for (const { objectStatus } of members) {
    const unhealthy = objectStatus?.result.status === "InProgress" ? objectStatus.unhealthy : undefined;
    if (!unhealthy) continue;
    // All that began within this rollout count as equally old, so that a restart picks the same one.
    const candidate = { spec: unhealthy.spec, since: Math.min(roundUp(unhealthy.since), since) };
    if (
      !oldest ||
      candidate.since < oldest.since ||
      (candidate.since === oldest.since && candidate.spec < oldest.spec)
    ) {
      oldest = candidate;
    }
  }
  return { since, spec: oldest?.spec, specSince: oldest && oldest.since < since ? oldest.since : undefined };
}

/** After a restart, gives the objects that are still in progress the time that the stored condition knows of. */
export function restoreObjectClocks(
  members: readonly TrackedObject[],
  stored: Stabilizing,
  sameRollout: boolean,
): void {
  const { since, spec, specSince } = stored.trailer;
  if (since === undefined || !isWaiting(stored.reason)) return;
  for (const { cacheEntry } of members) {
    const unhealthy = cacheEntry?.last?.unhealthy;
    if (!cacheEntry?.last || !unhealthy || (unhealthy.spec !== spec && !sameRollout)) continue;
    const start = unhealthy.spec === spec ? (specSince ?? since) : since;
    if (start < unhealthy.since) cacheEntry.amend({ ...cacheEntry.last, unhealthy: { ...unhealthy, since: start } });
  }
}
