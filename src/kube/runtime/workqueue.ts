import { Backoff, DELAYS } from "../../util/backoff.ts";
import { monotonicNow } from "../../util/clock.ts";
import { FairQueue } from "../../util/fair-queue.ts";
import { TimeSlices } from "../../util/time-slices.ts";
import { ResettableTimer } from "../../util/timers.ts";
import { retryAfterOf } from "../errors.ts";

/** The work for one key. A reconcile reads the present state, and is not told which event caused it. */
export interface Work {
  /** Namespaces take turns, and none can use all the workers. */
  readonly namespace: string;
  /** Work with a higher priority starts first. */
  readonly priority: number;
  /** Gives the monotonic time at which to run again, unless it is enqueued sooner. If it throws, it backs off. */
  reconcile(): Promise<number>;
  failed(error: unknown, failures: number): void;
}

/** Controls the work for one key. */
export interface QueueHandle {
  /** Asks for a reconcile after the delay. All requests that come before it starts are served by that one reconcile. */
  enqueue(delay?: number): void;
  /** No further reconcile starts. */
  cancel(): void;
}

/** Runs at most `concurrency` reconciles at once, and never two for one key. */
export class WorkQueue {
  readonly #queue: FairQueue;
  /** The reconcile that is queued or running for each key, even if its handle has been cancelled since. */
  readonly #active = new Map<string, Promise<void>>();
  readonly #idle: () => void;
  readonly #slices = new TimeSlices();

  /** `share` is how many of the reconciles one namespace may have, as in a `FairQueue`. */
  constructor(concurrency: number, idle: () => void = () => {}, share?: number) {
    this.#queue = new FairQueue({ concurrency, share });
    this.#idle = idle;
  }

  /** Reconciles that are waiting for their turn. */
  get depth(): number {
    return this.#queue.waiting;
  }

  get running(): number {
    return this.#queue.running;
  }

  /** Resolves once the reconciles that are queued or running now have ended. */
  async drain(): Promise<void> {
    await Promise.all(this.#active.values());
  }

  register(key: string, work: Work): QueueHandle {
    const backoff = new Backoff(DELAYS.statusWrite);
    let state: "idle" | "queued" | "running" | "cancelled" = "idle";
    /** The earliest time that has been asked for during the running reconcile. */
    let askedFor = Infinity;
    let retryAt = 0;

    const schedule = (time: number): void => {
      const at = Math.max(time, retryAt);
      if (at <= monotonicNow()) enqueue();
      else timer.setNoLaterThan(at);
    };
    const run = async (): Promise<void> => {
      // A reconcile that writes nothing never yields, and thousands of them in a row would block the event loop.
      while (this.#slices.spent()) await this.#slices.next;
      if (state === "cancelled") return;
      state = "running";
      askedFor = Infinity;
      let next: number;
      try {
        next = await work.reconcile();
        backoff.reset();
      } catch (error) {
        next = retryAt = monotonicNow() + backoff.next(retryAfterOf(error));
        work.failed(error, backoff.failures);
      }
      if (state !== "running") return;
      state = "idle";
      schedule(Math.min(next, askedFor));
    };
    const enqueue = (): void => {
      state = "queued";
      timer.cancel();
      // Waiting one turn of the event loop lets one reconcile see all the events that arrived together.
      const turn = (this.#active.get(key) ?? Promise.resolve()).then(() => new Promise((go) => setImmediate(go)));
      const done = turn
        .then(() => this.#queue.add(work.namespace, run, work.priority))
        .then(() => {
          if (this.#active.get(key) === done) this.#active.delete(key);
          if (this.#active.size === 0) this.#idle();
        });
      this.#active.set(key, done);
    };
    const timer = new ResettableTimer(enqueue);

    return {
      enqueue: (delay = 0) => {
        if (state === "idle") schedule(monotonicNow() + delay);
        else if (state === "running") askedFor = Math.min(askedFor, monotonicNow() + delay);
      },
      cancel: () => {
        state = "cancelled";
        timer.cancel();
      },
    };
  }
}
