import { isStatusless } from "../../kstatus/statusless.ts";
import type { Listing } from "../../kube/list.ts";
import { isNoNewer, supersedes, nextSeq } from "../../kube/cache/sequence.ts";
import { apiVersionOf, identityOf, type Resource } from "../../kube/resource.ts";
import { getOrCreate } from "../../util/collections.ts";
import type { JsonObject } from "../../util/json.ts";
import type { RESTMapping } from "./kind-resolver.ts";
import { absence, observe, type ObjectStatus, type ObserveOptions } from "./object-status.ts";
import { CacheEntry } from "./cache-entry.ts";

/** A listed object, found in a list. */
export interface ListedItem {
  readonly cacheEntry: CacheEntry;
  readonly version: string;
  readonly objectStatus: ObjectStatus;
}

export interface CacheOptions {
  readonly statusOptions: () => Omit<ObserveOptions, "now" | "promisesStatus">;
  /** Sees each new observation of a slot, and gives the one to keep. */
  readonly follow: (cacheEntry: CacheEntry, objectStatus: ObjectStatus) => ObjectStatus;
}

/** About 20 ms of work. */
const ENTRIES_PER_TURN = 5000;

/** The slots of one kind. Lists and events may arrive in any order: a slot only ever moves forward. */
export class KindCache {
  readonly namespaces = new Map<string, Map<string, CacheEntry>>();
  readonly #type: Pick<Resource, "group" | "kind">;
  readonly #options: CacheOptions;

  constructor(type: Pick<Resource, "group" | "kind">, options: CacheOptions) {
    this.#type = type;
    this.#options = options;
  }

  get metadataOnly(): boolean {
    const { group, kind } = this.#type;
    return isStatusless(group, kind) && !this.#options.statusOptions().rules?.has(group, kind);
  }

  cacheEntry(namespace: string, name: string): CacheEntry {
    const cacheEntries = getOrCreate(this.namespaces, namespace, () => new Map<string, CacheEntry>());
    return getOrCreate(cacheEntries, name, () => new CacheEntry(namespace, name));
  }

  remove({ namespace, name }: CacheEntry): void {
    const cacheEntries = this.namespaces.get(namespace);
    cacheEntries?.delete(name);
    if (cacheEntries?.size === 0) this.namespaces.delete(namespace);
  }

  /** Judges an object from a list, if some group lists it. */
  evaluateListed(object: JsonObject, mapping: RESTMapping): ListedItem | undefined {
    const { namespace, name, resourceVersion: version } = identityOf(object);
    const cacheEntry = this.namespaces.get(namespace)?.get(name);
    if (!cacheEntry) return undefined;
    const known =
      version !== "" && version === cacheEntry.version && cacheEntry.last?.uid ? cacheEntry.last : undefined;
    return { cacheEntry, version, objectStatus: known ?? this.#observe(object, mapping, cacheEntry) };
  }

  /**
   * Takes in a list that covered the given slots. Those that it does not hold are absent. A long one is taken in
   * over several turns of the event loop, until the signal aborts, so to its later slots it is a list that came late.
   */
  async replace(covered: Iterable<CacheEntry>, listing: Listing<ListedItem>, signal: AbortSignal): Promise<void> {
    const found = new Map(listing.items.map((listed) => [listed.cacheEntry, listed]));
    const cacheEntries = [...covered];
    const { startedSeq } = listing;
    // Those that wait their turn need no read of their own.
    const waiting = cacheEntries
      .slice(ENTRIES_PER_TURN)
      .filter((cacheEntry) => Math.max(cacheEntry.pendingReadSeq, cacheEntry.createdSeq) < startedSeq);
    for (const cacheEntry of waiting) cacheEntry.pendingReadSeq = startedSeq;
    for (let from = 0; from < cacheEntries.length; from += ENTRIES_PER_TURN) {
      if (from > 0) await new Promise((resolve) => setImmediate(resolve));
      if (signal.aborted) break;
      for (const cacheEntry of cacheEntries.slice(from, from + ENTRIES_PER_TURN))
        this.#replaceOne(cacheEntry, found.get(cacheEntry), listing);
    }
    for (const cacheEntry of waiting) if (cacheEntry.pendingReadSeq === startedSeq) cacheEntry.pendingReadSeq = 0;
  }

  /** Takes in an event. */
  applyEvent(object: JsonObject, mapping: RESTMapping, deleted: boolean): void {
    const { namespace, name, uid, resourceVersion: version } = identityOf(object);
    const cacheEntry = this.namespaces.get(namespace)?.get(name);
    if (!cacheEntry) return;
    if (isNoNewer(version, cacheEntry.version)) {
      // A read found the object gone before its watch did, and only this event tells how it ended.
      if (deleted && cacheEntry.last?.gone?.uid === uid)
        cacheEntry.amend(absence(this.#observe(object, mapping, cacheEntry)));
      return;
    }
    const objectStatus = this.#observe(object, mapping, cacheEntry);
    if (this.#set(cacheEntry, deleted ? absence(objectStatus) : objectStatus, version)) cacheEntry.notify(true);
  }

  #replaceOne(
    cacheEntry: CacheEntry,
    listed: ListedItem | undefined,
    { resourceVersion, startedSeq }: Listing<ListedItem>,
  ): void {
    if (!cacheEntry.informer || (!listed && cacheEntry.createdSeq > startedSeq)) return;
    const version = listed?.version ?? resourceVersion;
    // The same version may have been judged again since, by the clock or with its cause.
    const repeated =
      listed !== undefined && version !== "" && version === cacheEntry.version && cacheEntry.last?.uid !== "";
    const newer = !repeated && supersedes(startedSeq, version, cacheEntry);
    const changed = newer && this.#set(cacheEntry, listed?.objectStatus ?? absence(cacheEntry.last), version);
    cacheEntry.readSeq = Math.max(cacheEntry.readSeq, startedSeq);
    cacheEntry.notify(changed);
  }

  #set(cacheEntry: CacheEntry, objectStatus: ObjectStatus, version: string): boolean {
    cacheEntry.version = version;
    cacheEntry.observedSeq = nextSeq();
    return cacheEntry.set(this.#options.follow(cacheEntry, objectStatus));
  }

  #observe(object: JsonObject, mapping: RESTMapping, cacheEntry: CacheEntry): ObjectStatus {
    // Items of a list lack their type, and metadata-only ones carry another.
    object.apiVersion = apiVersionOf(mapping);
    object.kind = mapping.kind;
    const { promisesStatus } = mapping;
    return observe(object, cacheEntry.last, { ...this.#options.statusOptions(), promisesStatus, now: Date.now() });
  }
}
