import type { Reason } from "./condition.ts";
import type { Progress } from "./progress.ts";
import type { Counts } from "./standing.ts";

export type GroupState =
  | "absent"
  /** Its source-commit annotation names another commit. */
  | "behind"
  /** Its spec is ahead of its status: the lock-step is open. */
  | "open"
  | "disabled"
  | "ready";

export interface Facts {
  readonly progress: Progress;
  readonly group: GroupState;
  /** Why the sync or the group itself cannot be watched. */
  readonly blindness?: string;
  /** Whether the group was read no earlier than the latest step of the apply. */
  readonly groupFresh: boolean;
  readonly counts: Counts;
  /** Whether everything that vouches for the rollout was read after the apply, and is being watched. */
  readonly sure: boolean;
  /** Whether the rollout has been fully applied before, so that an apply under way is a re-sync. */
  readonly completed: boolean;
  /** Whether the failed objects are known to be other ones than those that a skipped apply waits for. */
  readonly failuresUnrelated?: boolean;
  /** Whether a retry under an unchanged commit has reset the actuation of an object that is still failing. */
  readonly retriesFailure?: boolean;
  /** The reason that stands, if it is about this rollout. */
  readonly prior?: string;
}

export interface Ruling {
  readonly reason: Reason;
  /** What the objects alone do not explain. */
  readonly note?: string;
  /** The reason that stands is kept with its message, since nothing newer is known. */
  readonly held?: boolean;
}

const GROUP_OBSTACLES: Readonly<Partial<Record<GroupState, string>>> = {
  absent: "the sync has no ResourceGroup yet",
  behind: "the ResourceGroup still describes another commit",
  open: "the reconciler has not written the ResourceGroup's status yet",
};

/** The condition's table, but for what depends on the clock. */
export function decide(facts: Facts): Ruling {
  const { progress, counts, prior } = facts;
  if (progress.blocker) return { reason: "Blocked", note: progress.blocker };
  if (progress.deleting) return { reason: "Pending", note: "the sync is being deleted" };
  if (facts.groupFresh && (counts.rejected > 0 || (counts.skipped > 0 && !skipsAwaitDependency(facts)))) {
    return { reason: "Blocked" };
  }
  if (prior === "Blocked" && isRetrying(facts)) return { reason: "Blocked", held: true };
  if (facts.blindness) return { reason: "Unobservable", note: facts.blindness };

  const unread = counts.loading + counts.unseen > 0;
  if (counts.failed > 0 && facts.groupFresh) return { reason: "Failed" };
  if (prior === "Failed" && (counts.failed + counts.suspect + counts.missing > 0 || unread || facts.retriesFailure)) {
    return { reason: "Failed", held: true };
  }
  if (counts.rolling > 0) return { reason: "InProgress" };

  const obstacle = obstacleTo(facts);
  if (obstacle !== undefined) return waiting(facts, obstacle);
  if (facts.group === "disabled") return { reason: "Unobservable", note: "the ResourceGroup's status is disabled" };
  if (counts.unknown > 0) return { reason: "Unobservable" };

  if (counts.failed + counts.suspect > 0) return waiting(facts, "confirming a failure");
  // Staying asks for less than entering: neither a re-sync nor a short gap in a watch unsettles what was proven.
  if (prior === "Succeeded" && facts.completed) return { reason: "Succeeded", held: unread };
  if (prior === "Unobservable" && (unread || !progress.finished)) return { reason: "Unobservable", held: true };
  if (!progress.finished) return waiting(facts, "the reconciler is applying this commit again");
  if (unread || !facts.sure || !facts.groupFresh) return waiting(facts, "confirming that the objects are up to date");
  return { reason: "Succeeded" };
}

/** Why the commit is not fully applied: empty if the objects say why, and undefined if it is. */
function obstacleTo({ progress, group, counts, completed }: Facts): string | undefined {
  const structural = progress.upheaval ?? (completed ? undefined : GROUP_OBSTACLES[group]);
  if (structural) return structural;
  if (progress.awaitsDependency) return "some objects wait for one that they depend on";
  if (!progress.finished && !completed) return "the reconciler has not finished this commit";
  if (group !== "disabled" && counts.pending + counts.missing + counts.rejected + counts.skipped > 0) return "";
  return undefined;
}

/** Pending, except that InProgress holds until something other than Pending does. */
function waiting({ prior }: Facts, note: string): Ruling {
  return { reason: prior === "InProgress" ? "InProgress" : "Pending", note };
}

/** A skipped object may not exist, and so cannot say what it depends on. The sync's error does, if it has one. */
function skipsAwaitDependency({ progress, counts, failuresUnrelated = false }: Facts): boolean {
  return (counts.failed === 0 || failuresUnrelated) && (progress.awaitsDependency === true || counts.rolling > 0);
}

/** Whether the apply that was blocked is being tried again, or has been with a result that we have yet to read. */
function isRetrying({ progress, groupFresh, group, counts, blindness }: Facts): boolean {
  if (progress.upheaval) return false;
  if (progress.syncing) return true;
  if (blindness && progress.finished) return false;
  const unread = !groupFresh || counts.loading + counts.unseen + counts.suspect > 0;
  return progress.ended && (unread || group === "open" || (!progress.finished && !progress.awaitsDependency));
}
