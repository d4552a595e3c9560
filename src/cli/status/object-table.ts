import { describeKind, describeReference } from "../../configsync/reference.ts";
import type { LogLookup } from "../../engine/report/document.ts";
import type { ObjectRow } from "../../engine/report/sync-report.ts";
import { describeChild, remarkOn } from "../../reading/wording.ts";
import { restatesStatus } from "../../stabilizing/message.ts";
import { colourOf } from "../report/colours.ts";
import { logLines } from "../report/render-log.ts";
import { layOutTable } from "../terminal/table.ts";
import { paint, paragraph, sanitize, type Colour, type Screen } from "../terminal/terminal.ts";

const HEADER = ["OBJECT", "STATUS", "STRATEGY", "ACTUATION", "RECONCILE"];
const WIDE_HEADER = [...HEADER, "SOURCEHASH"];

const MAX_COLUMN_WIDTH = 70;

/** A table with each problem's cause under its row, or a list if the screen is too narrow for that. */
export function objectTable(
  rows: readonly ObjectRow[],
  screen: Screen,
  indent: number,
  wide: boolean,
  logOf?: LogLookup,
): string[] {
  if (rows.length === 0) return [];
  const header = wide ? WIDE_HEADER : HEADER;
  const table = rows.map((row) => ({ row, cells: cellsOf(row, wide) }));
  const layout = layOutTable(screen, [header, ...table.map(({ cells }) => cells.map(orDash))], MAX_COLUMN_WIDTH);
  const fits = indent + layout.width <= screen.columns;
  const line = (cells: readonly string[], colour?: Colour): string =>
    " ".repeat(indent) + layout.line(cells.map(orDash), [undefined, colour]);
  const stacked = ([name = "", status = "", ...rest]: readonly string[], colour?: Colour): string[] => {
    const details = rest.flatMap((cell, column) => (cell ? `${header[column + 2]?.toLowerCase()} ${cell}` : []));
    return [
      ...paragraph(screen, `${orDash(name)}: ${orDash(status)}`, { indent, colour }),
      ...(details.length > 0 ? paragraph(screen, details.join(", "), { indent: indent + 2, colour: "dim" }) : []),
    ];
  };

  const body = table.flatMap(({ row, cells }) => {
    const colour = row.rank === undefined ? undefined : colourOf(row.status === "Current" ? "" : row.status);
    const message = restatesStatus(row.status, row.message) ? "" : row.message;
    const remark = row.rank !== undefined || wide ? remarkOn({ ...row, message }) : "";
    return [
      ...(fits ? [line(cells, colour)] : stacked(cells, colour)),
      ...(remark ? paragraph(screen, remark, { indent: indent + 2 }) : []),
      ...row.children.flatMap((child) =>
        paragraph(screen, describeChild(child), { indent: indent + 2, colour: "dim" }),
      ),
      ...logLines(logOf?.(row), screen, indent + 2),
    ];
  });
  return fits ? [paint(screen, "dim", line(header)), ...body] : body;
}

function cellsOf(row: ObjectRow, wide: boolean): string[] {
  const { status, strategy, actuation, reconcile } = row;
  const name = describeReference(wide ? { ...row, kind: describeKind(row) } : row);
  const intended = status === "NotFound" && strategy === "Delete";
  const cells = [name, intended ? "NotFound (pruned)" : status, strategy, actuation, reconcile];
  return (wide ? [...cells, row.sourceHash] : cells).map(sanitize);
}

function orDash(cell: string): string {
  return cell || "-";
}
