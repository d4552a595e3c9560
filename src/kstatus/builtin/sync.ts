import { errorsAt } from "../../configsync/errors.ts";
import { commitOf, conditionOf, lastSyncedCommitOf, parseSyncResource, stageOf } from "../../configsync/sync.ts";
import type { JsonObject } from "../../util/json.ts";
import { conditionField, describe, findCondition } from "../conditions.ts";
import { checkObserved } from "../generation.ts";
import { resultOf, sharedCurrent } from "../results.ts";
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
    if (condition?.status === "True") return resultOf(status, "bundled", describe(condition), conditionField(type));
  }

  const sync = parseSyncResource(object.kind === "RootSync" ? "RootSync" : "RepoSync", object);
  const commit = commitOf(sync) || stageOf(sync, "source").commit;
  const errors = errorsAt(sync, commit);
  const worst = errors.find(({ type }) => type === "fatal") ?? errors[0];
  if (worst) {
    const { stage, type, message } = worst;
    const field = stage === "Syncing" ? conditionField(stage) : `status.${stage}.errors`;
    const text = `${stage} error${message && `: ${message}`}`;
    return resultOf(type === "fatal" ? "Failed" : "InProgress", "bundled", text, field);
  }

  // Syncing also turns True for each periodic re-sync, which must not make the sync that lists this one InProgress.
  const synced = lastSyncedCommitOf(sync) ?? "";
  const idle = conditionOf(sync, "Syncing")?.status === "False";
  if (commit === "" ? synced !== "" : synced === commit || (synced === "" && idle)) return SYNCED;
  const message = commit === "" ? "it has not fetched a commit yet" : `syncing ${commit.slice(0, 12)}`;
  return resultOf("InProgress", "bundled", message, SYNCED.field);
}
