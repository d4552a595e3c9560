import { stageOf } from "../../configsync/sync.ts";
import { isAbout } from "../../stabilizing/condition.ts";
import type { Sync } from "../../stabilizing/sync.ts";

/** The reasons that say something is wrong. Unobservable and Pending say only that we do not know. */
const REGRESSED = ["InProgress", "Failed", "TimedOut", "Blocked"];

/** Derives one sync's regressions, and the time that each rollout took, from the transitions that we wrote. */
export class RolloutMetrics {
  regressions = 0;
  /** When the rollout began, if we saw that and it has yet to succeed. */
  #startedAt: number | undefined;
  #lastMessage: string | undefined;
  /** Whether this rollout has Succeeded, and has been only Unobservable or Pending since. */
  #healthy = false;

  /** Records a transition. Gives the milliseconds that the rollout took, if this is its first Succeeded. */
  add({ stabilizing: before }: Sync, sync: Sync, now: number): number | undefined {
    const after = sync.stabilizing;
    if (!after) return undefined;
    const succeeded = after.reason === "Succeeded";
    const rollout = { commit: after.commit, generation: after.generation ?? sync.generation };
    const sameRollout = before !== undefined && isAbout(before, rollout);
    // If another replica has written since, it may have seen the rollout succeed or regress.
    const noOtherWriter = before?.message === this.#lastMessage;
    const wasHealthy = sameRollout && (before.reason === "Succeeded" || (noOtherWriter && this.#healthy));
    const unhealthy = REGRESSED.includes(after.reason);
    if (wasHealthy && unhealthy) this.regressions++;
    this.#healthy = wasHealthy && !unhealthy;

    if (sameRollout) {
      if (!noOtherWriter) this.#startedAt = undefined;
    } else if (!succeeded) {
      this.#startedAt = now;
    } else {
      // With no earlier condition, we were just installed, and cannot tell when the commit came up.
      this.#startedAt = before && (before.commit === after.commit ? now : (fetchedAt(sync, after.commit) ?? now));
    }
    this.#lastMessage = after.message;
    if (!succeeded || this.#startedAt === undefined) return undefined;
    const took = Math.max(now - this.#startedAt, 0);
    this.#startedAt = undefined;
    return took;
  }
}

function fetchedAt(sync: Sync, commit: string): number | undefined {
  const source = stageOf(sync, "source");
  return source.commit === commit ? source.updatedAt : undefined;
}
