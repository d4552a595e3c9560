import { defer, merge, mergeMap, startWith, Subject, type Observable } from "rxjs";
import type { ObjectReference } from "../../configsync/reference.ts";
import type { RuleSet } from "../../kstatus/rules/rule-set.ts";
import type { Api } from "../../kube/api.ts";
import type { WatchHealth } from "../../kube/cache/watch-health.ts";
import { Discovery } from "../../kube/discovery.ts";
import { getOrCreate } from "../../util/collections.ts";
import type { Log } from "../../util/log.ts";
import { TimeSlices } from "../../util/time-slices.ts";
import { OwnedWatcher } from "../owned/owned-watcher.ts";
import { PodWatcher } from "../pods/pod-watcher.ts";
import { Refusals } from "../pods/refusals.ts";
import type { CacheEntry, EntryUpdate } from "./cache-entry.ts";
import { KindInformers, type KindOptions } from "./kind-informers.ts";
import type { ObserveOptions } from "./object-status.ts";
import { StatusRechecker, type RecheckOptions } from "./status-rechecker.ts";

export type StatusOptions = Pick<ObserveOptions, "kstatusOnly" | "strict" | "rules" | "extract">;

export interface StatusWatcherOptions extends RecheckOptions {
  readonly statusOptions: StatusOptions;
  /** How long a workload may be InProgress before its Pods are read. Most changes to a workload are over sooner. */
  readonly causeDelay: number;
  readonly log: Log;
}

const slices = new TimeSlices();

/**
 * Keeps the status of each object that has been retained. A kind is watched for as long as one of its objects is.
 * It remembers who holds each object, so that an update can be routed to them with no search.
 */
export class StatusWatcher<Holder> {
  /** The streams of all kinds, present and future, merged into one. */
  readonly updates$: Observable<EntryUpdate>;
  readonly pods: PodWatcher;
  readonly owned: OwnedWatcher;
  readonly discovery: Discovery;
  readonly #kinds = new Map<string, KindInformers>();
  readonly #addedKinds = new Subject<KindInformers>();
  readonly #rechecker: StatusRechecker;
  readonly #kindOptions: KindOptions;
  #statusOptions: StatusOptions;
  /** During `gather`: the kinds that will be started when it ends. */
  #unstarted: Set<KindInformers> | undefined;

  constructor(api: Api, options: StatusWatcherOptions) {
    this.#statusOptions = options.statusOptions;
    this.#rechecker = new StatusRechecker(api, options);
    const refusals = new Refusals(api.clock.forPolling);
    this.pods = new PodWatcher(api, refusals, options.causeDelay);
    this.discovery = new Discovery(api);
    this.owned = new OwnedWatcher({ api, refusals, discovery: this.discovery, pods: this.pods });
    this.#kindOptions = {
      api,
      clock: api.clock,
      log: options.log,
      discovery: this.discovery,
      statusOptions: () => this.#statusOptions,
      follow: (entry, objectStatus) => {
        this.pods.follow(entry, objectStatus);
        return this.#rechecker.follow(entry, objectStatus);
      },
    };
    const kinds$ = defer(() => this.#addedKinds.pipe(startWith(...this.#kinds.values())));
    this.updates$ = merge(
      kinds$.pipe(mergeMap((kind) => kind.updates$)),
      this.#rechecker.updates$,
      this.pods.updates$,
      this.owned.updates$,
    );
  }

  get kstatusOnly(): boolean {
    return this.#statusOptions.kstatusOnly === true;
  }

  *watches(): Generator<WatchHealth> {
    for (const { informers } of this.#kinds.values()) for (const { health } of informers.values()) yield health;
  }

  holdersOf(entry: CacheEntry): Iterable<Holder> {
    return entry.holders as Iterable<Holder>;
  }

  /** Whether the first lookup of the object's cause, or of its storage class, has yet to return. */
  isLookupPending(entry: CacheEntry): boolean {
    return entry.pods?.state === "loading" || this.#rechecker.isLookupPending(entry);
  }

  /** Starts no new kind until `retainAll` is done, so that each kind's first list covers all of its objects. */
  async gather(retainAll: () => Promise<void>): Promise<void> {
    const unstarted = (this.#unstarted = new Set<KindInformers>());
    try {
      await retainAll();
    } finally {
      this.#unstarted = undefined;
      for (const informers of unstarted) {
        while (slices.spent()) await slices.next;
        if (!informers.empty) informers.start();
      }
    }
  }

  /** Without `readNow`, a new entry asks for no read of its own until `allowRead`. */
  retain({ group, kind, namespace, name }: ObjectReference, holder: Holder, readNow = true): CacheEntry {
    const informers = getOrCreate(this.#kinds, `${group}/${kind}`, () => this.#addKind({ group, kind }));
    const entry = informers.entryFor(namespace, name);
    if (readNow) entry.allowRead();
    else if (entry.holderCount === 0) entry.readHeldBack = true;
    entry.addHolder(holder);
    return entry;
  }

  release({ group, kind }: ObjectReference, entry: CacheEntry, holder: Holder): void {
    entry.removeHolder(holder);
    if (entry.holderCount > 0) return;
    const key = `${group}/${kind}`;
    const informers = this.#kinds.get(key);
    this.#rechecker.drop(entry);
    this.pods.drop(entry);
    informers?.remove(entry);
    if (!informers?.empty) return;
    informers.stop();
    this.#kinds.delete(key);
  }

  /** Computes the statuses again for each kind that the new rules or the old ones cover. */
  setRules(rules: RuleSet): void {
    const before = this.#statusOptions.rules;
    this.#statusOptions = { ...this.#statusOptions, rules };
    for (const informers of this.#kinds.values()) {
      const { group, kind } = informers.type;
      if (rules.has(group, kind) || before?.has(group, kind)) informers.recompute();
    }
  }

  #addKind(type: KindInformers["type"]): KindInformers {
    const informers = new KindInformers(type, this.#kindOptions);
    this.#addedKinds.next(informers);
    if (this.#unstarted) this.#unstarted.add(informers);
    else informers.start();
    return informers;
  }
}
