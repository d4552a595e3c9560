// A sync in one line, for the table of `status` and the fleet on the page. Nothing here is safe to print yet.
import { stageOf } from "../configsync/sync.ts";
import type { SyncReport } from "../engine/report/sync-report.ts";
import { parseGist, type Gist } from "../stabilizing/message.ts";
import { UNDECIDED } from "./verdicts.ts";
import { describeStale } from "./wording.ts";

export interface SyncSummary {
  readonly readiness?: Gist["readiness"];
  /** The worst thing that is in the way. Empty if there is none. */
  readonly problem: string;
  /** When the verdict was last written, or for a live one, when the commit was applied. */
  readonly since?: number;
}

export function verdictOf({ verdict, current }: SyncReport): string {
  return (current && verdict?.reason) || UNDECIDED;
}

export function summaryOf(report: SyncReport): SyncSummary {
  const { verdict, current, origin, sync, stale } = report;
  if (!verdict || !current) {
    return { problem: origin === "published" && stale ? describeStale(stale, report) : "no verdict yet" };
  }
  const { readiness, notes, worstObject } = parseGist(verdict.summary);
  return {
    readiness,
    problem: (verdict.reason === "Blocked" && notes) || (worstObject ?? notes),
    // A live verdict is as old as this command, which says nothing.
    since: origin === "published" ? verdict.lastUpdateTime : sync && stageOf(sync, "sync").updatedAt,
  };
}
