import { Subject, type Observable, type Subscription } from "rxjs";
import type { Api } from "../../kube/api.ts";
import { nextSeq, type Seq } from "../../kube/cache/sequence.ts";
import { WatchHealth, type WatchState } from "../../kube/cache/watch-health.ts";
import { ApiError, hasCode } from "../../kube/errors.ts";
import type { Listing } from "../../kube/list.ts";
import { listAndWatch, type WatchEvent } from "../../kube/watch.ts";
import type { Log } from "../../util/log.ts";
import { STOPPED } from "../../util/timers.ts";
import type { CacheEntry, EntryInformer } from "./cache-entry.ts";
import type { KindCache, ListedItem } from "./kind-cache.ts";
import type { RESTMapping } from "./kind-resolver.ts";
import { LiveReader } from "./live-reader.ts";
import { syntheticStatus, type ObjectStatus } from "./object-status.ts";

/** The scope of an informer over every namespace. Other scopes are one namespace, or empty for cluster-scoped objects. */
export const ALL_NAMESPACES = "*";

export interface ScopedInformerOptions {
  readonly api: Api;
  readonly log: Log;
  /** `Kind.group`, for logs and metrics. */
  readonly kind: string;
  readonly scope: string;
  readonly cache: KindCache;
}

/** One watch of one kind in one namespace or in all, and the cache entries that it keeps up to date. */
export class ScopedInformer implements EntryInformer {
  readonly health: WatchHealth;
  readonly entries = new Set<CacheEntry>();
  unavailableStatus: ObjectStatus = syntheticStatus("Unknown", "");
  readonly #options: ScopedInformerOptions;
  readonly #namespace: string;
  readonly #errors = new Subject<ApiError>();
  #subscription: Subscription | undefined;
  /** Set from the first list until the watch stops. */
  #reader: LiveReader | undefined;
  #everListed = false;
  /** While the kind is not served: since when its entries are known to be absent. */
  #absentSince: Seq = 0;
  #readRequestedSeq: Seq = 0;
  #abort = new AbortController();
  /** While a long list is being stored, the watch's events wait here, so that their order is kept. */
  #backlog: (() => void)[] | undefined;

  constructor(options: ScopedInformerOptions) {
    this.#options = options;
    this.#namespace = options.scope === ALL_NAMESPACES ? "" : options.scope;
    this.health = new WatchHealth(options.kind, this.#namespace, options.log);
    this.health.changes$.subscribe(({ previous }) => this.#healthChanged(previous));
  }

  /** Each failed list or watch, before it is recorded in `health`. A subscriber may stop or restart the informer. */
  get errors$(): Observable<ApiError> {
    return this.#errors;
  }

  get state(): WatchState {
    return this.health.state;
  }

  start(mapping: RESTMapping): void {
    const { api, cache, scope } = this.#options;
    this.#halt();
    if (mapping.namespaced === (scope === "")) {
      const fault = mapping.namespaced
        ? "namespaced, and its entry has no namespace"
        : "cluster-scoped, and its entry has a namespace";
      const error = new ApiError(400, "WrongScope", `${mapping.kind} is ${fault}`);
      return this.health.markFailed(error, { permanent: true });
    }
    this.health.restart();
    this.#subscription = listAndWatch(api, {
      resource: () => mapping,
      namespace: this.#namespace,
      metadataOnly: cache.metadataOnly,
      mayPoll: true,
      wants: (object) => {
        this.health.markProgress();
        return cache.has(object);
      },
      transform: (object) => {
        this.health.markProgress();
        return cache.evaluateListed(object, mapping);
      },
    }).subscribe((event) => this.#handle(event, mapping));
  }

  /** The kind does not exist, and so neither do its objects. */
  unserved(since: Seq): void {
    // Discovery says this every few seconds, perhaps of thousands of kinds. It is news only if a read was asked for.
    if (this.state === "live" && this.#absentSince > this.#readRequestedSeq) return;
    this.#halt();
    this.#absentSince = since;
    this.#replace({ items: [], resourceVersion: "", startedSeq: since }, () => this.health.markLive());
  }

  stop(): void {
    this.#halt();
    this.health.close();
    this.#errors.complete();
  }

  requestRead(entry: CacheEntry): void {
    this.#readRequestedSeq = nextSeq();
    // A watch that is down publishes its entries when it recovers, and the read is asked for again then.
    if (this.state === "live" || this.state === "starting") this.#reader?.want(entry);
  }

  #halt(): void {
    this.#subscription?.unsubscribe();
    this.#reader?.stop();
    this.#reader = undefined;
    this.#absentSince = 0;
    this.#abort.abort(STOPPED);
    this.#abort = new AbortController();
    this.#backlog = undefined;
  }

  #handle(event: WatchEvent<ListedItem>, mapping: RESTMapping): void {
    if ("object" in event && !this.#options.cache.has(event.object)) return;
    if (this.#backlog) return void this.#backlog.push(() => this.#handle(event, mapping));
    switch (event.type) {
      case "listed":
        return this.#listed(event, mapping);
      case "live":
        return this.health.markLive();
      case "error":
        this.#errors.next(event.error);
        if (this.#subscription?.closed) return;
        return this.health.markFailed(event.error, {
          permanent: !this.#everListed && hasCode(event.error, 403, 405),
          wider: this.#options.scope === ALL_NAMESPACES ? "all namespaces" : undefined,
        });
      default:
        return this.#options.cache.applyEvent(event.object, mapping, event.type === "deleted");
    }
  }

  #listed(listing: Listing<ListedItem>, mapping: RESTMapping): void {
    const { api, cache } = this.#options;
    this.#everListed = true;
    const everything = this.#options.scope === ALL_NAMESPACES ? this.entries : undefined;
    // If reads keep failing, the watch is restarted, so that it goes blind if it fails too.
    this.#reader ??= new LiveReader(api, mapping, cache, everything, () => this.start(mapping));
    this.#replace(listing, () => this.#readNewEntries());
  }

  #replace(listing: Listing<ListedItem>, then: () => void): void {
    const { signal } = this.#abort;
    const backlog = (this.#backlog = [then]);
    void this.#options.cache.replace(this.entries, listing, signal).then(() => {
      if (!signal.aborted) this.#backlog = undefined;
      for (const step of backlog) if (!signal.aborted) step();
    });
  }

  /** Reads the entries that were added after the list started, which that list did not cover. */
  #readNewEntries(): void {
    for (const entry of this.entries) if (!entry.last) entry.ensureFresh(entry.createdSeq);
  }

  #healthChanged(previous: WatchState): void {
    const blind = this.state === "blind";
    if (blind) {
      const { problem, error } = this.health;
      const inOutage = !hasCode(error, 400, 403, 405);
      this.unavailableStatus = { ...syntheticStatus("Unknown", `cannot be watched: ${problem}`), inOutage };
    }
    // A watch that has resumed may still be catching up, so what was read before the outage no longer counts as fresh.
    const resumed = this.state === "live" && previous !== "starting" && this.#reader !== undefined;
    if (resumed) for (const entry of this.entries) entry.readSeq = entry.pendingReadSeq = 0;
    this.#options.cache.publish([...this.entries], blind || previous === "blind");
    if (resumed) this.#readNewEntries();
  }
}
