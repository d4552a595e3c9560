// What a status waits for, such as direct reads, and for how long.
import { currentSyncingCondition } from "../configsync/sync.ts";
import type { InventorySnapshot, Member, ReadRequest } from "../inventory/snapshot.ts";
import { WATCH_UNAVAILABLE_AFTER } from "../kube/cache/watch-health.ts";
import type { Reason } from "./condition.ts";
import type { Advanced, RolloutState } from "./rollout-state.ts";
import type { SyncSnapshot } from "./snapshot.ts";

/** How long a status waits for reads. After that it is given without them, and so cannot enter a terminal reason. */
const READ_TIMEOUT = 1000;

/** Whether the sync's own status decides the condition, so that no read is worth waiting for. */
export function isDecidedBySync({ progress, prior }: Advanced): boolean {
  // The first report of a failed apply does wait, so that it can name the objects that failed.
  if (progress.blocker) return !progress.applyStopped || prior?.reason === "Blocked";
  // With no condition about this rollout, the stored one may be a Succeeded from before the spec changed.
  return progress.deleting === true || (progress.notReadyReason !== undefined && !prior);
}

/** The reads that a terminal reason needs, and whether any read or first list has yet to return. */
export function readsFor(
  { inventory, summary }: SyncSnapshot,
  { state, progress, groupFresh, criteria: { freshAfter } }: Advanced,
  reason: Reason,
): { reads: ReadRequest[]; outstanding: boolean } {
  if (inventory.untracked) return { reads: [], outstanding: false };
  const { counts, unconfirmed, inProgressBeforeRollout } = summary;
  const readEverything = progress.applyStopped || reason === "TimedOut";
  const failing = counts.failed + counts.applyFailed + counts.skipped + unconfirmed.size + inProgressBeforeRollout.size;
  const readGroup = (readEverything || failing > 0) && !groupFresh && inventory.watch.state !== "blind";

  const candidates =
    readEverything && summary.awaitingRead > 0 ? summary.members : [...unconfirmed, ...inProgressBeforeRollout];
  const isReadable = (member: Member): boolean =>
    member.watchState !== "broken" && member.watchState !== "blind" && summary.phaseOf(member) !== "uncounted";
  const stale = candidates.filter((member) => member.readSeq <= freshAfter && isReadable(member));

  const reads: ReadRequest[] = [];
  if (readGroup) reads.push({ type: "group", after: state.rollout.stepSeq });
  if (stale.length > 0) reads.push({ type: "objects", members: stale, after: freshAfter });
  const confirming = stale.length + summary.awaitingConfirmation.size > 0;
  const outstanding =
    confirming ||
    (readGroup && !inventory.interrupted) ||
    inventory.loading ||
    counts.loading > 0 ||
    candidates.some((member) => member.watchState === "starting" && isReadable(member));
  return { reads, outstanding };
}

/** Whether the group shows a step of the reconciler that the sync is about to show too. */
export function awaitsSyncUpdate(
  { sync }: SyncSnapshot,
  { prior, progress, group }: Advanced,
  reason: Reason,
): boolean {
  // A failed actuation reaches the group just before its error reaches the sync. A write of ours in between could make
  // the reconciler's own write conflict.
  if (progress.syncing) return reason === "Blocked" && prior?.reason !== "Blocked" && !progress.blocker;
  // A re-sync sets Syncing before it changes the group's spec, but the group's watch may be the faster of the two.
  const publishesSyncing = sync !== undefined && currentSyncingCondition(sync) !== undefined;
  return publishesSyncing && group === "awaitingReconciler" && prior?.reason === "Succeeded" && reason === "Pending";
}

/**
 * When a status that has been held back since `undecidedSince` is given anyway. The first one waits for the first
 * lists for as long as they keep arriving, so that a start costs at most one write.
 */
export function waitEndsAt(
  { everDecided }: RolloutState,
  undecidedSince: number,
  readsOutstanding: boolean,
  { members }: InventorySnapshot,
  now: number,
): number {
  if (everDecided || !readsOutstanding) return undecidedSince + READ_TIMEOUT;
  const limit = undecidedSince + WATCH_UNAVAILABLE_AFTER;
  return now >= limit && members.some(({ watchState }) => watchState === "starting") ? now + READ_TIMEOUT : limit;
}
