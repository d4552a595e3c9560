import { isSyncing } from "../configsync/sync.ts";
import { conditionsToSend, type StatusSchema } from "../kube/conditions.ts";
import { timestamp, type JsonObject } from "../util/json.ts";
import { isAbout, STABILIZING, STATUS_OF } from "./condition.ts";
import type { SyncStatus } from "./status.ts";
import type { Sync } from "./sync.ts";

/**
 * Whether the stored condition must be written whatever its message says. While the sync is Syncing, a write of ours
 * can make Config Sync's own write conflict, so then only a change of status, reason or commit cannot wait.
 */
export function differs(sync: Sync, { reason, rollout }: SyncStatus, schema: StatusSchema): boolean {
  const stored = sync.stabilizing;
  if (stored?.reason !== reason || stored.status !== STATUS_OF[reason]) return true;
  if (stored.commit !== rollout.commit) return true;
  if (isSyncing(sync)) return false;
  // Stock Config Sync drops this field with each of its writes, so restoring it would be an endless fight.
  const lacksGeneration = schema.recordsGeneration && stored.observedGeneration === undefined && !sync.stockWritten;
  const duplicated = sync.conditions.filter(({ type }) => type === STABILIZING).length > 1;
  const untimed = stored.lastUpdateTime === undefined || stored.lastTransitionTime === undefined;
  return !isAbout(stored, rollout) || lacksGeneration || duplicated || untimed;
}

/** A status as an entry of `status.conditions`. `before` is the condition that it replaces. */
export function entryOf(
  { reason, rollout: { commit } }: SyncStatus,
  message: string,
  before: Sync["stabilizing"],
  now: number,
): JsonObject {
  const status = STATUS_OF[reason];
  const unmoved = before?.status === status && before.commit === commit ? before.lastTransitionTime : undefined;
  return {
    type: STABILIZING,
    status,
    reason,
    message,
    ...(commit && { commit }),
    lastUpdateTime: timestamp(now),
    lastTransitionTime: timestamp(unmoved ?? now),
  };
}

/** The status to apply: our entry at its old position, and the other writers' entries exactly as they were read. */
export function statusPatch(
  sync: Sync,
  status: SyncStatus,
  message: string,
  schema: StatusSchema,
  now: number,
): JsonObject {
  const entry = entryOf(status, message, sync.stabilizing, now);
  if (schema.recordsGeneration) entry.observedGeneration = status.rollout.generation;
  const all = sync.conditions.filter(({ type }) => type !== STABILIZING);
  const place = sync.conditions.findIndex(({ type }) => type === STABILIZING);
  all.splice(place < 0 ? all.length : place, 0, entry);
  return { conditions: conditionsToSend(all, schema, [STABILIZING, ...sync.ownedConditions]) };
}
