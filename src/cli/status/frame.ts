// What `--poll` shows on a terminal: never more than the window holds, and always the totals and the worst syncs.
import type { ClusterResult } from "../../reading/read.ts";
import { codeOf, EXIT, severityOf, worstCode } from "../report/exit-codes.ts";
import { paint, sanitize } from "../terminal/terminal.ts";
import { longForm, render, type View } from "./render.ts";
import { fittedTable } from "./sync-table.ts";

/** Fewer lines of the long form than this say less than the table has. */
const LEAST_DETAIL = 6;
/** A window that is lower than this has no line to spare for the footnote. */
const HEIGHT_FOR_FOOTNOTE = 10;

export async function frameOf(results: readonly ClusterResult[], view: View, footnote?: string): Promise<string[]> {
  const { screen } = view;
  // The cursor rests on the last line.
  const height = Math.max(screen.rows - 1, 1);
  if (!footnote || height < HEIGHT_FOR_FOOTNOTE) return linesWithin(height, results, view);
  const foot = paint(screen, "dim", screen.cut(sanitize(footnote), screen.columns));
  return [...(await linesWithin(height - 1, results, view)), foot];
}

async function linesWithin(height: number, results: readonly ClusterResult[], view: View): Promise<string[]> {
  if (view.output === "table") return fittedTable(results, view, height);
  const { screen } = view;
  const answered = results.filter(({ connecting }) => !connecting);
  const reports = answered.flatMap((result) => result.reports);
  const troubled = reports.filter((report) => codeOf(report) !== EXIT.succeeded);
  // Each sync takes several lines, so with more syncs than lines there is no need to render them to know.
  if ((view.problems ? troubled : reports).length <= height) {
    const waiting = results.filter(({ connecting }) => connecting).map(({ context }) => `${context}: connecting`);
    const whole = [
      ...waiting.map((line) => paint(screen, "yellow", screen.cut(sanitize(line), screen.columns))),
      ...(answered.length > 0 ? linesOf(await render(answered, view)) : []),
    ];
    if (whole.length <= height && whole.every((line) => screen.measure(line) <= screen.columns)) return whole;
  }

  const problems = view.problems === true || troubled.length > 0;
  const table = fittedTable(results, { ...view, problems }, height);
  const room = height - table.length - 2;
  if (room < LEAST_DETAIL) return table;
  const severity = (result: ClusterResult): number => severityOf(worstCode(result.reports.map(codeOf)));
  const worstFirst = answered.filter(({ unreachable }) => !unreachable).sort((a, b) => severity(a) - severity(b));
  const details = linesOf(longForm(worstFirst, { ...view, problems, errors: false }));
  const rest = details.length > room ? [`… ${details.length - room} more lines`] : [];
  const shown = [...details.slice(0, room), ...rest].map((line) => screen.cut(line, screen.columns));
  return shown.length > 0 ? [...table, "", ...shown] : table;
}

function linesOf(text: string): string[] {
  return text ? text.trimEnd().split("\n") : [];
}
