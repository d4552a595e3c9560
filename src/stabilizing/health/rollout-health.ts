import { describeReference } from "../../configsync/reference.ts";
import type { Amendment, Member, ReadRequest } from "../../inventory/snapshot.ts";
import type { Seq } from "../../kube/cache/sequence.ts";
import { isApplied } from "../object-phase.ts";
import { NEVER_PAUSE, Pass, type ShouldPause } from "../pass.ts";
import { readDuration } from "../timing.ts";
import { Canaries } from "./canaries.ts";
import { recordedArrivalOf, tellingTokenOf, type HealthContext } from "./context.ts";
import { Holds, mayHoldUnseen } from "./holds.ts";
import { judge } from "./judge.ts";
import type { Memory } from "./step.ts";
import type { StoredFailures } from "./stored-failures.ts";

/** Where the results go. */
export interface HealthOutput {
  amend(member: Member, amendment: Amendment | undefined): void;
  read(requests: readonly ReadRequest[]): void;
}

/** What a decision may read of a `RolloutHealth`. */
export interface HealthView {
  /** Since when no object has been arriving or InProgress, whatever `--only` selects. Infinity while one is. */
  readonly idleSince: number;
  /** How many objects have inherited a failure, and have neither recovered nor used up their chance. */
  readonly inherited: number;
  /** What is wrong with an object's annotation. If several are wrong, this is about the first by name. */
  readonly annotationError: string | undefined;
}

/**
 * Amends the statuses of one sync's objects from their Pods and their past. A change to one object costs the same
 * however many there are, plus a step for each workload that is stuck. Its methods return the members that they have
 * judged, which must then be counted again.
 */
export class RolloutHealth implements HealthView {
  readonly #output: HealthOutput;
  readonly #nextSeq: () => Seq;
  readonly #memories = new WeakMap<object, Memory>();
  readonly #canaries = new Canaries();
  /** When to judge each member that depends on the time or on the holds. */
  readonly #wakeAt = new Map<Member, number>();
  readonly #inherited = new Set<Member>();
  readonly #annotationErrors = new Map<Member, string>();
  /** After a start: the first reads of what each member owns. They wait until all are read, and then share their lists. */
  readonly #firstOwnedReads = new Map<Member, readonly ReadRequest[]>();
  #members: readonly Member[] = [];
  #rollout: { context: HealthContext; readonly holds: Holds; stored: StoredFailures | undefined } | undefined;
  /** Set while everything is being judged again. */
  #passes: { readonly arrivals: Pass<Member>; readonly judging: Pass<Member> } | undefined;
  /** The version of the holds that the members in `#wakeAt` were last judged by. */
  #holdsVersion: number | undefined;
  /** No later than the earliest time in `#wakeAt`. */
  #firstWakeAt = Infinity;

  constructor(output: HealthOutput, nextSeq: () => Seq) {
    this.#output = output;
    this.#nextSeq = nextSeq;
  }

  /** When `align` must be called again even if nothing changes. */
  get wakeAt(): number {
    if (this.#ownedReadsAreDue()) return 0;
    return this.#wakeAt.size > 0 && this.#holdsVersion !== this.#rollout?.holds.version ? 0 : this.#firstWakeAt;
  }

  get idleSince(): number {
    if (!this.#rollout) return Infinity;
    const { context, holds } = this.#rollout;
    return (context.backdate && holds.idleSince) || Math.max(holds.idleSince, context.startedAt);
  }

  get inherited(): number {
    return this.#inherited.size;
  }

  get annotationError(): string | undefined {
    return [...this.#annotationErrors.values()].sort()[0];
  }

  /** Whether `align` has paused, and must be called again. */
  get paused(): boolean {
    return this.#passes !== undefined;
  }

  /** Judges everything again if the members or the context have changed, and otherwise those whose time has come. */
  align(
    members: readonly Member[],
    context: HealthContext,
    stored: StoredFailures | undefined,
    now: number,
    shouldPause: ShouldPause = NEVER_PAUSE,
  ): Member[] {
    const before = this.#rollout?.context;
    const newRollout = before?.rolloutKey !== context.rolloutKey;
    const rollout = newRollout || !this.#rollout ? { context, holds: new Holds(context), stored } : this.#rollout;
    // The versions of a new rollout's holds start over.
    if (rollout !== this.#rollout) this.#holdsVersion = undefined;
    this.#rollout = rollout;
    const judged: Member[] = [];
    if (members !== this.#members || !before || !sameContext(before, context) || stored !== rollout.stored) {
      rollout.context = context;
      rollout.stored = stored;
      rollout.holds.align(members, context, now);
      if (members !== this.#members) this.#replace(members);
      this.#passes = { arrivals: new Pass(members), judging: new Pass(members) };
    }
    if (this.#passes) {
      const { arrivals, judging } = this.#passes;
      // Every arrival is recorded first, since a chance runs from the last one.
      if (!arrivals.resume((member) => this.#observeApply(member, now), shouldPause)) return judged;
      const judgeOne = (member: Member): void => {
        if (this.#needsJudging(member) && this.#judge(member, this.#observeApply(member, now), now))
          judged.push(member);
      };
      if (!judging.resume(judgeOne, shouldPause)) return judged;
      this.#passes = undefined;
    }
    // Judging one object can end its hold on the others, which takes a second pass.
    for (let pass = 0; pass < 2 && this.wakeAt <= now; pass++) {
      const all = this.#holdsVersion !== rollout.holds.version;
      this.#holdsVersion = rollout.holds.version;
      for (const [member, at] of [...this.#wakeAt]) if (all || at <= now) judged.push(...this.update(member, now));
      this.#firstWakeAt = [...this.#wakeAt.values()].reduce((first, at) => Math.min(first, at), Infinity);
    }
    if (this.#ownedReadsAreDue()) {
      this.#output.read([...this.#firstOwnedReads.values()].flat());
      this.#firstOwnedReads.clear();
    }
    return judged;
  }

  /** Judges one member again after a change. */
  update(member: Member, now: number): Member[] {
    if (this.#passes?.arrivals.finished === false) {
      // It is judged once every arrival has been recorded.
      this.#canaries.pair(member);
      this.#observeApply(member, now);
      return [];
    }
    return [member, ...this.#canaries.pair(member)].filter((each) =>
      this.#judge(each, this.#observeApply(each, now), now),
    );
  }

  /** Takes back every amendment, and stops following what the objects own. */
  close(): void {
    for (const member of this.#members) {
      this.#output.amend(member, undefined);
      if (member.owned) this.#stopFollowing(member);
    }
  }

  #isStarting(): boolean {
    return this.#rollout?.context.sawStart === false && this.#rollout.holds.arrivedAt === Infinity;
  }

  #ownedReadsAreDue(): boolean {
    return this.#firstOwnedReads.size > 0 && !this.#isStarting();
  }

  #read(member: Member, reads: readonly ReadRequest[]): void {
    const waits = reads[0]?.type === "owned" && !member.owned && this.#isStarting();
    if (waits) this.#firstOwnedReads.set(member, reads.slice(0, 1));
    else this.#firstOwnedReads.delete(member);
    this.#output.read(waits ? reads.slice(1) : reads);
  }

  #stopFollowing(member: Member): void {
    this.#output.read([{ type: "owned", member, scope: undefined, notBefore: -Infinity }]);
  }

  #replace(members: readonly Member[]): void {
    this.#members = members;
    this.#canaries.align(members);
    this.#wakeAt.clear();
    this.#inherited.clear();
    this.#firstOwnedReads.clear();
    this.#annotationErrors.clear();
  }

  #observeApply(member: Member, now: number): boolean {
    const { cacheEntry, item } = member;
    if (!this.#rollout || !cacheEntry || item.strategy === "Delete") return false;
    const { context, holds } = this.#rollout;
    const own = member.ownStatus;
    if (!own) return holds.observeApply(cacheEntry, "unread", 0, now);
    const recordedAt = recordedArrivalOf(own.history, tellingTokenOf(member, own, context), context);
    return holds.observeApply(cacheEntry, isApplied(member, own, context) ? "applied" : "awaited", recordedAt, now);
  }

  /** False for an object that has no amendment and had none, such as a ConfigMap. */
  #needsJudging(member: Member): boolean {
    const { cacheEntry, item, ownStatus } = member;
    if (!cacheEntry) return false;
    if (item.strategy !== "Delete" && ownStatus?.history) return true;
    return this.#memories.has(cacheEntry) || mayHoldUnseen(member) || this.#rollout?.holds.mayHold(cacheEntry) === true;
  }

  /** Says whether it needed judging. */
  #judge(member: Member, applied: boolean, now: number): boolean {
    const { cacheEntry, item, ownStatus: own } = member;
    if (!this.#rollout || !cacheEntry || !this.#needsJudging(member)) return false;
    const before = this.#memories.get(cacheEntry);
    const history = item.strategy === "Delete" ? undefined : own?.history;

    const { context, holds, stored } = this.#rollout;
    const judgement =
      own &&
      history &&
      judge(
        {
          ...{ member, own, history, applied, context, holds, now },
          failAfter: this.#failAfterOf(member, context),
          canaryLag: this.#canaries.lagOf(member),
          stored: stored?.(item),
          seq: this.#nextSeq(),
        },
        before,
      );
    if (judgement) this.#memories.set(cacheEntry, judgement.memory);
    else this.#annotationErrors.delete(member);
    this.#output.amend(member, judgement?.amendment);
    this.#read(member, judgement?.reads ?? []);
    if (before?.owner && !judgement?.memory.owner) this.#stopFollowing(member);

    const holding = mayHoldUnseen(member) ? "perhaps" : judgement?.holding;
    holds.observeStatus(cacheEntry, judgement?.memory.status, holding, now);
    if (history) holds.observeChange(history);
    if (history && holding === "past") holds.observePastHold(history);
    const failure = judgement?.memory.failure;
    if (failure?.chance === "open" && (applied || failure.seenAt === Infinity)) this.#inherited.add(member);
    else this.#inherited.delete(member);
    if (judgement?.wakeAt === undefined) this.#wakeAt.delete(member);
    else this.#wakeAt.set(member, judgement.wakeAt);
    this.#firstWakeAt = Math.min(this.#firstWakeAt, judgement?.wakeAt ?? Infinity);
    return true;
  }

  #failAfterOf(member: Member, context: HealthContext): number {
    const { value, error } = readDuration("failAfter", member.ownStatus?.failAfter, context.failAfter);
    if (error) this.#annotationErrors.set(member, `on ${describeReference(member.item)}, ${error}`);
    else this.#annotationErrors.delete(member);
    return value;
  }
}

function sameContext(a: HealthContext, b: HealthContext): boolean {
  return (Object.keys(b) as (keyof HealthContext)[]).every((key) => a[key] === b[key]);
}
