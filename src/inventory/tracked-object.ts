import type { InventoryEntry } from "../configsync/group.ts";
import type { Seq } from "../kube/cache/sequence.ts";
import type { WatchState } from "../kube/cache/watch-health.ts";
import { TimeSlices } from "../util/time-slices.ts";
import type { Cause } from "./diagnosis/cause.ts";
import type { WorkloadPods } from "./diagnosis/workload-pods.ts";
import { isLoading, type Owned } from "./owned/dependent.ts";
import type { InventoryOwners } from "./owned/inventory-owners.ts";
import type { ResolvedEntry } from "./resolve-entries.ts";
import type { Amendment, Child, Member } from "./snapshot.ts";
import type { CacheEntry } from "./status-watcher/cache-entry.ts";
import { syntheticStatus, type ObjectStatus } from "./status-watcher/object-status.ts";
import type { StatusWatcher } from "./status-watcher/status-watcher.ts";

const EXPIRED = syntheticStatus("Current", "completed, and removed after its time to live");

const RELEASED_AT_ONCE = 1000;

/** What the objects of one inventory share. */
export interface TrackingContext {
  readonly key: string;
  readonly watcher: StatusWatcher<TrackedObject>;
  /** By cache entry, so that they outlast a change of the group, which makes the members anew. */
  readonly amendments: WeakMap<object, Amendment>;
  readonly owners: InventoryOwners;
  /** Set in the copy for one shard. */
  readonly shard?: string;
}

/** One object of one inventory: its entry in the ResourceGroup, joined with its cached status. */
export class TrackedObject implements Member {
  item: InventoryEntry;
  readonly branch: string | undefined;
  readonly managed: boolean;
  readonly cacheEntry: CacheEntry | undefined;
  /** False while it is made ready for a later version of the inventory, and once it has left. It then gets no updates. */
  active: boolean;
  readonly #fixed: ObjectStatus | undefined;
  readonly #context: TrackingContext;

  constructor({ item, branch, managed, fixed }: ResolvedEntry, context: TrackingContext, active = true) {
    this.active = active;
    this.item = item;
    this.branch = branch;
    this.managed = managed;
    this.#fixed = fixed;
    this.#context = context;
    this.cacheEntry = fixed ? undefined : context.watcher.retain(item, this, active);
  }

  get shard(): string | undefined {
    return this.#context.shard;
  }

  get inventoryKey(): string {
    return this.#context.key;
  }

  get objectStatus(): ObjectStatus | undefined {
    const own = this.ownStatus;
    const amendment = this.#amendment();
    if (!own || !amendment) return own;
    const { result = own.result, since = 0 } = amendment;
    const { unhealthy } = own;
    return { ...own, result, unhealthy: unhealthy && unhealthy.since < since ? { ...unhealthy, since } : unhealthy };
  }

  get pods(): WorkloadPods | undefined {
    return this.cacheEntry?.pods;
  }

  get owned(): Owned | undefined {
    return this.cacheEntry && this.#context.owners.ownedBy(this.cacheEntry);
  }

  get children(): readonly Child[] {
    return this.#amendment()?.children ?? [];
  }

  get cause(): Cause | undefined {
    return this.#amendment()?.cause ?? (this.ownStatus?.unhealthy && this.pods?.cause);
  }

  get inherited(): boolean {
    return this.#amendment()?.since !== undefined;
  }

  get unconfirmed(): boolean {
    return this.#amendment()?.unconfirmed === true;
  }

  get ownStatus(): ObjectStatus | undefined {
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
    const { cacheEntry, owned } = this;
    return owned ? isLoading(owned) : cacheEntry !== undefined && this.#context.watcher.isLookupPending(cacheEntry);
  }

  /** Takes its entry in a later version of the group. Says whether that has changed its status. */
  renew(item: InventoryEntry): boolean {
    const before = item.actuation === "Skipped" && this.ownStatus?.ignoresMutation;
    this.item = item;
    return item.actuation === "Skipped" && this.ownStatus?.ignoresMutation !== before;
  }

  activate(): void {
    this.active = true;
    this.cacheEntry?.allowRead();
  }

  release(): void {
    if (this.cacheEntry) this.#context.watcher.release(this.item, this.cacheEntry, this);
  }

  #amendment(): Amendment | undefined {
    return this.cacheEntry && this.#context.amendments.get(this.cacheEntry);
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
    if (kind !== "Job" || group !== "batch" || strategy === "Delete" || this.#context.watcher.kstatusOnly) return false;
    if (result.status === "Terminating") return result.expiring === true;
    if (result.status !== "NotFound") return false;
    return gone?.expired ?? (stored?.reconcile ? stored.reconcile === "Succeeded" : stored?.status === "Current");
  }
}

const slices = new TimeSlices();

/** Releases the members that have left an inventory. If they are many, that takes several turns of the event loop. */
export async function releaseAll(lists: readonly (readonly TrackedObject[])[]): Promise<void> {
  for (const members of lists) for (const member of members) member.active = false;
  let released = 0;
  for (const members of lists) {
    for (const member of members) {
      if (++released % RELEASED_AT_ONCE === 0) while (slices.spent()) await slices.next;
      member.release();
    }
  }
}
