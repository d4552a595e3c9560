// Whether a message that differs from the stored one says anything new. A retry of an apply and a restart of the
// controller each change the message for a while, and neither may cause a write.
import { isAbout, type Stabilizing } from "./condition.ts";
import { INHERITED, parseSummary, type ParsedSummary } from "./message.ts";
import type { SyncStatus } from "./status.ts";
import { splitTrailer } from "./trailer.ts";

/** More than a message names. */
const PROBLEMS_COMPARED = 10;

/** Whether a message is worth writing while an apply is under way. */
export function isNewsDuringApply(status: SyncStatus, message: string, stored: Stabilizing): boolean {
  const { reason, blocker, counts } = status;
  if (!isAbout(stored, status.rollout)) return true;
  if (reason === "Succeeded") return false;
  // A retry reports its errors as it meets them, so their number changes. The error itself follows the first colon.
  if (reason === "Blocked") return blocker !== undefined && !stored.summary.includes(blocker.replace(/^.*?: /, ""));
  if (!counts?.pending) return true;

  // A retry sets every actuation back to Pending, which hides what the last attempt skipped.
  const { readiness, causes } = parse(status, message);
  const before = parseSummary(stored.summary, []).readiness;
  if (!before || !readiness || readiness.ready > before.ready || readiness.total !== before.total) return true;
  return [...causes].some(([name, text]) => !`${stored.summary}. `.includes(`. ${name}: ${text}. `));
}

/** Whether the stored message has everything that this one has, and perhaps causes that this one lacks. */
export function isContainedIn(status: SyncStatus, message: string, stored: Stabilizing): boolean {
  const { headline, causes } = parse(status, message);
  return (
    `${stored.summary}. `.startsWith(`${headline}. `) &&
    [...causes].every(([name, text]) => stored.summary.includes(`. ${name}: ${text}`))
  );
}

/** Whether a message differs from the stored one only in which failures it calls inherited. */
export function differsOnlyInInheritance(message: string, stored: Stabilizing): boolean {
  const wording = new RegExp(`${INHERITED} \\((.*?)\\)(?=[.;] | \\[generation )`, "g");
  const plain = (text: string): string => text.replace(wording, "$1").replace(/, inherited(?=(, sidecar)?\]$)/, "");
  return plain(message) === plain(stored.message);
}

function parse(status: SyncStatus, message: string): ParsedSummary {
  const objects = status.problems(PROBLEMS_COMPARED).map(({ object }) => object);
  return parseSummary(splitTrailer(message).summary, objects);
}
