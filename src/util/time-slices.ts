/** How long work may hold the event loop before it lets timers and sockets have their turn. */
const SLICE = 20;

/** Cuts long work into slices. Before each step: `while (slices.spent()) await slices.next;` */
export class TimeSlices {
  #endsAt = 0;
  #next: Promise<void> | undefined;

  /** Whether the present turn of the event loop has had its share. The first call in a turn starts the clock. */
  spent(): boolean {
    if (this.#next) return Date.now() >= this.#endsAt;
    this.#endsAt = Date.now() + SLICE;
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
