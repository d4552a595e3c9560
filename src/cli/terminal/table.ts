import { paint, type Colour, type Screen } from "./terminal.ts";

export const GAP = "  ";

export interface TableLayout {
  /** The width of all columns and the gaps between them. */
  readonly width: number;
  /** One row, without trailing spaces. `colours` has an entry for each column that is painted. */
  line(cells: readonly string[], colours?: readonly (Colour | undefined)[]): string;
}

/**
 * Sizes each column to its widest cell, up to `maxColumnWidth`. A wider cell is not cut: it pushes the rest of its own
 * row to the right. `rows` includes the header, and its cells must already be safe to print.
 */
export function layOutTable(screen: Screen, rows: readonly (readonly string[])[], maxColumnWidth: number): TableLayout {
  const widths: number[] = [];
  for (const cells of rows) {
    for (const [column, cell] of cells.entries()) {
      widths[column] = Math.max(widths[column] ?? 0, Math.min(screen.measure(cell), maxColumnWidth));
    }
  }
  const padding = (cell: string, column: number): string =>
    " ".repeat(Math.max((widths[column] ?? 0) - screen.measure(cell), 0));
  return {
    width: widths.reduce((sum, width, column) => sum + (column > 0 ? GAP.length : 0) + width, 0),
    line: (cells, colours = []) =>
      cells
        .map((cell, column) => paint(screen, colours[column], cell) + padding(cell, column))
        .join(GAP)
        .trimEnd(),
  };
}
