import PQueue from "p-queue";
import type { Api } from "../../kube/api.ts";
import { hasCode } from "../../kube/errors.ts";
import { Backoff } from "../../util/backoff.ts";
import type { JsonObject } from "../../util/json.ts";
import { ResettableTimer } from "../../util/timers.ts";
import { findCause } from "../diagnosis/find-cause.ts";
import { ClaimBindings } from "./claim-bindings.ts";
import { withResult, type ObjectStatus } from "./object-status.ts";
import type { CacheEntry } from "./cache-entry.ts";

export interface RecheckOptions {
  /** How long a workload may be InProgress before its Pods are read. Most rollouts need no explaining. */
  readonly causeDelay: number;
  /** Whether cluster-scoped objects are out of bounds. */
  readonly confined: boolean;
}

interface CauseLookup {
  readonly timer: ResettableTimer;
  readonly backoff: Backoff;
  /** The object and spec that it is about. */
  readonly about: string;
  answered: boolean;
}

const LOOKUPS_PER_SECOND = 5;
/** After a refusal, that kind is left alone in that namespace for this long. */
const REFUSAL_LIFETIME = 600_000;

/** What happens to a verdict between versions of its object: time passes, a cause is found, a claim's class is known. */
export class StatusRechecker {
  readonly #api: Api;
  readonly #options: RecheckOptions;
  readonly #bindings: ClaimBindings;
  readonly #clocks = new Map<CacheEntry, ResettableTimer>();
  readonly #causeLookups = new Map<CacheEntry, CauseLookup>();
  readonly #refusedUntil = new Map<string, number>();
  readonly #lookups = new PQueue({ concurrency: 2, intervalCap: LOOKUPS_PER_SECOND, interval: 1000 });
  /** Claims that are known to wait for their first consumer, by uid. */
  readonly #waiting = new WeakMap<CacheEntry, string>();

  constructor(api: Api, options: RecheckOptions) {
    this.#api = api;
    this.#options = options;
    this.#bindings = new ClaimBindings(api, options.confined);
  }

  /** Whether the first look-up for this object's present trouble is still to come back. */
  isLookupPending(cacheEntry: CacheEntry): boolean {
    return this.#causeLookups.get(cacheEntry)?.answered === false;
  }

  /** Starts and stops what a new observation calls for, and gives the observation to keep. */
  follow(cacheEntry: CacheEntry, objectStatus: ObjectStatus): ObjectStatus {
    const { next, ifFirstConsumer } = objectStatus.result;
    if (ifFirstConsumer && this.#waiting.get(cacheEntry) === objectStatus.uid) {
      return this.follow(cacheEntry, withResult(objectStatus, ifFirstConsumer.result));
    }
    this.#stopClock(cacheEntry);
    if (next) {
      const timer = new ResettableTimer(() => {
        if (Date.now() < next.at) timer.set(next.at);
        else if (cacheEntry.last) cacheEntry.amend(this.follow(cacheEntry, withResult(cacheEntry.last, next.result)));
      });
      timer.set(next.at);
      this.#clocks.set(cacheEntry, timer);
    }
    const about = ifFirstConsumer || objectStatus.unhealthy?.workload ? objectStatus.unhealthy?.spec : undefined;
    if (about !== this.#causeLookups.get(cacheEntry)?.about) {
      this.#stopLookup(cacheEntry);
      const urgent = ifFirstConsumer !== undefined || objectStatus.result.status === "Failed";
      if (about) this.#startLookup(cacheEntry, about, urgent ? 0 : this.#options.causeDelay);
    }
    return objectStatus;
  }

  drop(cacheEntry: CacheEntry): void {
    this.#stopClock(cacheEntry);
    this.#stopLookup(cacheEntry);
  }

  #stopClock(cacheEntry: CacheEntry): void {
    this.#clocks.get(cacheEntry)?.cancel();
    this.#clocks.delete(cacheEntry);
  }

  #stopLookup(cacheEntry: CacheEntry): void {
    this.#causeLookups.get(cacheEntry)?.timer.cancel();
    this.#causeLookups.delete(cacheEntry);
  }

  #startLookup(cacheEntry: CacheEntry, about: string, delay: number): void {
    const timer = new ResettableTimer(() => {
      const ask = (): Promise<void> => this.#runLookup(cacheEntry, lookup);
      // A claim's verdict waits for its answer, which is nearly always cached.
      void (cacheEntry.last?.result.ifFirstConsumer && !lookup.answered ? ask() : this.#lookups.add(ask));
    });
    // Pods change without their workload changing, so the question is asked again.
    const lookup: CauseLookup = { timer, about, answered: false, backoff: new Backoff(2000, 30_000) };
    this.#causeLookups.set(cacheEntry, lookup);
    timer.set(Date.now() + delay);
  }

  async #runLookup(cacheEntry: CacheEntry, lookup: CauseLookup): Promise<void> {
    const current = (): ObjectStatus | undefined =>
      this.#causeLookups.get(cacheEntry) === lookup ? cacheEntry.last : undefined;
    const asked = current();
    if (!asked) return;
    const amend = await this.#ask(cacheEntry, asked).catch(() => undefined);
    const objectStatus = current();
    if (!objectStatus) return;
    const first = !lookup.answered;
    lookup.answered = true;
    lookup.timer.set(Date.now() + lookup.backoff.next());
    const changed = amend !== undefined && cacheEntry.set(amend(objectStatus));
    if (changed || first) cacheEntry.notify(changed);
  }

  /** Looks, and gives the way to amend the object's latest observation with what it found. */
  async #ask(
    cacheEntry: CacheEntry,
    asked: ObjectStatus,
  ): Promise<((latest: ObjectStatus) => ObjectStatus) | undefined> {
    const claim = asked.result.ifFirstConsumer;
    if (claim) {
      if (!(await this.#bindings.waitsForConsumer(claim.storageClass, cacheEntry.namespace, asked.uid)))
        return undefined;
      this.#waiting.set(cacheEntry, asked.uid);
      return (latest) => this.follow(cacheEntry, latest);
    }
    const workload = asked.unhealthy?.workload;
    if (!workload) return undefined;
    const cause = await findCause(workload, (path, query) => this.#list(path, query));
    // A looping Pod has moments in which nothing is wrong with it, so the last cause stands until there is another.
    return (latest) => (latest.unhealthy && cause ? { ...latest, unhealthy: { ...latest.unhealthy, cause } } : latest);
  }

  async #list(path: string, query: Record<string, string>): Promise<JsonObject> {
    if (Date.now() < (this.#refusedUntil.get(path) ?? 0)) throw new Error(`${path} was refused before`);
    this.#refusedUntil.delete(path);
    try {
      return await this.#api.request({ path, query, timeout: 10_000 });
    } catch (error) {
      if (hasCode(error, 403)) this.#refusedUntil.set(path, Date.now() + REFUSAL_LIFETIME);
      throw error;
    }
  }
}
