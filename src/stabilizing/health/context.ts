// What the health of one object depends on in its rollout.
import type { Change, ChangeHistory } from "../../inventory/status-watcher/change-history.ts";
import type { Member } from "../../inventory/snapshot.ts";
import type { ObjectStatus } from "../../inventory/status-watcher/object-status.ts";
import { CLOCK_UNCERTAINTY } from "../../kube/server-clock.ts";
import { startOfSecond } from "../../util/json.ts";
import { tokenOf, type ApplyEvidence } from "../object-phase.ts";

export interface HealthContext extends Omit<ApplyEvidence, "freshAfter"> {
  /** The rollout's commit and generation. */
  readonly rolloutKey: string;
  /** Whether the rollout applies a commit again under a new spec, so that its objects' tokens stay as they are. */
  readonly sameCommit: boolean;
  /** When the sync's spec last changed, or 0. */
  readonly specChangedAt: number;
  /** When the rollout was first evaluated. */
  readonly startedAt: number;
  /**
   * When its apply began and when it had ended, as far as we could tell when we first looked. These date an object
   * that has no token, and so is not written again by a commit that leaves it as it was.
   */
  readonly applyBeganAt: number;
  readonly applyEndedAt: number;
  /** Whether we were watching before it began. */
  readonly sawStart: boolean;
  /** Whether the reconciler is still working on its first whole apply. */
  readonly applying: boolean;
  /** Whether it has been Succeeded at some time. */
  readonly succeeded: boolean;
  readonly failAfter: number;
  /** With `--kstatus-only`, no status is amended. */
  readonly kstatusOnly: boolean;
  /** Whether timestamps may show that a clock has run out. Otherwise we must watch it run. */
  readonly backdate: boolean;
}

/** An object's token, or empty if that cannot show which rollout applied it. */
export function tellingTokenOf(member: Member, own: ObjectStatus, context: HealthContext): string {
  return context.sameCommit || own.ignoresMutation ? "" : tokenOf(member, own, context);
}

/** What this rollout changed in an object that it has applied, or may have. `token` is from `tellingTokenOf`. */
export function changeIn(history: ChangeHistory, token: string, context: HealthContext): Change {
  // An object's watch may be ahead of the sync's, and then only a token ties its change to this rollout.
  // The start of the apply is a timestamp, which our clock may be a little behind.
  const since = token === "" ? context.applyBeganAt - CLOCK_UNCERTAINTY : context.startedAt;
  if (history.templateChangedAt >= since) return "template";
  if (context.sameCommit && history.applyTimestamp > 0 && history.applyTimestamp < context.specChangedAt)
    return "nothing";
  const aboutThisRollout = !context.sawStart || history.firstSeenAt >= since || token !== "";
  const leftAlone = history.withToken === "unknown" && wasObservedBeforeApply(history, context);
  const change = aboutThisRollout && !leftAlone ? history.withToken : "nothing";
  return change === "nothing" && history.specChangedAt >= since ? "spec" : change;
}

/** Whether an object's controller had observed its spec before this rollout began, which then cannot have brought it. */
function wasObservedBeforeApply({ observedTimestamp, applyTimestamp }: ChangeHistory, context: HealthContext): boolean {
  // The object's own timestamp is not enough, since it also moves when the reconciler undoes another writer's change.
  return observedTimestamp > 0 && observedTimestamp < Math.min(applyTimestamp, startOfSecond(context.applyBeganAt));
}

/** When an object that is found applied had arrived. `token` is from `tellingTokenOf`. 0 says nothing. */
export function recordedArrivalOf(history: ChangeHistory | undefined, token: string, context: HealthContext): number {
  // A later write is no arrival: the reconciler may be undoing another writer's change, over and over.
  const own = history && history.appliedAt <= history.firstSeenAt ? history.appliedAt || history.firstSeenAt : 0;
  return token === "" || (history && mayPredateSpec(history, context)) ? Math.max(own, context.applyEndedAt) : own;
}

/** Whether an object was last applied no later than the second of the sync's last change of spec, and so perhaps before it. */
export function mayPredateSpec({ applyTimestamp }: ChangeHistory, { specChangedAt }: HealthContext): boolean {
  return applyTimestamp > 0 && applyTimestamp <= specChangedAt;
}

/** The start of the second in which this rollout applied an object, or 0. An earlier timestamp is from before the apply. */
export function applySecondOf({ applyTimestamp }: ChangeHistory, { sameCommit, specChangedAt }: HealthContext): number {
  return startOfSecond(Math.max(applyTimestamp, sameCommit ? specChangedAt : 0));
}
