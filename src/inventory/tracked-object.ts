import type { InventoryEntry } from "../configsync/group.ts";
import type { Seq } from "../kube/cache/sequence.ts";
import type { WatchState } from "../kube/cache/watch-health.ts";
import type { ResolvedEntry } from "./resolve-entries.ts";
import type { Member } from "./snapshot.ts";
import type { CacheEntry } from "./status-watcher/cache-entry.ts";
import { syntheticStatus, type ObjectStatus } from "./status-watcher/object-status.ts";
import type { StatusWatcher } from "./status-watcher/status-watcher.ts";

const EXPIRED = syntheticStatus("Current", "completed, and removed after its time to live");

/** One object of one inventory: its entry in the ResourceGroup, joined with its cached status. */
export class TrackedObject implements Member {
  item: InventoryEntry;
  readonly inventoryKey: string;
  readonly branch: string | undefined;
  readonly managed: boolean;
  readonly cacheEntry: CacheEntry | undefined;
  readonly #fixed: ObjectStatus | undefined;
  readonly #watcher: StatusWatcher<TrackedObject>;

  constructor(
    { item, branch, managed, fixed }: ResolvedEntry,
    inventoryKey: string,
    watcher: StatusWatcher<TrackedObject>,
  ) {
    this.item = item;
    this.inventoryKey = inventoryKey;
    this.branch = branch;
    this.managed = managed;
    this.#fixed = fixed;
    this.#watcher = watcher;
    this.cacheEntry = fixed ? undefined : watcher.retain(item, this);
  }

  get objectStatus(): ObjectStatus | undefined {
    const cached = this.#fixed ?? this.cacheEntry?.objectStatus;
    if (cached?.result.ifFirstConsumer && this.lookupPending) return undefined;
    if (cached && this.#ignoredMutation(cached)) return { ...cached, ignoresMutation: true };
    if (!cached || !this.#isExpiredJob(cached)) return cached;
    return { ...cached, result: EXPIRED.result };
  }

  get watchState(): WatchState {
    return this.cacheEntry?.watchState ?? "live";
  }

  get readSeq(): Seq {
    return this.cacheEntry?.readSeq ?? Infinity;
  }

  get lookupPending(): boolean {
    return this.cacheEntry !== undefined && this.#watcher.isLookupPending(this.cacheEntry);
  }

  release(): void {
    if (this.cacheEntry) this.#watcher.release(this.item, this.cacheEntry, this);
  }

  /**
   * Whether a deleted object had the annotation that ignores mutation. The group's status shows it: that is the only
   * case in which a skipped apply has a reconcile result.
   */
  #ignoredMutation({ result }: ObjectStatus): boolean {
    const { strategy, actuation, resourceStatus } = this.item;
    if (result.status !== "NotFound" || strategy !== "Apply" || actuation !== "Skipped") return false;
    return resourceStatus?.reconcile === "Succeeded" || resourceStatus?.reconcile === "Failed";
  }

  /** Whether this is a completed Job that its TTL removes. If we did not see the deletion, the group's status tells. */
  #isExpiredJob({ result, gone }: ObjectStatus): boolean {
    const { group, kind, strategy, resourceStatus: stored } = this.item;
    if (kind !== "Job" || group !== "batch" || strategy === "Delete" || this.#watcher.kstatusOnly) return false;
    if (result.status === "Terminating") return result.expiring === true;
    if (result.status !== "NotFound") return false;
    return gone?.expired ?? (stored?.reconcile ? stored.reconcile === "Succeeded" : stored?.status === "Current");
  }
}
