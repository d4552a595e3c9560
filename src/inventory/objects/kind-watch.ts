import type { Api } from "../../kube/api.ts";
import type { Discovery } from "../../kube/discovery.ts";
import type { ApiError } from "../../kube/errors.ts";
import type { Resource } from "../../kube/resource.ts";
import { getOrCreate } from "../../util/collections.ts";
import type { Log } from "../../util/log.ts";
import { ALL_NAMESPACES, Feed } from "./feed.ts";
import { KindCache, type CacheOptions } from "./kind-cache.ts";
import { Locator, type Location } from "./locator.ts";
import type { Slot } from "./slot.ts";

/** A kind is watched namespace by namespace, which spares us its other objects, until it is in more than this many. */
const SEPARATE_NAMESPACES = 3;

export interface KindOptions extends CacheOptions {
  readonly api: Api;
  readonly discovery: Discovery;
  readonly log: Log;
}

/** Keeps just those watches running that the listed objects of one kind need. */
export class KindWatch {
  readonly type: Pick<Resource, "group" | "kind">;
  readonly feeds = new Map<string, Feed>();
  readonly #options: KindOptions;
  readonly #cache: KindCache;
  readonly #locator: Locator;
  #location: Location | undefined;
  #clusterWide: "off" | "on" | "forbidden" = "off";
  /** Slots that have no feed yet. Set while a plan is due. */
  #newcomers: Slot[] | undefined;

  constructor(type: Pick<Resource, "group" | "kind">, options: KindOptions) {
    this.type = type;
    this.#options = options;
    this.#cache = new KindCache(type, options);
    this.#locator = new Locator(options.api, options.discovery, type, {
      served: (location) => this.#served(location),
      unserved: (since) => {
        this.#location = undefined;
        for (const feed of this.feeds.values()) feed.unserved(since);
      },
      failed: (error) => {
        // Watches that are running report their own health.
        if (!this.#location) for (const { sight } of this.feeds.values()) sight.fail(error);
      },
    });
  }

  start(): void {
    this.#locator.search();
  }

  get empty(): boolean {
    return this.#cache.namespaces.size === 0;
  }

  slot(namespace: string, name: string): Slot {
    const slot = this.#cache.slot(namespace, name);
    if (!slot.feed) this.#planSoon().push(slot);
    return slot;
  }

  remove(slot: Slot): void {
    this.#cache.remove(slot);
    (slot.feed as Feed | undefined)?.slots.delete(slot);
    slot.feed = undefined;
    this.#planSoon();
  }

  /** Reads and judges every object again, as after a change of rules. */
  rejudge(): void {
    for (const feed of this.feeds.values()) {
      for (const slot of feed.slots) slot.version = "";
      if (this.#location) feed.start(this.#location);
    }
  }

  stop(): void {
    this.#locator.stop();
    for (const feed of this.feeds.values()) feed.stop();
    this.feeds.clear();
  }

  /** Groups add and drop many objects at once, so watches are planned when they are done. */
  #planSoon(): Slot[] {
    if (!this.#newcomers) queueMicrotask(() => this.#plan());
    return (this.#newcomers ??= []);
  }

  #plan(): void {
    const before = this.#clusterWide;
    const spread = this.#cache.namespaces.size;
    if (before === "off" && spread > SEPARATE_NAMESPACES) this.#clusterWide = "on";
    if (before === "on" && spread <= 1) this.#clusterWide = "off";
    const newcomers = this.#newcomers ?? [];
    this.#newcomers = undefined;
    this.#assign(before === this.#clusterWide ? newcomers : this.#allSlots());
  }

  #allSlots(): Slot[] {
    return [...this.#cache.namespaces.values()].flatMap((slots) => [...slots.values()]);
  }

  #assign(slots: readonly Slot[]): void {
    const opened: Feed[] = [];
    for (const slot of slots) {
      if (slot.listeners.length === 0) continue;
      const scope = this.#clusterWide === "on" && slot.namespace ? ALL_NAMESPACES : slot.namespace;
      const feed = getOrCreate(this.feeds, scope, () => this.#open(scope, opened));
      if (slot.feed === feed) continue;
      (slot.feed as Feed | undefined)?.slots.delete(slot);
      slot.feed = feed;
      feed.slots.add(slot);
      slot.confirm(slot.createdAt);
      slot.notify(feed.state === "blind");
    }
    for (const [scope, feed] of this.feeds) {
      if (feed.slots.size > 0) continue;
      feed.stop();
      this.feeds.delete(scope);
    }
    if (this.#location) for (const feed of opened) feed.start(this.#location);
  }

  #open(scope: string, opened: Feed[]): Feed {
    const { api, log } = this.#options;
    const subject = [this.type.kind, this.type.group].filter(Boolean).join(".");
    const feed = new Feed({
      api,
      log,
      subject,
      scope,
      cache: this.#cache,
      failed: (error) => this.#failed(scope, error),
    });
    opened.push(feed);
    return feed;
  }

  #failed(scope: string, error: ApiError): void {
    if (error.code === 404) this.#locator.search();
    if (error.code === 403 && scope === ALL_NAMESPACES) {
      // Roles in each namespace may allow what no ClusterRole does.
      this.#clusterWide = "forbidden";
      this.#assign(this.#allSlots());
    }
  }

  #served(location: Location): void {
    // If the kind is where it was, its watches are retrying by themselves, with back-off.
    if (JSON.stringify(location) === JSON.stringify(this.#location)) return;
    this.#location = location;
    for (const feed of this.feeds.values()) feed.start(location);
  }
}
