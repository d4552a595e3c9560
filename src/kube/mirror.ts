import { Subject, type Observable, type Subscription } from "rxjs";
import type { JsonObject } from "../util/json.ts";
import type { Log } from "../util/log.ts";
import type { Api } from "./api.ts";
import { hasCode, type ApiError } from "./errors.ts";
import { list, type Listing, type Selection } from "./list.ts";
import { isNoNewer, supersedes, tick, type Stamp, type Tick } from "./order.ts";
import { identityOf, keyOf, nameSelector, type Identity, type Resource } from "./resource.ts";
import { crdNameOf } from "./schema.ts";
import { Sight } from "./sight.ts";
import { listAndWatch, type WatchEvent } from "./watch.ts";
import { WriteGate } from "./write-gate.ts";

export type Named = Pick<Identity, "namespace" | "name">;

export interface MirrorOptions<T> extends Selection {
  readonly resource: Resource;
  /** Reduces an object to what is kept of it. Must not throw. */
  readonly parse: (object: JsonObject) => T;
  readonly log: Log;
}

interface Entry<T> extends Stamp {
  /** Undefined where a read found nothing, so that a lagging watch cannot bring the object back. */
  readonly value: T | undefined;
  readonly readAt: Tick;
}

/** More objects than this, wanted at one moment, are read by one list of everything. */
const READS_BY_NAME = 8;
/** After this many failed reads in a row, the watch starts over, so that it goes blind if it fails too. */
const READ_ATTEMPTS = 3;

/** A live copy of some objects of one kind. It learns from its watch, from reads and from writes, and never goes back. */
export class Mirror<T extends Identity> {
  readonly resource: Resource;
  readonly sight: Sight;
  readonly writeGate: WriteGate;
  readonly #api: Api;
  readonly #options: MirrorOptions<T>;
  readonly #entries = new Map<string, Entry<T>>();
  readonly #changes = new Subject<Named>();
  readonly #health = new Subject<ApiError | undefined>();
  readonly #abort = new AbortController();
  /** How far the watch has come, which stands for every object that has no entry. */
  #position: Stamp = { version: "", learntAt: 0 };
  #listedAt: Tick = 0;
  #failedReads = 0;
  #subscription: Subscription | undefined;
  #batch: { readonly wanted: Map<string, Named>; readonly done: Promise<void> } | undefined;

  constructor(api: Api, options: MirrorOptions<T>) {
    this.#api = api;
    this.#options = options;
    this.resource = options.resource;
    this.sight = new Sight(crdNameOf(options.resource), options.namespace ?? "", options.log, () =>
      this.#health.next(undefined),
    );
    this.writeGate = new WriteGate(this.sight);
  }

  /** Names each object that came, went, changed or was read again. */
  get changes(): Observable<Named> {
    return this.#changes;
  }

  /** Emits each failure of the watch, and undefined after each list and each change of `sight`. */
  get health(): Observable<ApiError | undefined> {
    return this.#health;
  }

  get listed(): boolean {
    return this.#listedAt > 0;
  }

  /** Lists and watches. Called again, it starts over, and keeps its copies until the new list is in. */
  start(): void {
    const { resource, parse } = this.#options;
    this.#subscription?.unsubscribe();
    const events = listAndWatch(this.#api, { ...this.#options, resource: () => resource, digest: parse });
    if (!this.#abort.signal.aborted) this.#subscription = events.subscribe((event) => this.#handle(event));
  }

  stop(): void {
    this.#abort.abort();
    this.#subscription?.unsubscribe();
    this.sight.close();
    this.#changes.complete();
    this.#health.complete();
  }

  get(named: Named): T | undefined {
    return this.#entries.get(keyOf(named))?.value;
  }

  *values(): Generator<T> {
    for (const { value } of this.#entries.values()) if (value) yield value;
  }

  /** When the present copy, or the object's absence, was learnt. */
  learntAt(named: Named): Tick {
    return (this.#entries.get(keyOf(named)) ?? this.#position).learntAt;
  }

  /** The copy reflects everything that the server had stored by this tick. */
  readAt(named: Named): Tick {
    return Math.max(this.#entries.get(keyOf(named))?.readAt ?? 0, this.#listedAt);
  }

  /** Reads an object from the server, without waiting for the watch. */
  refresh(named: Named): Promise<void> {
    if (!this.#batch) {
      const wanted = new Map<string, Named>();
      const done = new Promise((resolve) => setImmediate(resolve)).then(() => {
        this.#batch = undefined;
        return this.#read([...wanted.values()]);
      });
      done.then(
        () => (this.#failedReads = 0),
        (error: unknown) => this.#readFailed(error),
      );
      this.#batch = { wanted, done };
    }
    this.#batch.wanted.set(keyOf(named), named);
    return this.#batch.done;
  }

  /** Makes a write, and takes in the object that it returns. */
  async write(send: () => Promise<JsonObject>): Promise<T> {
    const startedAt = tick();
    const value = this.#options.parse(await send());
    this.#learn(value, value, value.resourceVersion, startedAt);
    return value;
  }

  /** Drops the record of an object's absence, once nobody is interested in it. */
  forget(named: Named): void {
    if (!this.get(named)) this.#entries.delete(keyOf(named));
  }

  async #read(wanted: readonly Named[]): Promise<void> {
    const read = async (names: readonly Named[], narrowing: Selection): Promise<void> => {
      const selection = { ...this.#options, ...narrowing };
      const keys = new Set(names.map(keyOf));
      const digest = (object: JsonObject): T | undefined =>
        keys.has(keyOf(identityOf(object))) ? this.#options.parse(object) : undefined;
      const listing = await list(this.#api, this.resource, selection, digest, this.#abort.signal);
      const found = new Map(listing.items.map((item) => [keyOf(item), item]));
      for (const named of names) {
        const value = found.get(keyOf(named));
        this.#learn(named, value, value?.resourceVersion ?? listing.resourceVersion, listing.startedAt);
      }
    };
    if (wanted.length > READS_BY_NAME) return read(wanted, {});
    // A list by name rather than a get, since only a list says at which version an object is absent.
    await Promise.all(
      wanted.map((named) => read([named], { namespace: named.namespace, fieldSelector: nameSelector(named.name) })),
    );
  }

  /** An open watch outlives the right to it, so reads may be all that shows that the kind is out of reach. */
  #readFailed(error: unknown): void {
    // A server that is throttling us is not helped by a list of everything.
    if (this.sight.state !== "live" || hasCode(error, 429) || ++this.#failedReads < READ_ATTEMPTS) return;
    this.#failedReads = 0;
    this.start();
  }

  #learn(named: Named, value: T | undefined, version: string, startedAt: Tick): void {
    const key = keyOf(named);
    const entry = this.#entries.get(key) ?? { ...this.#position, value: undefined, readAt: 0 };
    const kept = supersedes(startedAt, version, entry) ? { value, version, learntAt: tick() } : entry;
    this.#entries.set(key, { ...kept, readAt: Math.max(entry.readAt, startedAt) });
    this.#changes.next(named);
  }

  #handle(event: WatchEvent<T>): void {
    switch (event.type) {
      case "listed":
        return this.#swap(event);
      case "live":
        return this.sight.see();
      case "error":
        this.sight.fail(event.error, !this.listed && event.error.code === 403);
        return this.#health.next(event.error);
      default:
        return this.#change(event.object, event.type === "deleted");
    }
  }

  #change(object: JsonObject, deleted: boolean): void {
    const identity = identityOf(object);
    const key = keyOf(identity);
    const entry = this.#entries.get(key);
    this.#position = { version: identity.resourceVersion, learntAt: tick() };
    const known = entry !== undefined && isNoNewer(identity.resourceVersion, entry.version);
    if (known && (entry.value || !deleted)) return;
    if (deleted) this.#entries.delete(key);
    else this.#entries.set(key, { ...this.#position, value: this.#options.parse(object), readAt: entry?.readAt ?? 0 });
    this.#changes.next(identity);
  }

  #swap({ items, resourceVersion, startedAt }: Listing<T>): void {
    const learntAt = tick();
    const touched = new Map<string, Named>();
    for (const [key, entry] of this.#entries) {
      if (!supersedes(startedAt, resourceVersion, entry)) continue;
      this.#entries.delete(key);
      if (entry.value) touched.set(key, entry.value);
    }
    for (const value of items) {
      const key = keyOf(value);
      if (!this.#entries.has(key))
        this.#entries.set(key, { value, version: value.resourceVersion, learntAt, readAt: 0 });
      touched.set(key, value);
    }
    this.#position = { version: resourceVersion, learntAt };
    this.#listedAt = startedAt;
    for (const named of touched.values()) this.#changes.next(named);
    this.#health.next(undefined);
  }
}
