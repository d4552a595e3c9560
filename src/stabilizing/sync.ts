import { FIELD_MANAGER, type SyncKind } from "../configsync/names.ts";
import { conditionTypesOf, latestTime, managersOf } from "../kube/managed-fields.ts";
import { identityOf, type Identity } from "../kube/resource.ts";
import { asNumber, asObject, asObjects, asString, asTime, type JsonObject } from "../util/json.ts";
import { readCondition, type Stabilizing } from "./condition.ts";
import { TIMING_ANNOTATIONS, type Timing } from "./timing.ts";

/** What is kept of a RootSync or a RepoSync. */
export interface Sync extends Identity {
  readonly kind: SyncKind;
  readonly generation: number;
  readonly deleting: boolean;
  readonly spec: Readonly<JsonObject>;
  /** The status as stored. */
  readonly status: Readonly<JsonObject>;
  /** Every condition as stored, ours included. */
  readonly conditions: readonly JsonObject[];
  readonly stabilizing: Stabilizing | undefined;
  /** The annotations that override `--deadline`, `--soak` and `--grace`, unparsed. */
  readonly timing: Readonly<Partial<Record<keyof Timing, string>>>;
  /** No earlier than the last change of the spec, by `managedFields`. */
  readonly specChangedAt: number | undefined;
  /** Whether stock Config Sync writes the status, and so drops the fields that it does not know. */
  readonly stockWritten: boolean;
  readonly ownedConditions: readonly string[];
}

const STOCK_RECONCILER = "configsync.gke.io";

export function parseSync(kind: SyncKind, object: JsonObject): Sync {
  const metadata = asObject(object.metadata);
  const annotations = asObject(metadata.annotations);
  const status = asObject(object.status);
  const conditions = asObjects(status.conditions);
  const managers = managersOf(object);
  const timing = Object.entries(TIMING_ANNOTATIONS).filter(([, annotation]) => annotation in annotations);
  return {
    ...identityOf(object),
    kind,
    generation: asNumber(metadata.generation) ?? 0,
    deleting: Boolean(metadata.deletionTimestamp),
    spec: asObject(object.spec),
    status,
    conditions,
    stabilizing: readCondition(conditions),
    timing: Object.fromEntries(timing.map(([setting, annotation]) => [setting, asString(annotations[annotation])])),
    specChangedAt: latestTime(managers.filter(({ fields }) => "f:spec" in fields)),
    stockWritten: managers.some(({ name, subresource }) => name === STOCK_RECONCILER && subresource === "status"),
    ownedConditions: conditionTypesOf(managers, FIELD_MANAGER),
  };
}

export function conditionOf(sync: Sync, type: string): JsonObject | undefined {
  return sync.conditions.find((condition) => condition.type === type);
}

export function isSyncing(sync: Sync): boolean {
  return conditionOf(sync, "Syncing")?.status === "True";
}

/**
 * The `Syncing` condition, unless it is an earlier spec's. Stock removes it when it replaces the reconciler, but not if
 * the sync was Reconciling already.
 */
export function reportOf(sync: Sync): JsonObject | undefined {
  const syncing = conditionOf(sync, "Syncing");
  const changedAt = sync.specChangedAt ?? 0;
  const replaced = (asTime(conditionOf(sync, "Reconciling")?.lastUpdateTime) ?? -1) >= changedAt;
  const outdated = replaced && syncing?.status === "False" && (asTime(syncing.lastUpdateTime) ?? Infinity) < changedAt;
  return outdated ? undefined : syncing;
}

/** The commit that a sync is at, or is working on. `sourceCommit` is its group's annotation. */
export function commitOf(sync: Sync, sourceCommit = ""): string {
  const syncing = conditionOf(sync, "Syncing");
  return syncing ? asString(syncing.commit) : asString(asObject(sync.status.source).commit) || sourceCommit;
}

/** Whether reconciler-manager has seen the present spec. A sync that does not say is taken at its word. */
export function isObserved(sync: Sync): boolean {
  return (asNumber(sync.status.observedGeneration) ?? Infinity) >= sync.generation;
}
