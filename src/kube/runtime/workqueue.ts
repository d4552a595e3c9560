import PQueue from "p-queue";
import { retryAfterOf } from "../errors.ts";
import { Backoff } from "../../util/backoff.ts";
import { TimeSlices } from "../../util/time-slices.ts";
import { ResettableTimer } from "../../util/timers.ts";

/** The work for one key. A pass reads the present state, and is never told what woke it. */
export interface Work {
  /** Passes with a higher priority start first. */
  readonly priority: number;
  /** Gives the time at which to run again if nothing wakes it sooner. A pass that throws is retried with back-off. */
  reconcile(): Promise<number>;
  failed(error: unknown, failures: number): void;
}

/** The owner's hold on one key. */
export interface QueueHandle {
  /** Asks for a pass, no sooner than after the delay. Requests that come before it starts are served by that one. */
  enqueue(delay?: number): void;
  /** No further pass starts. */
  cancel(): void;
}

/** Runs at most `concurrency` passes at once, and never two for one key. */
export class WorkQueue {
  readonly #queue: PQueue;
  /** The pass that is queued or running for each key, even for a ticket that has been cancelled since. */
  readonly #active = new Map<string, Promise<void>>();
  readonly #idle: () => void;
  readonly #slices = new TimeSlices();

  constructor(concurrency: number, idle: () => void = () => {}) {
    this.#queue = new PQueue({ concurrency });
    this.#idle = idle;
  }

  /** Passes that are waiting for their turn. */
  get depth(): number {
    return this.#queue.size;
  }

  get running(): number {
    return this.#queue.pending;
  }

  /** Resolves once the passes that are queued or running now have ended. */
  async drain(): Promise<void> {
    await Promise.all(this.#active.values());
  }

  register(key: string, work: Work): QueueHandle {
    const backoff = new Backoff(250, 8000);
    let state: "idle" | "queued" | "running" | "cancelled" = "idle";
    /** The earliest time that has been asked for during the present pass. */
    let askedFor = Infinity;
    let retryAt = 0;

    const schedule = (time: number): void => {
      const at = Math.max(time, retryAt);
      if (at <= Date.now()) enqueue();
      else timer.setNoLaterThan(at);
    };
    const run = async (): Promise<void> => {
      // Passes that write nothing never wait, and thousands of them would run without a break.
      while (this.#slices.spent()) await this.#slices.next;
      if (state === "cancelled") return;
      state = "running";
      askedFor = Infinity;
      let next: number;
      try {
        next = await work.reconcile();
        backoff.reset();
      } catch (error) {
        next = retryAt = Date.now() + backoff.next(retryAfterOf(error));
        work.failed(error, backoff.failures);
      }
      if (state !== "running") return;
      state = "idle";
      schedule(Math.min(next, askedFor));
    };
    const enqueue = (): void => {
      state = "queued";
      timer.cancel();
      // Events that arrived together are all taken in before the pass looks.
      const turn = (this.#active.get(key) ?? Promise.resolve()).then(() => new Promise((go) => setImmediate(go)));
      const done = turn
        .then(() => this.#queue.add(run, { priority: work.priority }))
        .then(() => {
          if (this.#active.get(key) === done) this.#active.delete(key);
          if (this.#active.size === 0) this.#idle();
        });
      this.#active.set(key, done);
    };
    const timer = new ResettableTimer(enqueue);

    return {
      enqueue: (delay = 0) => {
        if (state === "idle") schedule(Date.now() + delay);
        else if (state === "running") askedFor = Math.min(askedFor, Date.now() + delay);
      },
      cancel: () => {
        state = "cancelled";
        timer.cancel();
      },
    };
  }
}
