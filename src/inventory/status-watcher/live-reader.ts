import type { Api } from "../../kube/api.ts";
import { nextSeq } from "../../kube/cache/sequence.ts";
import { retryAfterOf } from "../../kube/errors.ts";
import { list, type ListOptions } from "../../kube/list.ts";
import { nameSelector } from "../../kube/resource.ts";
import { Backoff } from "../../util/backoff.ts";
import { groupBy } from "../../util/collections.ts";
import { sleep } from "../../util/timers.ts";
import type { CacheEntry } from "./cache-entry.ts";
import type { KindCache } from "./kind-cache.ts";
import type { RESTMapping } from "./kind-resolver.ts";

/** Up to this many objects of a namespace are read by name, and up to this many namespaces one by one. */
const BY_NAME = 2;
const BY_NAMESPACE = 8;
const ATTEMPTS = 3;

/** Reads objects of one kind directly from the server, since their watch may lag. Reads asked for together are batched. */
export class LiveReader {
  readonly #api: Api;
  readonly #mapping: RESTMapping;
  readonly #cache: KindCache;
  readonly #everything: ReadonlySet<CacheEntry> | undefined;
  readonly #gaveUp: () => void;
  readonly #abort = new AbortController();
  readonly #wanted = new Set<CacheEntry>();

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
  }

  want(entry: CacheEntry): void {
    if (this.#wanted.size === 0) setImmediate(() => this.#flush());
    this.#wanted.add(entry);
  }

  stop(): void {
    this.#abort.abort();
  }

  #flush(): void {
    const entries = [...this.#wanted];
    this.#wanted.clear();
    const namespaces = groupBy(entries, ({ namespace }) => namespace);
    // One cluster-wide list makes every entry fresh, so inventories that ask a moment later need no list of their own.
    if (this.#everything && namespaces.size > BY_NAMESPACE) return void this.#read([...this.#everything], {});
    for (const [namespace, members] of namespaces) {
      if (members.length > BY_NAME) {
        void this.#read(members, { namespace });
        continue;
      }
      // A list by name rather than a get, since only a list says at which version an object is absent.
      for (const entry of members) void this.#read([entry], { namespace, fieldSelector: nameSelector(entry.name) });
    }
  }

  async #read(entries: readonly CacheEntry[], narrowing: ListOptions): Promise<void> {
    const { signal } = this.#abort;
    const listOptions = { ...narrowing, metadataOnly: this.#cache.metadataOnly };
    const pendingReadSeq = nextSeq();
    for (const entry of entries) entry.pendingReadSeq = pendingReadSeq;
    const backoff = new Backoff();
    while (!signal.aborted) {
      try {
        const mapping = this.#mapping;
        const listing = await list(
          this.#api,
          mapping,
          listOptions,
          (object) => this.#cache.evaluateListed(object, mapping),
          signal,
        );
        await this.#cache.replace(entries, listing, signal);
        break;
      } catch (error) {
        await sleep(backoff.next(retryAfterOf(error)), signal);
        if (backoff.failures === ATTEMPTS && !signal.aborted) this.#gaveUp();
      }
    }
    for (const entry of entries) if (entry.pendingReadSeq === pendingReadSeq) entry.pendingReadSeq = 0;
  }
}
