import { monotonicNow, type Clock } from "../util/clock.ts";

/** A `Date` header has whole seconds. An error smaller than that is left alone, so that durations stay exact. */
const RESOLUTION = 1000;
/** How far the clock can be from the server's, either way, without any reply showing it. */
export const CLOCK_UNCERTAINTY = 1500;
/** While a timer is set, the clock catches up with the server by at most this share of the time that passes. */
const CATCH_UP_RATE = 0.01;
/** The most that one reply moves it then. A timer may have been set at the very end of a long silence. */
const LONGEST_CATCH_UP = 100;

/**
 * The API server's time, for whatever is compared with a timestamp or stored as one. It is the monotonic clock plus an
 * offset that is learnt from the `Date` header of replies, so a wrong or stepped clock on our machine changes nothing.
 *
 * If the server's own clock is stepped, the correction never cuts a wait short. A step back is followed at once, since
 * new objects would otherwise look old. A step forward is followed at once only if nothing is being timed.
 */
export class ServerClock implements Clock {
  readonly timers = new Set<unknown>();
  /** The same time, for timers that only repeat a read. A step forward does not wait for them. */
  readonly forPolling: Clock = { now: () => this.now() };
  #offset = 0;
  /** When the last reply came, on the monotonic clock. */
  #learntAt: number | undefined;

  now(): number {
    return monotonicNow() + Math.floor(this.#offset);
  }

  /** The same moment on the monotonic clock. */
  toMonotonic(time: number): number {
    return time - Math.floor(this.#offset);
  }

  /** Takes the `Date` header of a reply that has just come, and the monotonic time at which its request was sent. */
  learn(header: string | undefined, sentAt: number): void {
    const date = Date.parse(header ?? "");
    if (Number.isNaN(date)) return;
    const receivedAt = monotonicNow();
    // The server wrote the header at some moment between the request and the reply.
    const [least, most] = [date - receivedAt, date + RESOLUTION - sentAt];
    if (this.#learntAt === undefined) {
      // Our machine's clock is the finer one, if the header agrees with it.
      // eslint-disable-next-line no-restricted-properties
      const local = Date.now() - receivedAt;
      this.#offset = local >= least && local <= most ? local : least;
    } else if (this.#offset > most + RESOLUTION) {
      this.#offset = least;
    } else if (this.#offset < least - RESOLUTION) {
      const gradual = Math.min((receivedAt - this.#learntAt) * CATCH_UP_RATE, LONGEST_CATCH_UP);
      const allowed = this.timers.size === 0 ? Infinity : gradual;
      this.#offset = Math.min(least, this.#offset + allowed);
    }
    this.#learntAt = receivedAt;
  }
}
