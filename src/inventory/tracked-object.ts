import type { Seq } from "../kube/cache/sequence.ts";
import type { WatchState } from "../kube/cache/watch-health.ts";
import type { InventoryEntry } from "../configsync/group.ts";
import type { StatusWatcher } from "./status-watcher/status-watcher.ts";
import { syntheticStatus, type ObjectStatus } from "./status-watcher/object-status.ts";
import type { CacheEntry, SlotListener } from "./status-watcher/cache-entry.ts";

/** Where an object stands in a group and its subgroups. */
export interface ResolvedEntry {
  readonly item: InventoryEntry;
  /** The key of the group's own subgroup under which it lies. Undefined for the group's own objects. */
  readonly branch?: string;
  /** Whether a reconciler manages the group that lists it. */
  readonly managed: boolean;
  /** A verdict that needs no watch: for a subgroup itself, or an entry that is malformed or out of bounds. */
  readonly fixed?: ObjectStatus;
}

export interface MemberListener {
  /** With `changed` false, only how far the observation can be trusted has moved. */
  memberUpdated(member: TrackedObject, changed: boolean): void;
}

const EXPIRED = syntheticStatus("Current", "completed, and removed after its time to live");

/** One object of one group: what the reconciler says that it did, and what we see. */
export class TrackedObject implements SlotListener {
  item: InventoryEntry;
  readonly branch: string | undefined;
  readonly managed: boolean;
  readonly cacheEntry: CacheEntry | undefined;
  readonly #fixed: ObjectStatus | undefined;
  readonly #store: StatusWatcher;
  readonly #listener: MemberListener;

  constructor({ item, branch, managed, fixed }: ResolvedEntry, store: StatusWatcher, listener: MemberListener) {
    this.item = item;
    this.branch = branch;
    this.managed = managed;
    this.#fixed = fixed;
    this.#store = store;
    this.#listener = listener;
    this.cacheEntry = fixed ? undefined : store.retain(item, this);
  }

  /** Undefined until there is a verdict. */
  get objectStatus(): ObjectStatus | undefined {
    const seen = this.#fixed ?? this.cacheEntry?.objectStatus;
    if (seen?.result.ifFirstConsumer && this.lookupPending) return undefined;
    if (seen && this.#ignoredMutation(seen)) return { ...seen, ignoresMutation: true };
    if (!seen || !this.#hasExpired(seen)) return seen;
    return { ...seen, result: EXPIRED.result };
  }

  get watchState(): WatchState {
    return this.cacheEntry?.watchState ?? "live";
  }

  /** The observation reflects everything that the server had stored by this tick. */
  get readSeq(): Seq {
    return this.cacheEntry?.readSeq ?? Infinity;
  }

  /** Whether a first look-up of the cause is still to come back. */
  get lookupPending(): boolean {
    return this.cacheEntry !== undefined && this.#store.isLookupPending(this.cacheEntry);
  }

  slotUpdated(changed: boolean): void {
    this.#listener.memberUpdated(this, changed);
  }

  release(): void {
    if (this.cacheEntry) this.#store.release(this.item, this.cacheEntry, this);
  }

  /** Whether an object that is gone ignored mutation. The group remembers: no other skipped apply has a result. */
  #ignoredMutation({ result }: ObjectStatus): boolean {
    const { strategy, actuation, resourceStatus } = this.item;
    if (result.status !== "NotFound" || strategy !== "Apply" || actuation !== "Skipped") return false;
    return resourceStatus?.reconcile === "Succeeded" || resourceStatus?.reconcile === "Failed";
  }

  /** Whether this is a Job that is gone, or going, because it completed. If we did not see it go, the group remembers. */
  #hasExpired({ result, gone }: ObjectStatus): boolean {
    const { group, kind, strategy, resourceStatus } = this.item;
    if (kind !== "Job" || group !== "batch" || strategy === "Delete" || this.#store.kstatusOnly) return false;
    if (result.status === "Terminating") return result.expiring === true;
    if (result.status !== "NotFound") return false;
    return (
      gone?.expired ??
      (resourceStatus?.reconcile ? resourceStatus.reconcile === "Succeeded" : resourceStatus?.status === "Current")
    );
  }
}
