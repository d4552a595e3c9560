import { Backoff } from "../util/backoff.ts";
import type { WatchHealth } from "./cache/watch-health.ts";
import { hasCode, retryAfterOf } from "./errors.ts";

/** Whether the server or the connection failed, which says nothing about the object that was written. */
export function isServerFailure(error: unknown): boolean {
  return hasCode(error, 0, 401, 429, 502, 503, 504);
}

/**
 * Keeps the cost of an outage from growing with the number of objects. While a kind can be neither watched nor
 * written, its writes share one back-off. While its watch is live, no object's failure delays another's write.
 */
export class WriteCircuitBreaker {
  readonly #health: Pick<WatchHealth, "state">;
  readonly #backoff = new Backoff();
  /** Set during an outage. */
  #nextTurn: number | undefined;

  constructor(health: Pick<WatchHealth, "state">) {
    this.#health = health;
  }

  /** Gives undefined if the caller may write now, and otherwise the time to ask again. */
  enter(now: number): number | undefined {
    if (this.#health.state === "live") this.reset();
    if (this.#nextTurn === undefined) return undefined;
    if (now < this.#nextTurn) return this.#nextTurn;
    this.#nextTurn = now + this.#backoff.next();
    return undefined;
  }

  /** Records a failed write, and says whether it is part of an outage that is already known. */
  failed(error: unknown, now: number): boolean {
    if (this.#health.state === "live" || !isServerFailure(error)) {
      this.reset();
      return false;
    }
    const known = this.#nextTurn !== undefined;
    this.#nextTurn = Math.max(this.#nextTurn ?? now + this.#backoff.next(), now + retryAfterOf(error));
    return known;
  }

  /** The server has answered, so the outage is over. */
  reset(): void {
    this.#nextTurn = undefined;
    this.#backoff.reset();
  }
}
