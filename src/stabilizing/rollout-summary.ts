import { describeKind } from "../configsync/reference.ts";
import type { Member } from "../inventory/snapshot.ts";
import { unhealthySince, type RestoredClocks } from "./deadline-clock.ts";
import { isObstacle, phaseOf, PHASES, type ApplyEvidence, type Counts, type ObjectPhase } from "./object-phase.ts";
import { NEVER_PAUSE, Pass, type ShouldPause } from "./pass.ts";

/**
 * Says whether an object counts. `fresh` is whether it was read after the apply. The answer is undefined if it depends
 * on labels that are not known, and the object then counts.
 */
export type Selector = (member: Member, fresh: boolean) => boolean | undefined;

/** Everything besides the objects themselves that the counts depend on. */
export interface SummaryCriteria extends ApplyEvidence {
  readonly select: Selector | undefined;
  /** With `commit`, it identifies the rollout. */
  readonly generation: number;
  /** When the rollout was first evaluated. */
  readonly startedAt: number;
  /** Whether the rollout had Succeeded before we started, in which case every object has been Current in it. */
  readonly succeededBefore: boolean;
  /** Whether an object that is Current now is known to be so under this rollout's spec. */
  readonly specApplied: boolean;
  readonly grace: number;
  readonly restoredClocks: RestoredClocks;
}

/** What a decision may read of a `RolloutSummary`. */
export interface SummaryView {
  readonly members: readonly Member[];
  readonly counts: Counts;
  /** The objects that are known to be in the rollout's way. */
  readonly obstacles: ReadonlySet<Member>;
  /** Those of them that are not merely pending, which during an apply may be nearly all. */
  readonly obstaclesBesidesPending: ReadonlySet<Member>;
  /** Those of them whose status is InProgress or Failed, whatever their phase. */
  readonly unhealthyObstacles: ReadonlySet<Member>;
  /** The objects in the phase `failedUnconfirmed`. */
  readonly unconfirmed: ReadonlySet<Member>;
  /** The objects that have been in progress since before this rollout, under the spec that they still have. */
  readonly inProgressBeforeRollout: ReadonlySet<Member>;
  /** The objects whose labels must be read again before the selector can say whether they count. */
  readonly awaitingLabels: ReadonlySet<Member>;
  /** The objects whose status awaits a read that has been asked for, such as that of their Pods. */
  readonly awaitingConfirmation: ReadonlySet<Member>;
  /** How many objects of each kind are in the phase `assumed`. */
  readonly assumedKinds: ReadonlyMap<string, number>;
  /** How many objects are not fresh: they were read before the apply, or their watch is not live. */
  readonly notFresh: number;
  /** How many of those can become fresh soon, since their watch is not broken. */
  readonly awaitingRead: number;
  /** The last time that an object was unhealthy or had just recovered. */
  readonly lastUnhealthyAt: number;
  /** When the first grace period that is running ends, or Infinity. */
  readonly graceEndsAt: number;
  phaseOf(member: Member): ObjectPhase;
  /** Whether an object was read after the latest step of the apply. */
  isFresh(member: Member): boolean;
}

// To save memory, a member's state is one number: the index of its phase, with two flags above it.
const PHASE_BITS = 0b1111;
const NOT_FRESH = 0b1_0000;
const AWAITING_READ = 0b10_0000;

const UNHEALTHY: ReadonlySet<ObjectPhase> = new Set([
  "failed",
  "failedUnconfirmed",
  "missing",
  "progressing",
  "unknown",
]);

/** An object's phase, before any grace period is applied. */
export function phaseUnder(criteria: ApplyEvidence & Pick<SummaryCriteria, "select">, member: Member): ObjectPhase {
  const selected = criteria.select?.(member, member.readSeq > criteria.freshAfter);
  return selected === false ? "uncounted" : phaseOf(member, criteria);
}

/** Counts a rollout's objects by phase. A change to one object costs the same however many there are. */
export class RolloutSummary implements SummaryView {
  readonly obstacles = new Set<Member>();
  readonly obstaclesBesidesPending = new Set<Member>();
  readonly unhealthyObstacles = new Set<Member>();
  readonly unconfirmed = new Set<Member>();
  readonly inProgressBeforeRollout = new Set<Member>();
  readonly awaitingLabels = new Set<Member>();
  readonly awaitingConfirmation = new Set<Member>();
  readonly assumedKinds = new Map<string, number>();
  notFresh = 0;
  awaitingRead = 0;
  lastUnhealthyAt = 0;

  readonly #sets = [
    ...[this.obstacles, this.obstaclesBesidesPending, this.unhealthyObstacles, this.unconfirmed],
    ...[this.inProgressBeforeRollout, this.awaitingLabels, this.awaitingConfirmation],
  ];
  readonly #states = new Map<Member, number>();
  readonly #counts = Object.fromEntries(PHASES.map((phase) => [phase, 0])) as Record<ObjectPhase, number>;
  #members: readonly Member[] = [];
  #criteria: SummaryCriteria | undefined;
  #recount = new Pass<Member>();
  /** The objects that have been Current in this rollout, by cache entry. Only they get a grace period. */
  #wasCurrent = new WeakSet<object>();
  /** Since when each of those has been InProgress. */
  #graceStartedAt = new WeakMap<object, number>();
  /** When each grace period that is running ends. */
  readonly #graceEnds = new Map<Member, number>();
  /** Set, for a rollout that had Succeeded before we started, until every object has been read once. */
  #assumeWasCurrent = false;

  get counts(): Counts {
    return this.#counts;
  }

  get members(): readonly Member[] {
    return this.#members;
  }

  get graceEndsAt(): number {
    let first = Infinity;
    for (const end of this.#graceEnds.values()) first = Math.min(first, end);
    return first;
  }

  phaseOf(member: Member): ObjectPhase {
    return PHASES[(this.#states.get(member) ?? -1) & PHASE_BITS] ?? "loading";
  }

  isFresh(member: Member): boolean {
    return member.readSeq > (this.#criteria?.freshAfter ?? Infinity);
  }

  /**
   * Counts everything again if the members or the criteria have changed, and ends the grace periods that are over.
   * Returns false if it has paused. The counts then mean nothing until another call has returned true.
   */
  align(
    members: readonly Member[],
    criteria: SummaryCriteria,
    now: number,
    shouldPause: ShouldPause = NEVER_PAUSE,
  ): boolean {
    const before = this.#criteria;
    const newRollout = before?.commit !== criteria.commit || before.generation !== criteria.generation;
    const cleared = newRollout || members !== this.#members;
    if (cleared) this.#clear();
    if (newRollout) {
      this.#wasCurrent = new WeakSet();
      this.#graceStartedAt = new WeakMap();
      this.#assumeWasCurrent = criteria.succeededBefore;
      this.lastUnhealthyAt = 0;
    }
    this.#members = members;
    this.#criteria = criteria;
    if (cleared || !sameCriteria(before, criteria)) this.#recount = new Pass(members);
    if (!this.#recount.resume((member) => this.#count(member, criteria, now), shouldPause)) return false;
    for (const [member, end] of this.#graceEnds) if (end <= now) this.#count(member, criteria, now);
    if (this.#counts.loading + this.#counts.watchFailing === 0 && members.length > 0) this.#assumeWasCurrent = false;
    return true;
  }

  /** Counts one member again after a change, and says whether that could change the sync's status. */
  update(member: Member, now: number): boolean {
    const before = this.#states.get(member);
    if (before === undefined || !this.#criteria) return true;
    const wasInGrace = this.#graceEnds.has(member);
    const wasUnconfirmed = this.awaitingConfirmation.has(member);
    this.#count(member, this.#criteria, now);
    // If the read that it awaited started too early, another must be asked for, although nothing has changed.
    const awaitedRead = (before & AWAITING_READ) !== 0;
    return (
      awaitedRead ||
      this.obstacles.has(member) ||
      this.#states.get(member) !== before ||
      wasUnconfirmed !== this.awaitingConfirmation.has(member) ||
      wasInGrace !== this.#graceEnds.has(member)
    );
  }

  #count(member: Member, criteria: SummaryCriteria, now: number): void {
    const wasUnhealthy = UNHEALTHY.has(this.phaseOf(member));
    this.#remove(member);
    const fresh = this.isFresh(member);
    let phase = phaseUnder(criteria, member);
    if (criteria.grace > 0) phase = this.#withGrace(member, phase, fresh, criteria, now);

    const { watchState } = member;
    // A blind watch makes its objects Unknown, and no read would change that.
    const notFresh = phase !== "uncounted" && watchState !== "blind" && (!fresh || watchState !== "live");
    const flags = notFresh ? NOT_FRESH | (watchState === "broken" ? 0 : AWAITING_READ) : 0;
    const state = PHASES.indexOf(phase) | flags;
    this.#states.set(member, state);
    this.#addToTotals(member, state, 1);
    if (isObstacle(phase)) {
      this.obstacles.add(member);
      if (phase !== "pending") this.obstaclesBesidesPending.add(member);
      if (member.objectStatus?.unhealthy) this.unhealthyObstacles.add(member);
    }
    if (phase === "failedUnconfirmed") this.unconfirmed.add(member);
    if (member.unconfirmed && phase !== "uncounted") this.awaitingConfirmation.add(member);
    if (phase === "progressing" && unhealthySince(member, criteria.restoredClocks) < criteria.startedAt) {
      this.inProgressBeforeRollout.add(member);
    }
    if (criteria.select && !fresh && member.objectStatus && criteria.select(member, false) === undefined) {
      this.awaitingLabels.add(member);
    }
    if (wasUnhealthy || UNHEALTHY.has(phase)) this.lastUnhealthyAt = now;
  }

  #clear(): void {
    for (const set of this.#sets) set.clear();
    for (const map of [this.#states, this.#graceEnds, this.assumedKinds]) map.clear();
    for (const phase of PHASES) this.#counts[phase] = 0;
    this.notFresh = this.awaitingRead = 0;
  }

  /** Takes a member out of the totals and the sets. Its entry in `#states` is left for the caller to replace. */
  #remove(member: Member): void {
    const state = this.#states.get(member);
    if (state === undefined) return;
    this.#addToTotals(member, state, -1);
    for (const set of this.#sets) if (set.size > 0) set.delete(member);
    this.#graceEnds.delete(member);
  }

  #addToTotals({ item }: Member, state: number, amount: number): void {
    const phase = PHASES[state & PHASE_BITS] ?? "loading";
    this.#counts[phase] += amount;
    if (phase === "assumed") {
      const kind = describeKind(item);
      const count = (this.assumedKinds.get(kind) ?? 0) + amount;
      if (count > 0) this.assumedKinds.set(kind, count);
      else this.assumedKinds.delete(kind);
    }
    if (state & NOT_FRESH) this.notFresh += amount;
    if (state & AWAITING_READ) this.awaitingRead += amount;
  }

  /** An object that has been Current in this rollout still counts as ready for the first `grace` ms of InProgress. */
  #withGrace(member: Member, phase: ObjectPhase, fresh: boolean, criteria: SummaryCriteria, now: number): ObjectPhase {
    const { cacheEntry } = member;
    const status = member.objectStatus?.result.status;
    if (!cacheEntry || !status) return phase;
    if (
      this.#assumeWasCurrent ||
      (status === "Current" && phase !== "pending" && fresh && !member.unconfirmed && criteria.specApplied)
    ) {
      this.#wasCurrent.add(cacheEntry);
    }
    if (status !== "InProgress") {
      this.#graceStartedAt.delete(cacheEntry);
      if (status !== "Current") this.#wasCurrent.delete(cacheEntry);
    }
    if (phase !== "progressing" || !this.#wasCurrent.has(cacheEntry)) return phase;
    const start = this.#graceStartedAt.get(cacheEntry) ?? now;
    this.#graceStartedAt.set(cacheEntry, start);
    if (now >= start + criteria.grace) return phase;
    this.#graceEnds.set(member, start + criteria.grace);
    return "ready";
  }
}

function sameCriteria(a: SummaryCriteria, b: SummaryCriteria): boolean {
  return (Object.keys(b) as (keyof SummaryCriteria)[]).every((key) => a[key] === b[key]);
}
