import { monotonicNow } from "./clock.ts";

/** How long work may block the event loop before it yields, in milliseconds. */
const SLICE = 10;

interface Slice {
  readonly endsAt: number;
  /** Who takes the first step in it. */
  reservedFor: TimeSlices | undefined;
}

let current: Slice | undefined;
/** Those that have been told to wait, the longest waiting first. */
const waiting = new Set<TimeSlices>();

/**
 * Makes long work yield to the event loop. Before each step: `while (slices.spent()) await slices.next;`
 * All instances share one slice in each turn, so that their long steps do not add up, and they take turns to go first.
 */
export class TimeSlices {
  #joined: Slice | undefined;
  #next = Promise.resolve();

  /** Whether this turn of the event loop has used up its time. The first call in a turn starts the clock. */
  spent(): boolean {
    const slice = this.#join();
    const spent = slice.reservedFor ? slice.reservedFor !== this : monotonicNow() >= slice.endsAt;
    if (spent) waiting.add(this);
    else {
      waiting.delete(this);
      slice.reservedFor = undefined;
    }
    return spent;
  }

  /** Starts the clock for a step that does not wait, so that its time counts too. */
  start(): void {
    this.#join();
  }

  /** Resolves when the next slice may start. */
  get next(): Promise<void> {
    return this.#next;
  }

  #join(): Slice {
    if (!current) {
      const [first] = waiting;
      if (first) waiting.delete(first);
      current = { endsAt: monotonicNow() + SLICE, reservedFor: first };
    }
    const slice = current;
    if (slice === this.#joined) return slice;
    this.#joined = slice;
    this.#next = new Promise((resolve) => {
      const end = (): void => {
        if (current === slice) current = undefined;
        resolve();
      };
      // A long step may have run just before this callback, with no chance for timers and sockets in between.
      setImmediate(() => (current === slice && monotonicNow() > slice.endsAt + SLICE ? setImmediate(end) : end()));
    });
    return slice;
  }
}
