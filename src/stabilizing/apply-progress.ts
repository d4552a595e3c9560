import { asObject, asString } from "../util/json.ts";
import { errorsOf, reportedWhen, type Errors } from "./sync-errors.ts";
import { conditionOf, isObserved, isSyncing, reportOf, type Sync } from "./sync.ts";

/** How far the reconciler has come with a rollout, by the sync alone. */
export interface ApplyProgress {
  /** Why the commit cannot be applied. */
  readonly blocker?: string;
  readonly deleting?: boolean;
  /** Why nothing that the reconciler has said can be taken to be about this rollout yet. */
  readonly notReadyReason?: string;
  /** An apply is under way. */
  readonly syncing: boolean;
  /** An apply of this commit has ended, well or not, so the group's actuations are this commit's. */
  readonly applyStopped: boolean;
  /** It ended with nothing left to retry. */
  readonly applySucceeded: boolean;
  /** It ended with objects held back until another is ready. */
  readonly awaitsDependency?: boolean;
  /** Those others, by the applier's names for them. */
  readonly dependencies?: readonly string[];
}

export interface ProgressInput {
  readonly commit: string;
  /** Whether the rollout applies a commit again under a new spec, so that the sync's status may be the old spec's. */
  readonly sameCommit: boolean;
  /** Whether the reconciler is known to have run since the spec changed. */
  readonly reapplied: boolean;
  /** Whether some actuation in the group is Pending. */
  readonly awaitingActuation: boolean;
  /** Whether only some of the objects are judged. */
  readonly partial: boolean;
}

export const STALLED = "the sync is stalled";
const UNAPPLIED = "the new spec has not been applied yet";

export function progressOf(sync: Sync, input: ProgressInput): ApplyProgress {
  const { commit, sameCommit } = input;
  const syncing = isSyncing(sync);
  const stopped = { syncing, applyStopped: false, applySucceeded: false };
  const reasonOf = (type: string): string | undefined => {
    const condition = conditionOf(sync, type);
    return condition?.status === "True" ? asString(condition.message) || asString(condition.reason) : undefined;
  };

  const finalizer = reasonOf("ReconcilerFinalizerFailure");
  if (finalizer !== undefined) return { ...stopped, blocker: `the sync's finalizer failed: ${finalizer}` };
  if (sync.deleting) return { ...stopped, deleting: true };

  const observed = isObserved(sync);
  const stalled = reasonOf("Stalled");
  if (stalled !== undefined && (observed || !sameCommit)) return { ...stopped, blocker: `${STALLED}: ${stalled}` };

  const reported = reportOf(sync) !== undefined;
  let notReadyReason: string | undefined;
  if (!observed) notReadyReason = "the sync's new spec has not been observed yet";
  else if (reasonOf("Reconciling") !== undefined) notReadyReason = "the reconciler is starting";
  else if (sameCommit && !reported && !input.reapplied) notReadyReason = UNAPPLIED;

  const errorsIn = (part: Sync): Errors => errorsOf(part, commit, input.partial);
  const changedAt = sync.specChangedAt ?? 0;
  // Under the same commit, errors are the old spec's until a new apply has ended, or the new spec has failed before one.
  let errors = sameCommit && (notReadyReason || syncing) ? {} : errorsIn(sync);
  if (notReadyReason === UNAPPLIED) errors = errorsIn(reportedWhen(sync, (time = 0) => time > changedAt));
  else if (sameCommit && !reported && (errors.fatal ?? errors.passing)) {
    // Without Syncing, only their time shows that they have stayed through the start of the new apply.
    errors = errorsIn(reportedWhen(sync, (time = Infinity) => time >= changedAt));
    if (!(errors.fatal ?? errors.passing)) return stopped;
  }
  if (errors.fatal) return { ...stopped, blocker: errors.fatal, applyStopped: errors.inApply === true && !syncing };
  if (errors.passing === "rendering") notReadyReason ??= "rendering is being turned on or off";
  if (notReadyReason) return { ...stopped, notReadyReason };

  const applied = asString(asObject(sync.status.sync).commit);
  const applyStopped = commit !== "" && !syncing && (applied === commit || (reported && applied === ""));
  const recorded = reported || (sync.status.lastSyncedCommit === commit && !input.awaitingActuation);
  const awaitsDependency = errors.passing === "dependency";
  const { dependencies } = errors;
  return {
    syncing,
    applyStopped,
    awaitsDependency,
    dependencies,
    applySucceeded: applyStopped && recorded && !awaitsDependency,
  };
}

/** A group with no sync is all there is to go by. */
export function progressOfGroup(awaitingActuation: boolean): ApplyProgress {
  return { syncing: false, applyStopped: true, applySucceeded: !awaitingActuation };
}
