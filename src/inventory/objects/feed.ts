import type { Subscription } from "rxjs";
import type { Api } from "../../kube/api.ts";
import { ApiError, hasCode } from "../../kube/errors.ts";
import type { Listing } from "../../kube/list.ts";
import type { Tick } from "../../kube/order.ts";
import { Sight, type SightState } from "../../kube/sight.ts";
import { listAndWatch, type WatchEvent } from "../../kube/watch.ts";
import type { Log } from "../../util/log.ts";
import type { KindCache, Sighting } from "./kind-cache.ts";
import type { Location } from "./locator.ts";
import { without, type Observation } from "./observation.ts";
import { Reader } from "./reader.ts";
import type { Slot, SlotFeed } from "./slot.ts";

/** The scope of a feed over every namespace. Other scopes are one namespace, or empty for cluster-scoped objects. */
export const ALL_NAMESPACES = "*";

export interface FeedOptions {
  readonly api: Api;
  readonly log: Log;
  readonly subject: string;
  readonly scope: string;
  readonly cache: KindCache;
  readonly failed: (error: ApiError) => void;
}

/** One watch of one kind in one scope, and the slots that it keeps up to date. */
export class Feed implements SlotFeed {
  readonly sight: Sight;
  readonly slots = new Set<Slot>();
  blindness: Observation = without("Unknown", "");
  readonly #options: FeedOptions;
  readonly #namespace: string;
  #subscription: Subscription | undefined;
  /** Set from the first list until the watch stops. */
  #reader: Reader | undefined;
  #everListed = false;
  #abort = new AbortController();
  /** What the watch has said since the list that is still being taken in. */
  #backlog: (() => void)[] | undefined;

  constructor(options: FeedOptions) {
    this.#options = options;
    this.#namespace = options.scope === ALL_NAMESPACES ? "" : options.scope;
    this.sight = new Sight(options.subject, this.#namespace, options.log, (previous) => this.#sightChanged(previous));
  }

  get state(): SightState {
    return this.sight.state;
  }

  start(location: Location): void {
    const { api, cache, scope } = this.#options;
    this.#halt();
    if (location.namespaced === (scope === "")) {
      const fault = location.namespaced
        ? "namespaced, and its entry has no namespace"
        : "cluster-scoped, and its entry has a namespace";
      return this.sight.fail(new ApiError(400, "WrongScope", `${location.kind} is ${fault}`), true);
    }
    this.sight.restart();
    this.#subscription = listAndWatch(api, {
      resource: () => location,
      namespace: this.#namespace,
      metadataOnly: cache.metadataOnly,
      digest: (object) => {
        this.sight.progress();
        return cache.sight(object, location);
      },
    }).subscribe((event) => this.#handle(event, location));
  }

  /** The kind does not exist, and so neither do its objects. */
  unserved(since: Tick): void {
    this.#halt();
    this.#absorb({ items: [], resourceVersion: "", startedAt: since }, () => this.sight.see());
  }

  stop(): void {
    this.#halt();
    this.sight.close();
  }

  requestRead(slot: Slot): void {
    // Otherwise a list is on its way, or the slot's listeners hear of the recovery and ask again.
    if (this.state === "live" || this.state === "starting") this.#reader?.want(slot);
  }

  #halt(): void {
    this.#subscription?.unsubscribe();
    this.#reader?.stop();
    this.#reader = undefined;
    this.#abort.abort();
    this.#abort = new AbortController();
    this.#backlog = undefined;
  }

  #handle(event: WatchEvent<Sighting>, location: Location): void {
    if (this.#backlog) return void this.#backlog.push(() => this.#handle(event, location));
    switch (event.type) {
      case "listed":
        return this.#listed(event, location);
      case "live":
        return this.sight.see();
      case "error":
        this.#options.failed(event.error);
        if (!this.#subscription?.closed)
          this.sight.fail(event.error, !this.#everListed && hasCode(event.error, 403, 405));
        return;
      default:
        return this.#options.cache.take(event.object, location, event.type === "deleted");
    }
  }

  #listed(listing: Listing<Sighting>, location: Location): void {
    const { api, cache } = this.#options;
    this.#everListed = true;
    const everything = this.#options.scope === ALL_NAMESPACES ? this.slots : undefined;
    // Reads that keep failing leave the watch to start over, and to go blind if it fails too.
    this.#reader ??= new Reader(api, location, cache, everything, () => this.start(location));
    this.#absorb(listing, () => this.#readNewcomers());
  }

  #absorb(listing: Listing<Sighting>, then: () => void): void {
    const { signal } = this.#abort;
    const backlog = (this.#backlog = [then]);
    void this.#options.cache.absorb(this.slots, listing, signal).then(() => {
      if (!signal.aborted) this.#backlog = undefined;
      for (const step of backlog) if (!signal.aborted) step();
    });
  }

  /** Slots that came after the list began were not looked for in it. */
  #readNewcomers(): void {
    for (const slot of this.slots) if (!slot.last) slot.confirm(slot.createdAt);
  }

  #sightChanged(previous: SightState): void {
    if (this.state === "blind") this.blindness = without("Unknown", `cannot be watched: ${this.sight.problem}`);
    // A watch that has resumed may still be catching up, so what was read before the gap vouches for nothing.
    const resumed = this.state === "live" && previous !== "starting" && this.#reader !== undefined;
    for (const slot of this.slots) {
      if (resumed) slot.readAt = slot.readingAt = 0;
      slot.notify(this.state === "blind" || previous === "blind");
    }
    if (resumed) this.#readNewcomers();
  }
}
