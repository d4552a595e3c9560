import type { Member } from "../inventory/snapshot.ts";
import type { ObjectStatus } from "../inventory/status-watcher/object-status.ts";
import type { Seq } from "../kube/cache/sequence.ts";

/** What one object means for a rollout, worst first. */
export const PHASES = [
  /** Its actuation failed. */
  "applyFailed",
  /** Its apply was skipped. */
  "skipped",
  /** It was applied and is Failed, Terminating or gone, or it was pruned and has come back. */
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
  /** Ready, but only because its status says nothing about its health. */
  "assumed",
  "pruned",
  /** Abandoned by the applier, or left out by `--only` or `--ignore`. */
  "uncounted",
] as const;

export type ObjectPhase = (typeof PHASES)[number];

/** The phases of objects that have gone wrong, and are not merely late. */
export const FAILURES: readonly ObjectPhase[] = ["applyFailed", "skipped", "failed", "missing"];

const OBSTACLES = ["applyFailed", "skipped", "failed", "missing", "progressing", "unknown", "pending"] as const;

/** Whether an object in this phase is known to be in the rollout's way. */
export function isObstacle(phase: ObjectPhase): phase is (typeof OBSTACLES)[number] {
  return (OBSTACLES as readonly ObjectPhase[]).includes(phase);
}

export type Counts = Readonly<Record<ObjectPhase, number>>;

/** What shows whether an object has been applied in this rollout. */
export interface ApplyEvidence {
  /** Empty if tokens are to be ignored. */
  readonly commit: string;
  /** Whether an object with the commit's token has been applied in this rollout. */
  readonly tokensProve: boolean;
  /**
   * ours: the group's actuations were written by this rollout.
   * unproven: they may be from the previous one.
   * stale: they are known to be from the previous one.
   */
  readonly actuations: "ours" | "unproven" | "stale";
  /** Whether the rollout has been fully applied before, so that a Pending actuation is only a re-sync. */
  readonly appliedOnce: boolean;
  /** An object whose read started after this point is fresh: it reflects the apply. */
  readonly freshAfter: Seq;
}

export function phaseOf(member: Member, evidence: ApplyEvidence): ObjectPhase {
  const { item, objectStatus } = member;
  const actuation = actuationOf(member, evidence);
  if (actuation === "Failed" && evidence.actuations === "ours") return "applyFailed";
  if (actuation === "Skipped" && item.strategy === "Delete") return "uncounted";
  if (!objectStatus) return member.watchState === "broken" ? "watchFailing" : "loading";

  const phase =
    item.strategy === "Delete"
      ? ofPruned(objectStatus, actuation, evidence)
      : ofApplied(member, objectStatus, evidence);
  const terminal = phase === "failed" || phase === "skipped";
  return terminal && (member.readSeq <= evidence.freshAfter || member.unconfirmed) ? "failedUnconfirmed" : phase;
}

/** Whether this rollout has applied an object. */
export function isApplied(
  member: Member,
  observed: ObjectStatus,
  evidence: Omit<ApplyEvidence, "freshAfter">,
): boolean {
  if (hasOtherToken(member, observed, evidence)) return false;
  return (
    isProvenByToken(member, observed, evidence) ||
    (evidence.actuations === "ours" && wasActedOn(actuationOf(member, evidence), observed)) ||
    (evidence.appliedOnce && observed.result.status !== "NotFound")
  );
}

/** Empty if it says nothing about this rollout. A subgroup's objects carry the tokens of another sync. */
export function tokenOf(
  { branch }: Member,
  { token }: ObjectStatus,
  { commit }: Pick<ApplyEvidence, "commit">,
): string {
  return commit && branch === undefined ? token : "";
}

function isProvenByToken(
  member: Member,
  observed: ObjectStatus,
  evidence: Pick<ApplyEvidence, "commit" | "tokensProve">,
): boolean {
  const token = tokenOf(member, observed, evidence);
  return token !== "" && token === evidence.commit && evidence.tokensProve;
}

function hasOtherToken(member: Member, observed: ObjectStatus, evidence: Pick<ApplyEvidence, "commit">): boolean {
  const token = tokenOf(member, observed, evidence);
  return token !== "" && token !== evidence.commit && !observed.ignoresMutation;
}

function actuationOf({ item, managed }: Member, { actuations }: Pick<ApplyEvidence, "actuations">): string {
  return actuations === "stale" ? "Pending" : item.actuation || (managed ? "Pending" : "Succeeded");
}

function wasActedOn(actuation: string, { ignoresMutation }: ObjectStatus): boolean {
  return actuation === "Succeeded" || (actuation === "Skipped" && ignoresMutation);
}

function ofApplied(member: Member, observed: ObjectStatus, evidence: ApplyEvidence): ObjectPhase {
  const { status, basis } = observed.result;
  const actuation = actuationOf(member, evidence);
  // A retry may skip an object that an earlier attempt applied, and that does not end its failure.
  if (status === "Failed" && isProvenByToken(member, observed, evidence)) return "failed";
  // An object that cannot be read may be one that ignores mutation.
  if (actuation === "Skipped" && !observed.ignoresMutation && evidence.actuations === "ours")
    return observed.uid === "" && status === "Unknown" ? "unknown" : "skipped";

  if (hasOtherToken(member, observed, evidence)) return "pending";
  if (!isApplied(member, observed, evidence)) {
    if (evidence.appliedOnce) return "missing";
    // InProgress is not a terminal reason, so an actuation that may be from the previous rollout is enough for it.
    return wasActedOn(actuation, observed) && status === "InProgress" ? "progressing" : "pending";
  }
  if (status === "Current") return basis === "assumed" ? "assumed" : "ready";
  if (status === "InProgress") return "progressing";
  return status === "Unknown" ? "unknown" : "failed";
}

function ofPruned(observed: ObjectStatus, actuation: string, evidence: ApplyEvidence): ObjectPhase {
  const { status, basis } = observed.result;
  if (basis === "ignored") return "uncounted";
  if (status === "Terminating" && evidence.actuations !== "stale") return "progressing";
  const deleted = actuation === "Succeeded" && (evidence.actuations === "ours" || evidence.appliedOnce);
  if (!deleted && !evidence.appliedOnce) return "pending";
  if (status === "NotFound") return "pruned";
  if (status === "Unknown" && observed.uid === "") return "unknown";
  return deleted ? "failed" : "uncounted";
}
