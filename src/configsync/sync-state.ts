// What `nomos status` shows of a sync: where it reads from, how far it has come, and its errors.
import { asObject, asString } from "../util/json.ts";
import { errorMessagesAt, errorsAt } from "./errors.ts";
import {
  isObserved,
  isSyncing,
  lastSyncedCommitOf,
  sourceTypeOf,
  stageOf,
  trueCondition,
  type SyncResource,
} from "./sync.ts";

export interface SyncState {
  readonly state: "SYNCED" | "PENDING" | "RECONCILING" | "STALLED" | "ERROR" | "DELETING";
  /** When it was last synced. Set only if the state is SYNCED. */
  readonly syncedAt?: number;
  readonly errors: readonly string[];
}

/** As in nomos, any error makes the state ERROR, even one that a retry will clear. */
export function stateOf(sync: SyncResource, commit: string): SyncState {
  const conditionErrors = (["Stalled", "ReconcilerFinalizerFailure"] as const).flatMap((type) => {
    const condition = trueCondition(sync, type);
    return condition ? [condition.message || type] : [];
  });
  const errors = [...conditionErrors, ...errorMessagesAt(sync, commit)];
  if (trueCondition(sync, "Stalled")) return { state: "STALLED", errors };
  if (sync.deleting) return { state: "DELETING", errors };
  if (!isObserved(sync) || trueCondition(sync, "Reconciling")) return { state: "RECONCILING", errors };
  if (conditionErrors.length > 0 || errorsAt(sync, commit).length > 0) return { state: "ERROR", errors };
  const applied = stageOf(sync, "sync");
  const synced = commit !== "" && !isSyncing(sync) && [lastSyncedCommitOf(sync), applied.commit].includes(commit);
  return synced ? { state: "SYNCED", syncedAt: applied.updatedAt, errors } : { state: "PENDING", errors };
}

/** `repo/dir@revision`, `image/dir` or `repo/chart:version`, without any credentials in the address. */
export function sourceOf(sync: SyncResource): string {
  const type = sourceTypeOf(sync);
  const field = (name: string): string => asString(asObject(sync.spec[type])[name]);
  const address = withoutCredentials(field("repo") || field("image")).replace(/\/$/, "");
  if (!address) return "";
  if (type === "helm") return `${address}/${field("chart")}:${field("version") || "latest"}`;
  const dir = field("dir").replace(/^\.?\/+|^\.$|\/+$/g, "");
  const path = dir ? `${address}/${dir}` : address;
  const revision = field("revision") === "HEAD" ? "" : field("revision");
  return type === "git" ? `${path}@${revision || field("branch") || "master"}` : path;
}

/** The git or Helm repository, or the image without its tag and digest. It has no credentials. */
export function repositoryOf(sync: SyncResource): string {
  const { repo, image } = asObject(sync.spec[sourceTypeOf(sync)]);
  return withoutCredentials(asString(repo)) || asString(image).replace(/(:[^:/@]*)?(@[^/]*)?$/, "");
}

export function withoutCredentials(address: string): string {
  return address.trim().replace(/^(https?:\/\/)[^/]*@/i, "$1");
}
