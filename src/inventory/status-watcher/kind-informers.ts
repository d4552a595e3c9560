import type { Observable } from "rxjs";
import type { Api } from "../../kube/api.ts";
import type { Discovery } from "../../kube/discovery.ts";
import type { ApiError } from "../../kube/errors.ts";
import type { Resource } from "../../kube/resource.ts";
import { getOrCreate } from "../../util/collections.ts";
import type { Log } from "../../util/log.ts";
import type { CacheEntry, EntryUpdate } from "./cache-entry.ts";
import { KindCache, type CacheOptions } from "./kind-cache.ts";
import { KindResolver, type Resolution, type RESTMapping } from "./kind-resolver.ts";
import { ALL_NAMESPACES, ScopedInformer } from "./scoped-informer.ts";

/** A kind gets one watch for each namespace, to receive fewer unlisted objects, until it is in more than this many. */
const SEPARATE_NAMESPACES = 3;

export interface KindOptions extends CacheOptions {
  readonly api: Api;
  readonly discovery: Discovery;
  readonly log: Log;
}

/** Starts and stops the informers of one kind, so that they cover the objects that inventories list and little else. */
export class KindInformers {
  readonly type: Pick<Resource, "group" | "kind">;
  readonly informers = new Map<string, ScopedInformer>();
  readonly #options: KindOptions;
  readonly #cache: KindCache;
  readonly #resolver: KindResolver;
  #mapping: RESTMapping | undefined;
  #clusterWide: "off" | "on" | "forbidden" = "off";
  /** Entries that have no informer yet. Set while `#plan` is scheduled. */
  #unassigned: CacheEntry[] | undefined;

  constructor(type: Pick<Resource, "group" | "kind">, options: KindOptions) {
    this.type = type;
    this.#options = options;
    this.#cache = new KindCache(type, options);
    this.#resolver = new KindResolver(options.api, options.discovery, type);
    this.#resolver.results$.subscribe((result) => this.#resolved(result));
  }

  /** The stream of this kind's object statuses. It completes when the informers stop. */
  get updates$(): Observable<EntryUpdate> {
    return this.#cache.updates$;
  }

  start(): void {
    this.#resolver.search();
  }

  get empty(): boolean {
    return this.#cache.namespaces.size === 0;
  }

  entryFor(namespace: string, name: string): CacheEntry {
    const entry = this.#cache.entryFor(namespace, name);
    if (!entry.informer) this.#planSoon().push(entry);
    return entry;
  }

  remove(entry: CacheEntry): void {
    this.#cache.remove(entry);
    (entry.informer as ScopedInformer | undefined)?.entries.delete(entry);
    entry.informer = undefined;
    this.#planSoon();
  }

  /** Lists the objects and computes their statuses again, as after a change of rules. */
  recompute(): void {
    for (const informer of this.informers.values()) {
      for (const entry of informer.entries) entry.version = "";
      if (this.#mapping) informer.start(this.#mapping);
    }
  }

  stop(): void {
    this.#resolver.stop();
    for (const informer of this.informers.values()) informer.stop();
    this.informers.clear();
    this.#cache.close();
  }

  /** An inventory adds and drops many objects at once, so the informers are planned after it has finished. */
  #planSoon(): CacheEntry[] {
    if (!this.#unassigned) queueMicrotask(() => this.#plan());
    return (this.#unassigned ??= []);
  }

  #plan(): void {
    const before = this.#clusterWide;
    const spread = this.#cache.namespaces.size;
    if (before === "off" && spread > SEPARATE_NAMESPACES) this.#clusterWide = "on";
    if (before === "on" && spread <= 1) this.#clusterWide = "off";
    const unassigned = this.#unassigned ?? [];
    this.#unassigned = undefined;
    this.#assign(before === this.#clusterWide ? unassigned : this.#allEntries());
  }

  #allEntries(): CacheEntry[] {
    return [...this.#cache.namespaces.values()].flatMap((entries) => [...entries.values()]);
  }

  #assign(entries: readonly CacheEntry[]): void {
    const opened: ScopedInformer[] = [];
    const blind: CacheEntry[] = [];
    const others: CacheEntry[] = [];
    for (const entry of entries) {
      if (entry.holders.length === 0) continue;
      const scope = this.#clusterWide === "on" && entry.namespace ? ALL_NAMESPACES : entry.namespace;
      const informer = getOrCreate(this.informers, scope, () => this.#open(scope, opened));
      if (entry.informer === informer) continue;
      (entry.informer as ScopedInformer | undefined)?.entries.delete(entry);
      entry.informer = informer;
      informer.entries.add(entry);
      entry.ensureFresh(entry.createdSeq);
      (informer.state === "blind" ? blind : others).push(entry);
    }
    // An entry takes on its informer's state, and under a blind informer its status becomes Unknown.
    this.#cache.publish(blind, true);
    this.#cache.publish(others, false);
    for (const [scope, informer] of this.informers) {
      if (informer.entries.size > 0) continue;
      informer.stop();
      this.informers.delete(scope);
    }
    if (this.#mapping) for (const informer of opened) informer.start(this.#mapping);
  }

  #open(scope: string, opened: ScopedInformer[]): ScopedInformer {
    const { api, log } = this.#options;
    const kind = [this.type.kind, this.type.group].filter(Boolean).join(".");
    const informer = new ScopedInformer({ api, log, kind, scope, cache: this.#cache });
    informer.errors$.subscribe((error) => this.#failed(scope, error));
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

  #resolved(result: Resolution): void {
    const informers = this.informers.values();
    switch (result.type) {
      case "served":
        // If the mapping is unchanged, the informers are already retrying, with back-off.
        if (JSON.stringify(result.mapping) === JSON.stringify(this.#mapping)) return;
        this.#mapping = result.mapping;
        for (const informer of informers) informer.start(result.mapping);
        return;
      case "unserved":
        this.#mapping = undefined;
        for (const informer of informers) informer.unserved(result.since);
        return;
      case "failed":
        // Informers that are running report their own health.
        if (!this.#mapping) for (const { health } of informers) health.markFailed(result.error);
    }
  }
}
