import type { TrackedObject } from "../inventory/tracked-object.ts";
import type { ObjectStatus } from "../inventory/status-watcher/object-status.ts";
import type { Seq } from "../kube/cache/sequence.ts";

/** What one object means for a rollout. */
export const PHASES = [
  /** Its actuation failed. */
  "applyFailed",
  /** Its apply was skipped. */
  "skipped",
  /** Applied and Failed, Terminating or gone; or pruned and back. */
  "failed",
  /** It would be failed or skipped, but was read before the apply. */
  "failedUnconfirmed",
  /** Gone, while a re-sync is about to put it back. */
  "missing",
  /** Applied and InProgress, or pruned and Terminating. */
  "progressing",
  "unknown",
  /** Not yet applied, or pruned, for this rollout. */
  "pending",
  /** Not read yet. */
  "loading",
  /** Not read yet, and its watch is failing. */
  "watchFailing",
  "ready",
  /** Ready, but only because it gave nothing to judge by. */
  "assumed",
  "pruned",
  /** Abandoned, or not among the objects that are judged. */
  "uncounted",
] as const;

export type ObjectPhase = (typeof PHASES)[number];

const OBSTACLES = ["applyFailed", "skipped", "failed", "missing", "progressing", "unknown", "pending"] as const;

/** Whether an object with this standing is known to be in the rollout's way. */
export function isObstacle(phase: ObjectPhase): phase is (typeof OBSTACLES)[number] {
  return (OBSTACLES as readonly ObjectPhase[]).includes(phase);
}

export type Counts = Readonly<Record<ObjectPhase, number>>;

/** What is known of the rollout, against which each object is measured. */
export interface ApplyEvidence {
  /** Empty if tokens are not to be looked at. */
  readonly commit: string;
  /** Whether an object with the commit's token has been applied in this rollout. */
  readonly tokensProve: boolean;
  /** Whether the group's actuations are known to be this rollout's, may be the last one's, or surely are. */
  readonly actuations: "ours" | "unproven" | "stale";
  /** Whether the rollout has been fully applied before, so that a Pending actuation is only a re-sync. */
  readonly appliedOnce: boolean;
  /** An object read after this tick was read no earlier than the apply. */
  readonly freshAfter: Seq;
}

export type MemberFacts = Pick<
  TrackedObject,
  "item" | "branch" | "managed" | "objectStatus" | "watchState" | "readSeq"
>;

export function phaseOf(member: MemberFacts, evidence: ApplyEvidence): ObjectPhase {
  const { item, objectStatus } = member;
  const stated = item.actuation || (member.managed ? "Pending" : "Succeeded");
  const actuation = evidence.actuations === "stale" ? "Pending" : stated;
  if (actuation === "Failed" && evidence.actuations === "ours") return "applyFailed";
  if (actuation === "Skipped" && item.strategy === "Delete") return "uncounted";
  if (!objectStatus) return member.watchState === "broken" ? "watchFailing" : "loading";

  const judge = item.strategy === "Delete" ? ofPruned : ofApplied;
  const phase = judge(objectStatus, actuation, member.branch === undefined ? evidence : { ...evidence, commit: "" });
  const condemns = phase === "failed" || phase === "skipped";
  return condemns && member.readSeq <= evidence.freshAfter ? "failedUnconfirmed" : phase;
}

function ofApplied(seen: ObjectStatus, actuation: string, evidence: ApplyEvidence): ObjectPhase {
  const { status, basis } = seen.result;
  const ours = evidence.actuations === "ours";
  const leftAlone = actuation === "Skipped" && seen.ignoresMutation;
  // An object that cannot be seen may be one that ignores mutation.
  if (actuation === "Skipped" && !leftAlone && ours)
    return seen.uid === "" && status === "Unknown" ? "unknown" : "skipped";

  const token = evidence.commit ? seen.token : "";
  if (token && token !== evidence.commit && !seen.ignoresMutation) return "pending";
  const acted = actuation === "Succeeded" || leftAlone;
  const applied =
    (token !== "" && token === evidence.commit && evidence.tokensProve) ||
    (acted && ours) ||
    (evidence.appliedOnce && status !== "NotFound");
  if (!applied) {
    if (evidence.appliedOnce) return "missing";
    // InProgress ends nobody's pipeline, so it may rest on an actuation that is not proven to be this rollout's.
    return acted && status === "InProgress" ? "progressing" : "pending";
  }
  if (status === "Current") return basis === "assumed" ? "assumed" : "ready";
  if (status === "InProgress") return "progressing";
  return status === "Unknown" ? "unknown" : "failed";
}

function ofPruned(seen: ObjectStatus, actuation: string, evidence: ApplyEvidence): ObjectPhase {
  const { status, basis } = seen.result;
  if (basis === "ignored") return "uncounted";
  if (status === "Terminating" && evidence.actuations !== "stale") return "progressing";
  const deleted = actuation === "Succeeded" && (evidence.actuations === "ours" || evidence.appliedOnce);
  if (!deleted && !evidence.appliedOnce) return "pending";
  if (status === "NotFound") return "pruned";
  if (status === "Unknown" && seen.uid === "") return "unknown";
  return deleted ? "failed" : "uncounted";
}
