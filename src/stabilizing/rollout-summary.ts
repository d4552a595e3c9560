import type { TrackedObject } from "../inventory/tracked-object.ts";
import type { CacheEntry } from "../inventory/status-watcher/cache-entry.ts";
import { isObstacle, PHASES, phaseOf, type Counts, type ObjectPhase, type ApplyEvidence } from "./object-phase.ts";

/** Chooses the objects that are judged. `fresh` is whether the member was read no earlier than the apply. */
export type Selector = (member: TrackedObject, fresh: boolean) => boolean;

export interface SummaryCriteria extends ApplyEvidence {
  /** Whether an object that is ready now is surely so under this rollout's spec. */
  readonly specApplied: boolean;
  readonly grace: number;
  /** When the rollout was first seen. */
  readonly startedAt: number;
}

// A member's place is its standing's index, with these bits above it.
const STANDING_BITS = 0b1111;
/** Read before the apply, or its watch is not live: it cannot vouch for the rollout. */
const UNSURE = 0b1_0000;
/** Unsure, and that can be mended soon. */
const AWAITED = 0b10_0000;

const UNHEALTHY: ReadonlySet<ObjectPhase> = new Set([
  "failed",
  "failedUnconfirmed",
  "missing",
  "progressing",
  "unknown",
]);

/** How many objects of a rollout stand where. A change to one object costs the same whatever their number. */
export class RolloutSummary {
  readonly #select: Selector | undefined;
  readonly #places = new Map<TrackedObject, number>();
  readonly #counts = Object.fromEntries(PHASES.map((phase) => [phase, 0])) as Record<ObjectPhase, number>;
  /** Objects that have been Current in this rollout, and so have a grace. */
  readonly #wasCurrent = new WeakSet<CacheEntry>();
  /** Since when each of those has been InProgress. */
  readonly #graceStartedAt = new WeakMap<CacheEntry, number>();
  /** When each grace that is running ends. */
  readonly #graced = new Map<TrackedObject, number>();
  #members: readonly TrackedObject[] = [];
  #settings: SummaryCriteria | undefined;
  #provenBefore: boolean;

  readonly obstacles = new Set<TrackedObject>();
  readonly suspects = new Set<TrackedObject>();
  /** Objects in progress since before this rollout, under the spec that they still have. */
  readonly inProgressBeforeRollout = new Set<TrackedObject>();
  unsure = 0;
  awaited = 0;
  /** When an object last began or ceased to be unhealthy. */
  troubledAt = 0;

  /** With `provenBefore`, the rollout had Succeeded before we began to watch, so every object has been Current in it. */
  constructor(select: Selector | undefined, provenBefore: boolean) {
    this.#select = select;
    this.#provenBefore = provenBefore;
  }

  get counts(): Counts {
    return this.#counts;
  }

  get members(): readonly TrackedObject[] {
    return this.#members;
  }

  /** When the first running grace ends. */
  get graceEnds(): number {
    let first = Infinity;
    for (const end of this.#graced.values()) first = Math.min(first, end);
    return first;
  }

  phaseOf(member: TrackedObject): ObjectPhase {
    return PHASES[(this.#places.get(member) ?? -1) & STANDING_BITS] ?? "loading";
  }

  /** Counts everything again if the members or the settings have changed, and ends the graces that are over. */
  align(members: readonly TrackedObject[], settings: SummaryCriteria, now: number): void {
    const before = this.#settings;
    const renewed = members !== this.#members;
    if (renewed) {
      for (const member of this.#members) this.#withdraw(member);
      this.#places.clear();
    }
    this.#members = members;
    this.#settings = settings;
    const moved =
      !before || Object.entries(settings).some(([key, value]) => before[key as keyof SummaryCriteria] !== value);
    if (renewed || moved) for (const member of members) this.#place(member, settings, now);
    for (const [member, end] of this.#graced) if (end <= now) this.#place(member, settings, now);
    if (this.#counts.loading + this.#counts.watchFailing === 0 && members.length > 0) this.#provenBefore = false;
  }

  /** Takes in a change to one member, and says whether it could matter to the condition. */
  update(member: TrackedObject, now: number): boolean {
    const before = this.#places.get(member);
    if (before === undefined || !this.#settings) return true;
    const graced = this.#graced.has(member);
    this.#place(member, this.#settings, now);
    // A read that came back too old must be made again.
    const awaited = (before & AWAITED) !== 0;
    return (
      awaited ||
      this.obstacles.has(member) ||
      this.#places.get(member) !== before ||
      graced !== this.#graced.has(member)
    );
  }

  #place(member: TrackedObject, settings: SummaryCriteria, now: number): void {
    const before = this.#places.has(member) ? this.phaseOf(member) : undefined;
    this.#withdraw(member);
    const fresh = member.readSeq > settings.freshAfter;
    let phase = this.#select?.(member, fresh) === false ? "uncounted" : phaseOf(member, settings);
    if (settings.grace > 0) phase = this.#withGrace(member, phase, fresh, settings, now);

    const { watchState } = member;
    const unsure = phase !== "uncounted" && watchState !== "blind" && (!fresh || watchState !== "live");
    const place = PHASES.indexOf(phase) | (unsure ? UNSURE : 0) | (unsure && watchState !== "broken" ? AWAITED : 0);
    this.#places.set(member, place);
    this.#count(place, 1);
    if (isObstacle(phase)) this.obstacles.add(member);
    if (phase === "failedUnconfirmed") this.suspects.add(member);
    if (phase === "progressing" && (member.objectStatus?.unhealthy?.since ?? Infinity) < settings.startedAt) {
      this.inProgressBeforeRollout.add(member);
    }
    if (UNHEALTHY.has(phase) || (before && UNHEALTHY.has(before))) this.troubledAt = now;
  }

  /** Takes a member out of the counts and the sets. Its entry in `places` is left to be overwritten. */
  #withdraw(member: TrackedObject): void {
    const place = this.#places.get(member);
    if (place === undefined) return;
    this.#count(place, -1);
    this.obstacles.delete(member);
    this.suspects.delete(member);
    this.inProgressBeforeRollout.delete(member);
    this.#graced.delete(member);
  }

  #count(place: number, change: number): void {
    this.#counts[PHASES[place & STANDING_BITS] ?? "loading"] += change;
    if (place & UNSURE) this.unsure += change;
    if (place & AWAITED) this.awaited += change;
  }

  #withGrace(
    member: TrackedObject,
    phase: ObjectPhase,
    fresh: boolean,
    settings: SummaryCriteria,
    now: number,
  ): ObjectPhase {
    const { cacheEntry } = member;
    const status = member.objectStatus?.result.status;
    if (!cacheEntry || !status) return phase;
    if (this.#provenBefore || (status === "Current" && phase !== "pending" && fresh && settings.specApplied)) {
      this.#wasCurrent.add(cacheEntry);
    }
    if (status !== "InProgress") {
      this.#graceStartedAt.delete(cacheEntry);
      if (status !== "Current") this.#wasCurrent.delete(cacheEntry);
    }
    if (phase !== "progressing" || !this.#wasCurrent.has(cacheEntry)) return phase;
    const start = this.#graceStartedAt.get(cacheEntry) ?? now;
    this.#graceStartedAt.set(cacheEntry, start);
    if (now >= start + settings.grace) return phase;
    this.#graced.set(member, start + settings.grace);
    return "ready";
  }
}
