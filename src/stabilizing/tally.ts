import type { Member } from "../inventory/member.ts";
import type { Slot } from "../inventory/objects/slot.ts";
import { isObstacle, STANDINGS, standingOf, type Counts, type Standing, type Yardstick } from "./standing.ts";

/** Chooses the objects that are judged. `fresh` is whether the member was read no earlier than the apply. */
export type Selector = (member: Member, fresh: boolean) => boolean;

export interface TallySettings extends Yardstick {
  /** Whether an object that is ready now is surely so under this rollout's spec. */
  readonly settled: boolean;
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

const AILING: ReadonlySet<Standing> = new Set(["failed", "suspect", "missing", "rolling", "unknown"]);

/** How many objects of a rollout stand where. A change to one object costs the same whatever their number. */
export class Tally {
  readonly #select: Selector | undefined;
  readonly #places = new Map<Member, number>();
  readonly #counts = Object.fromEntries(STANDINGS.map((standing) => [standing, 0])) as Record<Standing, number>;
  /** Objects that have been Current in this rollout, and so have a grace. */
  readonly #proven = new WeakSet<Slot>();
  /** Since when each of those has been InProgress. */
  readonly #dips = new WeakMap<Slot, number>();
  /** When each grace that is running ends. */
  readonly #graced = new Map<Member, number>();
  #members: readonly Member[] = [];
  #settings: TallySettings | undefined;
  #provenBefore: boolean;

  readonly obstacles = new Set<Member>();
  readonly suspects = new Set<Member>();
  /** Objects in progress since before this rollout, under the spec that they still have. */
  readonly lingering = new Set<Member>();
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

  get members(): readonly Member[] {
    return this.#members;
  }

  /** When the first running grace ends. */
  get graceEnds(): number {
    let first = Infinity;
    for (const end of this.#graced.values()) first = Math.min(first, end);
    return first;
  }

  standingOf(member: Member): Standing {
    return STANDINGS[(this.#places.get(member) ?? -1) & STANDING_BITS] ?? "loading";
  }

  /** Counts everything again if the members or the settings have changed, and ends the graces that are over. */
  align(members: readonly Member[], settings: TallySettings, now: number): void {
    const before = this.#settings;
    const renewed = members !== this.#members;
    if (renewed) {
      for (const member of this.#members) this.#withdraw(member);
      this.#places.clear();
    }
    this.#members = members;
    this.#settings = settings;
    const moved =
      !before || Object.entries(settings).some(([key, value]) => before[key as keyof TallySettings] !== value);
    if (renewed || moved) for (const member of members) this.#place(member, settings, now);
    for (const [member, end] of this.#graced) if (end <= now) this.#place(member, settings, now);
    if (this.#counts.loading + this.#counts.unseen === 0 && members.length > 0) this.#provenBefore = false;
  }

  /** Takes in a change to one member, and says whether it could matter to the condition. */
  update(member: Member, now: number): boolean {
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

  #place(member: Member, settings: TallySettings, now: number): void {
    const before = this.#places.has(member) ? this.standingOf(member) : undefined;
    this.#withdraw(member);
    const fresh = member.readAt > settings.since;
    let standing = this.#select?.(member, fresh) === false ? "uncounted" : standingOf(member, settings);
    if (settings.grace > 0) standing = this.#withGrace(member, standing, fresh, settings, now);

    const { sight } = member;
    const unsure = standing !== "uncounted" && sight !== "blind" && (!fresh || sight !== "live");
    const place = STANDINGS.indexOf(standing) | (unsure ? UNSURE : 0) | (unsure && sight !== "broken" ? AWAITED : 0);
    this.#places.set(member, place);
    this.#count(place, 1);
    if (isObstacle(standing)) this.obstacles.add(member);
    if (standing === "suspect") this.suspects.add(member);
    if (standing === "rolling" && (member.observation?.trouble?.since ?? Infinity) < settings.startedAt) {
      this.lingering.add(member);
    }
    if (AILING.has(standing) || (before && AILING.has(before))) this.troubledAt = now;
  }

  /** Takes a member out of the counts and the sets. Its entry in `places` is left to be overwritten. */
  #withdraw(member: Member): void {
    const place = this.#places.get(member);
    if (place === undefined) return;
    this.#count(place, -1);
    this.obstacles.delete(member);
    this.suspects.delete(member);
    this.lingering.delete(member);
    this.#graced.delete(member);
  }

  #count(place: number, change: number): void {
    this.#counts[STANDINGS[place & STANDING_BITS] ?? "loading"] += change;
    if (place & UNSURE) this.unsure += change;
    if (place & AWAITED) this.awaited += change;
  }

  #withGrace(member: Member, standing: Standing, fresh: boolean, settings: TallySettings, now: number): Standing {
    const { slot } = member;
    const status = member.observation?.judgement.status;
    if (!slot || !status) return standing;
    if (this.#provenBefore || (status === "Current" && standing !== "pending" && fresh && settings.settled)) {
      this.#proven.add(slot);
    }
    if (status !== "InProgress") {
      this.#dips.delete(slot);
      if (status !== "Current") this.#proven.delete(slot);
    }
    if (standing !== "rolling" || !this.#proven.has(slot)) return standing;
    const start = this.#dips.get(slot) ?? now;
    this.#dips.set(slot, start);
    if (now >= start + settings.grace) return standing;
    this.#graced.set(member, start + settings.grace);
    return "ready";
  }
}
