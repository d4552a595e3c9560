import { expect, test } from "vitest";
import { periodsOf } from "./periods.ts";

const rollout = (number: number, ...transitions: [string, number, boolean?][]): any => ({
  number,
  transitions: transitions.map(([reason, time, afterGap]) => ({ reason, time, afterGap })),
});
const outline = (...rollouts) => periodsOf(rollouts, 100).map(({ reason, from, to }) => `${reason} ${from}-${to}`);

test("each reason lasts until the next, and the last until now", () => {
  expect(outline(rollout(2, ["Failed", 30]), rollout(1, ["Pending", 10], ["Succeeded", 20]))).toEqual([
    ...["Pending 10-20", "Succeeded 20-30", "Failed 30-100"],
  ]);
});

test("no green is drawn over a time that was not watched, or whose rollouts are no longer kept", () => {
  const good = rollout(1, ["Succeeded", 20]);
  for (const later of [rollout(2, ["Failed", 30, true]), rollout(9, ["Failed", 30])]) {
    expect(outline(later, good)).toEqual(["Not recorded 20-30", "Failed 30-100"]);
  }
});
