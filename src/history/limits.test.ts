import { expect, test } from "vitest";
import { reference } from "../../test/unit/fixtures.ts";
import { changesWith, historyOf, problem, type Step } from "../../test/unit/history.ts";
import { shortened } from "./changes.ts";
import { sizeOf, withinLimits } from "./limits.ts";

const times = <T>(length: number, make: (n: number) => T) => Array.from({ length }, (_, n) => make(n));
const failures = (count: number, fields = {}) => times(count, (n): Step => [`c${n} Failed`, fields]);
const commitsKept = (room: number, ...steps: Step[]) =>
  withinLimits(historyOf(...steps).rollouts, room).map(({ commit }) => commit);

test("the last good rollout takes the place of the oldest other one", () => {
  const kept = commitsKept(Infinity, "old Succeeded", "good Succeeded", ...failures(60));
  expect([kept.length, kept[0], ...kept.slice(-2)]).toEqual([50, "c59", "c11", "good"]);
});

test("the good rollout before the newest is kept too, since the newest may regress", () => {
  expect(commitsKept(Infinity, "good Succeeded", ...failures(60), "new Succeeded").at(-1)).toBe("good");
  expect(commitsKept(0, "good Succeeded", ...failures(5))).toEqual(["c4", "good"]);
});

test("old rollouts lose their detail first, and say how much", () => {
  const problems = times(20, (n) => problem(`web-${n}`, { message: "x".repeat(600) }));
  const kept = withinLimits(historyOf(...failures(50, { problems })).rollouts, 250_000);
  expect(sizeOf(kept)).toBeLessThanOrEqual(250_001);
  expect(kept).toHaveLength(50);
  expect(kept[0]).toMatchObject({ problems: { length: 20 }, omittedProblems: undefined });
  expect(kept[49]).toMatchObject({ problems: { length: 2 }, omittedProblems: 18 });
});

test("a rollout that flaps keeps its start, its outcome and its newest transitions", () => {
  const flaps = times(100, (n) => (n % 2 ? "a Succeeded" : "a Failed"));
  const [full] = historyOf("a Pending", "a InProgress", ...flaps).rollouts;
  const [kept] = withinLimits([full!], Infinity);
  expect(kept!.transitions).toEqual([full!.transitions[0], full!.transitions[2], ...full!.transitions.slice(-18)]);
  expect(kept!.omittedTransitions).toBe(82);
  expect(withinLimits([kept!], Infinity)).toEqual([kept]);
});

test("size is that of the server's encoding", () => {
  expect(sizeOf("é<&")).toBe('"'.length * 2 + 2 + 6 + 6);
});

test("a list of changes keeps the objects with new images, and counts the rest", () => {
  const withImage = { ...reference("z"), images: [{ container: "app", after: "app:2" }] };
  const once = shortened(changesWith({ changed: [...times(9, (n) => reference(`w${n}`)), withImage] }), 3);
  expect(shortened(once, 1)).toMatchObject({ changed: [withImage], omitted: { changed: 9 } });
});
