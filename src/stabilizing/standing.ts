import type { Member } from "../inventory/member.ts";
import type { Observation } from "../inventory/objects/observation.ts";
import type { Tick } from "../kube/order.ts";

/** What one object means for a rollout. */
export const STANDINGS = [
  /** Its actuation failed. */
  "rejected",
  /** Its apply was skipped. */
  "skipped",
  /** Applied and Failed, Terminating or gone; or pruned and back. */
  "failed",
  /** It would be failed or skipped, but was read before the apply. */
  "suspect",
  /** Gone, while a re-sync is about to put it back. */
  "missing",
  /** Applied and InProgress, or pruned and Terminating. */
  "rolling",
  "unknown",
  /** Not yet applied, or pruned, for this rollout. */
  "pending",
  /** Not read yet. */
  "loading",
  /** Not read yet, and its watch is failing. */
  "unseen",
  "ready",
  /** Ready, but only because it gave nothing to judge by. */
  "assumed",
  "pruned",
  /** Abandoned, or not among the objects that are judged. */
  "uncounted",
] as const;

export type Standing = (typeof STANDINGS)[number];

const OBSTACLES = ["rejected", "skipped", "failed", "missing", "rolling", "unknown", "pending"] as const;

/** Whether an object with this standing is known to be in the rollout's way. */
export function isObstacle(standing: Standing): standing is (typeof OBSTACLES)[number] {
  return (OBSTACLES as readonly Standing[]).includes(standing);
}

export type Counts = Readonly<Record<Standing, number>>;

/** What is known of the rollout, against which each object is measured. */
export interface Yardstick {
  /** Empty if tokens are not to be looked at. */
  readonly commit: string;
  /** Whether an object with the commit's token has been applied in this rollout. */
  readonly tokensProve: boolean;
  /** Whether the group's actuations are known to be this rollout's, may be the last one's, or surely are. */
  readonly actuations: "ours" | "unproven" | "stale";
  /** Whether the rollout has been fully applied before, so that a Pending actuation is only a re-sync. */
  readonly completed: boolean;
  /** An object read after this tick was read no earlier than the apply. */
  readonly since: Tick;
}

export type MemberFacts = Pick<Member, "item" | "branch" | "managed" | "observation" | "sight" | "readAt">;

export function standingOf(member: MemberFacts, yardstick: Yardstick): Standing {
  const { item, observation } = member;
  const stated = item.actuation || (member.managed ? "Pending" : "Succeeded");
  const actuation = yardstick.actuations === "stale" ? "Pending" : stated;
  if (actuation === "Failed" && yardstick.actuations === "ours") return "rejected";
  if (actuation === "Skipped" && item.strategy === "Delete") return "uncounted";
  if (!observation) return member.sight === "broken" ? "unseen" : "loading";

  const judge = item.strategy === "Delete" ? ofPruned : ofApplied;
  const standing = judge(
    observation,
    actuation,
    member.branch === undefined ? yardstick : { ...yardstick, commit: "" },
  );
  const condemns = standing === "failed" || standing === "skipped";
  return condemns && member.readAt <= yardstick.since ? "suspect" : standing;
}

function ofApplied(seen: Observation, actuation: string, yardstick: Yardstick): Standing {
  const { status, basis } = seen.judgement;
  const ours = yardstick.actuations === "ours";
  const leftAlone = actuation === "Skipped" && seen.ignoresMutation;
  // An object that cannot be seen may be one that ignores mutation.
  if (actuation === "Skipped" && !leftAlone && ours)
    return seen.uid === "" && status === "Unknown" ? "unknown" : "skipped";

  const token = yardstick.commit ? seen.token : "";
  if (token && token !== yardstick.commit && !seen.ignoresMutation) return "pending";
  const acted = actuation === "Succeeded" || leftAlone;
  const applied =
    (token !== "" && token === yardstick.commit && yardstick.tokensProve) ||
    (acted && ours) ||
    (yardstick.completed && status !== "NotFound");
  if (!applied) {
    if (yardstick.completed) return "missing";
    // InProgress ends nobody's pipeline, so it may rest on an actuation that is not proven to be this rollout's.
    return acted && status === "InProgress" ? "rolling" : "pending";
  }
  if (status === "Current") return basis === "assumed" ? "assumed" : "ready";
  if (status === "InProgress") return "rolling";
  return status === "Unknown" ? "unknown" : "failed";
}

function ofPruned(seen: Observation, actuation: string, yardstick: Yardstick): Standing {
  const { status, basis } = seen.judgement;
  if (basis === "ignored") return "uncounted";
  if (status === "Terminating" && yardstick.actuations !== "stale") return "rolling";
  const deleted = actuation === "Succeeded" && (yardstick.actuations === "ours" || yardstick.completed);
  if (!deleted && !yardstick.completed) return "pending";
  if (status === "NotFound") return "pruned";
  if (status === "Unknown" && seen.uid === "") return "unknown";
  return deleted ? "failed" : "uncounted";
}
