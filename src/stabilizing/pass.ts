/** Says whether a long pass over an inventory must stop for now, so that the event loop gets a turn. */
export type ShouldPause = () => boolean;

export const NEVER_PAUSE: ShouldPause = () => false;

/** How many items are visited between two questions whether to pause. So a small inventory is never interrupted. */
const STRIDE = 250;

/** One visit to each item of a list, which can stop part of the way and go on later. */
export class Pass<T> {
  readonly #items: readonly T[];
  #next = 0;

  constructor(items: readonly T[] = []) {
    this.#items = items;
  }

  get finished(): boolean {
    return this.#next === this.#items.length;
  }

  /** Says whether it has finished. */
  resume(visit: (item: T) => unknown, shouldPause: ShouldPause): boolean {
    while (!this.finished) {
      visit(this.#items[this.#next++] as T);
      if (this.#next % STRIDE === 0 && shouldPause()) break;
    }
    return this.finished;
  }
}
