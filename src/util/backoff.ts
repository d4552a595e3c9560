/** Delays that double from `first` to `longest`, each stretched by up to half so that clients do not march in step. */
export class Backoff {
  readonly #first: number;
  readonly #longest: number;
  #failures = 0;

  constructor(first: number, longest: number) {
    this.#first = first;
    this.#longest = longest;
  }

  get failures(): number {
    return this.#failures;
  }

  /** Counts a failure, and gives the time to wait: never less than `atLeast`. */
  next(atLeast = 0): number {
    const delay = Math.min(this.#first * 2 ** this.#failures++, this.#longest);
    return Math.max(delay * (1 + Math.random() / 2), atLeast);
  }

  reset(): void {
    this.#failures = 0;
  }
}
