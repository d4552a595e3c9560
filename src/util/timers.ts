/** The longest delay that `setTimeout` can take. Longer ones would fire at once. */
const LONGEST_DELAY = 2 ** 31 - 1;

/** Resolves after the delay, or as soon as the signal aborts. */
export function sleep(delay: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const done = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", done);
      resolve();
    };
    const timer = setTimeout(done, Math.min(delay, LONGEST_DELAY));
    signal?.addEventListener("abort", done);
  });
}

/** One timer that can be moved. It may ring early for a time weeks away, so its action must look at the clock. */
export class ResettableTimer {
  readonly #ring: () => void;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #at = Infinity;

  constructor(ring: () => void) {
    this.#ring = ring;
  }

  /** When it will ring, or Infinity. */
  get at(): number {
    return this.#at;
  }

  /** Rings at `time`, in ms since the epoch. Infinity turns it off. */
  set(time: number): void {
    if (time === this.#at) return;
    clearTimeout(this.#timer);
    this.#at = time;
    if (time === Infinity) return;
    this.#timer = setTimeout(
      () => {
        this.#at = Infinity;
        this.#ring();
      },
      Math.min(Math.max(time - Date.now(), 0), LONGEST_DELAY),
    );
  }

  /** Rings at `time`, unless it will ring sooner. */
  setNoLaterThan(time: number): void {
    if (time < this.#at) this.set(time);
  }

  cancel(): void {
    this.set(Infinity);
  }
}
