import type { Group } from "../configsync/group.ts";
import {
  conditionOf,
  currentSyncingCondition,
  isObserved,
  isSyncing,
  lastSyncedCommitOf,
  predatesSpec,
  stageOf,
  STAGES,
  type SyncResource,
} from "../configsync/sync.ts";
import type { InventorySnapshot, ReadRequest } from "../inventory/snapshot.ts";
import type { Seq } from "../kube/cache/sequence.ts";
import { progressOf, progressOfGroup, type ApplyProgress } from "./apply-progress.ts";
import { isAbout, type Stabilizing } from "./condition.ts";

/** One commit under one generation of a sync, and what is known so far about its apply. */
export interface Rollout {
  readonly commit: string;
  readonly generation: number;
  /** The commit was applied before, under another spec. Its tokens, and the sync's status from then, prove nothing. */
  readonly sameCommit: boolean;
  /** The reconciler has applied all of it once, so a later apply is only a re-sync. */
  readonly appliedOnce: boolean;
  readonly specChangedAt: number | undefined;
  /** Whether we were watching when the spec changed, and so would also see the apply that follows. */
  readonly sawSpecChange: boolean;
  /** When a reconciler last wrote the group, or 0. It is remembered, since our own write can erase it from the group. */
  readonly groupWrittenAt: number;
  /** Whether the condition that we found on the sync showed that this rollout's apply had begun. */
  readonly storedAsApplied: boolean;
  /** Whether some actuation has been seen to be Pending. */
  readonly sawPending: boolean;
  /** Identifies the latest step of the apply: its start or its end. */
  readonly step: string;
  /** When we received that step. A group or an object that was read before then may predate it. */
  readonly stepSeq: Seq;
  /** The group's actuations, as last read since the present apply began. */
  readonly lastActuations: { readonly changedSeq: Seq; readonly actuations: string } | undefined;
  /** Whether the apply that is under way is known to have reset the group's actuations. */
  readonly reset: boolean;
}

/** The reasons that a rollout gets only once its apply has begun. */
const AFTER_APPLY: readonly string[] = ["InProgress", "Failed", "Succeeded"];

type GroupSnapshot = Pick<InventorySnapshot, "group" | "awaitingActuation" | "changedSeq" | "readSeq">;

/** `previous` is the same sync's last rollout, if we saw one. `stored` is the condition that is on the sync. */
export function startRollout(
  commit: string,
  sync: SyncResource | undefined,
  previous: Pick<Rollout, "commit" | "groupWrittenAt"> | undefined,
  stored: Stabilizing | undefined,
): Rollout {
  const sawSpecChange = previous?.commit === commit;
  const generation = sync?.generation ?? 0;
  return {
    commit,
    generation,
    sameCommit: sawSpecChange || (sync !== undefined && repeatsCommit(commit, sync, stored)),
    appliedOnce: false,
    specChangedAt: sync?.specChangedAt,
    sawSpecChange,
    groupWrittenAt: previous?.groupWrittenAt ?? 0,
    storedAsApplied:
      stored !== undefined && isAbout(stored, { commit, generation }) && AFTER_APPLY.includes(stored.reason),
    sawPending: false,
    step: "",
    stepSeq: 0,
    lastActuations: undefined,
    reset: false,
  };
}

/** Updates a rollout from its sync, which was received at `observedSeq`, and from its group. */
export function observeSync(
  before: Rollout,
  sync: SyncResource | undefined,
  observedSeq: Seq,
  inventory: GroupSnapshot,
  partial: boolean,
): { rollout: Rollout; progress: ApplyProgress; reads: ReadRequest[] } {
  const { awaitingActuation } = inventory;
  if (!sync) return { rollout: before, progress: progressOfGroup(awaitingActuation), reads: [] };
  const step = stepOf(sync);
  const stepped =
    step === before.step ? before : { ...before, step, stepSeq: observedSeq, lastActuations: undefined, reset: false };
  const awaitsReset = isSyncing(sync) && isObserved(sync) && !stepped.reset && !stepped.appliedOnce;
  const rollout = observeGroup(stepped, sync, inventory);
  const { commit, sameCommit } = rollout;
  const reapplied =
    rollout.storedAsApplied || timesShowReapply(rollout, sync) || lacksTimes(rollout, sync, inventory.group);
  return {
    rollout,
    progress: progressOf(sync, { commit, sameCommit, reapplied, awaitingActuation, partial }),
    reads: awaitsReset ? [{ type: "group", after: rollout.stepSeq }] : [],
  };
}

/**
 * Updates a rollout from its group. A reconciler runs one apply at a time, so once it has said that it is syncing this
 * commit, any change to the actuations comes from this commit. A watch event may be late, though, so a change counts
 * only after the group has been read directly.
 */
export function observeGroup(before: Rollout, sync: SyncResource, inventory: GroupSnapshot): Rollout {
  const { group, awaitingActuation, changedSeq, readSeq } = inventory;
  const seen = awaitingActuation && !before.sawPending ? { ...before, sawPending: true } : before;
  const groupWrittenAt = group?.appliedAt ?? seen.groupWrittenAt;
  const rollout = groupWrittenAt === seen.groupWrittenAt ? seen : { ...seen, groupWrittenAt };
  const last = rollout.lastActuations;
  if (rollout.reset || !isSyncing(sync) || !isObserved(sync) || readSeq <= rollout.stepSeq) return rollout;
  if (last?.changedSeq === changedSeq || stepOf(sync) !== rollout.step) return rollout;

  const actuations = group?.items.map(({ actuation }) => actuation.slice(0, 2)).join("") ?? "";
  const changed = last !== undefined && last.actuations !== actuations;
  // While the group's spec is ahead of its status, it is the members that have changed, and not their actuations.
  const reset = group?.reconcilerObservedGeneration === true && (awaitingActuation || changed);
  return { ...rollout, reset, lastActuations: { changedSeq, actuations } };
}

/** Without a Syncing condition, only the times in `managedFields` tell the new spec's apply from the old one's. */
function timesShowReapply(rollout: Rollout, sync: SyncResource): boolean {
  const { groupWrittenAt } = rollout;
  const changedAt = rollout.specChangedAt ?? Infinity;
  if (Math.max(groupWrittenAt, stageOf(sync, "sync").updatedAt ?? 0) > changedAt) return true;
  // Those times are in whole seconds. A reconciler that had to be restarted cannot have applied within the same second.
  const restarted = conditionOf(sync, "Reconciling") !== undefined;
  return groupWrittenAt === changedAt && !restarted && (rollout.sawPending || !rollout.sawSpecChange);
}

/**
 * Whether `managedFields` will never tell. That does not follow from a group with no time under stock Config Sync: up to
 * 1.20 it owns no field of an empty group, nor of one whose entries we have written since.
 */
function lacksTimes({ specChangedAt }: Rollout, sync: SyncResource, group: Group | undefined): boolean {
  return specChangedAt === undefined || (group !== undefined && group.appliedAt === undefined && !sync.stockWritten);
}

/** Whether a commit was applied under an earlier spec, for a sync whose last rollout we did not see. */
function repeatsCommit(commit: string, sync: SyncResource, stored: Stabilizing | undefined): boolean {
  const { generation } = sync;
  if (stored?.commit === commit) return !isAbout(stored, { commit, generation }) || stored.trailer.sameCommit === true;
  if (generation <= 1) return false;
  // Until the new spec is observed, the commit in the status is the old reconciler's.
  if (!isObserved(sync)) return true;
  if (currentSyncingCondition(sync)?.status === "False") return false;
  const triedBeforeChange = STAGES.some((stage) => stageOf(sync, stage).commit === commit && predatesSpec(sync, stage));
  return triedBeforeChange || lastSyncedCommitOf(sync) === commit;
}

/** A value that changes whenever an apply starts or stops, even if we missed the versions in between. */
function stepOf(sync: SyncResource): string {
  if (isSyncing(sync)) return `syncing ${isObserved(sync)}`;
  const syncing = conditionOf(sync, "Syncing");
  return JSON.stringify([
    stageOf(sync, "sync"),
    lastSyncedCommitOf(sync),
    syncing?.status,
    syncing?.updatedAt,
    conditionOf(sync, "Reconciling")?.status,
    isObserved(sync),
  ]);
}
