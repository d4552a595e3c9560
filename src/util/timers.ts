import { onAbort } from "./abort.ts";
import { MONOTONIC, type Clock } from "./clock.ts";
import { TimeSlices } from "./time-slices.ts";

/** The longest delay that `setTimeout` can take. Longer ones would fire at once. */
const LONGEST_DELAY = 2 ** 31 - 1;

/** A reason for `abort`, which otherwise makes a new error with a stack. That adds up when thousands stop at once. */
export const STOPPED = new Error("stopped");

const slices = new TimeSlices();

/** Resolves after the delay, or as soon as the signal aborts. */
export function sleep(delay: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const done = (): void => {
      clearTimeout(timer);
      stopListening();
      resolve();
    };
    const timer = setTimeout(done, Math.min(delay, LONGEST_DELAY));
    const stopListening = onAbort(signal, done);
  });
}

/**
 * A timer that can be rescheduled. It fires early for a time beyond `setTimeout`'s limit of about 25 days, so its
 * callback must check the clock.
 */
export class ResettableTimer {
  readonly #callback: () => void;
  readonly #clock: Clock;
  readonly #yields: boolean;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #at = Infinity;

  /** `yields` is for timers of which thousands may be due at once. They then fire over several turns of the event loop. */
  constructor(callback: () => void, clock: Clock = MONOTONIC, { yields = false } = {}) {
    this.#yields = yields;
    this.#callback = callback;
    this.#clock = clock;
  }

  /** When it will fire, or Infinity if it is not set. */
  get at(): number {
    return this.#at;
  }

  /** Fires at `time`, on its clock. Infinity cancels it. */
  set(time: number): void {
    if (time === this.#at) return;
    clearTimeout(this.#timer);
    this.#at = time;
    if (time === Infinity) return void this.#clock.timers?.delete(this);
    this.#clock.timers?.add(this);
    const fire = (): void => {
      if (this.#timer !== timer || this.#at === Infinity) return;
      if (this.#yields && slices.spent()) return void slices.next.then(fire);
      this.#at = Infinity;
      this.#clock.timers?.delete(this);
      this.#callback();
    };
    const timer = (this.#timer = setTimeout(fire, Math.min(Math.max(time - this.#clock.now(), 0), LONGEST_DELAY)));
  }

  /** Fires at `time`, unless it is already set to fire sooner. */
  setNoLaterThan(time: number): void {
    if (time < this.#at) this.set(time);
  }

  cancel(): void {
    this.set(Infinity);
  }
}
