// Words that `status`, `wait` and the page share. Nothing here is safe to print yet.
import { describeReference } from "../configsync/reference.ts";
import { shortCommit, type ObjectRow, type SyncReport } from "../engine/report/sync-report.ts";
import type { Child } from "../inventory/snapshot.ts";
import type { Stabilizing } from "../stabilizing/condition.ts";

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
