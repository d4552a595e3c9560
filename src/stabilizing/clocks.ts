import { formatDuration } from "../util/duration.ts";
import type { Ruling } from "./rule.ts";
import type { Timing } from "./timing.ts";

export interface Clocks {
  readonly now: number;
  readonly timing: Timing;
  /** Since when the rollout, or an object whose spec it left unchanged, has been Pending or InProgress. */
  readonly waitingSince: number;
  /** Since when everything has been Current. */
  readonly healthySince: number;
  /** Whether Succeeded already stands for this rollout, so that its soak is over. */
  readonly soaked: boolean;
}

/** Applies the soak and the deadline to a ruling, and says when the passing of time would change it. */
export function withClocks(ruling: Ruling, clocks: Clocks): { ruling: Ruling; changesAt: number } {
  const { now, timing } = clocks;
  const soakEnds = clocks.healthySince + timing.soak;
  if (ruling.reason === "Succeeded" && timing.soak > 0 && !clocks.soaked && now < soakEnds) {
    // A soak is no lack of progress, so the deadline does not cut it short.
    return {
      ruling: { reason: "InProgress", note: `soaking for ${formatDuration(timing.soak)}` },
      changesAt: soakEnds,
    };
  }
  if (!isWaiting(ruling.reason) || timing.deadline === 0) return { ruling, changesAt: Infinity };
  const deadline = clocks.waitingSince + timing.deadline;
  if (now < deadline) return { ruling, changesAt: deadline };
  const note = [`not stable after ${formatDuration(timing.deadline)}`, ruling.note].filter(Boolean).join(": ");
  return { ruling: { reason: "TimedOut", note }, changesAt: Infinity };
}

/** Whether the deadline runs while this reason stands. */
export function isWaiting(reason: string | undefined): boolean {
  return reason === "Pending" || reason === "InProgress" || reason === "TimedOut";
}
