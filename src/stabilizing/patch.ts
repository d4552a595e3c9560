import { conditionsToSend, type StatusSchema } from "../kube/conditions.ts";
import { timestamp, type JsonObject } from "../util/json.ts";
import { isAbout, STABILIZING, STATUS_OF } from "./condition.ts";
import { isSyncing } from "../configsync/sync.ts";
import type { Sync } from "./sync.ts";
import type { Decision } from "./tracker.ts";

type Verdict = Pick<Decision, "reason" | "commit" | "generation">;

/**
 * Whether the stored condition must be written whatever its message says. While the sync is syncing, stock would lose
 * its own status write to ours, so then only a change of status, reason or commit counts.
 */
export function differs(sync: Sync, decision: Verdict, schema: StatusSchema): boolean {
  const stored = sync.stabilizing;
  if (stored?.reason !== decision.reason || stored.status !== STATUS_OF[decision.reason]) return true;
  if (stored.commit !== decision.commit) return true;
  if (isSyncing(sync)) return false;
  // Stock drops the field with each write of its own, so putting it back would never end.
  const lacksGeneration = schema.recordsGeneration && stored.observedGeneration === undefined && !sync.stockWritten;
  const duplicated = sync.conditions.filter(({ type }) => type === STABILIZING).length > 1;
  const untimed = stored.lastUpdateTime === undefined || stored.lastTransitionTime === undefined;
  return !isAbout(stored, decision) || lacksGeneration || duplicated || untimed;
}

/** The stored form of a decision. `before` is the condition that it replaces. */
export function entryOf(decision: Verdict, message: string, before: Sync["stabilizing"], now: number): JsonObject {
  const { reason, commit } = decision;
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

/** The status to apply: our entry in its place, and the others' as they were read. */
export function statusPatch(
  sync: Sync,
  decision: Verdict,
  message: string,
  schema: StatusSchema,
  now: number,
): JsonObject {
  const entry = entryOf(decision, message, sync.stabilizing, now);
  if (schema.recordsGeneration) entry.observedGeneration = decision.generation;
  const all = sync.conditions.filter(({ type }) => type !== STABILIZING);
  const place = sync.conditions.findIndex(({ type }) => type === STABILIZING);
  all.splice(place < 0 ? all.length : place, 0, entry);
  return { conditions: conditionsToSend(all, schema, [STABILIZING, ...sync.ownedConditions]) };
}
