// What nomos tells of a sync: where it reads from, how far it has come, and its errors.
import { conditionOf, isObserved, isSyncing, type Sync } from "../../stabilizing/sync.ts";
import { asObject, asObjects, asString, asTime } from "../../util/json.ts";

export interface SyncState {
  readonly state: "SYNCED" | "PENDING" | "RECONCILING" | "STALLED" | "ERROR" | "DELETING";
  /** When it was last synced, if it is. */
  readonly syncedAt?: number;
  readonly errors: readonly string[];
}

export function stateOf(sync: Sync, commit: string): SyncState {
  const holding = (type: string): string[] => {
    const condition = conditionOf(sync, type);
    return condition?.status === "True" ? [asString(condition.message) || asString(condition.reason) || type] : [];
  };
  const stalled = holding("Stalled");
  const errors = [...stalled, ...holding("ReconcilerFinalizerFailure"), ...errorsAt(sync, commit)];
  if (stalled.length > 0) return { state: "STALLED", errors };
  if (sync.deleting) return { state: "DELETING", errors };
  if (!isObserved(sync) || holding("Reconciling").length > 0) return { state: "RECONCILING", errors };
  if (errors.length > 0) return { state: "ERROR", errors };
  const applied = asObject(sync.status.sync);
  const synced = commit !== "" && !isSyncing(sync) && [sync.status.lastSyncedCommit, applied.commit].includes(commit);
  return synced ? { state: "SYNCED", syncedAt: asTime(applied.lastUpdate), errors } : { state: "PENDING", errors };
}

/** Errors of an older commit stay in their section, and a failed fetch has no commit. */
function errorsAt(sync: Sync, commit: string): string[] {
  const { source, rendering, sync: applied } = sync.status;
  const sections = [source, rendering, applied, conditionOf(sync, "Syncing")]
    .map(asObject)
    .filter((section) => asString(section.commit) === commit || (section === source && !section.commit));
  const messages = sections.flatMap(({ errors }) => asObjects(errors).map((error) => asString(error.errorMessage)));
  return [...new Set(messages)];
}

/** `repo/dir@revision`, `image/dir` or `repo/chart:version`, without any credentials in the address. */
export function sourceOf({ spec }: Sync): string {
  const type = asString(spec.sourceType) || "git";
  const field = (name: string): string => asString(asObject(spec[type])[name]);
  const address = (field("repo") || field("image")).replace(/^(https?:\/\/)[^/]*@/i, "$1").replace(/\/$/, "");
  if (!address) return "";
  if (type === "helm") return `${address}/${field("chart")}:${field("version") || "latest"}`;
  const dir = field("dir").replace(/^\.?\/+|^\.$|\/+$/g, "");
  const path = dir ? `${address}/${dir}` : address;
  const revision = field("revision") === "HEAD" ? "" : field("revision");
  return type === "git" ? `${path}@${revision || field("branch") || "master"}` : path;
}
