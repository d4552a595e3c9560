import { expect, test } from "vitest";
import { shortfalls } from "./coverage.ts";
import { surveyInWorkers } from "./pool.ts";
import { describeFinding, historyOf } from "./search.ts";
import { simulate } from "./simulate.ts";

test("the promises hold through 500 histories, which reach every reason and every fault", async () => {
  const result = await surveyInWorkers({ from: 0, histories: 500, workers: 1 });
  expect(result.findings.map(describeFinding), "see one with: npm run soak -- --replay SEED").toEqual([]);
  expect(shortfalls(result)).toEqual([]);
});

test("they hold through 500 histories in which the inventory is sharded, and its client crashes", async () => {
  const result = await surveyInWorkers({ from: 0, histories: 500, workers: 1, sharded: true });
  expect(result.findings.map(describeFinding), "see one with: npm run soak -- --sharded --replay SEED").toEqual([]);
  expect(shortfalls(result, true)).toEqual([]);
});

test("a seed plays the same way each time", async () => {
  const traceOf = async (seed: number) => {
    const lines: string[] = [];
    await simulate(historyOf(seed), (line) => lines.push(line));
    return lines;
  };
  const [first, other, again] = [await traceOf(1), await traceOf(2), await traceOf(1)];
  expect(again).toEqual(first);
  expect(other).not.toEqual(first);
});
