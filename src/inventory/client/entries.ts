// The entries of `status.resourceStatuses`. `strategy` and `actuation` are the reconciler's. `reconcile` and `status`
// are shared with the status controller. Every other field is the controller's, and is carried over.
import { isDeepStrictEqual } from "node:util";
import type { JsonObject } from "../../util/json.ts";
import type { ObjectReference } from "../../configsync/reference.ts";
import type { ObjectReport } from "./update-request.ts";

const PENDING = { actuation: "Pending", reconcile: "Pending", status: "Unknown" };

/** The statuses that a controller gives an object whose actuation is Pending. */
const UNAPPLIED: readonly unknown[] = ["Unknown", "NotFound", "Terminating"];

export function isPending({ actuation, reconcile, status }: JsonObject): boolean {
  return actuation === "Pending" && reconcile === "Pending" && UNAPPLIED.includes(status);
}

/** An entry that vouches for nothing. */
export function pendingEntry(entry: JsonObject | ObjectReference): JsonObject {
  return { strategy: "Apply", ...entry, ...PENDING };
}

export interface History {
  /** What this client last said of the member in this commit. */
  readonly previous?: ObjectReport;
  /** Whether a status controller serves the group. */
  readonly served: boolean;
}

/** The entry that records a report. */
export function entryFor(report: ObjectReport, stored: JsonObject | undefined, history: History): JsonObject {
  const { reference, strategy, actuation, reconcile = "Pending" } = report;
  if (stored?.strategy === strategy && stored.actuation === actuation && !isNews(report, stored, history)) {
    return stored;
  }
  return { ...stored, ...reference, strategy, actuation, reconcile, status: report.status ?? impliedStatus(report) };
}

/** Whether a report of an unchanged actuation should replace what a controller may have found since. */
function isNews(report: ObjectReport, stored: JsonObject, { previous, served }: History): boolean {
  if (served && isDeepStrictEqual(report, previous)) return false;
  if (report.status !== undefined) return true;
  if (report.reconcile === undefined || report.reconcile === stored.reconcile) return false;
  // A reconciler that has restarted says Pending because it does not know yet, and the controller does.
  return !(served && !previous && report.reconcile === "Pending");
}

function impliedStatus({ strategy, actuation, reconcile }: ObjectReport): string {
  if (actuation !== "Succeeded" || reconcile !== "Succeeded") return "Unknown";
  return strategy === "Apply" ? "Current" : "NotFound";
}
