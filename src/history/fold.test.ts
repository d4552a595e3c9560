import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { reference } from "../../test/unit/fixtures.ts";
import { changesWith, historyOf, minute, observations, problem, type Step } from "../../test/unit/history.ts";
import { fold } from "./fold.ts";
import { EMPTY_HISTORY, lastGoodOf } from "./record.ts";

const newest = (...steps: Step[]) => historyOf(...steps).rollouts[0]!;

test.each([
  ["Pending InProgress", undefined],
  ["Pending Unobservable", undefined],
  ["InProgress Succeeded Failed", "Succeeded"],
  ["Blocked InProgress Succeeded", "Blocked"],
  ["TimedOut Failed", "TimedOut"],
])("after %s the outcome is %s, or else Superseded by the next commit", (reasons, outcome) => {
  const steps = reasons.split(" ").map((reason) => `a ${reason}`);
  const reason = reasons.split(" ").at(-1);
  expect(newest(...steps)).toMatchObject({ outcome, reason, startedAt: minute(0) });
  expect(historyOf(...steps, "b Pending").rollouts[1]).toMatchObject({ outcome: outcome ?? "Superseded", reason });
});

test("a new generation and a rollback are new rollouts, and a sync with no commit yet has none", () => {
  const { rollouts } = historyOf(" Pending", "a Succeeded", ["a Pending", { generation: 2 }], "b Failed", "a Pending");
  expect(rollouts.map(({ number, commit, generation }) => `${number} ${commit}@${generation}`)).toEqual([
    "4 a@1",
    "3 b@1",
    "2 a@2",
    "1 a@1",
  ]);
});

test("the last good commit is the newest whose last reason is Succeeded", () => {
  const lastGood = (...steps: Step[]) => lastGoodOf(historyOf(...steps).rollouts)?.commit;
  expect(lastGood("a Succeeded", "b Succeeded", "b Failed")).toBe("a");
  expect(lastGood("a Succeeded", "b Failed", "b Succeeded", "c InProgress")).toBe("b");
  expect(lastGood("a Failed")).toBeUndefined();
});

test("a sync is failing from its first failure to its next Succeeded, through other commits", () => {
  const steps = ["a Succeeded", "b Blocked", "c InProgress", "c Failed"];
  expect(historyOf(...steps).failingSince).toEqual({ commit: "b", time: minute(1) });
  expect(historyOf(...steps, "c Succeeded").failingSince).toBeUndefined();
});

test("conditions that are added again, from any point, change nothing", () => {
  const step = fc.constantFrom("a Pending", "a Failed", "a Succeeded", "b InProgress", "b Succeeded", " Blocked");
  fc.assert(
    fc.property(fc.array(step), fc.nat(5), (steps, from) => {
      const all = observations(steps);
      const once = all.reduce(fold, EMPTY_HISTORY);
      expect(all.slice(from).reduce(fold, once)).toBe(once);
    }),
  );
});

test("a new message is no transition", () => {
  const [first, second] = observations(["a InProgress", ["a InProgress", { message: "otherwise" }]]);
  const history = fold(EMPTY_HISTORY, first);
  expect(fold(history, second)).toBe(history);
});

test("a gap runs from the last transition, and a rollout that was joined late begins with one", () => {
  const unwatched = newest("a InProgress", ["a Failed", { unwatchedUntil: minute(0.5) }]);
  expect(unwatched.transitions.map(({ gap }) => gap)).toEqual([undefined, { from: minute(0), to: minute(0.5) }]);
  const joined = newest("a Succeeded", ["b Failed", { first: false }]);
  expect(joined.transitions[0]!.gap).toEqual({ from: minute(0), to: minute(1) });
});

describe("the problems", () => {
  const having = (text: string, ...problems: object[]): Step => [text, { problems }];
  const late = problem("slow", { failed: false });
  const namesAfter = (...steps: Step[]) => newest(...steps).problems.map(({ name }) => name);

  test("are those of the worst reason, and then of the most failures", () => {
    const two = [problem("web"), problem("api")];
    expect(namesAfter(having("a Failed", problem("db")), having("a InProgress", ...two))).toEqual(["db"]);
    const steps = [having("a Failed", problem("db")), having("a Failed", ...two), having("a Failed", problem("db"))];
    expect(newest(...steps, "a Succeeded")).toMatchObject({ problems: two, worst: { time: minute(1) } });
  });

  test("gain a cause that is found later", () => {
    const caused = problem("web", { cause: { reason: "OOMKilled", message: "" } });
    expect(newest(having("a Failed", problem("web")), having("a Failed", caused)).problems).toEqual([caused]);
  });

  test("leave out what was only on its way up, once the rollout has Succeeded", () => {
    const crashed = problem("web", { failed: false, cause: { reason: "Error", message: "" } });
    expect(namesAfter(having("a InProgress", crashed, late), "a Succeeded")).toEqual(["web"]);
    expect(newest(having("a InProgress", late), "a Succeeded")).toMatchObject({ problems: [], worst: undefined });
    expect(namesAfter(having("a TimedOut", late), "a Succeeded")).toEqual(["slow"]);
  });

  test("stay inherited until the rollout has Succeeded", () => {
    const inherited = having("a InProgress", problem("web", { failed: false, inherited: true }));
    const failed = having("a Failed", problem("web"));
    expect(newest(inherited, failed).problems[0]!.inherited).toBe(true);
    expect(newest(inherited, "a Succeeded", failed).problems[0]!.inherited).toBe(false);
  });
});

test("changes add up over a rollout, and what is learnt as it is replaced counts too", () => {
  const [web, api] = [reference("web"), reference("api")];
  const previous = { commit: "a", generation: 1, changes: changesWith({ changed: [api], unknown: ["added"] }) };
  const { rollouts } = historyOf(
    ["a InProgress", { changes: changesWith({ changed: [web], unknown: ["changed", "added"] }) }],
    ["b Pending", { previous }],
  );
  expect(rollouts[1]!.changes).toMatchObject({ changed: [web, api], unknown: ["added"] });
  expect(rollouts[0]!.changes.unknown).toEqual(["changed", "added", "pruned"]);
});
