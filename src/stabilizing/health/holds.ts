// What could still mend a stuck Pod: objects that the apply has yet to bring, and those that are still coming up.
import { referenceKey, type ObjectReference } from "../../configsync/reference.ts";
import type { Member } from "../../inventory/snapshot.ts";
import type { ChangeHistory } from "../../inventory/status-watcher/change-history.ts";
import { isWorkloadKind } from "../../inventory/diagnosis/workload.ts";
import { isBuiltInGroup, kindKey, type GroupKind } from "../../kstatus/identity.ts";
import type { Status } from "../../kstatus/verdict.ts";
import type { HealthContext } from "./context.ts";

/**
 * now: an object holds the clocks of stuck workloads.
 * perhaps: it is a workload whose Pods have yet to show whether it is stuck itself, or an outage hides it.
 * partly up: it holds nothing, since one of its Pods is stuck. Another is ready, and may have mended something.
 * past: it may have held them before we first looked.
 */
export type Holding = "now" | "perhaps" | "partly up" | "past";

/** What the clocks of stuck workloads read. */
export interface HoldsView {
  /** When the latest object of this apply arrived. Infinity while some object has not been read. */
  readonly arrivedAt: number;
  /** When the last hold ended, or Infinity during one. An arrival counts as a hold that ends at once. */
  readonly endedAt: number;
  /** Until when more objects are expected. */
  readonly arrivingUntil: number;
  /** When something last happened that may have mended a Pod: an object arrived, or one that held the clock came up. */
  readonly mendedAt: number;
  /** Whether the apply that is under way has yet to bring this object. */
  awaits(object: ObjectReference): boolean;
}

/**
 * How long objects that have not arrived are expected after the last one did. The reconciler also pauses for minutes
 * until a dependency is ready, and that dependency may be the very workload that is stuck.
 */
const ARRIVAL_GAP = 20_000;
/** A status that was written later than this after its object's apply is not taken for the end of its rollout. */
const LONGEST_ROLLOUT = 1_800_000;
/** For this long after an apply that we did not see, a workload that is found stuck may have been coming up until then. */
const RECENT_APPLY = 60_000;
/** A change that is seen later than this after the reconciler's last write to the object is another writer's. */
const LATEST_WATCH = 15_000;

/** Custom resources that only front a workload. They wait for it, so it must not wait for them. */
const FRONTS = new Set([
  ...["Gateway", "HTTPRoute", "GRPCRoute", "TCPRoute", "TLSRoute", "UDPRoute", "Route", "IngressRoute"],
  ...["VirtualService", "HTTPProxy", "DomainMapping", "MultiClusterIngress", "MultiClusterService", "Canary"],
  ...["Certificate", "ManagedCertificate", "VerticalPodAutoscaler", "MultidimPodAutoscaler", "ScaledObject"],
]);

/** Whether a Pod could need an object of this kind to come up first. */
export function canMend({ group, kind }: GroupKind): boolean {
  const key = kindKey({ group, kind });
  return isWorkloadKind(key) || key === "PersistentVolumeClaim" || (!isBuiltInGroup(group) && !FRONTS.has(kind));
}

/** Whether an outage hides an object that could be coming up. One that we are not allowed to read holds nothing. */
export function mayHoldUnseen({ item, ownStatus }: Member): boolean {
  return ownStatus?.inOutage === true && item.strategy !== "Delete" && canMend(item);
}

/** The holds of one rollout. Objects are known by their cache entries, which outlast a change of the group. */
export class Holds implements HoldsView {
  /** Goes up whenever a clock may have to be worked out again. */
  version = 0;
  readonly #unread = new Set<object>();
  readonly #awaited = new Set<object>();
  /** A retry of the apply does not make these arrive again. Dropped once the whole apply has succeeded. */
  #arrived: WeakSet<object> | undefined = new WeakSet();
  readonly #holders = new Set<object>();
  readonly #possibleHolders = new Set<object>();
  readonly #inProgress = new Set<object>();
  #members: readonly Member[] = [];
  #byReference: Map<string, Member> | undefined;
  readonly #sawStart: boolean;
  readonly #backdate: boolean;
  #applying = false;
  #arrivedAt: number;
  #mendedAt = 0;
  #releasedAt = 0;
  #busyAt = 0;

  constructor({ sawStart, backdate, startedAt, specChangedAt }: HealthContext) {
    this.#sawStart = sawStart;
    this.#backdate = backdate;
    this.#arrivedAt = sawStart ? startedAt : Math.min(specChangedAt, startedAt);
  }

  get arrivedAt(): number {
    return this.#unread.size > 0 ? Infinity : this.#arrivedAt;
  }

  get endedAt(): number {
    return this.#holders.size + this.#possibleHolders.size > 0
      ? Infinity
      : Math.max(this.arrivedAt, this.#mendedAt, this.#releasedAt);
  }

  get arrivingUntil(): number {
    return this.#applying && this.#awaited.size > 0 ? this.#arrivedAt + ARRIVAL_GAP : 0;
  }

  get mendedAt(): number {
    return Math.max(this.#arrivedAt, this.#mendedAt);
  }

  /** Since when no object has been arriving or InProgress, whatever its kind. Infinity while one is. */
  get idleSince(): number {
    const busy = this.#inProgress.size > 0 || (this.#applying && this.#awaited.size > 0);
    return busy ? Infinity : Math.max(this.endedAt, this.#busyAt);
  }

  awaits(object: ObjectReference): boolean {
    if (!this.#applying || this.#awaited.size === 0) return false;
    this.#byReference ??= new Map(this.#members.map((member) => [referenceKey(member.item), member]));
    const entry = this.#byReference.get(referenceKey(object))?.cacheEntry;
    return entry !== undefined && this.#awaited.has(entry);
  }

  /** Whether an object was last recorded as one that perhaps holds the clocks. */
  mayHold(entry: object): boolean {
    return this.#possibleHolders.has(entry);
  }

  /** Takes the present members and the state of the apply, and forgets the objects that have left the inventory. */
  align(members: readonly Member[], { applying, appliedOnce }: HealthContext, now: number): void {
    this.version++;
    this.#applying = applying;
    // The group's watch may be late, so that we learn of the last arrivals only from the end of the apply.
    if (appliedOnce && this.#arrived && this.#sawStart && this.#awaited.size > 0) this.#arrivedAt = now;
    if (appliedOnce) this.#arrived = undefined;
    if (members === this.#members) return;
    this.#members = members;
    this.#byReference = undefined;
    const sets = [this.#unread, this.#awaited, this.#holders, this.#possibleHolders, this.#inProgress];
    if (sets.every(({ size }) => size === 0)) return;
    const kept = new Set(members.flatMap(({ item, cacheEntry }) => (item.strategy === "Delete" ? [] : [cacheEntry])));
    for (const set of sets) {
      for (const entry of set) {
        if (kept.has(entry)) continue;
        set.delete(entry);
        if (set === this.#holders) this.#releasedAt = now;
      }
    }
  }

  /**
   * Records whether an object has been read and applied, and returns whether this rollout has applied it at some time.
   * `recordedAt` dates an arrival that we did not see.
   */
  observeApply(entry: object, state: "unread" | "awaited" | "applied", recordedAt: number, now: number): boolean {
    const wasUnread = this.#set(this.#unread, entry, state === "unread");
    const arrived = state === "applied" || this.#arrived?.has(entry) === true;
    if (state === "unread") return arrived;
    const wasAwaited = this.#set(this.#awaited, entry, !arrived);
    if (!arrived) return false;
    this.#arrived?.add(entry);
    const arrivedAt = (wasAwaited || (wasUnread && this.#sawStart)) && this.#arrived ? now : recordedAt;
    if (arrivedAt > this.#arrivedAt) {
      this.#arrivedAt = arrivedAt;
      this.version++;
    }
    return true;
  }

  /** Records an object's status as it counts, and whether it holds the clocks. */
  observeStatus(entry: object, status: Status | undefined, holding: Holding | undefined, now: number): void {
    if (this.#inProgress.has(entry)) this.#busyAt = now;
    if (status === "InProgress") this.#inProgress.add(entry);
    else this.#inProgress.delete(entry);
    const [holds, mayHold] = [holding === "now", holding === "perhaps"];
    const held = this.#set(this.#holders, entry, holds);
    const mayHaveHeld = this.#set(this.#possibleHolders, entry, mayHold);
    if ((held || mayHaveHeld) && (status === "Current" || holding === "partly up")) this.#mendedAt = now;
    // A workload whose Pods turn out to be stuck may have been coming up until just now.
    else if ((held && !holds) || (mayHaveHeld && !mayHold && this.#isRecent(now))) this.#releasedAt = now;
  }

  /** False for a rollout that was long under way at our start. Its clocks and chances must not start over then. */
  #isRecent(now: number): boolean {
    return this.#sawStart || (!this.#backdate && now < this.#arrivedAt + RECENT_APPLY);
  }

  /** An object that the reconciler has changed was on its way up then, even if a late watch never showed that. */
  observeChange({ appliedAt, specChangedAt }: ChangeHistory): void {
    if (appliedAt > 0) this.#busyAt = Math.max(this.#busyAt, Math.min(specChangedAt, appliedAt + LATEST_WATCH));
  }

  /** For an object that could have held the clocks, and was already Current when we first looked. */
  observePastHold({ appliedAt, statusWrittenAt }: ChangeHistory): void {
    if (statusWrittenAt <= this.#mendedAt || statusWrittenAt > appliedAt + LONGEST_ROLLOUT) return;
    this.#mendedAt = statusWrittenAt;
    this.version++;
  }

  /** Returns whether the entry was in the set. */
  #set(set: Set<object>, entry: object, member: boolean): boolean {
    const was = set.has(entry);
    if (was === member) return was;
    if (member) set.add(entry);
    else set.delete(entry);
    this.version++;
    return was;
  }
}
