// Lays out `-o table`: whole for a pipe, and within the window's width and height for a terminal.
import { SYSTEM_NAMESPACE } from "../../configsync/names.ts";
import type { ClusterResult } from "../../reading/read.ts";
import { countWords } from "../../reading/totals.ts";
import { maxOf } from "../../util/collections.ts";
import { abridge } from "../../util/text.ts";
import { colourOf } from "../report/colours.ts";
import { GAP, layOutTable } from "../terminal/table.ts";
import { paint, paragraph, sanitize, type Screen } from "../terminal/terminal.ts";
import { syncRows, totalsOf, type SyncRow } from "./sync-rows.ts";

export interface TableView {
  readonly screen: Screen;
  readonly problems?: boolean;
  readonly ages: boolean;
}

type Column = Exclude<keyof SyncRow, "problem">;

const COLUMNS: readonly Column[] = ["context", "sync", "commit", "verdict", "age", "ready"];
/** In a narrow window, these are shortened to `SHORT_NAME`, then columns are dropped, and then these are cut further. */
const NAMES: readonly Column[] = ["context", "sync", "commit"];
const DROPPED_FIRST: readonly Column[] = ["age", "ready", "commit"];
const SHORT_NAME = 16;
const SHORTEST_NAME = 3;
/** With less room than this beside its row, a problem that does not fit goes under the row, on up to two lines. */
const PROBLEM_ROOM = 70;
const PROBLEM_LINES = 2;
const PROBLEM_INDENT = 2;
/** The lines that a hint and the shell's prompt take below the table. */
const BELOW_TABLE = 2;

/** Every row, and the totals. If the worst rows scroll off a terminal, they are repeated at the end. */
export function syncTable(results: readonly ClusterResult[], view: TableView): string[] {
  const { screen } = view;
  const rows = rowsOf(results, view);
  const all = tableLines(rows, screen, true);
  const totals = paragraph(screen, totalsOf(results), { colour: "bold" });
  const room = screen.rows - BELOW_TABLE;
  if (all.length + totals.length <= room || !rows.some(needsAttention)) return [...all, ...totals];
  const heading = paint(screen, "dim", screen.cut("The worst rows again, since they scrolled away:", screen.columns));
  return [...all, "", heading, ...fittedTable(results, { ...view, problems: true }, room - 1)];
}

/** The worst rows and the totals, in at most `height` lines that are each within the window. */
export function fittedTable(results: readonly ClusterResult[], view: TableView, height: number): string[] {
  const { screen } = view;
  const rows = rowsOf(results, view);
  const totals = linesWithin(screen, totalsOf(results), Math.max(Math.floor(height / 3), 1), 0).map((line) =>
    paint(screen, "bold", line),
  );
  const room = height - totals.length;
  // The header and the count of hidden rows are worth their lines only beside a few rows.
  if (room < 5) return [...tableLines(rows.slice(0, Math.max(room, 0)), screen, false).slice(1), ...totals];

  const attention = rows.filter(needsAttention).length;
  const fit = (underRows: boolean, atLeast: number): string[] | undefined => {
    const [header = [], ...blocks] = tableBlocks(rows.slice(0, room), screen, underRows);
    for (let count = blocks.length; count >= atLeast; count--) {
      const hidden = rows.slice(count).map(({ verdict }) => verdict);
      const rest = screen.cut(sanitize(`… and ${hidden.length} more: ${countWords(hidden)}`), screen.columns);
      const lines = [header, ...blocks.slice(0, count), hidden.length > 0 ? paint(screen, "dim", rest) : []].flat();
      if (lines.length <= room) return lines;
    }
    return undefined;
  };
  // Causes get lines of their own only as long as that hides no row that has Failed or is Blocked.
  const failing = rows.slice(0, attention).filter(({ verdict }) => colourOf(verdict) === "red").length;
  return [...(fit(true, Math.max(failing, Math.min(attention, 1))) ?? fit(false, 0) ?? []), ...totals];
}

function needsAttention({ verdict }: SyncRow): boolean {
  return verdict !== "Succeeded";
}

function rowsOf(results: readonly ClusterResult[], { problems, ages }: TableView): SyncRow[] {
  return syncRows(results, ages).filter((row) => !problems || needsAttention(row));
}

function tableLines(rows: readonly SyncRow[], screen: Screen, underRows: boolean): string[] {
  return tableBlocks(rows, screen, underRows).flat();
}

/** The lines of the header, and of each row. Without `underRows`, a problem is cut to the room beside its row. */
function tableBlocks(rows: readonly SyncRow[], screen: Screen, underRows: boolean): string[][] {
  if (rows.length === 0) return [];
  const { columns, header, body } = cellsWithin(rows, screen);
  const layout = layOutTable(screen, [header, ...body], Infinity);
  const room = screen.columns - layout.width - GAP.length;
  const problems = rows.map(({ problem }) => sanitize(problem));
  const beside = !underRows || room >= PROBLEM_ROOM || problems.every((each) => screen.measure(each) <= room);
  const within = (line: string): string => (room < 0 ? screen.cut(line, screen.columns) : line);
  const title = beside && room >= "PROBLEM".length ? "PROBLEM" : "";

  const blocks = body.map((cells, index) => {
    const problem = problems[index] ?? "";
    const colours = columns.map((name) => (name === "verdict" ? colourOf(rows[index]?.verdict ?? "") : undefined));
    const last = title && problem && (underRows ? shortened(screen, problem, room) : screen.cut(problem, room));
    const under = beside || !problem ? [] : linesWithin(screen, problem, PROBLEM_LINES, PROBLEM_INDENT);
    return [within(layout.line([...cells, last], colours)), ...under];
  });
  return [[paint(screen, "dim", within(layout.line([...header, title])))], ...blocks];
}

/** The cells that the window has room for, safe to print. */
function cellsWithin(
  rows: readonly SyncRow[],
  screen: Screen,
): { columns: Column[]; header: string[]; body: string[][] } {
  const texts = new Map(COLUMNS.map((name) => [name, rows.map((row) => sanitize(row[name]) || "-")]));
  const widthOf = (name: Column): number =>
    maxOf([...new Set(texts.get(name))].map(screen.measure).concat(name.length));
  const widths = new Map(COLUMNS.map((name) => [name, widthOf(name)]));
  const excess = (): number =>
    [...widths.values()].reduce((sum, width) => sum + GAP.length + width, -GAP.length) - screen.columns;
  const shortenNames = (least: number): void => {
    while (excess() > 0) {
      const width = maxOf(NAMES.map((name) => widths.get(name) ?? 0));
      const widest = NAMES.find((name) => widths.get(name) === width);
      if (!widest || width <= least) return;
      widths.set(widest, width - 1);
    }
  };

  if (excess() > 0) {
    texts.set("sync", texts.get("sync")?.map((key) => key.replace(new RegExp(`^${SYSTEM_NAMESPACE}/`), "")) ?? []);
    widths.set("sync", widthOf("sync"));
  }
  const shortened = excess() > 0;
  shortenNames(SHORT_NAME);
  for (const name of DROPPED_FIRST) if (excess() > 0) widths.delete(name);
  shortenNames(SHORTEST_NAME);

  const cell = (text: string, width: number): string => (shortened ? screen.cut(text, width, "middle") : text);
  return {
    columns: [...widths.keys()],
    header: [...widths].map(([name, width]) => screen.cut(name.toUpperCase(), width)),
    body: rows.map((_, index) => [...widths].map(([name, width]) => cell(texts.get(name)?.[index] ?? "", width))),
  };
}

/** Text that is too long loses its middle, since the object comes first and the cause last. */
function shortened(screen: Screen, text: string, width: number): string {
  return width === Infinity ? text : screen.cut(abridge(text, width), width);
}

/** Wraps text onto at most `count` lines, and shortens it if it needs more. */
function linesWithin(screen: Screen, text: string, count: number, indent: number): string[] {
  const width = screen.columns - indent;
  if (count === 1 || width < 2) return [screen.cut(sanitize(text), screen.columns)];
  // Wrapping at spaces leaves the end of each line unused, so the text may have to be shorter than the lines are.
  for (let limit = width * count; ; limit = Math.floor(limit * 0.95)) {
    const lines = paragraph(screen, abridge(text, Math.max(limit, 1)), { indent });
    if (lines.length <= count) return lines;
  }
}
