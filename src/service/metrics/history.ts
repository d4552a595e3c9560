import { isAbout } from "../../stabilizing/condition.ts";
import type { Sync } from "../../stabilizing/sync.ts";
import { asObject, asTime } from "../../util/json.ts";

/** The reasons that are news of the objects. Unobservable and Pending say only that we do not know. */
const REGRESSED = ["InProgress", "Failed", "TimedOut", "Blocked"];

/** What our writes to one sync add up to. */
export class History {
  regressions = 0;
  /** When the rollout began, if we saw that and it has yet to succeed. */
  #startedAt: number | undefined;
  #lastMessage: string | undefined;

  /** Takes in a write. Gives the milliseconds that the rollout took, if this is its first Succeeded. */
  add({ stabilizing: before }: Sync, sync: Sync, now: number): number | undefined {
    const after = sync.stabilizing;
    if (!after) return undefined;
    const succeeded = after.reason === "Succeeded";
    if (before && isAbout(before, { commit: after.commit, generation: after.generation ?? sync.generation })) {
      if (before.reason === "Succeeded" && REGRESSED.includes(after.reason)) this.regressions++;
      // Another replica has written since, and may have seen it succeed.
      if (before.message !== this.#lastMessage) this.#startedAt = undefined;
    } else if (!succeeded) {
      this.#startedAt = now;
    } else {
      // With no earlier condition, this is an install meeting a commit that came up at some time unknown.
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
  const source = asObject(sync.status.source);
  return source.commit === commit ? asTime(source.lastUpdate) : undefined;
}
