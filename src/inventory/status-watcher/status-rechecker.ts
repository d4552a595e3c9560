import PQueue from "p-queue";
import { Subject, type Observable } from "rxjs";
import type { Api } from "../../kube/api.ts";
import { hasCode } from "../../kube/errors.ts";
import { Backoff, DELAYS } from "../../util/backoff.ts";
import type { JsonObject } from "../../util/json.ts";
import { ResettableTimer } from "../../util/timers.ts";
import { findCause } from "../diagnosis/find-cause.ts";
import type { CacheEntry, EntryUpdate } from "./cache-entry.ts";
import { ClaimBindings } from "./claim-bindings.ts";
import { withResult, type ObjectStatus } from "./object-status.ts";

export interface RecheckOptions {
  /** How long a workload may be InProgress before its Pods are read. Most rollouts finish sooner. */
  readonly causeDelay: number;
  /** Whether we may read only one namespace, and so no cluster-scoped object. */
  readonly confined: boolean;
}

interface CauseLookup {
  readonly timer: ResettableTimer;
  readonly backoff: Backoff;
  /** The hash of the object's uid and spec. */
  readonly about: string;
  answered: boolean;
}

const LOOKUPS_PER_SECOND = 5;
/** After a refusal, that kind is not listed in that namespace for this long. */
const REFUSAL_LIFETIME = 600_000;

/**
 * Updates a status while its object does not change: when a time limit passes, when the Pods of an unhealthy workload
 * show a cause, and when a claim turns out to be waiting for its first consumer.
 */
export class StatusRechecker {
  readonly #api: Api;
  readonly #options: RecheckOptions;
  readonly #bindings: ClaimBindings;
  readonly #updates = new Subject<EntryUpdate>();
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

  get updates$(): Observable<EntryUpdate> {
    return this.#updates;
  }

  /** Whether the first lookup for this unhealthy object has yet to return. */
  isLookupPending(entry: CacheEntry): boolean {
    return this.#causeLookups.get(entry)?.answered === false;
  }

  /** Starts or stops the timer and the lookup that a new status needs, and gives the status to store. */
  follow(entry: CacheEntry, objectStatus: ObjectStatus): ObjectStatus {
    const { next, ifFirstConsumer } = objectStatus.result;
    if (ifFirstConsumer && this.#waiting.get(entry) === objectStatus.uid) {
      return this.follow(entry, withResult(objectStatus, ifFirstConsumer.result));
    }
    this.#stopClock(entry);
    if (next) {
      const timer = new ResettableTimer(() => {
        if (Date.now() < next.at) return timer.set(next.at);
        const changed = entry.last && entry.set(this.follow(entry, withResult(entry.last, next.result)));
        if (changed) this.#updates.next({ entries: [entry], changed });
      });
      timer.set(next.at);
      this.#clocks.set(entry, timer);
    }
    const about = ifFirstConsumer || objectStatus.unhealthy?.workload ? objectStatus.unhealthy?.spec : undefined;
    if (about !== this.#causeLookups.get(entry)?.about) {
      this.#stopLookup(entry);
      const urgent = ifFirstConsumer !== undefined || objectStatus.result.status === "Failed";
      if (about) this.#startLookup(entry, about, urgent ? 0 : this.#options.causeDelay);
    }
    return objectStatus;
  }

  drop(entry: CacheEntry): void {
    this.#stopClock(entry);
    this.#stopLookup(entry);
  }

  #stopClock(entry: CacheEntry): void {
    this.#clocks.get(entry)?.cancel();
    this.#clocks.delete(entry);
  }

  #stopLookup(entry: CacheEntry): void {
    this.#causeLookups.get(entry)?.timer.cancel();
    this.#causeLookups.delete(entry);
  }

  #startLookup(entry: CacheEntry, about: string, delay: number): void {
    const timer = new ResettableTimer(() => {
      const ask = (): Promise<void> => this.#runLookup(entry, lookup);
      // A claim has no status until this answer comes, and the answer is nearly always cached, so it skips the queue.
      void (entry.last?.result.ifFirstConsumer && !lookup.answered ? ask() : this.#lookups.add(ask));
    });
    // Pods change without their workload changing, so the lookup is repeated.
    const lookup: CauseLookup = { timer, about, answered: false, backoff: new Backoff(DELAYS.causeLookup) };
    this.#causeLookups.set(entry, lookup);
    timer.set(Date.now() + delay);
  }

  async #runLookup(entry: CacheEntry, lookup: CauseLookup): Promise<void> {
    const current = (): ObjectStatus | undefined => (this.#causeLookups.get(entry) === lookup ? entry.last : undefined);
    const asked = current();
    if (!asked) return;
    const amend = await this.#ask(entry, asked).catch(() => undefined);
    const objectStatus = current();
    if (!objectStatus) return;
    const first = !lookup.answered;
    lookup.answered = true;
    lookup.timer.set(Date.now() + lookup.backoff.next());
    const changed = amend !== undefined && entry.set(amend(objectStatus));
    if (changed || first) this.#updates.next({ entries: [entry], changed });
  }

  /** Does the lookup. The status may change meanwhile, so it gives a function that adds its finding to the latest one. */
  async #ask(entry: CacheEntry, asked: ObjectStatus): Promise<((latest: ObjectStatus) => ObjectStatus) | undefined> {
    const claim = asked.result.ifFirstConsumer;
    if (claim) {
      if (!(await this.#bindings.waitsForConsumer(claim.storageClass, entry.namespace, asked.uid))) return undefined;
      this.#waiting.set(entry, asked.uid);
      return (latest) => this.follow(entry, latest);
    }
    const workload = asked.unhealthy?.workload;
    if (!workload) return undefined;
    const cause = await findCause(workload, (path, query) => this.#list(path, query));
    // A crash-looping Pod looks fine between crashes, so the last cause is kept until there is another.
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
