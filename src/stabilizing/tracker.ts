import type { GroupView, ViewListener } from "../inventory/group-view.ts";
import type { Member } from "../inventory/member.ts";
import type { Mirror } from "../kube/mirror.ts";
import { BLIND_AFTER } from "../kube/sight.ts";
import { isWaiting, withClocks } from "./clocks.ts";
import { isAbout, type Reason, type Stabilizing } from "./condition.ts";
import { DeadlineClock, lingeringSince, restoreObjectClocks } from "./deadline-clock.ts";
import { describeRuling, obstaclesOf, type Description } from "./description.ts";
import { awaitsApplyFailing, dependenciesLive, groupStateOf, yardstickOf } from "./evidence.ts";
import type { Obstacle } from "./message.ts";
import { STALLED, type Progress } from "./progress.ts";
import { Rollout } from "./rollout.ts";
import { decide, type Facts } from "./rule.ts";
import { commitOf, type Sync } from "./sync.ts";
import { Tally, type Selector } from "./tally.ts";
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
  readonly complaints: readonly string[];
  /** The message. It costs a look at every object that is in the way, so it is made only when wanted. */
  describe(): Description;
}

export interface Assessment {
  /** Undefined while a read that could change it is on its way, or if the sync is gone. */
  readonly decision: Decision | undefined;
  /** When to assess again even if nothing changes. */
  readonly wakeAt: number;
}

/** How long a decision waits for reads. After that it is made without them, and so is no ending. */
const PATIENCE = 1000;

/** What is kept for as long as one rollout lasts. */
interface Course {
  readonly uid: string;
  readonly rollout: Rollout;
  readonly tally: Tally;
  readonly clock: DeadlineClock;
  readonly startedAt: number;
  healthySince?: number;
}

/** Follows one sync, or a group that has none, and decides its condition from what the watches have seen. */
export class SyncTracker implements ViewListener {
  readonly view: GroupView;
  readonly #mirror: Mirror<Sync> | undefined;
  readonly #options: TrackerOptions;
  readonly #changed: () => void;
  #course: Course | undefined;
  #undecidedSince: number | undefined;
  #everDecided = false;
  /** The condition that was stored when we began, until the objects' clocks have been set by it. */
  #inherited: Stabilizing | undefined;

  /** `changed` is called when an assessment may come out differently, for any cause but a change to the sync itself. */
  constructor(view: GroupView, mirror: Mirror<Sync> | undefined, options: TrackerOptions, changed: () => void) {
    this.view = view;
    this.#mirror = mirror;
    this.#options = options;
    this.#changed = changed;
    this.#inherited = this.sync?.stabilizing;
    view.listeners.add(this);
  }

  get sync(): Sync | undefined {
    return this.#mirror?.get(this.view);
  }

  /** Where the objects stood at the last assessment, and since. */
  get tally(): Tally | undefined {
    return this.#course?.tally;
  }

  close(): void {
    this.view.listeners.delete(this);
  }

  memberUpdated(member: Member): void {
    if (this.#course?.tally.update(member, Date.now()) !== false) this.#changed();
  }

  groupUpdated(): void {
    const { sync } = this;
    if (sync && this.#isCurrent(this.#course, sync)) this.#course.rollout.observeGroup(sync, this.view);
    this.#changed();
  }

  /** `standing` is the condition that stands, as far as it can be believed. */
  assess(standing: Stabilizing | undefined, now: number): Assessment {
    const { sync, view } = this;
    if (this.#mirror && !sync) return { decision: undefined, wakeAt: Infinity };
    const course = this.#courseFor(sync, standing, now);
    const { rollout, tally } = course;
    const prior = standing && isAbout(standing, rollout) ? standing : undefined;
    const { timing, complaints } = timingOf(sync?.timing ?? {}, this.#options.timing);
    const progress = rollout.observe(sync, this.#mirror?.learntAt(view) ?? 0, view, this.#options.select !== undefined);
    const facts = this.#gather(course, progress, prior, timing, now);

    const plain = decide(facts);
    const ailing = facts.counts.rolling + facts.counts.pending > 0 || progress.upheaval !== undefined;
    if (plain.reason === "Succeeded") course.healthySince ??= now;
    else if (ailing || !isWaiting(plain.reason)) course.healthySince = undefined;
    const since = course.clock.since(prior, now);
    const { ruling, changesAt } = withClocks(plain, {
      now,
      timing: progress.deleting ? { ...timing, deadline: 0 } : timing,
      waitingSince: Math.min(since, lingeringSince(tally, Math.max(rollout.since, view.since))),
      healthySince: Math.max(course.healthySince ?? now, tally.troubledAt),
      soaked: prior?.reason === "Succeeded",
    });

    const urgent = isUrgent(progress, prior);
    const reading = !urgent && this.#read(course, progress.ended || ruling.reason === "TimedOut", facts);
    // The sync's own account of a failed actuation is moments away, and our write could make the reconciler's fail.
    const early = ruling.reason === "Blocked" && prior?.reason !== "Blocked" && progress.syncing && !progress.blocker;
    const patienceEnds = this.#patienceEnds(reading, early, now);
    if (now < patienceEnds) return { decision: undefined, wakeAt: patienceEnds };
    this.#everDecided ||= !urgent;

    const { commit, generation } = rollout;
    const { sidecar } = this.#options;
    const clock = isWaiting(ruling.reason) && timing.deadline > 0 ? since : undefined;
    const describe = (): Description =>
      describeRuling({ ruling, facts, rollout, tally, prior, complaints, sidecar, since: clock });
    const decision = { reason: ruling.reason, commit, generation, complaints, describe };
    return { decision, wakeAt: Math.min(changesAt, tally.graceEnds) };
  }

  /** The objects that are in the way, in no order. */
  obstacles(): Obstacle[] {
    return this.tally ? obstaclesOf(this.tally) : [];
  }

  #commit(sync: Sync | undefined): string {
    const annotation = this.view.group?.sourceCommit ?? "";
    return sync ? commitOf(sync, annotation) : annotation;
  }

  #isCurrent(course: Course | undefined, sync: Sync | undefined): course is Course {
    if (!course || course.uid !== (sync ?? this.view.group)?.uid) return false;
    return course.rollout.commit === this.#commit(sync) && course.rollout.generation === (sync?.generation ?? 0);
  }

  #courseFor(sync: Sync | undefined, standing: Stabilizing | undefined, now: number): Course {
    const last = this.#course;
    if (this.#isCurrent(this.#course, sync)) return this.#course;
    const uid = (sync ?? this.view.group)?.uid ?? "";
    const previous = sync && last?.uid === uid ? last.rollout : undefined;
    const rollout = new Rollout(this.#commit(sync), sync, previous, standing ?? sync?.stabilizing);
    const succeeded = standing?.reason === "Succeeded" && isAbout(standing, rollout);
    const tally = new Tally(this.#options.select, succeeded);
    return (this.#course = { uid, rollout, tally, clock: new DeadlineClock(), startedAt: now });
  }

  #gather(course: Course, progress: Progress, prior: Stabilizing | undefined, timing: Timing, now: number): Facts {
    const { rollout, tally, startedAt } = course;
    const { view, sync } = this;
    const group = groupStateOf(view.group, rollout.commit);
    const groupFresh = !view.loading && view.readAt > rollout.since;
    const synced = sync?.status.lastSyncedCommit === rollout.commit;
    if (prior?.reason === "Succeeded" && sync) rollout.completed ||= synced || !progress.syncing;
    if (prior?.reason === "Failed" || prior?.reason === "Unobservable")
      rollout.completed ||= synced && !rollout.sameCommit;

    const yardstick = yardstickOf(rollout, progress, group, view);
    const settled = yardstick.completed || (progress.finished && groupFresh && group === "ready");
    tally.align(view.members, { ...yardstick, settled, grace: timing.grace, startedAt }, now);
    const { counts } = tally;
    if (this.#inherited && !view.loading && counts.loading === 0) {
      restoreObjectClocks(view.members, this.#inherited, isAbout(this.#inherited, rollout));
      this.#inherited = undefined;
    }

    const blind = [this.#mirror?.sight, view.sight].find((sight) => sight?.state === "blind");
    const facts: Facts = {
      progress,
      group,
      groupFresh,
      counts,
      blindness: blind && `${blind.subject} cannot be watched: ${blind.problem}`,
      sure: tally.unsure === 0 && !view.interrupted && this.#mirror?.sight.state !== "broken",
      completed: yardstick.completed,
      failuresUnrelated: counts.failed > 0 && counts.skipped > 0 && dependenciesLive(progress, tally),
      retriesFailure: prior?.reason === "Failed" && rollout.sameCommit && awaitsApplyFailing(tally),
      // A stall is not retried, but cleared.
      prior: prior?.summary.startsWith(STALLED) ? undefined : prior?.reason,
    };
    const unapplied = counts.pending + counts.rejected + counts.skipped + counts.loading + counts.unseen;
    const whole = group === "disabled" || (group === "ready" && unapplied === 0 && tally.awaited === 0);
    rollout.completed ||= sync !== undefined && progress.finished && groupFresh && whole;
    return facts;
  }

  /** Starts the reads that an ending would need, and says whether any read is on its way. */
  #read({ rollout, tally }: Course, everything: boolean, { counts, groupFresh }: Facts): boolean {
    const { view } = this;
    const since = Math.max(rollout.since, view.since);
    const condemning = counts.failed + counts.suspect + counts.rejected + counts.skipped + tally.lingering.size > 0;
    const wantsGroup = (everything || condemning) && !groupFresh && view.sight.state !== "blind";
    if (wantsGroup) view.confirm(rollout.since);
    const wanted = everything && tally.awaited > 0 ? view.members : [...tally.suspects, ...tally.lingering];
    let reading = false;
    for (const member of wanted) {
      if (member.sight === "broken" || member.sight === "blind" || tally.standingOf(member) === "uncounted") continue;
      member.slot?.confirm(since);
      reading ||= member.readAt <= since || member.sight === "starting";
    }
    return reading || counts.loading > 0 || view.loading || (wantsGroup && !view.interrupted);
  }

  /** The first decision waits for the first lists, however large, so that a start costs one write at most. */
  #patienceEnds(reading: boolean, early: boolean, now: number): number {
    this.#undecidedSince = reading || early ? (this.#undecidedSince ?? now) : undefined;
    if (this.#everDecided || !reading) return (this.#undecidedSince ?? -Infinity) + PATIENCE;
    const ends = (this.#undecidedSince ?? now) + BLIND_AFTER;
    return now >= ends && this.view.members.some(({ sight }) => sight === "starting") ? now + PATIENCE : ends;
  }
}

/** Whether the sync alone settles the condition, so that no read is worth waiting for. */
function isUrgent({ blocker, ended, deleting, upheaval }: Progress, prior: Stabilizing | undefined): boolean {
  // The first word of a failed apply waits, to name the objects at fault.
  if (blocker) return !ended || prior?.reason === "Blocked";
  // What is stored may be an ending from before the spec changed.
  return deleting === true || (upheaval !== undefined && !prior);
}
