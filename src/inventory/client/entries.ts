// Builds the entries of `status.resourceStatuses`. The reconciler owns `strategy` and `actuation`, and shares
// `reconcile` and `status` with the status controller. The controller owns every other field, so those are preserved.
import { isDeepStrictEqual } from "node:util";
import type { ObjectReference } from "../../configsync/reference.ts";
import { asArray, type JsonObject } from "../../util/json.ts";
import type { ObjectReport } from "./update-request.ts";

const PENDING = { actuation: "Pending", reconcile: "Pending", status: "Unknown" };

/** Whether a group's status has a status controller. Only such a controller writes conditions. */
export function isWrittenByController(status: Readonly<JsonObject>): boolean {
  return asArray(status.conditions).length > 0;
}

/** The statuses that claim nothing about an object whose actuation is Pending. */
const UNAPPLIED: readonly unknown[] = ["Unknown", "NotFound", "Terminating"];

/** A controller may give any status, as to an object that ignores mutation, and would only put it back after a reset. */
export function isPending({ actuation, reconcile, status }: JsonObject, hasController: boolean): boolean {
  return actuation === "Pending" && reconcile === "Pending" && (hasController || UNAPPLIED.includes(status));
}

/** The entry for an object that has not been applied in this commit yet. */
export function pendingEntry(entry: JsonObject | ObjectReference): JsonObject {
  return { strategy: "Apply", ...entry, ...PENDING };
}

export interface EntryContext {
  /** This client's last report for the object in this commit. */
  readonly previous?: ObjectReport;
  /** Whether a status controller is writing the group's status. */
  readonly hasController: boolean;
}

/** The entry that records a report. */
export function entryFor(report: ObjectReport, stored: JsonObject | undefined, context: EntryContext): JsonObject {
  const { reference, strategy, actuation, reconcile = "Pending" } = report;
  if (stored?.strategy === strategy && stored.actuation === actuation && !shouldOverwrite(report, stored, context)) {
    return stored;
  }
  return { ...stored, ...reference, strategy, actuation, reconcile, status: report.status ?? impliedStatus(report) };
}

/** For a report whose actuation is unchanged: whether it should overwrite what a status controller wrote since. */
function shouldOverwrite(report: ObjectReport, stored: JsonObject, { previous, hasController }: EntryContext): boolean {
  if (hasController && isDeepStrictEqual(report, previous)) return false;
  if (report.status !== undefined) return true;
  if (report.reconcile === undefined || report.reconcile === stored.reconcile) return false;
  // A restarted reconciler reports Pending only because it has lost its state. Keep the controller's value.
  return !(hasController && !previous && report.reconcile === "Pending");
}

function impliedStatus({ strategy, actuation, reconcile }: ObjectReport): string {
  if (actuation !== "Succeeded" || reconcile !== "Succeeded") return "Unknown";
  return strategy === "Apply" ? "Current" : "NotFound";
}
