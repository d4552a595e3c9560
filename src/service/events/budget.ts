// Which of one sync's Events are sent, and when. Where some must be dropped, endings are the last to go.
import { isEnding } from "../../history/record.ts";
import type { Stabilizing } from "../../stabilizing/condition.ts";
import type { Sync } from "../../stabilizing/sync.ts";

/** The first ending of each rollout has a bucket of its own, which nothing else can empty. */
export const OUTCOME_BURST = 60;
/** The bucket of all other Events. */
export const BURST = 20;
/** How much of that Pending and InProgress may use, so that some is left for a regression or a recovery. */
export const PROGRESS_BURST = 15;
const MOST_WAITING = 20;

interface Waiting {
  readonly sync: Sync;
  readonly sort: "outcome" | "ending" | "progress";
}

/** Whether a change of condition calls for an Event. Two rollouts may end alike with nothing in between. */
export function isNews(before: Stabilizing | undefined, after: Stabilizing | undefined): boolean {
  return before?.reason !== after?.reason || (isEnding(after?.reason) && rolloutOf(before) !== rolloutOf(after));
}

/** Two token buckets, and the Events that wait for them. */
export class EventBudget {
  readonly #spent = { outcomes: 0, others: 0 };
  /** The condition of the last Event. */
  #announced: Stabilizing | undefined;
  #endedRollout = "";
  /** Oldest first. The sync's latest state is always among them, so the last Event is never stale. */
  #waiting: Waiting[] = [];

  get isWaiting(): boolean {
    return this.#waiting.length > 0;
  }

  get isFull(): boolean {
    return this.#spent.outcomes + this.#spent.others === 0;
  }

  add(before: Sync, after: Sync): void {
    // The last Event may have been another replica's.
    if (!this.isWaiting) this.#announced = before.stabilizing;
    const { reason } = after.stabilizing ?? {};
    const rollout = rolloutOf(after.stabilizing);
    const isOutcome = isEnding(reason) && rollout !== this.#endedRollout;
    const sort = isOutcome ? "outcome" : reason === "Pending" || reason === "InProgress" ? "progress" : "ending";
    if (isOutcome) this.#endedRollout = rollout;
    const kept = this.#waiting.filter(
      (each) => each.sort === "outcome" || (each.sort === "ending" && sort === "progress"),
    );
    this.#waiting = [...kept, { sync: after, sort } as const].slice(-MOST_WAITING);
  }

  /** Each bucket earns one token back. */
  refill(): void {
    this.#spent.outcomes = Math.max(this.#spent.outcomes - 1, 0);
    this.#spent.others = Math.max(this.#spent.others - 1, 0);
  }

  /** The next sync to announce, if its bucket allows. With `endingsOnly`, progress has to wait. */
  take(endingsOnly: boolean): Sync | undefined {
    for (let next; (next = this.#waiting[0]); this.#waiting.shift()) {
      const { sync, sort } = next;
      if (!isNews(this.#announced, sync.stabilizing)) continue;
      const bucket = sort === "outcome" ? "outcomes" : "others";
      const limit = { outcome: OUTCOME_BURST, ending: BURST, progress: endingsOnly ? 0 : PROGRESS_BURST }[sort];
      if (this.#spent[bucket] >= limit) return undefined;
      this.#spent[bucket]++;
      this.#announced = sync.stabilizing;
      return this.#waiting.shift()?.sync;
    }
    return undefined;
  }
}

function rolloutOf(condition: Stabilizing | undefined): string {
  return `${condition?.commit} ${condition?.generation}`;
}
