import type { Subscription } from "rxjs";
import type { Api } from "../../kube/api.ts";
import { ApiError, hasCode } from "../../kube/errors.ts";
import type { Listing } from "../../kube/list.ts";
import type { Seq } from "../../kube/cache/sequence.ts";
import { WatchHealth, type WatchState } from "../../kube/cache/watch-health.ts";
import { listAndWatch, type WatchEvent } from "../../kube/watch.ts";
import type { Log } from "../../util/log.ts";
import type { KindCache, ListedItem } from "./kind-cache.ts";
import type { RESTMapping } from "./kind-resolver.ts";
import { syntheticStatus, type ObjectStatus } from "./object-status.ts";
import { LiveReader } from "./live-reader.ts";
import type { CacheEntry, EntryInformer } from "./cache-entry.ts";

/** The scope of a feed over every namespace. Other scopes are one namespace, or empty for cluster-scoped objects. */
export const ALL_NAMESPACES = "*";

export interface ScopedInformerOptions {
  readonly api: Api;
  readonly log: Log;
  readonly subject: string;
  readonly scope: string;
  readonly cache: KindCache;
  readonly failed: (error: ApiError) => void;
}

/** One watch of one kind in one scope, and the slots that it keeps up to date. */
export class ScopedInformer implements EntryInformer {
  readonly health: WatchHealth;
  readonly cacheEntries = new Set<CacheEntry>();
  unavailableStatus: ObjectStatus = syntheticStatus("Unknown", "");
  readonly #options: ScopedInformerOptions;
  readonly #namespace: string;
  #subscription: Subscription | undefined;
  /** Set from the first list until the watch stops. */
  #reader: LiveReader | undefined;
  #everListed = false;
  #abort = new AbortController();
  /** What the watch has said since the list that is still being taken in. */
  #backlog: (() => void)[] | undefined;

  constructor(options: ScopedInformerOptions) {
    this.#options = options;
    this.#namespace = options.scope === ALL_NAMESPACES ? "" : options.scope;
    this.health = new WatchHealth(options.subject, this.#namespace, options.log, (previous) =>
      this.#sightChanged(previous),
    );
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
      return this.health.markFailed(new ApiError(400, "WrongScope", `${mapping.kind} is ${fault}`), true);
    }
    this.health.restart();
    this.#subscription = listAndWatch(api, {
      resource: () => mapping,
      namespace: this.#namespace,
      metadataOnly: cache.metadataOnly,
      transform: (object) => {
        this.health.markProgress();
        return cache.evaluateListed(object, mapping);
      },
    }).subscribe((event) => this.#handle(event, mapping));
  }

  /** The kind does not exist, and so neither do its objects. */
  unserved(since: Seq): void {
    this.#halt();
    this.#replace({ items: [], resourceVersion: "", startedSeq: since }, () => this.health.markLive());
  }

  stop(): void {
    this.#halt();
    this.health.close();
  }

  requestRead(cacheEntry: CacheEntry): void {
    // Otherwise a list is on its way, or the slot's listeners hear of the recovery and ask again.
    if (this.state === "live" || this.state === "starting") this.#reader?.want(cacheEntry);
  }

  #halt(): void {
    this.#subscription?.unsubscribe();
    this.#reader?.stop();
    this.#reader = undefined;
    this.#abort.abort();
    this.#abort = new AbortController();
    this.#backlog = undefined;
  }

  #handle(event: WatchEvent<ListedItem>, mapping: RESTMapping): void {
    if (this.#backlog) return void this.#backlog.push(() => this.#handle(event, mapping));
    switch (event.type) {
      case "listed":
        return this.#listed(event, mapping);
      case "live":
        return this.health.markLive();
      case "error":
        this.#options.failed(event.error);
        if (!this.#subscription?.closed)
          this.health.markFailed(event.error, !this.#everListed && hasCode(event.error, 403, 405));
        return;
      default:
        return this.#options.cache.applyEvent(event.object, mapping, event.type === "deleted");
    }
  }

  #listed(listing: Listing<ListedItem>, mapping: RESTMapping): void {
    const { api, cache } = this.#options;
    this.#everListed = true;
    const everything = this.#options.scope === ALL_NAMESPACES ? this.cacheEntries : undefined;
    // Reads that keep failing leave the watch to start over, and to go blind if it fails too.
    this.#reader ??= new LiveReader(api, mapping, cache, everything, () => this.start(mapping));
    this.#replace(listing, () => this.#readNewcomers());
  }

  #replace(listing: Listing<ListedItem>, then: () => void): void {
    const { signal } = this.#abort;
    const backlog = (this.#backlog = [then]);
    void this.#options.cache.replace(this.cacheEntries, listing, signal).then(() => {
      if (!signal.aborted) this.#backlog = undefined;
      for (const step of backlog) if (!signal.aborted) step();
    });
  }

  /** Slots that came after the list began were not looked for in it. */
  #readNewcomers(): void {
    for (const cacheEntry of this.cacheEntries) if (!cacheEntry.last) cacheEntry.ensureFresh(cacheEntry.createdSeq);
  }

  #sightChanged(previous: WatchState): void {
    if (this.state === "blind")
      this.unavailableStatus = syntheticStatus("Unknown", `cannot be watched: ${this.health.problem}`);
    // A watch that has resumed may still be catching up, so what was read before the gap vouches for nothing.
    const resumed = this.state === "live" && previous !== "starting" && this.#reader !== undefined;
    for (const cacheEntry of this.cacheEntries) {
      if (resumed) cacheEntry.readSeq = cacheEntry.pendingReadSeq = 0;
      cacheEntry.notify(this.state === "blind" || previous === "blind");
    }
    if (resumed) this.#readNewcomers();
  }
}
