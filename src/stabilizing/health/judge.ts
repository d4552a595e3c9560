// Decides how a rollout amends one object's own status. It does no I/O and changes none of its arguments.
import { worstCause, type WorkloadPods } from "../../inventory/diagnosis/workload-pods.ts";
import type { Amendment, Member, ReadRequest } from "../../inventory/snapshot.ts";
import type { Change, ChangeHistory } from "../../inventory/status-watcher/change-history.ts";
import type { ObjectStatus } from "../../inventory/status-watcher/object-status.ts";
import { resultOf } from "../../kstatus/results.ts";
import type { Result, Status } from "../../kstatus/verdict.ts";
import type { Seq } from "../../kube/cache/sequence.ts";
import { formatDuration } from "../../util/duration.ts";
import { endOfSecond } from "../../util/json.ts";
import { formatCause, INHERITED, NO_POD_UP } from "../message.ts";
import type { CanaryLag } from "./canaries.ts";
import { applySecondOf, changeIn, tellingTokenOf, type HealthContext } from "./context.ts";
import { runClock, tallyOf, waitEndsAt, type FailClock, type PodTally } from "./fail-clock.ts";
import { canMend, type HoldsView } from "./holds.ts";
import { CHANCE, chanceEndsAt, inherit, trackFailure, type Failure } from "./inherited.ts";
import { hadSettled, notUp } from "./stay-up.ts";
import type { StoredFailure } from "./stored-failures.ts";

/** What is remembered about one object. It outlives a rollout. */
export interface Memory {
  readonly uid: string;
  /** The rollout that it was last judged in. */
  readonly rolloutKey: string;
  /** The status that counted then. */
  readonly status: Status;
  /** Whether it had long been Current when we first looked, and has been so ever since. */
  readonly settled: boolean;
  /** Whether its Pods have been read. */
  readonly sawPods: boolean;
  /** Whether its template was changed by an earlier rollout that was replaced before the Pods were up. */
  readonly carried: boolean;
  /** Whether its Pods have to show that they stay up. */
  readonly unproven: boolean;
  readonly clock: FailClock | undefined;
  readonly failure: Failure | undefined;
  /** When its last fresh chance began. Its deadline starts over then. */
  readonly chanceSince: number | undefined;
  /** When its time ran out. It is Failed once reads that started later agree, since a watch may lag. */
  readonly due: { readonly at: number; readonly seq: Seq } | undefined;
}

export interface JudgeInput {
  readonly member: Member;
  readonly own: ObjectStatus;
  readonly history: ChangeHistory;
  /** Whether this rollout has applied it. */
  readonly applied: boolean;
  /** Its own setting, if it has one. */
  readonly failAfter: number;
  readonly context: HealthContext;
  readonly holds: HoldsView;
  readonly canaryLag: CanaryLag | undefined;
  readonly stored: StoredFailure | undefined;
  readonly now: number;
  readonly seq: Seq;
}

export interface Judgement {
  readonly memory: Memory;
  readonly amendment: Amendment | undefined;
  /** When to judge it again. Infinity means only when the holds change, and undefined only when the object does. */
  readonly wakeAt: number | undefined;
  readonly reads: readonly ReadRequest[];
  /** `now` if it holds the clocks of stuck workloads, and `past` if it may have done so before we first looked. */
  readonly holding: "now" | "past" | undefined;
}

/** How long a Failed waits for the Pods, whose timestamps may show that it is inherited. */
const POD_READ_TIMEOUT = 3000;

const NOT_TAKEN_UP = resultOf("InProgress", "bundled", "its Canary has not taken up this revision yet");
const OLD_ANALYSIS = resultOf("InProgress", "bundled", "it has not taken up its target's new revision yet");
const REVERTED = resultOf("Current", "bundled", "its target is back at the promoted revision");

/** The input, and what follows from it at once. */
interface Facts extends JudgeInput {
  /** Undefined for an object that is not judged with its Pods. */
  readonly pods: WorkloadPods | undefined;
  readonly tally: PodTally | undefined;
  readonly change: Change;
}

/** The result so far. Each step may replace it, and may ask for reads or to be woken. */
interface Step extends Amendment {
  readonly result: Result;
  readonly memory: Memory;
  readonly wakeAt?: number;
  /** The Pods must be read, unless they have been since this time. */
  readonly podsAfter?: number;
}

export function judge(input: JudgeInput, before: Memory | undefined): Judgement {
  const { member, own, failAfter, now } = input;
  const pods = isJudgedWithPods(own) ? member.pods : undefined;
  const tally = tallyOf(pods, failAfter, now);
  const facts: Facts = { pods, tally, change: changeOf(input, pods), ...input };

  const first = before?.uid !== own.uid;
  if (input.context.kstatusOnly) {
    return { memory: firstMemory(facts), amendment: undefined, wakeAt: undefined, reads: [], holding: undefined };
  }
  const start: Step = { result: startingResult(facts), memory: first ? firstMemory(facts) : inRollout(before, facts) };
  const step = withFailure(withStayUp(withClock(start, facts), facts), facts);

  const { result, cause, unconfirmed, podsAfter, wakeAt } = step;
  const current = result.status === "Current" && !unconfirmed;
  const memory: Memory = {
    ...step.memory,
    status: unconfirmed && result.status === "Current" ? "InProgress" : result.status,
    sawPods: step.memory.sawPods || tally !== undefined,
    chanceSince: current ? undefined : step.memory.chanceSince,
  };
  const since = memory.chanceSince;
  const amended = result !== own.result || cause !== undefined || unconfirmed === true || since !== undefined;
  const reads: ReadRequest[] = [];
  if (podsAfter !== undefined) reads.push({ type: "pods", member, notBefore: podsAfter });
  if (memory.due) reads.push({ type: "objects", members: [member], after: memory.due.seq });
  return {
    memory,
    amendment: amended ? { result: result === own.result ? undefined : result, cause, since, unconfirmed } : undefined,
    wakeAt,
    reads,
    holding: holdingOf(result, first, facts),
  };
}

/** A user's rule has the last word on its kind. */
function isJudgedWithPods({ workload, result }: ObjectStatus): boolean {
  return workload !== undefined && result.basis !== "rule" && result.basis !== "ignored";
}

/** Where we did not see the version before the apply, the ages of a workload's Pods tell what changed. */
function changeOf({ member, own, history, applied, context }: JudgeInput, pods: WorkloadPods | undefined): Change {
  if (!applied) return "nothing";
  const change = changeIn(history, tellingTokenOf(member, own, context), context);
  const live = change === "unknown" ? (pods?.pods.filter(({ state }) => state !== "ended") ?? []) : [];
  const older = live.filter(({ createdAt }) => createdAt < applySecondOf(history, context)).length;
  return older === 0 ? change : older < live.length ? "spec" : "nothing";
}

function startingResult({ own, pods, canaryLag, failAfter }: Facts): Result {
  const { result, workload, canary } = own;
  if (result.basis === "rule" || result.basis === "ignored") return result;
  if (canary)
    return !canaryLag || result.status !== "Failed" ? result : canaryLag === "reverted" ? REVERTED : OLD_ANALYSIS;
  if (canaryLag === "behind" && result.status === "Current") return NOT_TAKEN_UP;
  // kstatus fails a bare Pod at its first back-off. It gets the same time as a Pod of any workload.
  const crashLoops =
    workload?.kind === "Pod" && result.status === "Failed" && result.field === "status.containerStatuses";
  const readable = pods?.state === "loading" || (pods?.pods.length ?? 0) > 0;
  return crashLoops && readable && failAfter > 0
    ? resultOf("InProgress", "bundled", "not ready", result.field)
    : result;
}

function firstMemory({ own, history, context, stored, now }: Facts): Memory {
  const { status } = own.result;
  return {
    uid: own.uid,
    rolloutKey: context.rolloutKey,
    status,
    settled: status === "Current" && hadSettled(history),
    sawPods: false,
    carried: false,
    unproven: false,
    // After a restart a stored Failed stands.
    clock: stored === "failedEarly" ? { revision: own.workload?.revision, since: now, failed: true } : undefined,
    failure: undefined,
    chanceSince: undefined,
    due: undefined,
  };
}

/** Carries what is remembered into a new rollout. */
function inRollout(memory: Memory, { context, now }: Facts): Memory {
  if (memory.rolloutKey === context.rolloutKey) return memory;
  return {
    ...memory,
    rolloutKey: context.rolloutKey,
    settled: false,
    carried: memory.unproven && memory.status !== "Current",
    failure: inherit(memory.failure, context.commit, now),
    due: undefined,
  };
}

function withClock(step: Step, facts: Facts): Step {
  const { own, tally, context, stored, failAfter, now } = facts;
  const { memory } = step;
  const backdate = !memory.sawPods && (context.backdate || stored === "unnamed");
  // A workload that was stored as Failed may be Current for a moment, and then its Pods have to be asked for.
  const unasked = memory.clock?.failed === true && !facts.pods && !memory.sawPods && isJudgedWithPods(own);
  if (unasked && failAfter > 0) return { ...step, podsAfter: now };
  const clock = runClock(memory.clock, { revision: own.workload?.revision, pods: facts.pods, tally, backdate, now });
  const kept = clock?.failed && failAfter === 0 ? { ...clock, failed: false } : clock;
  const next = kept === memory.clock ? step : { ...step, memory: { ...memory, clock: kept } };
  const upAt = tally?.firstUpAt ?? Infinity;
  if (!kept) return next;
  return upAt <= now ? { ...next, wakeAt: Infinity, podsAfter: upAt } : { ...next, wakeAt: upAt };
}

function withStayUp(step: Step, facts: Facts): Step {
  const { own, history, pods, change, context, failAfter, now } = facts;
  const settled = step.memory.settled && own.result.status === "Current";
  const newTemplate = change === "template" || (change === "unknown" && !history.keptTemplate);
  const unproven = !context.succeeded && isJudgedWithPods(own) && ((newTemplate && !settled) || step.memory.carried);
  const next = { ...step, memory: { ...step.memory, settled, unproven } };
  // A crash loop is not over before a Pod is up, even if its template is as it was.
  const looping = !context.succeeded && step.memory.clock !== undefined;
  if (failAfter === 0 || step.result.status !== "Current" || !(unproven || looping)) return next;
  if (!pods) return { ...next, unconfirmed: true, podsAfter: now };

  const waiting = notUp(pods.pods, Math.min(pods.readAt, now), failAfter);
  if (pods.state === "loading" || (pods.state === "behind" && !waiting)) return { ...next, unconfirmed: true };
  if (!waiting) return next;
  const { message, cause, upAt } = waiting;
  const inProgress = { ...next, result: resultOf("InProgress", "bundled", message), cause };
  if (upAt <= now) return { ...inProgress, unconfirmed: true, podsAfter: upAt };
  return { ...inProgress, wakeAt: Math.min(step.wakeAt ?? Infinity, upAt) };
}

/** Fails a workload whose clock has run out, and keeps an inherited failure InProgress while its chance lasts. */
function withFailure(step: Step, facts: Facts): Step {
  const { member, own, pods, tally, applied, context, failAfter, holds, now } = facts;
  const { clock } = step.memory;
  if (step.result.status === "Current" && !clock) {
    return {
      ...step,
      memory: { ...step.memory, failure: step.unconfirmed ? step.memory.failure : undefined, due: undefined },
    };
  }
  if (!["Current", "InProgress", "Failed"].includes(step.result.status))
    return { ...step, memory: { ...step.memory, due: undefined } };

  const failed = step.result.status === "Failed";
  const failing = failed || clock !== undefined || own.result.next?.result.status === "Failed";
  let failure = trackFailure(step.memory.failure, { failing, tally, now }, () => originOf(facts));
  // The first read of the Pods may come after the failure was first seen.
  const undated = failure?.chance === "none" && !step.memory.sawPods && now < failure.since + POD_READ_TIMEOUT;
  if (failure && undated && tally) failure = { ...failure, ...originOf(facts) };
  const open = failure?.chance === "open" && applied ? failure : undefined;
  const memory: Memory = {
    ...step.memory,
    failure,
    due: undefined,
    clock: open && clock?.failed ? { ...clock, failed: false } : clock,
    chanceSince: open ? context.startedAt : step.memory.chanceSince,
  };

  if (!open && failed) {
    const waitEnds = (failure?.since ?? 0) + POD_READ_TIMEOUT;
    const awaitsPods = undated && pods?.state === "loading";
    return awaitsPods ? { ...step, memory, unconfirmed: true, wakeAt: waitEnds } : { ...step, memory };
  }
  if (memory.clock?.failed) return failedEarly({ ...step, memory }, facts);

  const wait = { stuck: tally?.stuck ?? [], namespace: member.item.namespace, holds };
  const chanceEnds = !open
    ? 0
    : pods?.state === "loading"
      ? Infinity
      : chanceEndsAt(open, facts.history.appliedAt, wait, failAfter);
  const clockEnds =
    clock && failAfter > 0 && tally?.down && tally.allStuck ? waitEndsAt(wait, clock.since, failAfter) : Infinity;
  const failsAt = Math.max(chanceEnds, failed ? 0 : clockEnds);
  const spent = { ...memory, failure: failure && open ? { ...failure, chance: "none" as const } : failure };
  const waiting = open ? { ...step, memory, result: inheritedResult(step.result) } : { ...step, memory };

  if (now < failsAt) {
    const next = now < chanceEnds ? waiting : { ...step, memory: spent };
    if (!clock && now >= chanceEnds) return next;
    // At a start, a failure that is long past its chance must not be reported as InProgress while its Pods load.
    const unconfirmed = step.unconfirmed === true || (failed && pods?.state === "loading") || undefined;
    return { ...next, unconfirmed, wakeAt: Math.min(step.wakeAt ?? Infinity, now < chanceEnds ? chanceEnds : failsAt) };
  }

  const due = step.memory.due ?? { at: now, seq: facts.seq };
  if (member.readSeq <= due.seq || (pods && tally && pods.readAt < due.at)) {
    return { ...waiting, memory: { ...memory, due }, unconfirmed: true, wakeAt: Infinity, podsAfter: tally && due.at };
  }
  if (failed) return { ...step, memory: spent };
  return failedEarly({ ...step, memory: { ...spent, clock: clock && { ...clock, failed: true } } }, facts);
}

/** Whether a failure that is seen for the first time is from before this rollout's apply. */
function originOf({
  member,
  own,
  history,
  tally,
  applied,
  stored,
  context,
  now,
}: Facts): Pick<Failure, "chance" | "token"> {
  const token = tellingTokenOf(member, own, context);
  if (token && token !== context.commit) return { chance: "open", token };
  if (stored && now < history.firstSeenAt + CHANCE)
    return { chance: stored === "inherited" ? "open" : "none", token: undefined };

  // Without a token, an object may have been applied before its actuation says so.
  const beforeApply = !applied && !token && history.specChangedAt < context.startedAt;
  const failedAt = own.unhealthy?.failedAt;
  const dates = [
    failedAt === undefined ? Infinity : endOfSecond(failedAt),
    ...(tally?.stuck ?? []).map(({ stuck }) => stuck.recordedAt),
  ];
  const dated = dates.some((date) => date < applySecondOf(history, context));
  return { chance: beforeApply || dated ? "open" : "none", token: undefined };
}

function inheritedResult({ status, basis, message }: Result): Result {
  return resultOf("InProgress", basis, status === "Current" ? INHERITED : `${INHERITED} (${message})`);
}

function failedEarly(step: Step, { pods, tally, failAfter }: Facts): Step {
  const message = `${NO_POD_UP} ${formatDuration(failAfter)}`;
  const cause = worstCause(tally?.stuck ?? []);
  const stalled = {
    type: "Stalled",
    status: "True",
    reason: cause?.reason ?? "Failed",
    message: cause ? `${message}; ${formatCause(cause)}` : message,
  };
  const result = { ...resultOf("Failed", "bundled", message), conditions: [stalled] };
  return { ...step, result, cause, unconfirmed: !pods || pods.state === "loading" || undefined };
}

function holdingOf({ status }: Result, first: boolean, { member, own, tally, change }: Facts): Judgement["holding"] {
  if (change === "nothing" || own.result.basis === "ignored" || !canMend(member.item)) return undefined;
  if (status === "InProgress") return tally?.stuck.length ? undefined : "now";
  return first && status === "Current" ? "past" : undefined;
}
