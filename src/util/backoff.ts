/** The first and the longest delay of a back-off, in milliseconds. */
export interface Delays {
  readonly first: number;
  readonly longest: number;
}

/** Every back-off in the program takes its delays from here. */
export const DELAYS = {
  /** A watch, a read or any other request to the API server. client-go's reflector starts at the same delay. */
  request: { first: 800, longest: 6000 },
  /** A status write. The first retry comes sooner, since the stored status is wrong until it succeeds. */
  statusWrite: { first: 250, longest: 8000 },
  /** A write that lost to another writer, which only has to be read and decided again. */
  conflict: { first: 5, longest: 1000 },
  /** The first connection of `wait`, which has a few seconds to get through. */
  connect: { first: 500, longest: 2000 },
  /** A context that `status --poll` cannot reach, which may stay down for hours. */
  reconnect: { first: 1000, longest: 30_000 },
  /** Reading an unhealthy object's Events, ReplicaSets or storage class again, since they are not watched. */
  causeLookup: { first: 2000, longest: 30_000 },
  /** Listing a workload's Pods again, where the role does not allow a watch. */
  podPoll: { first: 1000, longest: 4000 },
  /** A notification, whose receiver may stay down for hours. */
  delivery: { first: 1000, longest: 60_000 },
} as const satisfies Record<string, Delays>;

/** Delays that double after each failure. Each is stretched by up to half, at random, so that clients spread out. */
export class Backoff {
  readonly #delays: Delays;
  #failures = 0;

  constructor(delays: Delays = DELAYS.request) {
    this.#delays = delays;
  }

  get failures(): number {
    return this.#failures;
  }

  /** Counts a failure, and gives the time to wait: never less than `atLeast`. */
  next(atLeast = 0): number {
    const delay = Math.min(this.#delays.first * 2 ** this.#failures++, this.#delays.longest);
    return Math.max(delay * (1 + Math.random() / 2), atLeast);
  }

  /** As `next`, but as if there had been no more than `failures` in all. */
  nextWithin(failures: number): number {
    this.#failures = Math.min(this.#failures, failures - 1);
    return this.next();
  }

  reset(): void {
    this.#failures = 0;
  }
}
