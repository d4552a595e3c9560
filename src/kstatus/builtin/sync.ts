import { asObject, asObjects, asString, type JsonObject } from "../../util/json.ts";
import { conditionField, conditionsOf, describe, findCondition } from "../conditions.ts";
import { checkObserved } from "../generation.ts";
import { resultOf, sharedCurrent } from "../results.ts";
import type { Result, Status } from "../verdict.ts";

const SYNCED = sharedCurrent("bundled", "synced", "status.lastSyncedCommit");

/** Published for a moment when rendering is turned on or off. */
const TRANSIENT_ERROR = "2016";

const CONDITIONS: readonly (readonly [string, Status])[] = [
  // Stalled comes together with Reconciling, and must win.
  ["Stalled", "Failed"],
  ["ReconcilerFinalizerFailure", "Failed"],
  ["Reconciling", "InProgress"],
];

export function isSync(key: string): boolean {
  return key === "configsync.gke.io/RootSync" || key === "configsync.gke.io/RepoSync";
}

/** A RootSync or RepoSync in an inventory. `Stabilizing` is never read, since it may be derived from this verdict. */
export function computeSync(object: JsonObject): Result {
  const unobserved = checkObserved(object, "bundled");
  if (unobserved) return unobserved;
  for (const [type, verdict] of CONDITIONS) {
    const condition = findCondition(object, type);
    if (condition?.status === "True") return resultOf(verdict, "bundled", describe(condition), conditionField(type));
  }

  const status = asObject(object.status);
  const syncing = conditionsOf(object).find(({ type }) => type === "Syncing");
  const commit = asString(syncing?.commit) || asString(asObject(status.source).commit);
  for (const stage of ["source", "rendering", "sync"]) {
    const section = asObject(status[stage]);
    // Errors of an older commit stay until the next apply ends. A failed fetch has no commit.
    if (section.commit ? commit !== "" && section.commit !== commit : stage === "sync" && commit !== "") continue;
    const errors = asObjects(section.errors);
    const error = errors.find(({ code }) => code !== TRANSIENT_ERROR) ?? errors[0];
    if (!error) continue;
    const verdict = error.code === TRANSIENT_ERROR ? "InProgress" : "Failed";
    return resultOf(verdict, "bundled", `${stage} error: ${asString(error.errorMessage)}`, `status.${stage}.errors`);
  }

  // Syncing turns True for each periodic re-sync too, which must not disturb the sync that lists this one.
  const synced = asString(status.lastSyncedCommit);
  if (commit === "" ? synced !== "" : synced === commit || (synced === "" && syncing?.status === "False"))
    return SYNCED;
  const message = commit === "" ? "it has not fetched a commit yet" : `syncing ${commit.slice(0, 12)}`;
  return resultOf("InProgress", "bundled", message, SYNCED.field);
}
