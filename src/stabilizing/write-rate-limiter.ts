const BURST = 10;
const REFILL = 1000;
const MESSAGE_INTERVAL = 10_000;

/** A token bucket for one sync's writes: a burst of changes is written at once, and after that one a second. */
export class WriteRateLimiter {
  /** When the bucket will be full again. */
  #fullAt = 0;
  #lastWrite: number;
  #writeBeforeLast: number;

  /** A start counts as a write, so that a message is not rewritten before its causes have been looked up again. */
  constructor(now: number) {
    this.#lastWrite = this.#writeBeforeLast = now;
  }

  /** When a change of status, reason or commit may be written. */
  get changeAllowedAt(): number {
    return this.#fullAt - (BURST - 1) * REFILL;
  }

  /** When a change of message alone may be written. */
  get messageAllowedAt(): number {
    return this.#lastWrite + MESSAGE_INTERVAL;
  }

  /** If the API server's clock has been set back, the writes before that must not count as lying ahead. */
  observe(now: number): void {
    this.#lastWrite = Math.min(this.#lastWrite, now);
    this.#writeBeforeLast = Math.min(this.#writeBeforeLast, now);
    this.#fullAt = Math.min(this.#fullAt, now + 2 * BURST * REFILL);
  }

  wrote(now: number, newRollout: boolean): void {
    this.#fullAt = (newRollout ? now : Math.max(this.#fullAt, now)) + REFILL;
    this.#writeBeforeLast = this.#lastWrite;
    this.#lastWrite = now;
  }

  /** The last write was not stored, so it does not hold back a message. It has still used its token. */
  conflicted(): void {
    this.#lastWrite = this.#writeBeforeLast;
  }
}
