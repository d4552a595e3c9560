import type { Inventory, ViewListener } from "../inventory/inventory.ts";
import type { TrackedObject } from "../inventory/tracked-object.ts";
import type { Informer } from "../kube/cache/informer.ts";
import { WATCH_UNAVAILABLE_AFTER } from "../kube/cache/watch-health.ts";
import { isWaiting, withClocks } from "./clocks.ts";
import { isAbout, type Reason, type Stabilizing } from "./condition.ts";
import { DeadlineClock, lingeringSince, restoreObjectClocks } from "./deadline-clock.ts";
import { describeRuling, obstaclesOf, type Description } from "./description.ts";
import { awaitsApplyFailing, dependenciesLive, groupStateOf, evidenceOf } from "./evidence.ts";
import type { Obstacle } from "./message.ts";
import { STALLED, type ApplyProgress } from "./apply-progress.ts";
import { Rollout } from "./rollout-state.ts";
import { decide, type RuleInput } from "./rule.ts";
import { commitOf } from "../configsync/sync.ts";
import type { Sync } from "./sync.ts";
import { RolloutSummary, type Selector } from "./rollout-summary.ts";
import { timingOf, type Timing } from "./timing.ts";

export interface TrackerOptions {
  readonly timing: Timing;
  /** Marks the condition as a sidecar's. */
  readonly sidecar?: boolean;
  /** Judges part of the inventory. */
  readonly select?: Selector;
}

export interface Decision {
  readonly reason: Reason;
  readonly commit: string;
  readonly generation: number;
  /** What is wrong with the sync's annotations. */
  readonly annotationErrors: readonly string[];
  /** The message. It costs a look at every object that is in the way, so it is made only when wanted. */
  describe(): Description;
}

export interface EvaluateResult {
  /** Undefined while a read that could change it is on its way, or if the sync is gone. */
  readonly decision: Decision | undefined;
  /** When to assess again even if nothing changes. */
  readonly requeueAt: number;
}

/** How long a decision waits for reads. After that it is made without them, and so is no ending. */
const READ_TIMEOUT = 1000;

/** What is kept for as long as one rollout lasts. */
interface Course {
  readonly uid: string;
  readonly rollout: Rollout;
  readonly summary: RolloutSummary;
  readonly clock: DeadlineClock;
  readonly startedAt: number;
  healthySince?: number;
}

/** Follows one sync, or a group that has none, and decides its condition from what the watches have seen. */
export class SyncTracker implements ViewListener {
  readonly inventory: Inventory;
  readonly #informer: Informer<Sync> | undefined;
  readonly #options: TrackerOptions;
  readonly #changed: () => void;
  #course: Course | undefined;
  #undecidedSince: number | undefined;
  #everDecided = false;
  /** The condition that was stored when we began, until the objects' clocks have been set by it. */
  #inherited: Stabilizing | undefined;

  /** `changed` is called when an assessment may come out differently, for any cause but a change to the sync itself. */
  constructor(
    inventory: Inventory,
    informer: Informer<Sync> | undefined,
    options: TrackerOptions,
    changed: () => void,
  ) {
    this.inventory = inventory;
    this.#informer = informer;
    this.#options = options;
    this.#changed = changed;
    this.#inherited = this.sync?.stabilizing;
    inventory.listeners.add(this);
  }

  get sync(): Sync | undefined {
    return this.#informer?.get(this.inventory);
  }

  /** Where the objects stood at the last assessment, and since. */
  get summary(): RolloutSummary | undefined {
    return this.#course?.summary;
  }

  close(): void {
    this.inventory.listeners.delete(this);
  }

  memberUpdated(member: TrackedObject): void {
    if (this.#course?.summary.update(member, Date.now()) !== false) this.#changed();
  }

  groupUpdated(): void {
    const { sync } = this;
    if (sync && this.#isCurrent(this.#course, sync)) this.#course.rollout.observeGroup(sync, this.inventory);
    this.#changed();
  }

  /** `standing` is the condition that stands, as far as it can be believed. */
  assess(storedCondition: Stabilizing | undefined, now: number): EvaluateResult {
    const { sync, inventory } = this;
    if (this.#informer && !sync) return { decision: undefined, requeueAt: Infinity };
    const course = this.#courseFor(sync, storedCondition, now);
    const { rollout, summary } = course;
    const prior = storedCondition && isAbout(storedCondition, rollout) ? storedCondition : undefined;
    const { timing, annotationErrors } = timingOf(sync?.timing ?? {}, this.#options.timing);
    const progress = rollout.observe(
      sync,
      this.#informer?.observedSeq(inventory) ?? 0,
      inventory,
      this.#options.select !== undefined,
    );
    const input = this.#gather(course, progress, prior, timing, now);

    const plain = decide(input);
    const unhealthyBefore =
      input.counts.progressing + input.counts.pending > 0 || progress.notReadyReason !== undefined;
    if (plain.reason === "Succeeded") course.healthySince ??= now;
    else if (unhealthyBefore || !isWaiting(plain.reason)) course.healthySince = undefined;
    const since = course.clock.since(prior, now);
    const { ruleResult, changesAt } = withClocks(plain, {
      now,
      timing: progress.deleting ? { ...timing, deadline: 0 } : timing,
      waitingSince: Math.min(since, lingeringSince(summary, Math.max(rollout.stepSeq, inventory.changedSeq))),
      healthySince: Math.max(course.healthySince ?? now, summary.troubledAt),
      soaked: prior?.reason === "Succeeded",
    });

    const urgent = isUrgent(progress, prior);
    const reading = !urgent && this.#read(course, progress.applyStopped || ruleResult.reason === "TimedOut", input);
    // The sync's own account of a failed actuation is moments away, and our write could make the reconciler's fail.
    const early =
      ruleResult.reason === "Blocked" && prior?.reason !== "Blocked" && progress.syncing && !progress.blocker;
    const readsTimeOutAt = this.#readsTimeOutAt(reading, early, now);
    if (now < readsTimeOutAt) return { decision: undefined, requeueAt: readsTimeOutAt };
    this.#everDecided ||= !urgent;

    const { commit, generation } = rollout;
    const { sidecar } = this.#options;
    const clock = isWaiting(ruleResult.reason) && timing.deadline > 0 ? since : undefined;
    const describe = (): Description =>
      describeRuling({ ruleResult, input, rollout, summary, prior, annotationErrors, sidecar, since: clock });
    const decision = { reason: ruleResult.reason, commit, generation, annotationErrors, describe };
    return { decision, requeueAt: Math.min(changesAt, summary.graceEnds) };
  }

  /** The objects that are in the way, in no order. */
  obstacles(): Obstacle[] {
    return this.summary ? obstaclesOf(this.summary) : [];
  }

  #commit(sync: Sync | undefined): string {
    const annotation = this.inventory.group?.sourceCommit ?? "";
    return sync ? commitOf(sync, annotation) : annotation;
  }

  #isCurrent(course: Course | undefined, sync: Sync | undefined): course is Course {
    if (!course || course.uid !== (sync ?? this.inventory.group)?.uid) return false;
    return course.rollout.commit === this.#commit(sync) && course.rollout.generation === (sync?.generation ?? 0);
  }

  #courseFor(sync: Sync | undefined, storedCondition: Stabilizing | undefined, now: number): Course {
    const last = this.#course;
    if (this.#isCurrent(this.#course, sync)) return this.#course;
    const uid = (sync ?? this.inventory.group)?.uid ?? "";
    const previous = sync && last?.uid === uid ? last.rollout : undefined;
    const rollout = new Rollout(this.#commit(sync), sync, previous, storedCondition ?? sync?.stabilizing);
    const succeeded = storedCondition?.reason === "Succeeded" && isAbout(storedCondition, rollout);
    const summary = new RolloutSummary(this.#options.select, succeeded);
    return (this.#course = { uid, rollout, summary, clock: new DeadlineClock(), startedAt: now });
  }

  #gather(
    course: Course,
    progress: ApplyProgress,
    prior: Stabilizing | undefined,
    timing: Timing,
    now: number,
  ): RuleInput {
    const { rollout, summary, startedAt } = course;
    const { inventory, sync } = this;
    const group = groupStateOf(inventory.group, rollout.commit);
    const groupFresh = !inventory.loading && inventory.readSeq > rollout.stepSeq;
    const synced = sync?.status.lastSyncedCommit === rollout.commit;
    if (prior?.reason === "Succeeded" && sync) rollout.appliedOnce ||= synced || !progress.syncing;
    if (prior?.reason === "Failed" || prior?.reason === "Unobservable")
      rollout.appliedOnce ||= synced && !rollout.sameCommit;

    const evidence = evidenceOf(rollout, progress, group, inventory);
    const specApplied = evidence.appliedOnce || (progress.applySucceeded && groupFresh && group === "ready");
    summary.align(inventory.members, { ...evidence, specApplied, grace: timing.grace, startedAt }, now);
    const { counts } = summary;
    if (this.#inherited && !inventory.loading && counts.loading === 0) {
      restoreObjectClocks(inventory.members, this.#inherited, isAbout(this.#inherited, rollout));
      this.#inherited = undefined;
    }

    const blind = [this.#informer?.health, inventory.health].find((health) => health?.state === "blind");
    const input: RuleInput = {
      progress,
      group,
      groupFresh,
      counts,
      watchFailure: blind && `${blind.kind} cannot be watched: ${blind.problem}`,
      allFresh: summary.unsure === 0 && !inventory.interrupted && this.#informer?.health.state !== "broken",
      appliedOnce: evidence.appliedOnce,
      failuresUnrelated: counts.failed > 0 && counts.skipped > 0 && dependenciesLive(progress, summary),
      retriesFailure: prior?.reason === "Failed" && rollout.sameCommit && awaitsApplyFailing(summary),
      // A stall is not retried, but cleared.
      prior: prior?.summary.startsWith(STALLED) ? undefined : prior?.reason,
    };
    const unapplied = counts.pending + counts.applyFailed + counts.skipped + counts.loading + counts.watchFailing;
    const whole = group === "disabled" || (group === "ready" && unapplied === 0 && summary.awaited === 0);
    rollout.appliedOnce ||= sync !== undefined && progress.applySucceeded && groupFresh && whole;
    return input;
  }

  /** Starts the reads that an ending would need, and says whether any read is on its way. */
  #read({ rollout, summary }: Course, everything: boolean, { counts, groupFresh }: RuleInput): boolean {
    const { inventory } = this;
    const since = Math.max(rollout.stepSeq, inventory.changedSeq);
    const condemning =
      counts.failed +
        counts.failedUnconfirmed +
        counts.applyFailed +
        counts.skipped +
        summary.inProgressBeforeRollout.size >
      0;
    const wantsGroup = (everything || condemning) && !groupFresh && inventory.health.state !== "blind";
    if (wantsGroup) inventory.ensureFresh(rollout.stepSeq);
    const wanted =
      everything && summary.awaited > 0 ? inventory.members : [...summary.suspects, ...summary.inProgressBeforeRollout];
    let reading = false;
    for (const member of wanted) {
      if (member.watchState === "broken" || member.watchState === "blind" || summary.phaseOf(member) === "uncounted")
        continue;
      member.cacheEntry?.ensureFresh(since);
      reading ||= member.readSeq <= since || member.watchState === "starting";
    }
    return reading || counts.loading > 0 || inventory.loading || (wantsGroup && !inventory.interrupted);
  }

  /** The first decision waits for the first lists, however large, so that a start costs one write at most. */
  #readsTimeOutAt(reading: boolean, early: boolean, now: number): number {
    this.#undecidedSince = reading || early ? (this.#undecidedSince ?? now) : undefined;
    if (this.#everDecided || !reading) return (this.#undecidedSince ?? -Infinity) + READ_TIMEOUT;
    const ends = (this.#undecidedSince ?? now) + WATCH_UNAVAILABLE_AFTER;
    return now >= ends && this.inventory.members.some(({ watchState }) => watchState === "starting")
      ? now + READ_TIMEOUT
      : ends;
  }
}

/** Whether the sync alone settles the condition, so that no read is worth waiting for. */
function isUrgent(
  { blocker, applyStopped, deleting, notReadyReason }: ApplyProgress,
  prior: Stabilizing | undefined,
): boolean {
  // The first word of a failed apply waits, to name the objects at fault.
  if (blocker) return !applyStopped || prior?.reason === "Blocked";
  // What is stored may be an ending from before the spec changed.
  return deleting === true || (notReadyReason !== undefined && !prior);
}
