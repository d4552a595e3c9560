import { excerptOf } from "../../configsync/error-text.ts";
import { describeUnknownKinds, errorsAt, type SyncErrors } from "../../configsync/errors.ts";
import {
  commitOf,
  conditionOf,
  isStartingAgain,
  isSyncing,
  type SyncResource,
  lastSyncedCommitOf,
  parseSyncResource,
  stageOf,
} from "../../configsync/sync.ts";
import type { JsonObject } from "../../util/json.ts";
import { conditionField, describe, findCondition } from "../conditions.ts";
import { checkObserved } from "../generation.ts";
import { MESSAGE_LIMIT, resultOf, sharedCurrent } from "../results.ts";
import type { Result, Status } from "../verdict.ts";

const SYNCED = sharedCurrent("bundled", "synced", "status.lastSyncedCommit");

const CONDITIONS: readonly (readonly [string, Status])[] = [
  // Config Sync sets Reconciling together with Stalled, so Stalled must be checked first.
  ["Stalled", "Failed"],
  ["ReconcilerFinalizerFailure", "Failed"],
  ["Reconciling", "InProgress"],
];

export function isSync(key: string): boolean {
  return key === "configsync.gke.io/RootSync" || key === "configsync.gke.io/RepoSync";
}

/** A RootSync or RepoSync in an inventory. `Stabilizing` is never read, since it may be derived from this result. */
export function computeSync(object: JsonObject): Result {
  const unobserved = checkObserved(object, "bundled");
  if (unobserved) return unobserved;
  for (const [type, status] of CONDITIONS) {
    const condition = findCondition(object, type);
    if (condition?.status !== "True") continue;
    return resultOf(status, "bundled", excerptOf(describe(condition), MESSAGE_LIMIT), conditionField(type));
  }

  const sync = parseSyncResource(object.kind === "RootSync" ? "RootSync" : "RepoSync", object);
  const commit = commitOf(sync) || stageOf(sync, "source").commit;
  const errors = errorsAt(sync, commit);
  const worst = errors.find(({ type }) => type === "fatal") ?? errors.find(({ type }) => type !== "note");
  if (worst)
    return resultOf(worst.type === "fatal" ? "Failed" : "InProgress", "bundled", describeErrors(worst), fieldOf(worst));
  const [noted] = errors;
  if (noted && isAppliedWithNotes(sync, commit))
    return resultOf("Current", "bundled", `synced; ${noted.notes.join("; ")}`, fieldOf(noted));

  // Syncing also turns True for each periodic re-sync, which must not make the sync that lists this one InProgress.
  const synced = lastSyncedCommitOf(sync) ?? "";
  const idle = conditionOf(sync, "Syncing")?.status === "False" && !isSyncing(sync);
  if (commit === "" ? synced !== "" : synced === commit || (synced === "" && idle)) return SYNCED;
  const message = commit === "" ? "it has not fetched a commit yet" : `syncing ${commit.slice(0, 12)}`;
  return resultOf("InProgress", "bundled", message, SYNCED.field);
}

/** A note keeps `lastSyncedCommit` where it was, and makes the reconciler retry a commit that it has applied. */
function isAppliedWithNotes(sync: SyncResource, commit: string): boolean {
  if (lastSyncedCommitOf(sync) === commit) return true;
  return stageOf(sync, "sync").commit === commit && (!isSyncing(sync) || isStartingAgain(sync));
}

function describeErrors({ stage, type, message, kinds }: SyncErrors): string {
  if (type === "unknownKind") return describeUnknownKinds(kinds);
  const heading = `${stage} error`;
  return message ? `${heading}: ${excerptOf(message, MESSAGE_LIMIT - `${heading}: `.length)}` : heading;
}

function fieldOf({ stage }: SyncErrors): string {
  return stage === "Syncing" ? conditionField(stage) : `status.${stage}.errors`;
}
