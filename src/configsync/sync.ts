// Reads a RootSync or a RepoSync. No code outside this folder knows how their status is laid out.
import { latestTime, managersOf } from "../kube/managed-fields.ts";
import { identityOf, type Identity } from "../kube/resource.ts";
import { parseDuration } from "../util/duration.ts";
import { asNumber, asObject, asObjects, asString, type JsonObject } from "../util/json.ts";
import { clockSkewsOf, serverTimeOf, type ClockSkews } from "./clock-skew.ts";
import { classOf } from "./error-codes.ts";
import { APPLIER, type SyncKind } from "./names.ts";

/** The parts of a RootSync or a RepoSync that its author and Config Sync write. */
export interface SyncResource extends Identity {
  readonly kind: SyncKind;
  readonly generation: number;
  readonly deleting: boolean;
  readonly labels: Readonly<JsonObject>;
  readonly spec: Readonly<JsonObject>;
  /** The status as stored. */
  readonly status: Readonly<JsonObject>;
  /** Every condition as stored, ours included. */
  readonly conditions: readonly JsonObject[];
  /** The spec has not changed since this time, according to `managedFields`. */
  readonly specChangedAt: number | undefined;
  /** Whether stock Config Sync writes the status. Its writes drop the fields that it does not know. */
  readonly stockWritten: boolean;
  /** The functions of this file use them to give every time by the API server's clock. */
  readonly clockSkews: ClockSkews;
}

/** The steps that a commit goes through, in order. Each has a section of that name in the status. */
export const STAGES = ["source", "rendering", "sync"] as const;

export type Stage = (typeof STAGES)[number];

/** The field managers of the reconciler and of reconciler-manager. Up to 1.18 they are the names of their binaries. */
const STOCK_WRITERS = [APPLIER, `${APPLIER}/reconciler-manager`, "reconciler", "reconciler-manager"];

export function parseSyncResource(kind: SyncKind, object: JsonObject, managers = managersOf(object)): SyncResource {
  const metadata = asObject(object.metadata);
  const status = asObject(object.status);
  return {
    kind,
    generation: asNumber(metadata.generation) ?? 0,
    deleting: Boolean(metadata.deletionTimestamp),
    labels: asObject(metadata.labels),
    spec: asObject(object.spec),
    status,
    conditions: asObjects(status.conditions),
    specChangedAt: latestTime(managers.filter(({ fields }) => "f:spec" in fields)),
    stockWritten: managers.some(({ name, subresource }) => STOCK_WRITERS.includes(name) && subresource === "status"),
    clockSkews: clockSkewsOf(status, managers),
    ...identityOf(object),
  };
}

export interface SyncCondition {
  readonly status: string;
  /** The message, or the reason if it has no message. */
  readonly message: string;
  readonly commit: string;
  readonly updatedAt: number | undefined;
}

export type SyncConditionType = "Syncing" | "Reconciling" | "Stalled" | "ReconcilerFinalizerFailure";

function entryOf(sync: SyncResource, type: SyncConditionType): JsonObject | undefined {
  return sync.conditions.find((condition) => condition.type === type);
}

export function conditionOf(sync: SyncResource, type: SyncConditionType): SyncCondition | undefined {
  const entry = entryOf(sync, type);
  const writer = type === "Reconciling" || type === "Stalled" ? "reconcilerManager" : "reconciler";
  return (
    entry && {
      status: asString(entry.status),
      message: asString(entry.message) || asString(entry.reason),
      commit: asString(entry.commit),
      updatedAt: serverTimeOf(entry.lastUpdateTime, sync.clockSkews[writer]),
    }
  );
}

/** The condition of this type, if its status is True. */
export function trueCondition(sync: SyncResource, type: SyncConditionType): SyncCondition | undefined {
  return entryOf(sync, type)?.status === "True" ? conditionOf(sync, type) : undefined;
}

/**
 * Whether the reconciler is working on a commit. After a parse with any error it sets `Syncing` to False, even if the
 * errors do not block and it goes on to apply. Only its first report on that apply, 5 s later, sets it to True again.
 */
export function isSyncing(sync: SyncResource): boolean {
  const syncing = entryOf(sync, "Syncing");
  if (syncing?.status !== "False" || syncing.reason !== "Source") return syncing?.status === "True";
  const classes = asObjects(asObject(sync.status.source).errors).map(({ code }) => classOf(asString(code), "source"));
  return classes.length > 0 && classes.every((each) => each === "unknownKind" || each === "note");
}

/** Whether an attempt that has not reached its apply, or has not reported on it, follows another on the same commit. */
export function isStartingAgain(sync: SyncResource): boolean {
  const syncing = entryOf(sync, "Syncing");
  const early = syncing?.reason === "Source" || syncing?.reason === "Rendering";
  return early && syncing.commit === stageOf(sync, "sync").commit;
}

/**
 * The `Syncing` condition, unless it was left by the reconciler of an earlier spec. Config Sync removes the condition
 * when it replaces the reconciler, except when the sync was already Reconciling.
 */
export function currentSyncingCondition(sync: SyncResource): SyncCondition | undefined {
  const syncing = conditionOf(sync, "Syncing");
  const changedAt = sync.specChangedAt ?? 0;
  const replaced = (conditionOf(sync, "Reconciling")?.updatedAt ?? -1) >= changedAt;
  const outdated = replaced && syncing?.status === "False" && (syncing.updatedAt ?? Infinity) < changedAt;
  return outdated ? undefined : syncing;
}

/** The commit that a stage last reported on, which may be empty, and when it did. */
export function stageOf(sync: SyncResource, stage: Stage): { commit: string; updatedAt: number | undefined } {
  const { commit, lastUpdate } = asObject(sync.status[stage]);
  return { commit: asString(commit), updatedAt: serverTimeOf(lastUpdate, sync.clockSkews.reconciler) };
}

/**
 * Whether a stage's last report is known to come from the reconciler of an earlier spec. Times are in whole seconds, so
 * for a report in the second of the change, only `Syncing` can tell. Stock Config Sync removes it when it replaces the
 * pod, and the new pod sets it again, later, before it has cleared the old one's errors.
 */
export function predatesSpec(sync: SyncResource, stage: Stage): boolean {
  const changedAt = sync.specChangedAt ?? 0;
  const { updatedAt = Infinity } = stageOf(sync, stage);
  if (updatedAt !== changedAt || !sync.stockWritten) return updatedAt < changedAt;
  const syncing = conditionOf(sync, "Syncing");
  const hasErrors = asObjects(asObject(sync.status[stage]).errors).length > 0;
  return !syncing || (hasErrors && syncing.status === "True" && (syncing.updatedAt ?? 0) > changedAt);
}

/** The last commit that was applied without errors, not even a note. Undefined if the status has no such field. */
export function lastSyncedCommitOf({ status: { lastSyncedCommit } }: SyncResource): string | undefined {
  return typeof lastSyncedCommit === "string" ? lastSyncedCommit : undefined;
}

/** The commit that a sync is at, or is working on. `sourceCommit` is the annotation on its ResourceGroup. */
export function commitOf(sync: SyncResource, sourceCommit = ""): string {
  const syncing = entryOf(sync, "Syncing");
  return syncing ? asString(syncing.commit) : stageOf(sync, "source").commit || sourceCommit;
}

/** Whether reconciler-manager has seen the present spec. True for a sync that has no `observedGeneration`. */
export function isObserved(sync: SyncResource): boolean {
  return (asNumber(sync.status.observedGeneration) ?? Infinity) >= sync.generation;
}

const DEFAULT_RECONCILE_TIMEOUT = 300_000;

/** How long the reconciler waits for the objects of each step of an apply, in ms. */
export function reconcileTimeoutOf({ spec }: SyncResource): number {
  return parseDuration(asString(asObject(spec.override).reconcileTimeout)) || DEFAULT_RECONCILE_TIMEOUT;
}

/** `git`, `oci` or `helm`. */
export function sourceTypeOf({ spec }: SyncResource): string {
  return asString(spec.sourceType) || "git";
}

/** Undefined unless the source is git. */
export function gitRepositoryOf(sync: SyncResource): string | undefined {
  return sourceTypeOf(sync) === "git" ? asString(asObject(sync.spec.git).repo) : undefined;
}
