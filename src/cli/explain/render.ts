import { escapeInJson, oneLine, truncate } from "../../util/text.ts";
import { layOutTable } from "../terminal/table.ts";
import { joinLines, PIPE } from "../terminal/terminal.ts";
import type { Row } from "./rows.ts";

const HEADER = ["OBJECT", "STATUS", "BASIS", "FIELD", "MESSAGE"];

const MAX_COLUMN_WIDTH = 60;
const MAX_CELL_LENGTH = 600;

export function renderJson(rows: readonly Row[]): string {
  return `${escapeInJson(JSON.stringify(rows, null, 2))}\n`;
}

export function renderText(rows: readonly Row[]): string {
  if (rows.length === 0) return "";
  const table = [HEADER, ...rows.map(cellsOf)];
  const layout = layOutTable(PIPE, table, MAX_COLUMN_WIDTH);
  return joinLines(table.map((cells) => layout.line(cells)));
}

function cellsOf({ kind, namespace, name, status, basis, field, message }: Row): string[] {
  const object = `${kind} ${namespace && `${namespace}/`}${name}`;
  return [object, status, basis, field, message].map((cell) => oneLine(truncate(cell, MAX_CELL_LENGTH)) || "-");
}
