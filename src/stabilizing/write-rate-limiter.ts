const BURST = 10;
const REFILL = 1000;
const MESSAGE_INTERVAL = 10_000;

/** How soon a sync may be written again: a burst of changes goes out at once, and a flapping object one a second. */
export class WriteRateLimiter {
  /** The time at which the burst would be whole again. */
  #fullAt = 0;
  #lastWrite: number;

  /** A start counts as a write, so that a message is not rewritten before its causes have been looked up again. */
  constructor(now: number) {
    this.#lastWrite = now;
  }

  /** When a change of status, reason or commit may be written. */
  get changeAllowedAt(): number {
    return this.#fullAt - (BURST - 1) * REFILL;
  }

  /** When a change of message alone may be written. */
  get messageAllowedAt(): number {
    return this.#lastWrite + MESSAGE_INTERVAL;
  }

  wrote(now: number, newRollout: boolean): void {
    this.#fullAt = (newRollout ? now : Math.max(this.#fullAt, now)) + REFILL;
    this.#lastWrite = now;
  }
}
