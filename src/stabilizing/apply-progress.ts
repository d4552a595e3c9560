import { excerptOf } from "../configsync/error-text.ts";
import { describeUnknownKinds, errorsAt, type GroupKind, type SyncErrors } from "../configsync/errors.ts";
import {
  currentSyncingCondition,
  isObserved,
  isSyncing,
  lastSyncedCommitOf,
  stageOf,
  trueCondition,
  type SyncResource,
} from "../configsync/sync.ts";

/** How far the reconciler has come with a rollout, according to the sync's own status. */
export interface ApplyProgress {
  /** Why the commit cannot be applied. */
  readonly blocker?: string;
  readonly deleting?: boolean;
  /** Why the sync's status cannot be taken to describe this rollout yet, such as a reconciler that is starting. */
  readonly notReadyReason?: string;
  /** An apply is under way. */
  readonly syncing: boolean;
  /** An apply of this commit has stopped, with or without errors, so the group's actuations belong to this commit. */
  readonly applyStopped: boolean;
  /** It stopped with nothing left to retry. */
  readonly applySucceeded: boolean;
  /** It stopped with some objects skipped until those that they depend on are ready. */
  readonly awaitsDependency?: boolean;
  /** The objects that they depend on, as the applier names them. */
  readonly dependencies?: readonly string[];
  /** What Config Sync reports that does not stand in the way, such as a fight. A retry does not change the text. */
  readonly notes?: readonly string[];
  /**
   * The kinds whose objects the reconciler leaves out, because the cluster does not serve them. The apply cannot succeed
   * meanwhile. The reconciler retries until they arrive, so `syncing` and `applyStopped` alternate while this stays set.
   */
  readonly unknownKinds?: {
    readonly kinds: readonly GroupKind[];
    /** The blocker, should they never arrive. */
    readonly message: string;
  };
}

export interface ProgressInput {
  readonly commit: string;
  /** Whether the rollout applies a commit again under a new spec. The sync's status may then be the old spec's. */
  readonly sameCommit: boolean;
  /** Whether the reconciler is known to have run since the spec changed. */
  readonly reapplied: boolean;
  /** Whether some actuation in the group is Pending. */
  readonly awaitingActuation: boolean;
  /** Whether only some of the objects count, as with `wait --only`. */
  readonly partial: boolean;
}

export const STALLED = "the sync is stalled";
export const APPLY_FAILED = "the apply failed";

/** A blocker's length. It is short enough that the condition's message need not shorten it again. */
const BLOCKER_LIMIT = 550;

const FAILURES: Readonly<Record<SyncErrors["stage"], string>> = {
  source: "the source cannot be read",
  rendering: "rendering failed",
  sync: APPLY_FAILED,
  Syncing: "the sync failed",
};

export function progressOf(sync: SyncResource, input: ProgressInput): ApplyProgress {
  const { commit, sameCommit } = input;
  const syncing = isSyncing(sync);
  const notApplied = { syncing, applyStopped: false, applySucceeded: false };

  const finalizer = trueCondition(sync, "ReconcilerFinalizerFailure");
  if (finalizer) return { ...notApplied, blocker: blockerOf("the sync's finalizer failed", finalizer.message) };
  if (sync.deleting) return { ...notApplied, deleting: true };

  const observed = isObserved(sync);
  const stalled = trueCondition(sync, "Stalled");
  if (stalled && (observed || !sameCommit)) return { ...notApplied, blocker: blockerOf(STALLED, stalled.message) };

  const reported = currentSyncingCondition(sync) !== undefined;
  const reconcilerReady = observed && !trueCondition(sync, "Reconciling");
  const awaitsReapply = reconcilerReady && sameCommit && !reported && !input.reapplied;
  let notReadyReason: string | undefined;
  if (!observed) notReadyReason = "the sync's new spec has not been observed yet";
  else if (!reconcilerReady) notReadyReason = "the reconciler is starting";
  else if (awaitsReapply) notReadyReason = "the new spec has not been applied yet";

  // When only some objects count, the errors of the apply may be about the others. Their actuations decide instead.
  const allReported = (when?: (time: number | undefined) => boolean): SyncErrors[] =>
    errorsAt(sync, commit, when).filter(({ stage }) => stage !== "sync" || !input.partial);
  const errorsReported: typeof allReported = (when) => allReported(when).filter(({ type }) => type !== "note");
  const changedAt = sync.specChangedAt ?? 0;
  // Under an unchanged commit, errors belong to the old spec until a new apply stops, unless they are newer than the spec.
  let errors = sameCommit && (notReadyReason || syncing) ? [] : errorsReported();
  if (awaitsReapply) errors = errorsReported((time = 0) => time > changedAt);
  else if (sameCommit && !reported && errors.length > 0) {
    // Without a Syncing condition, only their time shows whether they come from the new apply or were left by the old.
    // Stock Config Sync writes that condition with its errors, so those from the second of the change are the old spec's.
    errors = errorsReported((time = Infinity) => time > changedAt || (time === changedAt && !sync.stockWritten));
    if (errors.length === 0) return notApplied;
  }
  const fatal = errors.find(({ type }) => type === "fatal");
  if (fatal) return { ...notApplied, blocker: describeErrors(fatal), applyStopped: fatal.stage === "sync" && !syncing };
  const transient = errors.find(({ type }) => type === "transient");
  if (transient) notReadyReason ??= describeTransient(transient);
  if (notReadyReason) return { ...notApplied, notReadyReason };

  const applied = stageOf(sync, "sync").commit;
  const applyStopped = commit !== "" && !syncing && (applied === commit || (reported && applied === ""));
  // Even a note keeps lastSyncedCommit where it was.
  const noted = (): boolean => applied === commit && errorsAt(sync, commit).some(({ type }) => type === "note");
  const recorded = reported || ((lastSyncedCommitOf(sync) === commit || noted()) && !input.awaitingActuation);
  const dependencies = errors.find(({ type }) => type === "dependencyWait")?.dependencies;
  const awaitsDependency = dependencies !== undefined;
  // The parse comes before the apply, so under a new spec its errors count even while the apply runs.
  const parsed = sameCommit && syncing ? errorsReported((time = Infinity) => time >= changedAt) : errors;
  const kinds = parsed.find(({ type }) => type === "unknownKind")?.kinds;
  const unknownKinds = kinds && {
    kinds,
    message: `some objects cannot be applied: ${describeUnknownKinds(kinds)} (KNV1021)`,
  };
  const notes = allReported().flatMap((each) => each.notes);
  return {
    syncing,
    applyStopped,
    applySucceeded: applyStopped && recorded && !awaitsDependency && !unknownKinds,
    awaitsDependency,
    dependencies,
    notes: notes.length > 0 ? notes : undefined,
    unknownKinds,
  };
}

/** For a ResourceGroup that has no sync, such as kpt's, only the actuations show how far the apply has come. */
export function progressOfGroup(awaitingActuation: boolean): ApplyProgress {
  return { syncing: false, applyStopped: true, applySucceeded: !awaitingActuation };
}

function describeErrors({ stage, count, message }: SyncErrors): string {
  return blockerOf(`${FAILURES[stage]}${count > 1 ? ` with ${count} errors` : ""}`, message);
}

function blockerOf(failure: string, message: string): string {
  const excerpt = excerptOf(message, BLOCKER_LIMIT - `${failure}: `.length);
  return excerpt ? `${failure}: ${excerpt}` : failure;
}

function describeTransient({ stage, message }: SyncErrors): string {
  const toggled = stage === "rendering" && !message.includes("commit changed");
  return toggled ? "rendering is being turned on or off" : "the reconciler is reading the source again";
}
