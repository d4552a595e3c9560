// Since when a rollout, and each of its objects, has been waiting. The message's trailer carries this through a restart.
import type { Member } from "../inventory/snapshot.ts";
import type { UnhealthyDetail } from "../inventory/status-watcher/object-status.ts";
import type { Seq } from "../kube/cache/sequence.ts";
import { isWaiting } from "./clocks.ts";
import type { Stabilizing } from "./condition.ts";

/**
 * The cache dates an unhealthy object from when this process first saw it so. For the objects that were already
 * unhealthy before a restart, this holds the earlier time from the stored condition, under `clockKey`.
 */
export type RestoredClocks = Readonly<Record<string, number>>;

export const NO_RESTORED_CLOCKS: RestoredClocks = Object.freeze({});

/** An object that is in progress, identified by the hash of its spec. */
export interface ObjectClock {
  readonly spec: string;
  readonly since: number;
}

/** Since when the rollout has been waiting. `remembered` is the last answer, and `prior` is about this rollout. */
export function rolloutWaitingSince(
  remembered: number | undefined,
  prior: Stabilizing | undefined,
  now: number,
): number {
  if (prior && !isWaiting(prior.reason)) return roundUp(now);
  return prior?.trailer.since ?? prior?.lastTransitionTime ?? remembered ?? roundUp(now);
}

/** Since when an object has been unhealthy under its present spec. Infinity if it is healthy. */
export function unhealthySince({ objectStatus }: Member, restored: RestoredClocks): number {
  const unhealthy = objectStatus?.unhealthy;
  return unhealthy ? (restored[clockKey(unhealthy)] ?? unhealthy.since) : Infinity;
}

/** The earliest such time among some objects. One that was not read after `freshAfter` may have a new spec by now. */
export function earliestUnhealthy(members: Iterable<Member>, restored: RestoredClocks, freshAfter: Seq): number {
  let earliest = Infinity;
  for (const member of members) {
    if (member.readSeq > freshAfter) earliest = Math.min(earliest, roundUp(unhealthySince(member, restored)));
  }
  return earliest;
}

/** The object that has been in progress the longest. It is the only one whose clock the trailer has room for. */
export function longestInProgress(
  members: Iterable<Member>,
  restored: RestoredClocks,
  waitingSince: number,
): ObjectClock | undefined {
  let oldest: ObjectClock | undefined;
  for (const member of members) {
    const { result, unhealthy } = member.objectStatus ?? {};
    if (result?.status !== "InProgress" || !unhealthy) continue;
    // All that started within this rollout count as equally old, so that a restart picks the same one.
    const since = Math.min(roundUp(unhealthySince(member, restored)), waitingSince);
    const { spec } = unhealthy;
    if (!oldest || since < oldest.since || (since === oldest.since && spec < oldest.spec)) oldest = { spec, since };
  }
  return oldest;
}

/** After a restart, dates the objects that are still unhealthy from the times in the stored condition. */
export function restoreObjectClocks(
  members: readonly Member[],
  stored: Stabilizing,
  sameRollout: boolean,
): RestoredClocks {
  const { since, spec, specSince } = stored.trailer;
  if (since === undefined || !isWaiting(stored.reason)) return NO_RESTORED_CLOCKS;
  const clocks: Record<string, number> = {};
  for (const { objectStatus } of members) {
    const unhealthy = objectStatus?.unhealthy;
    if (!unhealthy || (unhealthy.spec !== spec && !sameRollout)) continue;
    const start = unhealthy.spec === spec ? (specSince ?? since) : since;
    if (start < unhealthy.since) clocks[clockKey(unhealthy)] = start;
  }
  return clocks;
}

/** The key includes the cache's own time, so a restored time stops applying once the object has been Current again. */
function clockKey({ spec, since }: UnhealthyDetail): string {
  return `${spec} ${since}`;
}

/** Times are stored in whole seconds, and a deadline must never come early. */
function roundUp(time: number): number {
  return Math.ceil(time / 1000) * 1000;
}
