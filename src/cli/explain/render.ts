import { oneLine, truncate } from "../../util/text.ts";
import type { Row } from "./rows.ts";

const HEADER = ["OBJECT", "STATUS", "BASIS", "FIELD", "MESSAGE"];

/** A longer cell pushes its own row to the right, and leaves the others alone. */
const WIDEST_COLUMN = 60;
const LONGEST_CELL = 600;

export function renderJson(rows: readonly Row[]): string {
  return `${JSON.stringify(rows, null, 2)}\n`;
}

export function renderText(rows: readonly Row[]): string {
  if (rows.length === 0) return "";
  const table = [HEADER, ...rows.map(cellsOf)];
  const widths = HEADER.map((_, column) =>
    table.reduce((width, cells) => Math.max(width, Math.min(cells[column]?.length ?? 0, WIDEST_COLUMN)), 0),
  );
  const line = (cells: string[]): string => cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
  return table.map((cells) => `${line(cells).trimEnd()}\n`).join("");
}

function cellsOf({ kind, namespace, name, status, basis, field, message }: Row): string[] {
  const object = `${kind} ${namespace && `${namespace}/`}${name}`;
  return [object, status, basis, field, message].map((cell) => oneLine(truncate(cell, LONGEST_CELL)) || "-");
}
