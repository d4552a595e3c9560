import { monotonicNow } from "./clock.ts";

/** How long work may block the event loop before it yields, in milliseconds. */
const SLICE = 20;

/** Makes long work yield to the event loop. Before each step: `while (slices.spent()) await slices.next;` */
export class TimeSlices {
  #endsAt = 0;
  #next: Promise<void> | undefined;

  /** Whether this turn of the event loop has used up its time. The first call in a turn starts the clock. */
  spent(): boolean {
    if (this.#next) return monotonicNow() >= this.#endsAt;
    this.#endsAt = monotonicNow() + SLICE;
    this.#next = new Promise((resolve) =>
      setImmediate(() => {
        this.#next = undefined;
        resolve();
      }),
    );
    return false;
  }

  /** Resolves when the next slice may start. */
  get next(): Promise<void> {
    return this.#next ?? Promise.resolve();
  }
}
