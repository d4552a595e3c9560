import { describeReference } from "../../configsync/reference.ts";
import type { ObjectRow } from "../../engine/report/sync-report.ts";
import { remarkOn, colourOf } from "../report/wording.ts";
import { sanitize, paint, paragraph, type Screen, type Colour } from "../terminal/terminal.ts";

const HEADER = ["OBJECT", "STATUS", "STRATEGY", "ACTUATION", "RECONCILE"];

/** A longer name pushes its own row to the right, and leaves the others alone. */
const WIDEST_COLUMN = 70;

/** A table with each problem's cause under its row, or a list if the screen is too narrow for that. */
export function objectTable(rows: readonly ObjectRow[], screen: Screen, indent: number, wide: boolean): string[] {
  if (rows.length === 0) return [];
  const table = rows.map((row) => ({ row, cells: cellsOf(row, wide) }));
  const widths = HEADER.map(({ length }, column) =>
    table.reduce(
      (most, { cells }) => Math.max(most, Math.min(screen.measure(cells[column] ?? ""), WIDEST_COLUMN)),
      length,
    ),
  );
  const fits = widths.reduce((sum, width) => sum + width + 2, indent - 2) <= screen.columns;
  const line = (cells: readonly string[], colour?: Colour): string => {
    const padded = cells.map((cell, column) => {
      const padding = " ".repeat(Math.max((widths[column] ?? 0) - screen.measure(cell), 0));
      return paint(screen, column === 1 ? colour : undefined, cell) + padding;
    });
    return " ".repeat(indent) + padded.join("  ").trimEnd();
  };
  const stacked = ([name = "", status, ...rest]: readonly string[], colour?: Colour): string[] => {
    const details = rest.map((cell, column) => `${HEADER[column + 2]?.toLowerCase()} ${cell}`);
    const known = details.filter((detail) => !detail.endsWith(" -"));
    return [
      ...paragraph(screen, `${name}: ${status}`, { indent, colour }),
      ...(known.length > 0 ? paragraph(screen, known.join(", "), { indent: indent + 2, colour: "dim" }) : []),
    ];
  };

  const body = table.flatMap(({ row, cells }) => {
    const colour = row.rank === undefined ? undefined : colourOf(row.status === "Current" ? "" : row.status);
    const message = row.status === "NotFound" && row.message === "not found" ? "" : row.message;
    const remark = row.rank !== undefined || wide ? remarkOn({ ...row, message }) : "";
    return [
      ...(fits ? [line(cells, colour)] : stacked(cells, colour)),
      ...(remark ? paragraph(screen, remark, { indent: indent + 2 }) : []),
    ];
  });
  return fits ? [paint(screen, "dim", line(HEADER)), ...body] : body;
}

function cellsOf(row: ObjectRow, wide: boolean): string[] {
  const { group, kind, status, strategy, actuation, reconcile } = row;
  const name = describeReference(wide && group ? { ...row, kind: `${kind}.${group}` } : row);
  const intended = status === "NotFound" && strategy === "Delete";
  return [name, intended ? "NotFound (pruned)" : status, strategy, actuation, reconcile].map(
    (cell) => sanitize(cell) || "-",
  );
}
