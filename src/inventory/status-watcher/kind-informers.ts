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
import { NamespaceFallback } from "./namespace-fallback.ts";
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
  readonly #fallback: NamespaceFallback;
  #mapping: RESTMapping | undefined;
  /** Whether the kind is in enough namespaces for a cluster-wide watch. */
  #widespread = false;
  #clusterWide = false;
  /** Entries that have no informer yet. Set while `#plan` is scheduled. */
  #unassigned: CacheEntry[] | undefined;

  constructor(type: Pick<Resource, "group" | "kind">, options: KindOptions) {
    this.type = type;
    this.#options = options;
    this.#cache = new KindCache(type, options);
    this.#resolver = new KindResolver(options.discovery, type);
    this.#fallback = new NamespaceFallback(options.api, {
      mapping: () => this.#mapping,
      namespaces: () => [...this.#cache.namespaces.keys()].filter(Boolean),
      changed: (cause) => this.#fallbackChanged(cause),
    });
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
    this.#fallback.stop();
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
    this.#widespread = spread > (this.#widespread ? 1 : SEPARATE_NAMESPACES);
    this.#clusterWide = this.#widespread && !this.#fallback.active;
    const unassigned = this.#unassigned ?? [];
    this.#unassigned = undefined;
    this.#assign(before === this.#clusterWide ? unassigned : this.#allEntries());
  }

  get #name(): string {
    return [this.type.kind, this.type.group].filter(Boolean).join(".");
  }

  #allEntries(): CacheEntry[] {
    return [...this.#cache.namespaces.values()].flatMap((entries) => [...entries.values()]);
  }

  #assign(entries: readonly CacheEntry[]): void {
    const opened: ScopedInformer[] = [];
    const changed: CacheEntry[] = [];
    const others: CacheEntry[] = [];
    for (const entry of entries) {
      if (entry.holderCount === 0) continue;
      const scope = this.#clusterWide && entry.namespace ? ALL_NAMESPACES : entry.namespace;
      const informer = getOrCreate(this.informers, scope, () => this.#open(scope, opened));
      if (entry.informer === informer) continue;
      const before = entry.informer as ScopedInformer | undefined;
      before?.entries.delete(entry);
      // As when a watch resumes, what was read before an outage no longer counts as fresh.
      if (before?.state === "broken" || before?.state === "blind") entry.readSeq = 0;
      // The reads of the informer before are given up with it.
      entry.pendingReadSeq = 0;
      entry.informer = informer;
      informer.entries.add(entry);
      entry.ensureFresh(entry.createdSeq);
      (informer.state === "blind" || before?.state === "blind" ? changed : others).push(entry);
    }
    // An entry takes on its informer's state, and under a blind informer its status becomes Unknown.
    this.#cache.publish(changed, true);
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
    const informer = new ScopedInformer({ api, log, kind: this.#name, scope, cache: this.#cache });
    informer.errors$.subscribe((error) => this.#failed(scope, error));
    opened.push(informer);
    return informer;
  }

  #failed(scope: string, error: ApiError): void {
    if (error.code === 404) this.#resolver.search();
    if (scope === ALL_NAMESPACES) this.#fallback.clusterWideFailed(error);
  }

  #fallbackChanged(cause: ApiError | undefined): void {
    const { log } = this.#options;
    const fields = { watch: this.#name, error: cause?.message };
    if (!cause) log.info(fields, "watching all namespaces again");
    // To have only Roles is a way to install, and no fault.
    else log[cause.code === 403 ? "debug" : "warn"](fields, "watching each namespace separately");
    this.#plan();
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
        if (!this.#mapping) for (const { health } of informers) health.markFailed(result.error, { wider: "discovery" });
    }
  }
}
