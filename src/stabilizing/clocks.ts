import { formatDuration } from "../util/duration.ts";
import type { RuleResult } from "./rule.ts";
import type { Timing } from "./timing.ts";

export interface Clocks {
  readonly now: number;
  readonly timing: Timing;
  /** Since when the rollout, or an object whose spec it left unchanged, has been Pending or InProgress. */
  readonly waitingSince: number;
  /** Since when everything has been Current. */
  readonly healthySince: number;
  /** Whether this rollout's condition is already Succeeded, so that its soak is over. */
  readonly soaked: boolean;
}

/** Applies the soak and the deadline to the table's result, and says when the passing of time would change it. */
export function withClocks(
  ruleResult: RuleResult,
  clocks: Clocks,
): { ruleResult: RuleResult; changesAt: number; soaking?: boolean } {
  const { now, timing } = clocks;
  const soakEnds = clocks.healthySince + timing.soak;
  if (ruleResult.reason === "Succeeded" && timing.soak > 0 && !clocks.soaked && now < soakEnds) {
    // During a soak every object is healthy, so the deadline does not apply.
    return {
      ruleResult: { reason: "InProgress", note: `soaking for ${formatDuration(timing.soak)}` },
      changesAt: soakEnds,
      soaking: true,
    };
  }
  if (!isWaiting(ruleResult.reason) || timing.deadline === 0) return { ruleResult, changesAt: Infinity };
  const deadline = clocks.waitingSince + timing.deadline;
  if (now < deadline) return { ruleResult, changesAt: deadline };
  const note = [`not stable after ${formatDuration(timing.deadline)}`, ruleResult.note].filter(Boolean).join(": ");
  return { ruleResult: { reason: "TimedOut", note }, changesAt: Infinity };
}

/** Whether the deadline runs while the condition has this reason. */
export function isWaiting(reason: string | undefined): boolean {
  return reason === "Pending" || reason === "InProgress" || reason === "TimedOut";
}
