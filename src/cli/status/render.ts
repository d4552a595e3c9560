import { excerptOf } from "../../configsync/error-text.ts";
import { sourceOf, stateOf } from "../../configsync/sync-state.ts";
import { serialize, syncEntry, type LogLookup } from "../../engine/report/document.ts";
import {
  problemsOf,
  shortCommit,
  titleOf,
  worstFirst,
  type ObjectRow,
  type SyncReport,
} from "../../engine/report/sync-report.ts";
import { recapEntry } from "../../history/document.ts";
import type { Recap } from "../../history/recap.ts";
import { CHANGES_SHOWN, recapFields } from "../../reading/history-wording.ts";
import { compareSyncs } from "../../reading/order.ts";
import type { ClusterResult } from "../../reading/read.ts";
import { countWords } from "../../reading/totals.ts";
import { describeAssumed, describeStale } from "../../reading/wording.ts";
import { age } from "../../util/duration.ts";
import { timestamp } from "../../util/json.ts";
import { plural } from "../../util/text.ts";
import { colourOf } from "../report/colours.ts";
import { codeOf, EXIT, severityOf } from "../report/exit-codes.ts";
import { fieldLines, MARGIN } from "../report/fields.ts";
import { joinLines, paragraph, type Colour, type Screen } from "../terminal/terminal.ts";
import type { StatusFlags } from "./flags.ts";
import { objectTable } from "./object-table.ts";
import { totalsOf } from "./sync-rows.ts";
import { syncTable } from "./sync-table.ts";

export interface View extends Pick<StatusFlags, "output" | "resources" | "poll" | "problems"> {
  readonly screen: Screen;
  /** Whether the text tells of a context that could not be read. */
  readonly errors: boolean;
  /** Whether the text says how long ago things happened. */
  readonly ages: boolean;
}

// Unless the output is wide.
const PROBLEMS_SHOWN = 10;
const ERRORS_SHOWN = 5;
const ERROR_LIMIT = 600;

export function isForPeople({ output }: Pick<View, "output">): boolean {
  return output !== "json" && output !== "yaml";
}

export async function render(results: readonly ClusterResult[], view: View): Promise<string> {
  if (view.output === "json" || view.output === "yaml") {
    const clusters = results.map(({ context, error, reports, recaps, logOf }) => ({
      context,
      error: error ?? null,
      syncs: shownOf(reports, view)
        .sort(byName)
        .map((report) => ({ ...syncEntry(report, logOf), ...recapEntry(recapFor(report, recaps)) })),
    }));
    return serialize(clusters, view.output, Boolean(view.poll));
  }
  // Alone, a context that gave nothing is the command's error.
  if (!view.errors && results.every(({ error, reports }) => error && reports.length === 0)) return "";
  if (view.output === "table") return joinLines(syncTable(results, view));
  const totals = view.problems ? paragraph(view.screen, totalsOf(results), { colour: "bold" }) : [];
  return [longForm(results, view), joinLines(totals)].filter(Boolean).join("\n");
}

export function longForm(results: readonly ClusterResult[], view: View): string {
  const blocks = results.map((result) => joinLines(clusterLines(result, view)));
  return blocks.filter(Boolean).join("\n");
}

function shownOf(reports: readonly SyncReport[], { problems }: View): SyncReport[] {
  return reports.filter((report) => !problems || codeOf(report) !== EXIT.succeeded);
}

function recapFor({ sync }: SyncReport, recaps: ClusterResult["recaps"]): Recap | undefined {
  return sync && recaps?.get(sync.uid);
}

function byName(a: SyncReport, b: SyncReport): number {
  return compareSyncs(a.sync ?? a, b.sync ?? b);
}

function clusterLines({ context, error, reports, recaps, logOf, now }: ClusterResult, view: View): string[] {
  const { screen } = view;
  const failure = error && view.errors ? paragraph(screen, `${context}: error: ${error}`, { colour: "red" }) : [];
  const shown = shownOf(reports, view);
  if ((error || view.problems) && shown.length === 0) return failure;
  const heading = failure.length > 0 ? failure : paragraph(screen, context, { colour: "bold" });
  if (reports.length === 0) return [...heading, "  no syncs"];
  const sorted = shown.sort((a, b) => severityOf(codeOf(a)) - severityOf(codeOf(b)) || byName(a, b));
  const blocks = sorted.map((report) =>
    syncLines(report, recapFor(report, recaps), view, view.ages ? now : undefined, logOf),
  );
  // The worst come first, and so may have scrolled away.
  if (sorted.length > 1 && !view.problems)
    blocks.push(paragraph(screen, countByReason(sorted), { indent: 2, colour: "bold" }));
  return [...heading, ...blocks.flatMap((lines, index) => (index > 0 ? ["", ...lines] : lines))];
}

/** `12 syncs: 1 Failed, 11 Succeeded`. */
function countByReason(reports: readonly SyncReport[]): string {
  const reasons = reports.map(({ verdict, current }) => (current && verdict?.reason) || "undecided");
  return `${plural(reports.length, "sync")}: ${countWords(reasons)}`;
}

function syncLines(
  report: SyncReport,
  recap: Recap | undefined,
  view: View,
  now: number | undefined,
  logOf?: LogLookup,
): string[] {
  const { sync, group, commit, verdict, stale } = report;
  const { screen } = view;
  const wide = view.output === "wide";
  const spell = (hash: string): string => (wide ? hash : shortCommit(hash));
  const lines = paragraph(screen, titleOf(report), { indent: 2, colour: "bold" });
  const field = (name: string, text: string, colour?: Colour): void => {
    lines.push(...fieldLines(screen, name, text, colour));
  };

  if (sync) {
    const { state, syncedAt, errors } = stateOf(sync, commit);
    const when = syncedAt && now ? `, ${age(syncedAt, now)} ago` : "";
    field("source", sourceOf(sync));
    field("sync", `${state} ${spell(commit) || "(no commit)"}${when}`, colourOf(state));
    if (wide && syncedAt) field("synced at", timestamp(syncedAt));
    const shown = wide ? errors : errors.slice(0, ERRORS_SHOWN).map((error) => shortened(error));
    for (const error of shown) field("error", error);
    if (errors.length > shown.length) field("", `and ${plural(errors.length - shown.length, "more error")} (-o wide)`);
  }
  field("inventory", group?.sourceCommit ? `source-commit ${spell(group.sourceCommit)}` : "");

  const rows = report.objects();
  if (verdict) {
    const behind = report.origin === "published" && stale !== undefined;
    field("verdict", describeVerdict(report, now), behind ? "yellow" : colourOf(verdict.reason));
    field("", behind ? verdict.summary : report.headline());
  } else field("verdict", "none yet", "yellow");
  field("assumed", describeAssumed(report) ?? "", "yellow");
  if (stale) field("warning", describeStale(stale, report), "yellow");
  const present = { commit, generation: sync?.generation ?? 0, limit: wide ? Infinity : CHANGES_SHOWN, now };
  for (const [name, text] of recap ? recapFields(recap, present) : []) field(name, text);
  return [...lines, ...objectLines(rows, view, logOf)];
}

/** An error that fits keeps its link. */
function shortened(error: string): string {
  return error.length <= ERROR_LIMIT ? error : excerptOf(error, ERROR_LIMIT);
}

function describeVerdict({ verdict, origin, stale }: SyncReport, now: number | undefined): string {
  const head = `${verdict?.reason} (Stabilizing=${verdict?.status})`;
  if (origin === "live") return `${head}, judged live`;
  // Pending, Failed and Succeeded share a status, so the time of the transition does not date the reason.
  const updated = verdict?.lastUpdateTime && now ? `, ${age(verdict.lastUpdateTime, now)} ago` : "";
  return `${head}${updated}${stale ? ", stale" : ""}`;
}

function objectLines(rows: readonly ObjectRow[], { screen, output, resources }: View, logOf?: LogLookup): string[] {
  const wide = output === "wide";
  const chosen = resources ? [...rows].sort(worstFirst) : problemsOf(rows);
  const shown = resources || wide ? chosen : chosen.slice(0, PROBLEMS_SHOWN);
  const more = `and ${chosen.length - shown.length} more in the way (-o wide)`;
  const rest = chosen.length > shown.length ? paragraph(screen, more, { indent: MARGIN.length, colour: "dim" }) : [];
  return [...objectTable(shown, screen, MARGIN.length, wide, logOf), ...rest];
}
