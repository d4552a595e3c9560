import { describeUnknownKinds, type GroupKind } from "../configsync/errors.ts";
import type { ReadRequest } from "../inventory/snapshot.ts";
import { isWaiting, withClocks } from "./clocks.ts";
import { earliestUnhealthy, longestInProgress, rolloutWaitingSince } from "./deadline-clock.ts";
import { awaitsApplyFailing, dependenciesLive } from "./evidence.ts";
import { reportsStall } from "./message.ts";
import { awaitsSyncUpdate, isDecidedBySync, readsFor, waitEndsAt } from "./reads.ts";
import { advance, type Advanced, type RolloutState } from "./rollout-state.ts";
import { decide, type RuleInput, type RuleResult } from "./rule.ts";
import type { SyncSnapshot } from "./snapshot.ts";
import { problemsOf, type SyncStatus } from "./status.ts";
import { withUnknownKinds } from "./unknown-kinds.ts";

export interface EvaluateResult {
  /** To be passed to the next call. */
  readonly state: RolloutState;
  /** Undefined while a read or an update of the sync that could change it has yet to arrive. */
  readonly status: SyncStatus | undefined;
  /** For the caller to make. Their results lead to another call. */
  readonly reads: readonly ReadRequest[];
  /** The kinds that the caller is to look up in discovery, which also leads to another call. */
  readonly lookUp: readonly GroupKind[] | undefined;
  /** When to evaluate again even if nothing changes, or Infinity. */
  readonly requeueAt: number;
}

/**
 * Decides a sync's status. It does no I/O, reads no clock, and changes none of its arguments.
 * A caller that has called `advance` already, to count the objects, passes its result to save a second call.
 */
export function evaluate(
  snapshot: SyncSnapshot,
  before: RolloutState,
  now: number,
  given: Advanced = advance(snapshot, before, now),
): EvaluateResult {
  const { summary, health } = snapshot;
  const kinds = withUnknownKinds(given, health.idleSince, snapshot.kindLookup, now);
  const advanced = kinds.progress === given.progress ? given : { ...given, progress: kinds.progress };
  const { prior, progress, timing, criteria } = advanced;

  // The reason: the table first, then the soak and the deadline.
  const ruleInput = ruleInputOf(snapshot, advanced);
  const untimed = decide(ruleInput);
  const healthySince = healthySinceOf(advanced.state, untimed, ruleInput, now);
  const waitingSince = rolloutWaitingSince(advanced.state.waitingSince, prior, now);
  const inherited = earliestUnhealthy(summary.inProgressBeforeRollout, criteria.restoredClocks, criteria.freshAfter);
  const soakFrom = Math.max(healthySince ?? now, summary.lastUnhealthyAt);
  const { ruleResult, changesAt, soaking } = withClocks(untimed, {
    now,
    timing: progress.deleting ? { ...timing, deadline: 0 } : timing,
    waitingSince: Math.min(waitingSince, inherited),
    healthySince: soakFrom,
    soaked: prior?.reason === "Succeeded",
  });

  // The reads, and whether to wait for them.
  const decidedBySync = isDecidedBySync(advanced);
  const needed = decidedBySync ? { reads: [], outstanding: false } : readsFor(snapshot, advanced, ruleResult.reason);
  const reads = [...advanced.reads, ...needed.reads];
  if (summary.awaitingLabels.size > 0) {
    reads.push({ type: "objects", members: [...summary.awaitingLabels], after: criteria.freshAfter });
  }
  const outstanding = needed.outstanding || kinds.outstanding === true;
  const undecided = outstanding || awaitsSyncUpdate(snapshot, advanced, ruleResult.reason);
  const undecidedSince = undecided ? (before.undecidedSince ?? now) : undefined;

  const rollout = { ...advanced.state.rollout, appliedOnce: isAppliedOnce(snapshot, advanced) };
  const soakingSince = soaking ? soakFrom : advanced.state.soakingSince;
  const state = { ...advanced.state, rollout, healthySince, soakingSince, waitingSince, undecidedSince };
  const { lookUp } = kinds;
  if (undecidedSince !== undefined) {
    const requeueAt = waitEndsAt(before, undecidedSince, outstanding, snapshot.inventory, now);
    if (now < requeueAt) return { state, status: undefined, reads, lookUp, requeueAt };
  }
  return {
    state: { ...state, everDecided: before.everDecided || !decidedBySync },
    status: statusOf(snapshot, state, advanced, ruleInput, ruleResult),
    reads,
    lookUp,
    requeueAt: Math.min(changesAt, summary.graceEndsAt, kinds.changesAt),
  };
}

function ruleInputOf({ inventory, summary, syncWatch }: SyncSnapshot, advanced: Advanced): RuleInput {
  const { state, prior, progress, group, groupFresh, criteria } = advanced;
  const { counts } = summary;
  const blind = [syncWatch, inventory.watch].find((watch) => watch?.state === "blind");
  return {
    progress,
    group,
    shardProblem: inventory.group?.shardProblem,
    groupFresh,
    counts,
    watchFailure: blind ? `${blind.kind} cannot be watched: ${blind.problem}` : inventory.untracked,
    allFresh:
      summary.notFresh + summary.awaitingConfirmation.size === 0 &&
      !inventory.interrupted &&
      syncWatch?.state !== "broken",
    appliedOnce: criteria.appliedOnce,
    failuresUnrelated: counts.failed > 0 && counts.skipped > 0 && dependenciesLive(progress, summary),
    retriesFailure: prior?.reason === "Failed" && state.rollout.sameCommit && awaitsApplyFailing(summary),
    // Blocked is kept through the retries of an apply. A stall is not retried, so its Blocked ends when the stall does.
    prior: prior && reportsStall(prior.summary) ? undefined : prior?.reason,
  };
}

/** A short wait for reads does not restart the soak. An object that is in progress or not applied does. */
function healthySinceOf(
  { healthySince }: RolloutState,
  { reason }: RuleResult,
  { counts, progress }: RuleInput,
  now: number,
): number | undefined {
  if (reason === "Succeeded") return healthySince ?? now;
  const rollingOut = counts.progressing + counts.pending > 0 || progress.notReadyReason !== undefined;
  return rollingOut || !isWaiting(reason) ? undefined : healthySince;
}

/** Whether the reconciler has applied every object of the rollout, now or earlier. */
function isAppliedOnce({ sync, summary }: SyncSnapshot, { state, progress, group, groupFresh }: Advanced): boolean {
  const { pending, applyFailed, skipped, loading, watchFailing } = summary.counts;
  const unapplied = pending + applyFailed + skipped + loading + watchFailing;
  const allApplied = group === "disabled" || (group === "ready" && unapplied === 0 && summary.awaitingRead === 0);
  return state.rollout.appliedOnce || (sync !== undefined && progress.applySucceeded && groupFresh && allApplied);
}

function statusOf(
  { reference, inventory, summary, health }: SyncSnapshot,
  state: Advanced["state"],
  { progress, timing, annotationErrors }: Advanced,
  { group, watchFailure }: RuleInput,
  { reason, note, held = false }: RuleResult,
): SyncStatus {
  const { commit, generation, sameCommit, appliedOnce } = state.rollout;
  const reapplying = sameCommit && !progress.applySucceeded && !appliedOnce;
  const objectsMatter = progress.blocker
    ? progress.applyStopped && !inventory.untracked
    : !progress.deleting && !watchFailure && group !== "absent";
  const since = isWaiting(reason) && timing.deadline > 0 ? state.waitingSince : undefined;
  return {
    sync: reference,
    rollout: {
      commit,
      generation,
      startedAt: state.startedAt,
      reapplying,
      awaitingActuation: inventory.awaitingActuation,
    },
    reason,
    held,
    blocker: progress.blocker,
    note: notesOf(note, progress).join("; ") || undefined,
    inherited: health.inherited > 0,
    annotationErrors: health.annotationError ? [...annotationErrors, health.annotationError] : annotationErrors,
    counts: objectsMatter ? { ...summary.counts } : undefined,
    assumedKinds: objectsMatter ? [...summary.assumedKinds.keys()].sort() : [],
    deadline:
      since === undefined
        ? undefined
        : {
            since,
            longestInProgress: () => longestInProgress(summary.unhealthyObstacles, state.restoredClocks, since),
          },
    problems: (limit) => {
      // It is normal for an object not to be applied yet while the apply is running.
      const reported = progress.applyStopped ? summary.obstacles : summary.obstaclesBesidesPending;
      const obstacles = Array.from(objectsMatter ? reported : [], (member) => ({
        member,
        phase: summary.phaseOf(member),
      }));
      return problemsOf(obstacles, commit, limit);
    },
  };
}

/** The reason's own note, and then what Config Sync reports that does not stand in the way. */
function notesOf(note: string | undefined, { blocker, unknownKinds, notes = [] }: Advanced["progress"]): string[] {
  const awaited = unknownKinds && `${describeUnknownKinds(unknownKinds.kinds)} yet`;
  return (blocker ? [note] : [note, awaited, ...notes]).flatMap((each) => each || []);
}
