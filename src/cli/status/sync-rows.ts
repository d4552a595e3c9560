// What the table says about each sync, and its totals. Nothing here is safe to print yet.
import { shortCommit, type SyncReport } from "../../engine/report/sync-report.ts";
import { keyOf } from "../../kube/resource.ts";
import { compareSyncs } from "../../reading/order.ts";
import type { ClusterResult } from "../../reading/read.ts";
import { summaryOf, verdictOf } from "../../reading/sync-summary.ts";
import { countWords } from "../../reading/totals.ts";
import { rankOfVerdict } from "../../reading/verdicts.ts";
import { age } from "../../util/duration.ts";
import { plural } from "../../util/text.ts";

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
      rankOfVerdict(verdictOf(a)) - rankOfVerdict(verdictOf(b)) ||
      results.indexOf(first) - results.indexOf(second) ||
      compareSyncs(a.sync ?? a, b.sync ?? b),
  );
}

function stateOf({ error, unreachable, connecting }: ClusterResult): string | undefined {
  if (connecting) return "Connecting";
  return error && (unreachable ? "Unreachable" : "Error");
}

function contextRow(result: ClusterResult): SyncRow {
  const { context, error = "" } = result;
  return { context, sync: "", commit: "", verdict: stateOf(result) ?? "", age: "", ready: "", problem: error };
}

function syncRow({ report, result: { context, now } }: Placed, ages: boolean): SyncRow {
  const { readiness, problem, since } = summaryOf(report);
  return {
    ...{ context, sync: keyOf(report), commit: shortCommit(report.commit), verdict: verdictOf(report), problem },
    age: ages && since && now ? age(since, now) : "",
    ready: readiness ? `${readiness.ready}/${readiness.total}` : "",
  };
}
