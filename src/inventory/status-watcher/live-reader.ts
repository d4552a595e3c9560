import type { Api } from "../../kube/api.ts";
import { ReadBatcher } from "../../kube/cache/read-batcher.ts";
import { nextSeq } from "../../kube/cache/sequence.ts";
import { retryAfterOf } from "../../kube/errors.ts";
import { list, type ListOptions } from "../../kube/list.ts";
import { Backoff } from "../../util/backoff.ts";
import { groupBy } from "../../util/collections.ts";
import type { JsonObject } from "../../util/json.ts";
import { sleep } from "../../util/timers.ts";
import type { CacheEntry } from "./cache-entry.ts";
import type { KindCache } from "./kind-cache.ts";
import type { RESTMapping } from "./kind-resolver.ts";

const BY_NAME = 2;
const ATTEMPTS = 3;

/** Reads objects of one kind directly from the server, since their watch may lag. It retries until a read works. */
export class LiveReader {
  readonly #api: Api;
  readonly #mapping: RESTMapping;
  readonly #cache: KindCache;
  readonly #everything: ReadonlySet<CacheEntry> | undefined;
  readonly #gaveUp: () => void;
  readonly #abort = new AbortController();
  readonly #batcher: ReadBatcher<CacheEntry>;
  readonly #wanted = new Set<CacheEntry>();
  /** Reads that failed together wait together, so that they are batched again. */
  #pause: Promise<void> | undefined;

  /** `everything` is given for a cluster-wide informer, whose watch shows that a cluster-wide list is allowed. */
  constructor(
    api: Api,
    mapping: RESTMapping,
    cache: KindCache,
    everything: ReadonlySet<CacheEntry> | undefined,
    gaveUp: () => void,
  ) {
    this.#api = api;
    this.#mapping = mapping;
    this.#cache = cache;
    this.#everything = everything;
    this.#gaveUp = gaveUp;
    this.#batcher = new ReadBatcher(api, {
      byName: BY_NAME,
      mayListAll: everything !== undefined,
      signal: this.#abort.signal,
      read: (wanted, narrowing, signal) =>
        narrowing.namespace === undefined ? this.#listAll(wanted, signal) : this.#list(wanted, narrowing, signal),
    });
  }

  want(entry: CacheEntry): void {
    if (this.#wanted.size === 0) queueMicrotask(() => this.#flush());
    this.#wanted.add(entry);
  }

  stop(): void {
    this.#abort.abort();
  }

  #flush(): void {
    this.#readByNamespace(this.#wanted);
    this.#wanted.clear();
  }

  #readByNamespace(entries: Iterable<CacheEntry>, failure?: unknown): void {
    for (const [namespace, members] of groupBy(entries, ({ namespace }) => namespace)) {
      void markedPending(members, () => this.#read(namespace, members, failure));
    }
  }

  async #read(namespace: string, entries: readonly CacheEntry[], firstFailure: unknown): Promise<void> {
    const { signal } = this.#abort;
    const backoff = new Backoff();
    for (let failure = firstFailure; ;) {
      if (failure) {
        const delay = backoff.next(retryAfterOf(failure));
        await (this.#pause ??= sleep(delay, signal).then(() => (this.#pause = undefined)));
        if (backoff.failures === ATTEMPTS && !signal.aborted) this.#gaveUp();
      }
      if (signal.aborted) return;
      try {
        return await this.#batcher.read(namespace, entries);
      } catch (error) {
        failure = error;
      }
    }
  }

  /** One cluster-wide list makes every entry fresh, so inventories that ask a moment later need no list of their own. */
  async #listAll(wanted: readonly CacheEntry[], signal: AbortSignal): Promise<void> {
    const everything = [...(this.#everything ?? wanted)];
    const asked = new Set(wanted);
    const others = everything.filter((entry) => !asked.has(entry));
    try {
      await markedPending(others, () => this.#list(everything, {}, signal));
    } catch (error) {
      // Any of them may have been counting on this list.
      this.#readByNamespace(others, error);
      throw error;
    }
  }

  async #list(covered: readonly CacheEntry[], narrowing: ListOptions, signal: AbortSignal): Promise<void> {
    const [cache, mapping] = [this.#cache, this.#mapping];
    const options = {
      ...narrowing,
      metadataOnly: cache.metadataOnly,
      wants: (object: JsonObject) => cache.has(object),
    };
    const listing = await list(this.#api, mapping, options, (object) => cache.evaluateListed(object, mapping), signal);
    await cache.replace(covered, listing, signal);
    signal.throwIfAborted();
  }
}

/** Marks entries as being read, so that nobody asks for another read of them meanwhile. */
async function markedPending(entries: readonly CacheEntry[], read: () => Promise<void>): Promise<void> {
  const pendingReadSeq = nextSeq();
  for (const entry of entries) entry.pendingReadSeq = pendingReadSeq;
  try {
    await read();
  } finally {
    for (const entry of entries) if (entry.pendingReadSeq === pendingReadSeq) entry.pendingReadSeq = 0;
  }
}
