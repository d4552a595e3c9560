/** At most so many requests in any `per` milliseconds. */
export interface RateLimit {
  readonly requests: number;
  readonly per: number;
}

/** A limit over this long is a budget, which only endings may use up. */
const BUDGET_PERIOD = 3_600_000;

/** Counts a request until it has ended, since the receiver may have counted it at any time before that. */
export class RateLimiter {
  #inFlight = 0;
  /** When the latest requests ended, oldest first. */
  #ends: number[] = [];

  get inFlight(): number {
    return this.#inFlight;
  }

  /** When the next request may start. Infinity if it must wait for one in flight. */
  nextAt(limits: readonly RateLimit[], isEnding: boolean): number {
    const times = limits.map(({ requests, per }) => {
      const room = (isEnding || per < BUDGET_PERIOD ? requests : Math.ceil(requests / 2)) - this.#inFlight;
      return room > 0 ? (this.#ends.at(-room) ?? -Infinity) + per : Infinity;
    });
    return Math.max(...times);
  }

  started(): void {
    this.#inFlight++;
  }

  ended(limits: readonly RateLimit[], now: number): void {
    this.#inFlight--;
    this.#ends = [...this.#ends, now].slice(-Math.max(...limits.map(({ requests }) => requests)));
  }
}
