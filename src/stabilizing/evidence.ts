import { applierName } from "../configsync/errors.ts";
import type { Group } from "../configsync/group.ts";
import type { InventorySnapshot } from "../inventory/snapshot.ts";
import type { ApplyProgress } from "./apply-progress.ts";
import type { ApplyEvidence } from "./object-phase.ts";
import type { SummaryView } from "./rollout-summary.ts";
import type { Rollout } from "./rollout.ts";
import type { GroupState } from "./rule.ts";

export function groupStateOf(group: Group | undefined, commit: string): GroupState {
  if (!group) return "absent";
  if (group.sourceCommit && group.sourceCommit !== commit) return "behind";
  if (group.statusDisabled) return "disabled";
  return group.reconcilerObservedGeneration ? "ready" : "awaitingReconciler";
}

/** What tokens and actuations prove, at this point of a rollout. */
export function evidenceOf(
  rollout: Pick<Rollout, "commit" | "sameCommit" | "appliedOnce" | "reset" | "stepSeq">,
  progress: ApplyProgress,
  state: GroupState,
  inventory: Pick<InventorySnapshot, "group" | "changedSeq">,
): ApplyEvidence {
  const { commit, sameCommit } = rollout;
  // The inventory client resets the actuations before it sets the annotation to the new commit.
  const annotated = commit !== "" && inventory.group?.sourceCommit === commit && !sameCommit;
  const stale = state !== "ready" || (sameCommit && progress.notReadyReason !== undefined);
  const ours = progress.applyStopped || annotated || rollout.reset;
  // A re-sync changes the group's spec when it drops an object that was slow to be pruned.
  const resyncing = state === "awaitingReconciler" && progress.syncing;
  return {
    commit,
    // With the group's status disabled there are no actuations, so the end of the apply takes their place.
    tokensProve: state !== "behind" && (!sameCommit || (state === "disabled" && progress.applyStopped)),
    actuations: stale ? "stale" : ours ? "ours" : "unproven",
    appliedOnce: rollout.appliedOnce && (state === "ready" || state === "disabled" || resyncing),
    freshAfter: Math.max(rollout.stepSeq, inventory.changedSeq),
  };
}

/** Whether the objects that the applier waits for are all in the group, and none of them has failed. */
export function dependenciesLive({ dependencies = [] }: ApplyProgress, summary: SummaryView): boolean {
  if (dependencies.length === 0) return false;
  const members = new Map(summary.members.map((member) => [applierName(member.item), member]));
  return dependencies.every((name) => {
    const member = members.get(name);
    return member !== undefined && summary.phaseOf(member) !== "failed";
  });
}

/** Whether an object that awaits its apply is Failed or Terminating. */
export function awaitsApplyFailing(summary: SummaryView): boolean {
  return [...summary.obstacles].some((member) => {
    if (summary.phaseOf(member) !== "pending" || member.item.strategy === "Delete") return false;
    return ["Failed", "Terminating"].includes(member.objectStatus?.result.status ?? "");
  });
}
