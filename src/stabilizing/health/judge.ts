// Decides how a rollout amends one object's own status. It does no I/O and changes none of its arguments.
import { LONGEST_RUN_AFTER_CRASH } from "../../inventory/diagnosis/pod-status.ts";
import type { WorkloadPods } from "../../inventory/diagnosis/workload-pods.ts";
import type { Amendment, ReadRequest } from "../../inventory/snapshot.ts";
import type { Change } from "../../inventory/status-watcher/change-history.ts";
import { resultOf } from "../../kstatus/results.ts";
import type { Result, Status } from "../../kstatus/verdict.ts";
import { applySecondOf, changeIn, tellingTokenOf } from "./context.ts";
import { withEnding } from "./ending.ts";
import { tallyOf, withClock } from "./fail-clock.ts";
import { canMend, type Holding } from "./holds.ts";
import { inherit, withFailure } from "./inherited.ts";
import { asWorkload, ownershipOf, withOwnership } from "./owned/owner.ts";
import { followingOf } from "./owned/scope.ts";
import { hadSettled, withStayUp } from "./stay-up.ts";
import type { Facts, JudgeInput, Memory, Step } from "./step.ts";

export interface Judgement {
  readonly memory: Memory;
  readonly amendment: Amendment | undefined;
  /** When to judge it again. Infinity means only when the holds change, and undefined only when the object does. */
  readonly wakeAt: number | undefined;
  readonly reads: readonly ReadRequest[];
  readonly holding: Holding | undefined;
}

const NOT_TAKEN_UP = resultOf("InProgress", "bundled", "its Canary has not taken up this revision yet");
const OLD_ANALYSIS = resultOf("InProgress", "bundled", "it has not taken up its target's new revision yet");
const REVERTED = resultOf("Current", "bundled", "its target is back at the promoted revision");

export function judge(input: JudgeInput, before: Memory | undefined): Judgement {
  const { member, own, failAfter, now } = input;
  // A user's rule has the last word on its kind.
  const withPods = own.workload !== undefined && own.result.basis !== "rule" && own.result.basis !== "ignored";
  const pods = withPods ? member.pods : undefined;
  const ownFacts: Facts = {
    withPods,
    pods,
    revision: own.workload?.revision,
    tally: tallyOf(pods, failAfter, now),
    change: changeOf(input, pods),
    ...input,
  };

  const first = before?.uid !== own.uid;
  if (input.context.kstatusOnly) {
    return { memory: firstMemory(ownFacts), amendment: undefined, wakeAt: undefined, reads: [], holding: undefined };
  }
  const ownStart: Step = {
    result: startingResult(ownFacts),
    memory: first ? firstMemory(ownFacts) : inRollout(before, ownFacts),
  };
  const following = followingOf(input, ownFacts.change, first ? undefined : before);
  const ownership = following && ownershipOf(following, ownFacts, ownStart.memory);
  const [facts, start] = ownership ? asWorkload(ownership, ownFacts, ownStart) : [ownFacts, ownStart];
  const ended = [withClock, withStayUp, withFailure, withEnding].reduce((sofar, next) => next(sofar, facts), start);
  const step = ownership ? withOwnership(ended, ownership, ownFacts) : ended;

  const { result, cause, unconfirmed, children, podsAfter, wakeAt } = step;
  const current = result.status === "Current" && !unconfirmed;
  const memory: Memory = {
    ...step.memory,
    // An owner that merely awaits a read of its dependents has not been unwell, so it holds no clock.
    status: ended.unconfirmed && result.status === "Current" ? "InProgress" : result.status,
    sawPods: step.memory.sawPods || facts.tally !== undefined,
    chanceSince: current ? undefined : step.memory.chanceSince,
    owner: ownership && step.memory.owner,
  };
  const since = memory.chanceSince;
  const amended = result !== own.result || (cause ?? children ?? since) !== undefined || unconfirmed === true;
  const reads: ReadRequest[] = [];
  if (ownership) reads.push({ type: "owned", member, scope: ownership.scope, notBefore: podsAfter ?? -Infinity });
  else if (podsAfter !== undefined) reads.push({ type: "pods", member, notBefore: podsAfter });
  if (memory.due) reads.push({ type: "objects", members: [member], after: memory.due.seq });
  return {
    memory,
    amendment: amended
      ? { result: result === own.result ? undefined : result, cause, since, unconfirmed, children }
      : undefined,
    wakeAt,
    reads,
    holding: holdingOf(memory.status, first, facts),
  };
}

/** Where we did not see the version before the apply, the ages of a workload's Pods tell what changed. */
function changeOf({ member, own, history, applied, context }: JudgeInput, pods: WorkloadPods | undefined): Change {
  const token = tellingTokenOf(member, own, context);
  // With no token, nothing says that an object has been applied until the apply ends, which may take minutes.
  // A retry resets the actuations, perhaps before we saw them, and then only the object's timestamp shows the apply.
  const mayBeApplied = token === "" && (context.applying || history.appliedAt >= context.applyBeganAt);
  if (!applied && !mayBeApplied) return "nothing";
  const change = changeIn(history, token, context);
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

function firstMemory({ own, revision, history, context, stored, now }: Facts): Memory {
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
    clock: stored?.clockRanOut ? { revision, since: now, failed: true } : undefined,
    failure: undefined,
    chanceSince: undefined,
    due: undefined,
    owner: undefined,
  };
}

/** Carries what is remembered into a new rollout. */
function inRollout(memory: Memory, facts: Facts): Memory {
  const { context } = facts;
  if (memory.rolloutKey === context.rolloutKey) return memory;
  return {
    ...memory,
    rolloutKey: context.rolloutKey,
    settled: false,
    carried: memory.unproven && memory.status !== "Current",
    failure: inherit(memory.failure, facts),
    owner: memory.owner && { ...memory.owner, wellSince: undefined },
    due: undefined,
  };
}

function holdingOf(status: Status, first: boolean, facts: Facts): Holding | undefined {
  const { member, own, pods, change, heldByPart, failAfter, now } = facts;
  if (change === "nothing" || own.result.basis === "ignored" || !canMend(member.item)) return undefined;
  if (status !== "InProgress") return first && status === "Current" ? "past" : undefined;
  if (pods?.state === "loading") return "perhaps";
  // With `failAfter` 0 a Pod is up once it is ready, so a crash loop would hold the clocks anew with each attempt.
  const tally = failAfter > 0 ? facts.tally : tallyOf(pods, LONGEST_RUN_AFTER_CRASH, now);
  if (!tally?.stuck.length || heldByPart) return "now";
  return pods?.pods.some(({ ready, stuck }) => ready && !stuck) ? "partly up" : undefined;
}
