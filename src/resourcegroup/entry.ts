import { sourceHashOf, type InventoryEntry } from "../configsync/group.ts";
import type { ObjectStatus } from "../inventory/status-watcher/object-status.ts";
import type { Status, VerdictCondition } from "../kstatus/verdict.ts";
import { asObjects, asString, timestamp, type JsonObject } from "../util/json.ts";

/** How much of each entry is kept, when a status must be made smaller to fit. */
export interface Detail {
  readonly conditions: boolean;
  readonly sourceHash: boolean;
}

const AFTER_APPLY: Readonly<Partial<Record<Status, string>>> = {
  Current: "Succeeded",
  InProgress: "Pending",
  Failed: "Failed",
  Terminating: "Failed",
  NotFound: "Failed",
};

const AFTER_DELETE: Readonly<Partial<Record<Status, string>>> = {
  NotFound: "Succeeded",
  Terminating: "Pending",
  Current: "Failed",
  InProgress: "Failed",
  Failed: "Failed",
};

/** An object's entry in `status.resourceStatuses`: the stored one, with the fields that are the controller's renewed. */
export function entryFor(
  item: InventoryEntry,
  seen: ObjectStatus,
  inventoryId: string,
  detail: Detail,
  now: number,
): JsonObject {
  const { group, kind, namespace, name, resourceStatus: stored = {} } = item;
  const status = statusFor(item, seen);
  const reconcile = reconcileFor(item, seen) ?? stored.reconcile;
  const hash = detail.sourceHash && seen.token ? sourceHashOf(seen.token) : undefined;
  const wanted = detail.conditions ? conditionsFor(seen, inventoryId) : [];
  // Nearly every entry of a large group stays as it is, and is then neither copied nor compared.
  const named =
    stored.name === name && stored.namespace === namespace && stored.kind === kind && stored.group === group;
  const plain = wanted.length === 0 && stored.conditions === undefined;
  if (named && plain && stored.status === status && stored.reconcile === reconcile && stored.sourceHash === hash) {
    return stored;
  }

  const { sourceHash, conditions, ...kept } = stored;
  const entry: JsonObject = { ...kept, group, kind, namespace, name, status };
  if (reconcile) entry.reconcile = reconcile;
  if (hash) entry.sourceHash = hash;
  if (wanted.length > 0) entry.conditions = wanted.map((condition) => timed(condition, asObjects(conditions), now));
  return entry;
}

/** As in the stock controller, an object that was not applied is Unknown, unless it is gone or ignores mutation. */
function statusFor({ actuation }: InventoryEntry, { result: { status }, ignoresMutation }: ObjectStatus): Status {
  const meaningful = !actuation || actuation === "Succeeded" || status === "NotFound" || status === "Terminating";
  return meaningful || ignoresMutation ? status : "Unknown";
}

/** Undefined where the stored value stays. */
function reconcileFor(
  { strategy, actuation }: InventoryEntry,
  { result, ignoresMutation }: ObjectStatus,
): string | undefined {
  if (strategy !== "Apply" && strategy !== "Delete") return undefined;
  if (actuation === "Pending") return "Pending";
  if (actuation === "Succeeded" || (actuation === "Skipped" && strategy === "Apply" && ignoresMutation)) {
    return (strategy === "Apply" ? AFTER_APPLY : AFTER_DELETE)[result.status];
  }
  return actuation === "Skipped" || actuation === "Failed" ? "Skipped" : undefined;
}

function conditionsFor({ result, uid, owner }: ObjectStatus, inventoryId: string): VerdictCondition[] {
  const conditions = [...(result.conditions ?? [])];
  if (result.status === "Unknown") conditions.push(unobservable(result.message));
  if (uid && owner !== inventoryId) {
    const type = "OwnershipOverlap";
    conditions.push(
      owner
        ? {
            type,
            status: "True",
            reason: "Overlap",
            message: `the object belongs to the inventory ${owner.slice(0, 253)}`,
          }
        : { type, status: "Unknown", reason: "Unknown", message: "the object names no owning inventory" },
    );
  }
  return conditions;
}

/** Says why a status is Unknown. */
export function unobservable(message: string): VerdictCondition {
  return { type: "Observed", status: "False", reason: "Unobservable", message };
}

/** A condition with its time, which moves only when its status or reason does. */
export function timed(condition: VerdictCondition, stored: readonly JsonObject[], now: number): JsonObject {
  const { type, status, reason, message } = condition;
  const same = stored.find(
    (old) => old.type === type && old.status === status && asString(old.reason) === (reason ?? ""),
  );
  const lastTransitionTime = asString(same?.lastTransitionTime) || timestamp(now);
  return { type, status, ...(reason && { reason }), ...(message && { message }), lastTransitionTime };
}
