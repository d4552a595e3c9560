import stringWidth from "string-width";
import { expect, test } from "vitest";
import { layOutTable } from "./table.ts";
import { PIPE, type Screen } from "./terminal.ts";

const TERMINAL: Screen = { ...PIPE, interactive: true, hasColour: true, measure: stringWidth };
const HEADER = ["NAME", "STATUS"];

function render(screen: Screen, ...rows: string[][]) {
  const { width, line } = layOutTable(screen, [HEADER, ...rows], 8);
  return { width, lines: [HEADER, ...rows].map((cells) => line(cells)) };
}

test("each column is as wide as its widest cell, and no line ends in spaces", () => {
  expect(render(PIPE, ["db", "Current"], ["basket", "Failed"])).toEqual({
    width: 15,
    lines: ["NAME    STATUS", "db      Current", "basket  Failed"],
  });
});

test("a cell over the limit shifts only its own row", () => {
  expect(render(PIPE, ["db", "Failed"], ["recommendations", "Failed"])).toEqual({
    width: 16,
    lines: ["NAME      STATUS", "db        Failed", "recommendations  Failed"],
  });
});

test("cells are measured in screen columns", () => {
  expect(render(TERMINAL, ["日本語", "Failed"]).lines).toEqual(["NAME    STATUS", "日本語  Failed"]);
});

test("a colour covers its cell and does not count towards the width", () => {
  const { line } = layOutTable(TERMINAL, [HEADER], 8);
  expect(line(["db", "Failed"], ["red"])).toBe("\x1b[31mdb\x1b[0m    Failed");
});
