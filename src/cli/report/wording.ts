// Words and colours that `status` and `wait` share.
import { describeReference } from "../../configsync/reference.ts";
import { shortCommit, type ObjectRow, type SyncReport } from "../../engine/report/sync-report.ts";
import type { Child } from "../../inventory/snapshot.ts";
import type { Stabilizing } from "../../stabilizing/condition.ts";
import type { Colour } from "../terminal/terminal.ts";

const GOOD = new Set(["Succeeded", "Current", "SYNCED"]);
const BAD = new Set([
  ...["Failed", "TimedOut", "Blocked", "NotFound", "Terminating", "ERROR", "STALLED"],
  ...["Unreachable", "Error"],
]);

/** For a reason, a verdict, or the state of a sync or a context. */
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

/** Says which kinds were only assumed to be healthy, and how to look into that. Undefined if none was. */
export function describeAssumed(report: SyncReport): string | undefined {
  const kinds = report.assumedKinds();
  if (!kinds) return undefined;
  // The command is there to be pasted into a shell, so it takes only plain names from the cluster.
  const plain = kinds.filter((kind) => /^[A-Za-z][\w.-]*$/.test(kind));
  const subject = plain.length > 0 ? plain.join(", ") : "some objects (--live names their kinds)";
  const command = `kubectl get ${plain.join(",") || "KIND"} -A -o yaml | stabilizer explain -f -`;
  return `no sign of health was found in ${subject}; to see why: ${command}`;
}

/** `owns Deployment shop/db: Failed`. */
export function describeChild(child: Child): string {
  return `owns ${describeReference(child)}: ${child.status}`;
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
