// What the table says about each sync, and its totals. Nothing here is safe to print yet.
import { stageOf } from "../../configsync/sync.ts";
import { shortCommit, type SyncReport } from "../../engine/report/sync-report.ts";
import { keyOf } from "../../kube/resource.ts";
import { parseGist } from "../../stabilizing/message.ts";
import { plural } from "../../util/text.ts";
import { codeOf, severityOf } from "../report/exit-codes.ts";
import { compareSyncs } from "../report/order.ts";
import { countWords } from "../report/totals.ts";
import { age, describeStale } from "../report/wording.ts";
import type { ClusterResult } from "./read.ts";

/** A sync, or a context that could not be read. A cell that does not apply is empty. */
export interface SyncRow {
  readonly context: string;
  readonly sync: string;
  readonly commit: string;
  readonly verdict: string;
  readonly age: string;
  readonly ready: string;
  readonly problem: string;
}

interface Placed {
  readonly report: SyncReport;
  readonly result: ClusterResult;
}

/** For a sync whose present commit has no verdict. An earlier commit's is never shown in its place. */
const UNDECIDED = "Undecided";
/** Among the syncs that have no result, those that may need help come first. */
const WITHOUT_RESULT = ["Unobservable", UNDECIDED, "InProgress", "Pending"];

/** The contexts that could not be read, and then the syncs of all contexts, worst first. */
export function syncRows(results: readonly ClusterResult[], ages = true): SyncRow[] {
  const unread = results.filter(stateOf).sort((a, b) => Number(!a.unreachable) - Number(!b.unreachable));
  return [...unread.map(contextRow), ...worstFirst(results).map((placed) => syncRow(placed, ages))];
}

/** `1 of 12 contexts unreachable; 440 syncs: 3 Failed, 437 Succeeded`. The worst comes first, in case it is cut. */
export function totalsOf(results: readonly ClusterResult[]): string {
  const states = { Unreachable: "unreachable", Error: "with an error", Connecting: "still connecting" };
  const contexts = Object.entries(states).flatMap(([state, words]) => {
    const { length } = results.filter((result) => stateOf(result) === state);
    return length > 0 ? `${length} of ${plural(results.length, "context")} ${words}` : [];
  });
  const verdicts = worstFirst(results).map(({ report }) => verdictOf(report));
  const where = results.length > 1 && contexts.length === 0 ? ` in ${results.length} contexts` : "";
  const syncs =
    verdicts.length > 0 ? `${plural(verdicts.length, "sync")}${where}: ${countWords(verdicts)}` : `no syncs${where}`;
  return [...contexts, syncs].join("; ");
}

/** What was last seen of an unreachable context is left out, since it may no longer be true. */
function worstFirst(results: readonly ClusterResult[]): Placed[] {
  const placed = results.flatMap((result) =>
    result.unreachable ? [] : result.reports.map((report) => ({ report, result })),
  );
  return placed.sort(
    ({ report: a, result: first }, { report: b, result: second }) =>
      severityOf(codeOf(a)) - severityOf(codeOf(b)) ||
      WITHOUT_RESULT.indexOf(verdictOf(a)) - WITHOUT_RESULT.indexOf(verdictOf(b)) ||
      results.indexOf(first) - results.indexOf(second) ||
      compareSyncs(a.sync ?? a, b.sync ?? b),
  );
}

function stateOf({ error, unreachable, connecting }: ClusterResult): string | undefined {
  if (connecting) return "Connecting";
  return error && (unreachable ? "Unreachable" : "Error");
}

function verdictOf({ verdict, current }: SyncReport): string {
  return (current && verdict?.reason) || UNDECIDED;
}

function contextRow(result: ClusterResult): SyncRow {
  const { context, error = "" } = result;
  return { context, sync: "", commit: "", verdict: stateOf(result) ?? "", age: "", ready: "", problem: error };
}

function syncRow({ report, result: { context, now } }: Placed, ages: boolean): SyncRow {
  const { verdict, current, origin, sync, stale } = report;
  const cells = { context, sync: keyOf(report), commit: shortCommit(report.commit), verdict: verdictOf(report) };
  if (!verdict || !current) {
    const behind = origin === "published" && stale;
    return { ...cells, age: "", ready: "", problem: behind ? describeStale(stale, report) : "no verdict yet" };
  }
  const { readiness, notes, worstObject } = parseGist(verdict.summary);
  // A live verdict is as old as this command, which says nothing.
  const since = origin === "published" ? verdict.lastUpdateTime : sync && stageOf(sync, "sync").updatedAt;
  return {
    ...cells,
    age: ages && since && now ? age(since, now) : "",
    ready: readiness ? `${readiness.ready}/${readiness.total}` : "",
    problem: (verdict.reason === "Blocked" && notes) || (worstObject ?? notes),
  };
}
