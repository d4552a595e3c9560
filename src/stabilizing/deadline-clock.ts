import type { Member } from "../inventory/member.ts";
import type { Tick } from "../kube/order.ts";
import { isWaiting } from "./clocks.ts";
import type { Stabilizing } from "./condition.ts";
import type { Tally } from "./tally.ts";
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
export function lingeringSince(tally: Tally, readAfter: Tick): number {
  let earliest = Infinity;
  for (const { readAt, observation } of tally.lingering) {
    if (readAt > readAfter) earliest = Math.min(earliest, roundUp(observation?.trouble?.since ?? Infinity));
  }
  return earliest;
}

/** What the trailer must hold for the clocks to run on after a restart. */
export function clockTrailer(members: Iterable<Member>, since: number): Trailer {
  let oldest: { spec: string; since: number } | undefined;
  for (const { observation } of members) {
    const trouble = observation?.judgement.status === "InProgress" ? observation.trouble : undefined;
    if (!trouble) continue;
    // All that began within this rollout count as equally old, so that a restart picks the same one.
    const candidate = { spec: trouble.spec, since: Math.min(roundUp(trouble.since), since) };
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
export function restoreObjectClocks(members: readonly Member[], stored: Stabilizing, sameRollout: boolean): void {
  const { since, spec, specSince } = stored.trailer;
  if (since === undefined || !isWaiting(stored.reason)) return;
  for (const { slot } of members) {
    const trouble = slot?.last?.trouble;
    if (!slot?.last || !trouble || (trouble.spec !== spec && !sameRollout)) continue;
    const start = trouble.spec === spec ? (specSince ?? since) : since;
    if (start < trouble.since) slot.amend({ ...slot.last, trouble: { ...trouble, since: start } });
  }
}
