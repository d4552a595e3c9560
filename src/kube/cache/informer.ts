import { filter, firstValueFrom, map, merge, Subject, type Observable, type Subscription } from "rxjs";
import { monotonicNow } from "../../util/clock.ts";
import { messageOf } from "../../util/errors.ts";
import type { JsonObject } from "../../util/json.ts";
import type { Log } from "../../util/log.ts";
import { abridge } from "../../util/text.ts";
import type { Api } from "../api.ts";
import { hasCode, type ApiError } from "../errors.ts";
import { list, type Listing, type ListOptions } from "../list.ts";
import { identityOf, keyOf, type Identity, type NamespacedName, type Resource } from "../resource.ts";
import { crdNameOf } from "../schema.ts";
import { listAndWatch, type WatchEvent } from "../watch.ts";
import { WriteCircuitBreaker } from "../write-circuit-breaker.ts";
import { ReadBatcher } from "./read-batcher.ts";
import { isNoNewer, nextSeq, supersedes, type Seq, type VersionStamp } from "./sequence.ts";
import { WatchHealth } from "./watch-health.ts";
import { logWithinLimit } from "./watch-log.ts";

export interface InformerOptions<T> extends Omit<ListOptions, "wants"> {
  readonly resource: Resource;
  /** Reduces an object to what is kept of it. If it throws, `get` has nothing and `healthOf` says why. */
  readonly parse: (object: JsonObject) => T;
  readonly log: Log;
}

/** Stands for an object that could not be parsed. */
class Unreadable implements Identity {
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
  readonly resourceVersion: string;
  readonly problem: string;

  constructor(identity: Identity, error: unknown) {
    ({ namespace: this.namespace, name: this.name, uid: this.uid, resourceVersion: this.resourceVersion } = identity);
    this.problem = abridge(`${keyOf(identity)} cannot be read: ${messageOf(error)}`, 600);
  }
}

interface Entry<T> extends VersionStamp {
  /** Undefined where a read found nothing, so that a lagging watch cannot bring the object back. */
  readonly value: T | Unreadable | undefined;
  readonly readSeq: Seq;
}

/** When more objects of a namespace than this are to be read at once, one list of the namespace reads them. */
const READS_BY_NAME = 8;
/** After this many failed reads in a row, the watch is restarted, so that it goes blind if it fails too. */
const READ_ATTEMPTS = 3;
/** Reads that fail within this many milliseconds count as one attempt. */
const ONE_ATTEMPT = 500;

/**
 * A cache of some objects of one kind, kept up to date by a watch. Like client-go's MutationCache, it also stores the
 * results of direct reads and of our writes, and it never replaces an object with an older version.
 */
export class Informer<T extends Identity> {
  readonly resource: Resource;
  readonly health: WatchHealth;
  readonly writeBreaker: WriteCircuitBreaker;
  readonly #api: Api;
  readonly #options: InformerOptions<T>;
  readonly #entries = new Map<string, Entry<T>>();
  readonly #changes = new Subject<NamespacedName>();
  readonly #listed = new Subject<void>();
  readonly #errors = new Subject<ApiError>();
  readonly #abort = new AbortController();
  readonly #reads: ReadBatcher<NamespacedName>;
  /** The watch's latest version. An object that has no entry was absent at this version. */
  #position: VersionStamp = { version: "", observedSeq: 0 };
  #listedSeq: Seq = 0;
  #failedReads = 0;
  #readFailedAt = -Infinity;
  #subscription: Subscription | undefined;

  constructor(api: Api, options: InformerOptions<T>) {
    this.#api = api;
    this.#options = options;
    this.resource = options.resource;
    this.health = new WatchHealth(crdNameOf(options.resource), options.namespace ?? "", options.log);
    this.writeBreaker = new WriteCircuitBreaker(this.health);
    this.#reads = new ReadBatcher(api, {
      byName: READS_BY_NAME,
      mayListAll: !options.namespace,
      signal: this.#abort.signal,
      read: (wanted, narrowing, signal) => this.#read(wanted, narrowing, signal),
    });
  }

  /** Names each object that was added, deleted, changed or read again. The cache is updated first. */
  get changes$(): Observable<NamespacedName> {
    return this.#changes;
  }

  /** Emits after each list, and after each change of `health.state`. */
  get health$(): Observable<unknown> {
    return merge(this.#listed, this.health.changes$);
  }

  /** Each failed list or watch. The informer retries by itself. */
  get errors$(): Observable<ApiError> {
    return this.#errors;
  }

  get hasSynced(): boolean {
    return this.#listedSeq > 0;
  }

  /** Lists and watches. Called again, it restarts, and keeps its cache until the new list has arrived. */
  start(): void {
    const { resource } = this.#options;
    const parse = (object: JsonObject): T | Unreadable => this.#parse(object);
    this.#subscription?.unsubscribe();
    const events = listAndWatch(this.#api, {
      ...this.#options,
      resource: () => resource,
      transform: parse,
      // The watch repeats each of our own writes, whose reply has usually been cached by then.
      wantsEvent: (object) => !this.#isCached(identityOf(object)),
    });
    if (!this.#abort.signal.aborted) this.#subscription = events.subscribe((event) => this.#handle(event));
  }

  /** Resolves after the next list, or when the informer stops, or with the first error that `giveUpOn` accepts. */
  waitForList(giveUpOn: (error: ApiError) => boolean): Promise<ApiError | undefined> {
    const outcomes$ = merge(this.#listed.pipe(map(() => undefined)), this.#errors.pipe(filter(giveUpOn)));
    return firstValueFrom(outcomes$, { defaultValue: undefined });
  }

  stop(): void {
    this.#abort.abort();
    this.#subscription?.unsubscribe();
    this.health.close();
    for (const subject of [this.#changes, this.#listed, this.#errors]) subject.complete();
  }

  get(named: NamespacedName): T | undefined {
    const value = this.#entries.get(keyOf(named))?.value;
    return value instanceof Unreadable ? undefined : value;
  }

  /** The health of the watch, except that an object which could not be parsed is blind. It is not absent. */
  healthOf(named: NamespacedName): Pick<WatchHealth, "kind" | "state" | "problem"> {
    const value = this.#entries.get(keyOf(named))?.value;
    return value instanceof Unreadable
      ? { kind: this.health.kind, state: "blind", problem: value.problem }
      : this.health;
  }

  *values(): Generator<T> {
    for (const { value } of this.#entries.values()) if (value && !(value instanceof Unreadable)) yield value;
  }

  /** When the cached version, or the object's absence, was received. */
  observedSeq(named: NamespacedName): Seq {
    return (this.#entries.get(keyOf(named)) ?? this.#position).observedSeq;
  }

  /** When the last consistent read of the object started. The cache reflects all that the server had stored by then. */
  readSeq(named: NamespacedName): Seq {
    return Math.max(this.#entries.get(keyOf(named))?.readSeq ?? 0, this.#listedSeq);
  }

  /** Reads an object from the server, without waiting for the watch. */
  readLive(named: NamespacedName): Promise<void> {
    return this.#reads.read(named.namespace, [named]);
  }

  /** Makes a write, and caches the object that it returns. */
  async write(send: () => Promise<JsonObject>): Promise<void> {
    const startedSeq = nextSeq();
    const value = this.#parse(await send());
    this.#store(value, value, value.resourceVersion, startedSeq);
  }

  /** Drops the record of an object's absence, once nobody is interested in it. */
  forget(named: NamespacedName): void {
    if (!this.#entries.get(keyOf(named))?.value) this.#entries.delete(keyOf(named));
  }

  #parse(object: JsonObject): T | Unreadable {
    try {
      return this.#options.parse(object);
    } catch (error) {
      const unreadable = new Unreadable(identityOf(object), error);
      const fields = { watch: this.health.kind, namespace: unreadable.namespace, error: unreadable.problem };
      logWithinLimit(this.#options.log, "error", fields, "cannot read an object");
      return unreadable;
    }
  }

  async #read(wanted: readonly NamespacedName[], narrowing: ListOptions, signal: AbortSignal): Promise<void> {
    const keys = new Set(wanted.map(keyOf));
    const wants = (object: JsonObject): boolean => keys.has(keyOf(identityOf(object)));
    const transform = (object: JsonObject): Entry<T>["value"] => (wants(object) ? this.#parse(object) : undefined);
    try {
      const listing = await list(
        this.#api,
        this.resource,
        { ...this.#options, ...narrowing, wants },
        transform,
        signal,
      );
      const found = new Map(listing.items.map((item) => [keyOf(item), item]));
      for (const named of wanted) {
        const value = found.get(keyOf(named));
        this.#store(named, value, value?.resourceVersion ?? listing.resourceVersion, listing.startedSeq);
      }
      this.#failedReads = 0;
    } catch (error) {
      if (!signal.aborted) this.#readFailed(error);
      throw error;
    }
  }

  /** RBAC is checked only when a watch opens, so failed reads may be the only sign that access was revoked. */
  #readFailed(error: unknown): void {
    if (monotonicNow() < this.#readFailedAt + ONE_ATTEMPT) return;
    this.#readFailedAt = monotonicNow();
    // A restart lists everything, which would only add to the load of a server that is throttling us.
    if (this.health.state !== "live" || hasCode(error, 429) || ++this.#failedReads < READ_ATTEMPTS) return;
    this.#failedReads = 0;
    this.start();
  }

  #store(named: NamespacedName, value: Entry<T>["value"], version: string, startedSeq: Seq): void {
    const key = keyOf(named);
    const entry = this.#entries.get(key) ?? { ...this.#position, value: undefined, readSeq: 0 };
    const readSeq = Math.max(entry.readSeq, startedSeq);
    const newer = supersedes(startedSeq, version, entry);
    this.#entries.set(key, newer ? { value, version, observedSeq: nextSeq(), readSeq } : { ...entry, readSeq });
    this.#changes.next(named);
  }

  #handle(event: WatchEvent<T | Unreadable>): void {
    switch (event.type) {
      case "listed":
        return this.#replace(event);
      case "live":
        return this.health.markLive();
      case "error":
        this.health.markFailed(event.error, {
          permanent: !this.hasSynced && event.error.code === 403,
          wider: this.#options.namespace ? undefined : "all namespaces",
        });
        return this.#errors.next(event.error);
      default:
        return this.#applyEvent(event.object, event.type === "deleted");
    }
  }

  #isCached(identity: Identity): boolean {
    const entry = this.#entries.get(keyOf(identity));
    return entry?.value !== undefined && isNoNewer(identity.resourceVersion, entry.version);
  }

  #applyEvent(object: JsonObject, deleted: boolean): void {
    const identity = identityOf(object);
    const key = keyOf(identity);
    const entry = this.#entries.get(key);
    this.#position = { version: identity.resourceVersion, observedSeq: nextSeq() };
    const known = entry !== undefined && isNoNewer(identity.resourceVersion, entry.version);
    if (known && (entry.value || !deleted)) return;
    if (deleted) this.#entries.delete(key);
    else this.#entries.set(key, { value: this.#parse(object), readSeq: entry?.readSeq ?? 0, ...this.#position });
    this.#changes.next(identity);
  }

  #replace({ items, resourceVersion, startedSeq }: Listing<T | Unreadable>): void {
    const observedSeq = nextSeq();
    const touched = new Map<string, NamespacedName>();
    for (const [key, entry] of this.#entries) {
      if (!supersedes(startedSeq, resourceVersion, entry)) continue;
      this.#entries.delete(key);
      if (entry.value) touched.set(key, entry.value);
    }
    for (const value of items) {
      const key = keyOf(value);
      if (!this.#entries.has(key))
        this.#entries.set(key, { value, version: value.resourceVersion, observedSeq, readSeq: 0 });
      touched.set(key, value);
    }
    this.#position = { version: resourceVersion, observedSeq };
    this.#listedSeq = startedSeq;
    for (const named of touched.values()) this.#changes.next(named);
    this.#listed.next();
  }
}
