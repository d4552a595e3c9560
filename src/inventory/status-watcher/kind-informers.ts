import type { Api } from "../../kube/api.ts";
import type { Discovery } from "../../kube/discovery.ts";
import type { ApiError } from "../../kube/errors.ts";
import type { Resource } from "../../kube/resource.ts";
import { getOrCreate } from "../../util/collections.ts";
import type { Log } from "../../util/log.ts";
import { ALL_NAMESPACES, ScopedInformer } from "./scoped-informer.ts";
import { KindCache, type CacheOptions } from "./kind-cache.ts";
import { KindResolver, type RESTMapping } from "./kind-resolver.ts";
import type { CacheEntry } from "./cache-entry.ts";

/** A kind is watched namespace by namespace, which spares us its other objects, until it is in more than this many. */
const SEPARATE_NAMESPACES = 3;

export interface KindOptions extends CacheOptions {
  readonly api: Api;
  readonly discovery: Discovery;
  readonly log: Log;
}

/** Keeps just those watches running that the listed objects of one kind need. */
export class KindInformers {
  readonly type: Pick<Resource, "group" | "kind">;
  readonly informers = new Map<string, ScopedInformer>();
  readonly #options: KindOptions;
  readonly #cache: KindCache;
  readonly #resolver: KindResolver;
  #mapping: RESTMapping | undefined;
  #clusterWide: "off" | "on" | "forbidden" = "off";
  /** Slots that have no feed yet. Set while a plan is due. */
  #newcomers: CacheEntry[] | undefined;

  constructor(type: Pick<Resource, "group" | "kind">, options: KindOptions) {
    this.type = type;
    this.#options = options;
    this.#cache = new KindCache(type, options);
    this.#resolver = new KindResolver(options.api, options.discovery, type, {
      served: (mapping) => this.#served(mapping),
      unserved: (since) => {
        this.#mapping = undefined;
        for (const informer of this.informers.values()) informer.unserved(since);
      },
      failed: (error) => {
        // Watches that are running report their own health.
        if (!this.#mapping) for (const { health } of this.informers.values()) health.markFailed(error);
      },
    });
  }

  start(): void {
    this.#resolver.search();
  }

  get empty(): boolean {
    return this.#cache.namespaces.size === 0;
  }

  cacheEntry(namespace: string, name: string): CacheEntry {
    const cacheEntry = this.#cache.cacheEntry(namespace, name);
    if (!cacheEntry.informer) this.#planSoon().push(cacheEntry);
    return cacheEntry;
  }

  remove(cacheEntry: CacheEntry): void {
    this.#cache.remove(cacheEntry);
    (cacheEntry.informer as ScopedInformer | undefined)?.cacheEntries.delete(cacheEntry);
    cacheEntry.informer = undefined;
    this.#planSoon();
  }

  /** Reads and judges every object again, as after a change of rules. */
  recompute(): void {
    for (const informer of this.informers.values()) {
      for (const cacheEntry of informer.cacheEntries) cacheEntry.version = "";
      if (this.#mapping) informer.start(this.#mapping);
    }
  }

  stop(): void {
    this.#resolver.stop();
    for (const informer of this.informers.values()) informer.stop();
    this.informers.clear();
  }

  /** Groups add and drop many objects at once, so watches are planned when they are done. */
  #planSoon(): CacheEntry[] {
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
    this.#assign(before === this.#clusterWide ? newcomers : this.#allEntries());
  }

  #allEntries(): CacheEntry[] {
    return [...this.#cache.namespaces.values()].flatMap((cacheEntries) => [...cacheEntries.values()]);
  }

  #assign(cacheEntries: readonly CacheEntry[]): void {
    const opened: ScopedInformer[] = [];
    for (const cacheEntry of cacheEntries) {
      if (cacheEntry.listeners.length === 0) continue;
      const scope = this.#clusterWide === "on" && cacheEntry.namespace ? ALL_NAMESPACES : cacheEntry.namespace;
      const informer = getOrCreate(this.informers, scope, () => this.#open(scope, opened));
      if (cacheEntry.informer === informer) continue;
      (cacheEntry.informer as ScopedInformer | undefined)?.cacheEntries.delete(cacheEntry);
      cacheEntry.informer = informer;
      informer.cacheEntries.add(cacheEntry);
      cacheEntry.ensureFresh(cacheEntry.createdSeq);
      cacheEntry.notify(informer.state === "blind");
    }
    for (const [scope, informer] of this.informers) {
      if (informer.cacheEntries.size > 0) continue;
      informer.stop();
      this.informers.delete(scope);
    }
    if (this.#mapping) for (const informer of opened) informer.start(this.#mapping);
  }

  #open(scope: string, opened: ScopedInformer[]): ScopedInformer {
    const { api, log } = this.#options;
    const subject = [this.type.kind, this.type.group].filter(Boolean).join(".");
    const informer = new ScopedInformer({
      api,
      log,
      subject,
      scope,
      cache: this.#cache,
      failed: (error) => this.#failed(scope, error),
    });
    opened.push(informer);
    return informer;
  }

  #failed(scope: string, error: ApiError): void {
    if (error.code === 404) this.#resolver.search();
    if (error.code === 403 && scope === ALL_NAMESPACES) {
      // Roles in each namespace may allow what no ClusterRole does.
      this.#clusterWide = "forbidden";
      this.#assign(this.#allEntries());
    }
  }

  #served(mapping: RESTMapping): void {
    // If the kind is where it was, its watches are retrying by themselves, with back-off.
    if (JSON.stringify(mapping) === JSON.stringify(this.#mapping)) return;
    this.#mapping = mapping;
    for (const informer of this.informers.values()) informer.start(mapping);
  }
}
