import fc from "fast-check";
import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { PIPE, screenOf } from "../terminal/terminal.ts";
import { totalsOf } from "./sync-rows.ts";
import { fittedTable, syncTable } from "./sync-table.ts";

const terminal = (columns, rows) => screenOf({ isTTY: true, columns, rows } as any, {});

const report = (name, reason, summary = "1/1 ready", current = true) => ({
  ...{ namespace: "shop", name, commit: "1.2.3", origin: "published", current },
  verdict: { reason, summary },
});

const text = fc.string({
  unit: fc.constantFrom(..."ab-  漢😀é\n\x1b\t", "e\u0301", "👩‍👩‍👧"),
  maxLength: 120,
  size: "max",
});
const reason = fc.constantFrom("Succeeded", "Failed", "Blocked", "InProgress", "Unobservable");
const reports = fc.array(
  fc.tuple(text, reason, text).map((each) => report(...each)),
  { maxLength: 12 },
);
const fleet = fc.array(
  fc.oneof(
    fc.record({ context: text, reports }),
    fc.record({ context: text, reports, error: text.map((each) => `no: ${each}`), unreachable: fc.boolean() }),
  ),
  { maxLength: 5 },
);

test("the fitted table stays within any window, ends with the totals, and holds no control character", async () => {
  const size = fc.tuple(fc.integer({ min: 1, max: 220 }), fc.integer({ min: 1, max: 60 }));
  await fc.assert(
    fc.asyncProperty(fleet, size, fc.boolean(), async (results: any, [columns, rows], problems) => {
      const screen = await terminal(columns, rows);
      const lines = fittedTable(results, { screen, problems, ages: true }, rows);
      expect(lines.length).toBeLessThanOrEqual(rows);
      for (const line of lines) {
        expect(screen.measure(line)).toBeLessThanOrEqual(columns);
        expect(line.replace(/\p{Cc}\[\d+m/gu, "")).not.toMatch(/\p{Cc}/u);
      }
      if (totalsOf(results).length <= columns) expect(stripVTControlCharacters(lines.at(-1)!)).toBe(totalsOf(results));
    }),
    { numRuns: 500 },
  );
});

test("rows are worst first across contexts, and an earlier commit's verdict is never shown", () => {
  const results: any = [
    { context: "a", reports: [report("fine", "Succeeded"), report("moved", "Succeeded", "1/1 ready", false)] },
    { context: "b", reports: [report("slow", "InProgress", "0/1 ready"), report("bad", "Failed", "0/1 ready")] },
    { context: "c", reports: [], error: "forbidden" },
    { context: "d", reports: [report("unseen", "Succeeded")], error: "refused", unreachable: true },
  ];
  expect(syncTable(results, { screen: PIPE, ages: false })).toEqual([
    "CONTEXT  SYNC        COMMIT  VERDICT      AGE  READY  PROBLEM",
    "d        -           -       Unreachable  -    -      refused",
    "c        -           -       Error        -    -      forbidden",
    "b        shop/bad    1.2.3   Failed       -    0/1",
    "a        shop/moved  1.2.3   Undecided    -    -      no verdict yet",
    "b        shop/slow   1.2.3   InProgress   -    0/1",
    "a        shop/fine   1.2.3   Succeeded    -    1/1",
    "1 of 4 contexts unreachable; 1 of 4 contexts with an error; 4 syncs: 1 Failed, 1 Undecided, 1 InProgress, 1 Succeeded",
  ]);
});

test("causes give up their own lines before a failing row is hidden", async () => {
  const summary = `0/1 ready, 1 failed. Deployment shop/web: ${"cause ".repeat(20)}`;
  const failing = (count) => [
    { context: "a", reports: Array.from({ length: count }, (_, n) => report(`s${n}`, "Failed", summary)) },
  ];
  const shown = async (count) => {
    const lines = fittedTable(failing(count) as any, { screen: await terminal(80, 24), ages: false }, 23);
    return [lines.filter((line) => line.includes("shop/s")).length, lines.length];
  };
  expect(await shown(7)).toEqual([7, 23]);
  expect(await shown(8)).toEqual([8, 10]);
  expect(await shown(40)).toEqual([20, 23]);
});
