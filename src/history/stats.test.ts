import { expect, test } from "vitest";
import { historyOf, minute, OWNER, problem, type Step } from "../../test/unit/history.ts";
import { withinLimits } from "./limits.ts";
import { statsOf } from "./stats.ts";

const DAY = 24 * 60;
const at = (n: number) => Date.parse(minute(n));
const stats = (steps: Step[], from = -Infinity, now = at(2 * DAY)) =>
  statsOf(OWNER, withinLimits(historyOf(...steps).rollouts, Infinity), from, now);
const failing = (text: string, ...names: string[]): Step => [text, { problems: names.map((name) => problem(name)) }];

const STEPS = [
  ...["a Pending", "a Succeeded"],
  ...["b Pending", failing("b Failed", "web", "api")],
  ...["c Pending", failing("c Failed", "web")],
  ...["d Pending", "d InProgress", "d Unobservable", "d Succeeded"],
  "e InProgress",
  "f Pending",
];

test("gives the rate, the share that failed, the medians and the objects that fail most", () => {
  expect(stats(STEPS)).toMatchObject({
    ...{ since: minute(0), rollouts: 6, rolloutsPerDay: 3, ended: 5, failed: 2, failedShare: 0.4, gaps: 0 },
    ...{ medianSecondsToSucceeded: 120, recoveries: 1, medianSecondsToRecovery: 360 },
    failingObjects: [
      { name: "web", rollouts: 2 },
      { name: "api", rollouts: 1 },
    ],
  });
});

test("a period leaves out what began before it, and a young record is not extrapolated to a day", () => {
  expect(stats(STEPS, at(4), at(20))).toMatchObject({ since: minute(4), rolloutsPerDay: 4, failed: 1, recoveries: 0 });
  expect(stats([])).toMatchObject({ since: null, rollouts: 0, failedShare: null, medianSecondsToSucceeded: null });
});

test("a time that spans a gap is left out", () => {
  const steps: Step[] = ["a Failed", "b Pending", ["b Succeeded", { unwatchedUntil: minute(2) }]];
  expect(stats(steps)).toMatchObject({ rollouts: 2, gaps: 1, medianSecondsToSucceeded: null, recoveries: 0 });
});

test("a failed fetch and the return from it are not counted as rollouts", () => {
  expect(stats(["a Succeeded", " Blocked", "a Succeeded"])).toMatchObject({ rollouts: 1, failed: 0, recoveries: 1 });
});

test("a last good rollout from long ago does not stretch the period, nor date the failure after it", () => {
  const steps = ["good Succeeded", ...Array.from({ length: 60 }, (_, n) => `c${n} Failed`), "mend Succeeded"];
  expect(stats(steps)).toMatchObject({ since: minute(13), rollouts: 49, recoveries: 0 });
});
