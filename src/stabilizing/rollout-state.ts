// What `evaluate` remembers about a sync from one call to the next, and the part of it that needs no counts.
import { commitOf, lastSyncedCommitOf } from "../configsync/sync.ts";
import type { ReadRequest } from "../inventory/snapshot.ts";
import type { ApplyProgress } from "./apply-progress.ts";
import { isAbout, type Stabilizing } from "./condition.ts";
import { NO_RESTORED_CLOCKS, restoreObjectClocks, type RestoredClocks } from "./deadline-clock.ts";
import { evidenceOf, groupStateOf } from "./evidence.ts";
import { phaseUnder, type SummaryCriteria } from "./rollout-summary.ts";
import { observeGroup, observeSync, startRollout, type Rollout } from "./rollout.ts";
import type { GroupState } from "./rule.ts";
import type { SyncInput } from "./snapshot.ts";
import { timingOf, type Timing } from "./timing.ts";

/** Plain data. Each function here and in `evaluate` returns a new state, and leaves the old one as it was. */
export interface RolloutState {
  /** Undefined until the first evaluation. */
  readonly rollout: Rollout | undefined;
  /** When this rollout was first evaluated. */
  readonly startedAt: number;
  /** Whether it had already Succeeded then, as after a restart. */
  readonly succeededBefore: boolean;
  /** Since when it has been Pending or InProgress. */
  readonly waitingSince: number | undefined;
  /** Since when all of its objects have been Current. */
  readonly healthySince: number | undefined;
  /** When the soak began, until the reads that end it have been asked for. */
  readonly soakingSince: number | undefined;

  // The rest outlives a rollout.
  /** Since when the status has been held back, as for reads. */
  readonly undecidedSince: number | undefined;
  /** Whether some status has been given that took the objects into account. */
  readonly everDecided: boolean;
  /** The condition that was stored when we started. It is dropped once `restoredClocks` has been made from it. */
  readonly storedAtStart: Stabilizing | undefined;
  readonly restoredClocks: RestoredClocks;
}

/** The state, brought up to date with the sync and its group, and what follows from them. */
export interface Advanced {
  readonly state: RolloutState & { readonly rollout: Rollout };
  /** The previous condition, if it is about this rollout. */
  readonly prior: Stabilizing | undefined;
  readonly progress: ApplyProgress;
  readonly group: GroupState;
  /** Whether the group was read after the latest step of the apply. */
  readonly groupFresh: boolean;
  readonly timing: Timing;
  readonly annotationErrors: readonly string[];
  /** How the objects must be counted for `evaluate`. The caller keeps the counts, so that they are incremental. */
  readonly criteria: SummaryCriteria;
  readonly reads: readonly ReadRequest[];
}

export function initialState(stored: Stabilizing | undefined): RolloutState {
  return {
    rollout: undefined,
    startedAt: 0,
    succeededBefore: false,
    waitingSince: undefined,
    healthySince: undefined,
    soakingSince: undefined,
    undecidedSince: undefined,
    everDecided: false,
    storedAtStart: stored,
    restoredClocks: NO_RESTORED_CLOCKS,
  };
}

/** Records a version of the group. The reconciler may reset the actuations and set them again between evaluations. */
export function withGroupChange(input: Pick<SyncInput, "sync" | "inventory">, state: RolloutState): RolloutState {
  const { sync, inventory } = input;
  if (!sync || !isPresentRollout(state.rollout, input)) return state;
  return { ...state, rollout: observeGroup(state.rollout, sync, inventory) };
}

/** The first step of an evaluation, which needs no counts. */
export function advance(input: SyncInput, before: RolloutState, now: number): Advanced {
  const { sync, inventory, previous, select } = input;
  const started = withPresentRollout(input, before, now);
  const observed = observeSync(started.rollout, sync, input.syncObservedSeq, inventory, select !== undefined);
  const { progress, reads } = observed;
  const prior = previous && isAbout(previous, observed.rollout) ? previous : undefined;
  const { timing, annotationErrors } = timingOf(sync?.timing ?? {}, input.timing);
  // A watch may be late, so everything is read again when a soak ends, as after a step of the apply.
  const soakEnded = now >= (started.soakingSince ?? Infinity) + timing.soak;
  const rollout = {
    ...observed.rollout,
    appliedOnce: wasAppliedOnce(input, observed.rollout, progress, prior),
    stepSeq: soakEnded ? input.seq : observed.rollout.stepSeq,
  };

  const group = groupStateOf(inventory.group, rollout.commit);
  const groupFresh = !inventory.loading && inventory.readSeq > rollout.stepSeq;
  const evidence = evidenceOf(rollout, progress, group, inventory);

  let { storedAtStart, restoredClocks } = started;
  if (storedAtStart && !inventory.loading) {
    const phaseCriteria = { select, ...evidence };
    if (inventory.members.every((member) => member.objectStatus ?? phaseUnder(phaseCriteria, member) !== "loading")) {
      restoredClocks = restoreObjectClocks(inventory.members, storedAtStart, isAbout(storedAtStart, rollout));
      storedAtStart = undefined;
    }
  }

  // The spread comes last because V8 is many times slower at adding new fields after one.
  const criteria: SummaryCriteria = {
    select,
    generation: rollout.generation,
    startedAt: started.startedAt,
    succeededBefore: started.succeededBefore,
    specApplied: evidence.appliedOnce || (progress.applySucceeded && groupFresh && group === "ready"),
    grace: timing.grace,
    restoredClocks,
    ...evidence,
  };
  const soakingSince = soakEnded ? undefined : started.soakingSince;
  const state = { ...started, rollout, soakingSince, storedAtStart, restoredClocks };
  return { state, prior, progress, group, groupFresh, timing, annotationErrors, criteria, reads };
}

function presentCommit({ sync, inventory }: Pick<SyncInput, "sync" | "inventory">): string {
  const annotation = inventory.group?.sourceCommit ?? "";
  return sync ? commitOf(sync, annotation) : annotation;
}

function isPresentRollout(
  rollout: Rollout | undefined,
  input: Pick<SyncInput, "sync" | "inventory">,
): rollout is Rollout {
  return rollout?.commit === presentCommit(input) && rollout.generation === (input.sync?.generation ?? 0);
}

/** Starts a new rollout, with new clocks, if the commit or the generation has changed. */
function withPresentRollout(input: SyncInput, state: RolloutState, now: number): Advanced["state"] {
  const { sync, previous } = input;
  if (isPresentRollout(state.rollout, input)) return { ...state, rollout: state.rollout };
  const rollout = startRollout(presentCommit(input), sync, sync && state.rollout, previous ?? sync?.stabilizing);
  const succeededBefore = previous?.reason === "Succeeded" && isAbout(previous, rollout);
  return {
    ...state,
    rollout,
    startedAt: now,
    succeededBefore,
    waitingSince: undefined,
    healthySince: undefined,
    soakingSince: undefined,
  };
}

/** After a restart, the stored condition can show that the rollout was applied, even in the middle of a re-sync. */
function wasAppliedOnce(
  { sync }: SyncInput,
  { appliedOnce, commit, sameCommit }: Rollout,
  progress: ApplyProgress,
  prior: Stabilizing | undefined,
): boolean {
  if (appliedOnce || !sync) return appliedOnce;
  const synced = lastSyncedCommitOf(sync) === commit;
  if (prior?.reason === "Succeeded") return synced || !progress.syncing;
  return (prior?.reason === "Failed" || prior?.reason === "Unobservable") && synced && !sameCommit;
}
