import { Subject, type Observable } from "rxjs";
import type { Api } from "../../kube/api.ts";
import { Backoff, DELAYS } from "../../util/backoff.ts";
import { monotonicNow, type Clock } from "../../util/clock.ts";
import { FairQueue } from "../../util/fair-queue.ts";
import { ResettableTimer } from "../../util/timers.ts";
import type { CacheEntry, EntryUpdate } from "./cache-entry.ts";
import { ClaimBindings } from "./claim-bindings.ts";
import { withResult, type ObjectStatus } from "./object-status.ts";

export interface RecheckOptions {
  /** Whether we may read only one namespace, and so no cluster-scoped object. */
  readonly confined: boolean;
}

interface ClassLookup {
  readonly timer: ResettableTimer;
  readonly backoff: Backoff;
  /** The hash of the claim's uid and spec. */
  readonly about: string;
  answered: boolean;
}

const LOOKUPS_PER_SECOND = 5;

/**
 * Updates a status while its object does not change: when a time limit passes, and when a claim turns out to be
 * waiting for its first consumer.
 */
export class StatusRechecker {
  readonly #clock: Clock;
  readonly #bindings: ClaimBindings;
  readonly #updates = new Subject<EntryUpdate>();
  readonly #clocks = new Map<CacheEntry, ResettableTimer>();
  readonly #classLookups = new Map<CacheEntry, ClassLookup>();
  readonly #firstLookups = new FairQueue({ concurrency: 32, share: 8 });
  readonly #repeats = new FairQueue({ concurrency: 4, perSecond: LOOKUPS_PER_SECOND });
  /** Claims that are known to wait for their first consumer, by uid. */
  readonly #waiting = new WeakMap<CacheEntry, string>();

  constructor(api: Api, options: RecheckOptions) {
    this.#clock = api.clock;
    this.#bindings = new ClaimBindings(api, options.confined);
  }

  get updates$(): Observable<EntryUpdate> {
    return this.#updates;
  }

  /** Whether the first lookup for this claim has yet to return. */
  isLookupPending(entry: CacheEntry): boolean {
    return this.#classLookups.get(entry)?.answered === false;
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
        if (this.#clock.now() < next.at) return timer.set(next.at);
        const changed = entry.last && entry.set(this.follow(entry, withResult(entry.last, next.result)));
        if (changed) this.#updates.next({ entries: [entry], changed });
      }, this.#clock);
      timer.set(next.at);
      this.#clocks.set(entry, timer);
    }
    const about = ifFirstConsumer && objectStatus.unhealthy?.spec;
    if (about !== this.#classLookups.get(entry)?.about) {
      this.#stopLookup(entry);
      if (about) this.#startLookup(entry, about);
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
    this.#classLookups.get(entry)?.timer.cancel();
    this.#classLookups.delete(entry);
  }

  #startLookup(entry: CacheEntry, about: string): void {
    const timer = new ResettableTimer(() => {
      const ask = (): Promise<void> => this.#runLookup(entry, lookup);
      // A claim has no status until the first answer comes, so that one does not wait behind the repeats.
      void (lookup.answered ? this.#repeats : this.#firstLookups).add(entry.namespace, ask);
    });
    // A class may be created after its claims, so the lookup is repeated.
    const lookup: ClassLookup = { timer, about, answered: false, backoff: new Backoff(DELAYS.causeLookup) };
    this.#classLookups.set(entry, lookup);
    timer.set(monotonicNow());
  }

  async #runLookup(entry: CacheEntry, lookup: ClassLookup): Promise<void> {
    const current = (): ObjectStatus | undefined => (this.#classLookups.get(entry) === lookup ? entry.last : undefined);
    const asked = current();
    const claim = asked?.result.ifFirstConsumer;
    if (!claim) return;
    const waits = await this.#bindings
      .waitsForConsumer(claim.storageClass, entry.namespace, asked.uid)
      .catch(() => false);
    const latest = current();
    if (!latest) return;
    const first = !lookup.answered;
    lookup.answered = true;
    lookup.timer.set(monotonicNow() + lookup.backoff.next());
    if (waits) this.#waiting.set(entry, asked.uid);
    const changed = waits && entry.set(this.follow(entry, latest));
    if (changed || first) this.#updates.next({ entries: [entry], changed });
  }
}
