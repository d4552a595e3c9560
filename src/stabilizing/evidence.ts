import type { Group } from "../inventory/group.ts";
import type { GroupView } from "../inventory/group-view.ts";
import type { Progress } from "./progress.ts";
import type { Rollout } from "./rollout.ts";
import type { GroupState } from "./rule.ts";
import type { Yardstick } from "./standing.ts";
import { applierName } from "./sync-errors.ts";
import type { Tally } from "./tally.ts";

export function groupStateOf(group: Group | undefined, commit: string): GroupState {
  if (!group) return "absent";
  if (group.sourceCommit && group.sourceCommit !== commit) return "behind";
  if (group.statusDisabled) return "disabled";
  return group.inStep ? "ready" : "open";
}

/** What tokens and actuations prove, at this point of a rollout. */
export function yardstickOf(
  rollout: Pick<Rollout, "commit" | "sameCommit" | "completed" | "reset" | "since">,
  progress: Progress,
  state: GroupState,
  view: Pick<GroupView, "group" | "since">,
): Yardstick {
  const { commit, sameCommit } = rollout;
  // The inventory client resets the actuations before it moves the annotation.
  const annotated = commit !== "" && view.group?.sourceCommit === commit && !sameCommit;
  const stale = state !== "ready" || (sameCommit && progress.upheaval !== undefined);
  const ours = progress.ended || annotated || rollout.reset;
  // A re-sync opens the lock-step when it drops an object that was slow to be pruned.
  const resyncing = state === "open" && progress.syncing;
  return {
    commit,
    // Without actuations, tokens are all there is, and the end of the apply must stand in for them.
    tokensProve: state !== "behind" && (!sameCommit || (state === "disabled" && progress.ended)),
    actuations: stale ? "stale" : ours ? "ours" : "unproven",
    completed: rollout.completed && (state === "ready" || state === "disabled" || resyncing),
    since: Math.max(rollout.since, view.since),
  };
}

/** Whether the objects that the applier waits for are all in the group, and none of them has failed. */
export function dependenciesLive({ dependencies = [] }: Progress, tally: Tally): boolean {
  if (dependencies.length === 0) return false;
  const members = new Map(tally.members.map((member) => [applierName(member.item), member]));
  return dependencies.every((name) => {
    const member = members.get(name);
    return member !== undefined && tally.standingOf(member) !== "failed";
  });
}

/** Whether an object that awaits its apply is Failed or Terminating. */
export function awaitsApplyFailing(tally: Tally): boolean {
  return [...tally.obstacles].some((member) => {
    if (tally.standingOf(member) !== "pending" || member.item.strategy === "Delete") return false;
    return ["Failed", "Terminating"].includes(member.observation?.judgement.status ?? "");
  });
}
