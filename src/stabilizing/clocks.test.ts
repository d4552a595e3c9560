import { expect, test } from "vitest";
import { isWaiting, withClocks } from "./clocks.ts";
import { timingOf } from "./timing.ts";

const timing = { deadline: 60_000, soak: 90_000, grace: 0, failAfter: 60_000 };
const at = (now, reason, more = {}, note?) =>
  withClocks({ reason, note }, { now, timing, waitingSince: 1000, healthySince: 2000, soaked: false, ...more });
const unchanged = (reason) => ({ ruleResult: { reason }, changesAt: Infinity });

test.for(["Pending", "InProgress"])("%s becomes TimedOut at the deadline", (reason) => {
  expect(at(60_999, reason)).toEqual({ ruleResult: { reason }, changesAt: 61_000 });
  expect(at(61_000, reason)).toEqual({
    ruleResult: { reason: "TimedOut", note: "not stable after 1m" },
    changesAt: Infinity,
  });
  expect(at(61_000, reason, {}, "why").ruleResult.note).toBe("not stable after 1m: why");
  expect(at(1e9, reason, { timing: { ...timing, deadline: 0 } })).toEqual(unchanged(reason));
});

test.for(["Blocked", "Failed", "Unobservable"])("%s neither soaks nor times out", (reason) => {
  expect(at(70_000, reason)).toEqual(unchanged(reason));
});

test("the deadline's clock keeps running once it has passed", () => expect(isWaiting("TimedOut")).toBe(true));

test("Succeeded waits for the soak, even past the deadline", () => {
  expect(at(91_999, "Succeeded")).toEqual({
    ruleResult: { reason: "InProgress", note: "soaking for 1m30s" },
    changesAt: 92_000,
    soaking: true,
  });
  expect(at(92_000, "Succeeded")).toEqual(unchanged("Succeeded"));
  expect(at(3000, "Succeeded", { soaked: true })).toEqual(unchanged("Succeeded"));
  expect(at(1500, "Succeeded", { timing: { ...timing, soak: 0 } })).toEqual(unchanged("Succeeded"));
});

test("annotations override the flags, and a bad one is reported", () => {
  expect(timingOf({ deadline: "0", soak: "soon", grace: "1m30s", failAfter: "0" }, timing)).toEqual({
    timing: { deadline: 0, soak: 90_000, grace: 90_000, failAfter: 0 },
    annotationErrors: ['config-sync-stabilizer/soak "soon" is not a duration; using 1m30s'],
  });
});
