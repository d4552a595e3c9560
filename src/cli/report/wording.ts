// Words and colours that `status` and `wait` share.
import { shortCommit, type ObjectRow, type SyncReport } from "../../engine/report/sync-report.ts";
import type { Stabilizing } from "../../stabilizing/condition.ts";
import type { Colour } from "../terminal/terminal.ts";

const GOOD = new Set(["Succeeded", "Current", "SYNCED"]);
const BAD = new Set(["Failed", "TimedOut", "Blocked", "NotFound", "Terminating", "ERROR", "STALLED"]);

/** For a reason, a verdict or a sync's state. */
export function colourOf(word: string): Colour {
  return GOOD.has(word) ? "green" : BAD.has(word) ? "red" : "yellow";
}

export function describeStale(stale: Stabilizing, { commit }: SyncReport): string {
  const about = stale.commit === commit ? "an earlier spec" : shortCommit(stale.commit) || "no commit";
  return `the published condition is stale (${stale.reason}, about ${about}); the controller may not be running`;
}

export function describeUnused(flags: readonly string[]): string {
  return `${flags.join(", ")} cannot change a published verdict; add --live`;
}

export function remarkOn(row: ObjectRow): string {
  // The message of an inherited failure says so already.
  const before =
    row.unhealthyBefore && !row.message.includes("before this commit") ? "(unhealthy before this commit)" : "";
  return [row.message, before].filter(Boolean).join(" ");
}

/** In its largest unit alone: `45s`, `12m`, `3h`, `9d`. */
export function age(since: number, now: number): string {
  const seconds = Math.max(0, Math.floor((now - since) / 1000));
  if (seconds < 120) return `${seconds}s`;
  if (seconds < 2 * 3600) return `${Math.floor(seconds / 60)}m`;
  return seconds < 48 * 3600 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86_400)}d`;
}
