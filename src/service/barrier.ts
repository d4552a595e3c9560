import { monotonicNow } from "../util/clock.ts";
import { ResettableTimer } from "../util/timers.ts";

/** Holds later work back until some earlier work has been done, or has stopped getting anywhere. */
export class Barrier {
  readonly #patience: number;
  readonly #pending = new Set<unknown>();
  readonly #timer = new ResettableTimer(() => this.open());
  #opened: Promise<void> | undefined;
  #resolve = (): void => {};

  /** It opens anyway `patience` ms after the last piece of work that was done. */
  constructor(patience: number) {
    this.#patience = patience;
  }

  /** Undefined while it is open. */
  get opened(): Promise<void> | undefined {
    return this.#opened;
  }

  /** Closes it, unless it is closed already. */
  close(): void {
    this.#opened ??= new Promise((resolve) => (this.#resolve = resolve));
  }

  /** Says what it waits for. */
  expect(work: Iterable<unknown>): void {
    for (const each of work) this.#pending.add(each);
    if (this.#pending.size === 0) this.open();
  }

  done(work: unknown): void {
    if (!this.#pending.delete(work)) return;
    if (this.#pending.size === 0) this.open();
    else this.#timer.set(monotonicNow() + this.#patience);
  }

  open(): void {
    this.#timer.cancel();
    this.#pending.clear();
    this.#opened = undefined;
    this.#resolve();
  }
}
