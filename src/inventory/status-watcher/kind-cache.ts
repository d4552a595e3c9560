import { Subject, type Observable } from "rxjs";
import { isStatusless } from "../../kstatus/statusless.ts";
import { isNoNewer, nextSeq, supersedes } from "../../kube/cache/sequence.ts";
import type { Listing } from "../../kube/list.ts";
import { apiVersionOf, identityOf, type Resource } from "../../kube/resource.ts";
import type { Clock } from "../../util/clock.ts";
import { getOrCreate } from "../../util/collections.ts";
import type { JsonObject } from "../../util/json.ts";
import { TimeSlices } from "../../util/time-slices.ts";
import { CacheEntry, type EntryUpdate } from "./cache-entry.ts";
import type { RESTMapping } from "./kind-resolver.ts";
import { absence, observe, unjudged, type ObjectStatus, type ObserveOptions } from "./object-status.ts";

/** An object in the reply to a list, with its computed status. */
export interface ListedItem {
  readonly entry: CacheEntry;
  readonly version: string;
  readonly objectStatus: ObjectStatus;
}

export interface CacheOptions {
  readonly clock: Clock;
  readonly statusOptions: () => Omit<ObserveOptions, "now" | "promisesStatus" | "statusColumns">;
  /** Is shown each new status of an entry, and gives the one to store. */
  readonly follow: (entry: CacheEntry, objectStatus: ObjectStatus) => ObjectStatus;
}

/** A list is stored in steps of this many entries, between which the event loop may get a turn. */
const ENTRIES_PER_STEP = 1000;

const slices = new TimeSlices();

/** The cache entries of one kind. Lists and events may arrive in any order, and never move an entry to an older version. */
export class KindCache {
  readonly namespaces = new Map<string, Map<string, CacheEntry>>();
  readonly #type: Pick<Resource, "group" | "kind">;
  readonly #options: CacheOptions;
  readonly #updates = new Subject<EntryUpdate>();

  constructor(type: Pick<Resource, "group" | "kind">, options: CacheOptions) {
    this.#type = type;
    this.#options = options;
  }

  /** The stream of this kind's object statuses. */
  get updates$(): Observable<EntryUpdate> {
    return this.#updates;
  }

  get metadataOnly(): boolean {
    const { group, kind } = this.#type;
    return isStatusless(group, kind) && !this.#options.statusOptions().rules?.has(group, kind);
  }

  entryFor(namespace: string, name: string): CacheEntry {
    const entries = getOrCreate(this.namespaces, namespace, () => new Map<string, CacheEntry>());
    return getOrCreate(entries, name, () => new CacheEntry(namespace, name));
  }

  remove({ namespace, name }: CacheEntry): void {
    const entries = this.namespaces.get(namespace);
    entries?.delete(name);
    if (entries?.size === 0) this.namespaces.delete(namespace);
  }

  /** Whether an inventory lists this object. Its metadata is enough to tell. */
  has(object: JsonObject): boolean {
    const { namespace, name } = identityOf(object);
    return this.namespaces.get(namespace)?.has(name) === true;
  }

  publish(entries: readonly CacheEntry[], changed: boolean): void {
    if (entries.length > 0) this.#updates.next({ entries, changed });
  }

  close(): void {
    this.#updates.complete();
  }

  /** Computes the status of an object in a list's reply. Gives undefined for an object that no inventory lists. */
  evaluateListed(object: JsonObject, mapping: RESTMapping): ListedItem | undefined {
    const { namespace, name, resourceVersion: version } = identityOf(object);
    const entry = this.namespaces.get(namespace)?.get(name);
    if (!entry) return undefined;
    const known = version !== "" && version === entry.version && entry.last?.uid ? entry.last : undefined;
    return { entry, version, objectStatus: known ?? this.#observe(object, mapping, entry) };
  }

  /**
   * Stores the result of a list that covered the given entries. Those that it did not return are absent.
   * A long list is stored over several turns of the event loop, until the signal aborts.
   */
  async replace(covered: Iterable<CacheEntry>, listing: Listing<ListedItem>, signal: AbortSignal): Promise<void> {
    const entries = [...covered];
    const { startedSeq } = listing;
    // The entries that wait for a later turn are marked as being read, so that nobody asks for another read of them.
    const isLong = Math.max(entries.length, listing.items.length) >= ENTRIES_PER_STEP;
    const waiting = isLong
      ? entries.filter((entry) => Math.max(entry.pendingReadSeq, entry.createdSeq) < startedSeq)
      : [];
    for (const entry of waiting) entry.pendingReadSeq = startedSeq;
    const found = new Map<CacheEntry, ListedItem>();
    for (const listed of listing.items) {
      if (found.set(listed.entry, listed).size % ENTRIES_PER_STEP === 0) while (slices.spent()) await slices.next;
    }
    for (let from = 0; from < entries.length; from += ENTRIES_PER_STEP) {
      if (from > 0) while (slices.spent()) await slices.next;
      if (signal.aborted) break;
      const changed: CacheEntry[] = [];
      const unchanged: CacheEntry[] = [];
      for (const entry of entries.slice(from, from + ENTRIES_PER_STEP)) {
        const listed = found.get(entry);
        // An entry that was added after the list started may have been dropped from its reply as unwanted.
        if (!entry.informer || (!listed && entry.createdSeq > startedSeq)) continue;
        (this.#replaceOne(entry, listed, listing) ? changed : unchanged).push(entry);
      }
      this.publish(changed, true);
      this.publish(unchanged, false);
    }
    for (const entry of waiting) if (entry.pendingReadSeq === startedSeq) entry.pendingReadSeq = 0;
  }

  /** Stores a watch event. */
  applyEvent(object: JsonObject, mapping: RESTMapping, deleted: boolean): void {
    const { namespace, name, uid, resourceVersion: version } = identityOf(object);
    const entry = this.namespaces.get(namespace)?.get(name);
    if (!entry) return;
    if (isNoNewer(version, entry.version)) {
      // A read found the object gone before its watch did, and only this event has its final state.
      const explainsDeletion = deleted && entry.last?.gone?.uid === uid;
      if (explainsDeletion && entry.set(absence(this.#observe(object, mapping, entry)))) this.publish([entry], true);
      return;
    }
    const objectStatus = this.#observe(object, mapping, entry);
    if (this.#set(entry, deleted ? absence(objectStatus) : objectStatus, version)) this.publish([entry], true);
  }

  /** Says whether the entry's status changed. */
  #replaceOne(
    entry: CacheEntry,
    listed: ListedItem | undefined,
    { resourceVersion, startedSeq }: Listing<ListedItem>,
  ): boolean {
    const version = listed?.version ?? resourceVersion;
    // The stored status of the same version is kept, since a timer or a cause lookup may have updated it.
    const repeated = listed !== undefined && version !== "" && version === entry.version && entry.last?.uid !== "";
    const newer = !repeated && supersedes(startedSeq, version, entry);
    const changed = newer && this.#set(entry, listed?.objectStatus ?? absence(entry.last), version);
    entry.readSeq = Math.max(entry.readSeq, startedSeq);
    return changed;
  }

  #set(entry: CacheEntry, objectStatus: ObjectStatus, version: string): boolean {
    entry.version = version;
    entry.observedSeq = nextSeq();
    const { pods } = entry;
    try {
      return entry.set(this.#options.follow(entry, objectStatus)) || entry.pods !== pods;
    } catch (error) {
      // Following a status that has only a result stops the timers and reads of the one before.
      entry.last = this.#options.follow(entry, unjudged(objectStatus, error));
      return true;
    }
  }

  #observe(object: JsonObject, mapping: RESTMapping, entry: CacheEntry): ObjectStatus {
    // The items of a list have no apiVersion or kind, and metadata-only items have PartialObjectMetadata's.
    object.apiVersion = apiVersionOf(mapping);
    object.kind = mapping.kind;
    const { promisesStatus, statusColumns } = mapping;
    return observe(object, entry.last, {
      promisesStatus,
      statusColumns,
      now: this.#options.clock.now(),
      ...this.#options.statusOptions(),
    });
  }
}
