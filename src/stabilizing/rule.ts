import type { ApplyProgress } from "./apply-progress.ts";
import type { Reason } from "./condition.ts";
import type { Counts } from "./object-phase.ts";

export type GroupState =
  | "absent"
  /** Its source-commit annotation names another commit. */
  | "behind"
  /** The reconciler has changed its spec, and has not written the matching status yet. */
  | "awaitingReconciler"
  | "disabled"
  | "ready";

export interface RuleInput {
  readonly progress: ApplyProgress;
  readonly group: GroupState;
  /** What is wrong with the group's shards. */
  readonly shardProblem?: string;
  /** Why the sync or the group itself cannot be watched, or why the group's objects are not tracked. */
  readonly watchFailure?: string;
  /** Whether the group was read no earlier than the latest step of the apply. */
  readonly groupFresh: boolean;
  readonly counts: Counts;
  /** Whether every object was read after the apply, and every watch is live. */
  readonly allFresh: boolean;
  /** Whether the rollout has been fully applied before, so that an apply under way is a re-sync. */
  readonly appliedOnce: boolean;
  /** Whether the failed objects are known to be other ones than those that a skipped apply waits for. */
  readonly failuresUnrelated?: boolean;
  /** Whether a retry under an unchanged commit has reset the actuation of an object that is still failing. */
  readonly retriesFailure?: boolean;
  /** The previous condition's reason, if it is about this rollout. */
  readonly prior?: string;
}

export interface RuleResult {
  readonly reason: Reason;
  /** What the objects alone do not explain. */
  readonly note?: string;
  /** The previous reason is kept, with its message, since nothing newer is known. */
  readonly held?: boolean;
}

const GROUP_OBSTACLES: Readonly<Partial<Record<GroupState, string>>> = {
  absent: "the sync has no ResourceGroup yet",
  behind: "the ResourceGroup still describes another commit",
  awaitingReconciler: "the reconciler has not written the ResourceGroup's status yet",
};

const UNFINISHED = "the reconciler has not finished this commit";

/** The table of reasons in docs/condition.md, without the soak and the deadline. */
export function decide(input: RuleInput): RuleResult {
  const { progress, counts, prior } = input;
  if (progress.blocker) return { reason: "Blocked", note: progress.blocker };
  if (progress.deleting) return { reason: "Pending", note: "the sync is being deleted" };
  if (input.groupFresh && (counts.applyFailed > 0 || (counts.skipped > 0 && !skipsAwaitDependency(input)))) {
    return { reason: "Blocked" };
  }
  if (prior === "Blocked" && isRetrying(input)) return { reason: "Blocked", held: true };
  if (input.watchFailure) return { reason: "Unobservable", note: input.watchFailure };

  const unread = counts.loading + counts.watchFailing > 0;
  if (counts.failed > 0 && input.groupFresh) return { reason: "Failed" };
  if (
    prior === "Failed" &&
    (counts.failed + counts.failedUnconfirmed + counts.missing > 0 || unread || input.retriesFailure)
  ) {
    return { reason: "Failed", held: true };
  }
  if (counts.progressing > 0) return { reason: "InProgress" };

  const obstacle = obstacleTo(input);
  if (obstacle !== undefined) return waiting(input, obstacle);
  if (input.group === "disabled") return { reason: "Unobservable", note: "the ResourceGroup's status is disabled" };
  if (counts.unknown > 0) return { reason: "Unobservable" };

  if (counts.failed + counts.failedUnconfirmed > 0) return waiting(input, "confirming a failure");
  // Hysteresis: keep Succeeded during a re-sync or a short watch outage.
  if (prior === "Succeeded" && input.appliedOnce) return { reason: "Succeeded", held: unread };
  if (prior === "Unobservable" && (unread || !progress.applySucceeded)) return { reason: "Unobservable", held: true };
  if (!progress.applySucceeded) return waiting(input, "the reconciler is applying this commit again");
  if (unread || !input.allFresh || !input.groupFresh)
    return waiting(input, "confirming that the objects are up to date");
  return { reason: "Succeeded" };
}

/** Why the commit is not fully applied: empty if the objects say why, and undefined if it is. */
function obstacleTo({ progress, group, shardProblem, counts, appliedOnce }: RuleInput): string | undefined {
  const structural = progress.notReadyReason ?? shardProblem ?? (appliedOnce ? undefined : GROUP_OBSTACLES[group]);
  if (structural) return structural;
  if (progress.awaitsDependency) return "some objects wait for one that they depend on";
  if (!progress.applySucceeded && !appliedOnce) {
    // The reconciler may be waiting for an object that it judges differently, or for one that we do not count.
    return isEveryObjectReady(counts) && !progress.unknownKinds
      ? `every object is ready, but ${UNFINISHED}`
      : UNFINISHED;
  }
  if (group !== "disabled" && counts.pending + counts.missing + counts.applyFailed + counts.skipped > 0) return "";
  return undefined;
}

function isEveryObjectReady({ ready, assumed, pruned, uncounted, ...others }: Counts): boolean {
  return ready + assumed > 0 && Object.values(others).every((count) => count === 0);
}

/** Pending, except that a rollout which is InProgress does not go back to Pending. */
function waiting({ prior }: RuleInput, note: string): RuleResult {
  return { reason: prior === "InProgress" ? "InProgress" : "Pending", note };
}

/** Whether skipped applies only wait for a dependency. A skipped object may not exist, so its annotations cannot tell. */
function skipsAwaitDependency({ progress, counts, failuresUnrelated = false }: RuleInput): boolean {
  return (counts.failed === 0 || failuresUnrelated) && (progress.awaitsDependency === true || counts.progressing > 0);
}

/** Whether the apply that was blocked is being retried, or has been retried and we have yet to read the result. */
function isRetrying({ progress, groupFresh, group, counts, watchFailure }: RuleInput): boolean {
  if (progress.notReadyReason) return false;
  if (progress.syncing) return true;
  if (watchFailure && progress.applySucceeded) return false;
  const unread = !groupFresh || counts.loading + counts.watchFailing + counts.failedUnconfirmed > 0;
  // An apply that only waits for a dependency or for a kind has no error left to retry.
  const unsettled = !progress.applySucceeded && !progress.awaitsDependency && !progress.unknownKinds;
  return progress.applyStopped && (unread || group === "awaitingReconciler" || unsettled);
}
