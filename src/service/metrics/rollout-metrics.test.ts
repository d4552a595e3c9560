import { expect, test } from "vitest";
import { NOW, syncWith } from "../../../test/unit/fixtures.ts";
import { RolloutMetrics } from "./rollout-metrics.ts";

/** From `reason`, `reason commit` or `reason commit generation`. */
function at(text, source?) {
  const [reason, commit = "a", generation = 1] = text.split(" ");
  const condition = { type: "Stabilizing", reason, commit, message: `${reason} [generation ${generation}]` };
  return syncWith({ source, conditions: reason ? [condition] : [] }, { generation: Number(generation) });
}

/** Starts from the first condition, and writes one of the others each second. */
function play([first, ...written]: readonly string[], history = new RolloutMetrics(), source?) {
  const took = written.map((text, n) => history.add(at(written[n - 1] ?? first), at(text, source), NOW + n * 1000));
  return { seconds: took.flatMap((time) => (time === undefined ? [] : time / 1000)), regressions: history.regressions };
}

test.for([
  ["a rollout", ["", "Pending", "InProgress", "Succeeded"], [2], 0],
  ["a failure on the way", ["", "InProgress", "Failed", "InProgress", "Succeeded"], [3], 0],
  ["a commit that is overtaken", ["", "InProgress", "Failed", "Pending b", "Succeeded b"], [1], 0],
  ["a new commit", ["Succeeded", "InProgress b", "Succeeded b"], [1], 0],
  ["a new spec under the same commit", ["Succeeded", "InProgress a 2", "Succeeded a 2"], [1], 0],
  ["an install that meets a healthy sync", ["", "Succeeded"], [], 0],
  ["a rollout that began before the start", ["InProgress", "Failed", "Succeeded"], [], 0],
  ["a regression and its recovery", ["", "Pending", "Succeeded", "InProgress", "Failed", "Succeeded"], [1], 1],
  ["two regressions", ["Succeeded", "Failed", "Succeeded", "Blocked"], [], 2],
  ["a blind spell", ["Succeeded", "Unobservable", "Succeeded"], [], 0],
  ["a regression during a blind spell", ["Succeeded", "Unobservable", "Failed", "Unobservable", "Failed"], [], 1],
  ["a new commit during a blind spell", ["Succeeded", "Unobservable", "Unobservable b", "Failed b"], [], 0],
] as const)("%s", ([, conditions, seconds, regressions]) => expect(play(conditions)).toEqual({ seconds, regressions }));

test("a commit that succeeds in one write is timed from its fetch, and never below zero", () => {
  const fetched = (commit, lastUpdate) => play(["Succeeded", "Succeeded b"], undefined, { commit, lastUpdate }).seconds;
  expect(fetched("b", "2026-03-04T05:06:04Z")).toEqual([3]);
  expect(fetched("b", "2026-03-04T05:07:00Z")).toEqual([0]);
  expect(fetched("a", "2026-03-04T05:06:04Z")).toEqual([0]);
});

test("what another replica may have counted is not counted again", () => {
  const [timed, regressed] = [new RolloutMetrics(), new RolloutMetrics()];
  play(["", "InProgress"], timed);
  expect(play(["Failed", "Succeeded"], timed).seconds).toEqual([]);
  play(["Succeeded", "Unobservable"], regressed);
  expect(play(["Failed", "InProgress"], regressed).regressions).toBe(0);
});
