import PQueue from "p-queue";
import { getOrCreate } from "./collections.ts";
import { sleep } from "./timers.ts";

export interface FairQueueOptions {
  /** How many tasks run at once. */
  readonly concurrency: number;
  /** How many of them one key may have. @default three quarters, so that a key whose tasks hang leaves room for others */
  readonly share?: number;
  /** How many tasks may start in a second. @default no limit */
  readonly perSecond?: number;
}

/**
 * A queue that keys, such as namespaces, take turns in. Only a key's share of its tasks is in line at any time, so
 * the wait of a task does not depend on how many another key has.
 */
export class FairQueue {
  readonly #line: PQueue;
  readonly #share: number;
  /** p-queue's own rate limit reads the machine's clock, and stalls if that is set back. So a task keeps its place instead. */
  readonly #shortestTurn: number;
  readonly #byKey = new Map<string, PQueue>();
  #unfinished = 0;

  constructor({ concurrency, share = Math.max(Math.floor(concurrency * 0.75), 1), perSecond }: FairQueueOptions) {
    this.#line = new PQueue({ concurrency });
    this.#shortestTurn = perSecond ? (1000 * concurrency) / perSecond : 0;
    this.#share = share;
  }

  /** Tasks that have not started. */
  get waiting(): number {
    return this.#unfinished - this.running;
  }

  get running(): number {
    return this.#line.pending;
  }

  /** The tasks of one key that are waiting or running. */
  sizeOf(key: string): number {
    const queue = this.#byKey.get(key);
    return queue ? queue.size + queue.pending : 0;
  }

  /** A task with a higher priority starts first. */
  add<T>(key: string, task: () => Promise<T>, priority = 0): Promise<T> {
    const queue = getOrCreate(this.#byKey, key, () =>
      new PQueue({ concurrency: this.#share }).on("idle", () => this.#byKey.delete(key)),
    );
    this.#unfinished++;
    return new Promise((resolve) => {
      const turn = async (): Promise<void> => {
        const result = (async () => task())();
        resolve(result);
        await Promise.allSettled([result, this.#shortestTurn > 0 && sleep(this.#shortestTurn)]);
        this.#unfinished--;
      };
      void queue.add(() => this.#line.add(turn, { priority }), { priority });
    });
  }

  /** Resolves once each key that has tasks now has run out of them. */
  async onIdle(): Promise<void> {
    await Promise.all(Array.from(this.#byKey.values(), (queue) => queue.onIdle()));
  }
}
