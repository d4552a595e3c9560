// A failure from before a rollout's apply gets a fresh chance, since this may be the commit that mends it.
import { LONGEST_RUN_AFTER_CRASH } from "../../inventory/diagnosis/pod-status.ts";
import { waitEndsAt, type PodTally, type WaitInput } from "./fail-clock.ts";

/** How long a fresh chance lasts. */
export const CHANCE = 60_000;

/** An object that has been failing, and has not been Current since. */
export interface Failure {
  /** `open` means that it is from before this rollout's apply, and its chance has not run out. */
  readonly chance: "none" | "open";
  /** When it was first seen. */
  readonly since: number;
  /** When it was last seen, or Infinity while it lasts. */
  readonly seenAt: number;
  /** When its Pods were last stuck and down, Infinity while they are, and 0 if they never were. */
  readonly downAt: number;
  /** Set if it began under a token that the sync did not show yet, since an object's watch may be ahead of the sync's. */
  readonly token: string | undefined;
}

/** Brings a failure up to date. `found` gives one that is seen for the first time. */
export function trackFailure(
  before: Failure | undefined,
  seen: { readonly failing: boolean; readonly tally: PodTally | undefined; readonly now: number },
  found: () => Pick<Failure, "chance" | "token">,
): Failure | undefined {
  const { failing, tally, now } = seen;
  const remembered = before && (before.chance === "open" || now < before.seenAt + CHANCE) ? before : undefined;
  const failure =
    remembered ??
    (failing ? { since: now, seenAt: now, downAt: tally?.stuck.length ? now : 0, ...found() } : undefined);
  if (!failure) return undefined;
  return {
    ...failure,
    seenAt: failing ? Infinity : Math.min(failure.seenAt, now),
    downAt: tally?.down ? Infinity : Math.min(failure.downAt, now),
  };
}

/** The same failure, as the next rollout finds it. */
export function inherit(failure: Failure | undefined, commit: string, now: number): Failure | undefined {
  if (!failure || now >= failure.seenAt + CHANCE) return undefined;
  return { ...failure, chance: failure.token === commit ? "none" : "open", token: undefined };
}

/**
 * When a chance runs out. Pods that are still stuck get what the clock of `--fail-after` would give them, such as their
 * next attempt. Pods that have got going get as long again to come up, since their workload's status is slow to follow.
 */
export function chanceEndsAt({ downAt }: Failure, appliedAt: number, wait: WaitInput, failAfter: number): number {
  const podsAt =
    downAt === Infinity ? waitEndsAt(wait, 0, Math.min(failAfter, CHANCE)) : downAt + LONGEST_RUN_AFTER_CRASH;
  return Math.max(Math.max(appliedAt, wait.holds.arrivedAt) + CHANCE, podsAt);
}
