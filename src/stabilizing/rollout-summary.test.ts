import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { COMMIT, countsOf, NOW } from "../../test/unit/fixtures.ts";
import { APPLIED, FRESH, member, namesOf } from "../../test/unit/members.ts";
import { RolloutSummary } from "./rollout-summary.ts";

const CRITERIA: any = {
  ...{ commit: COMMIT, tokensProve: true, actuations: "ours", appliedOnce: false, freshAfter: APPLIED },
  ...{ generation: 1, startedAt: NOW, succeededBefore: false, specApplied: true, grace: 0, restoredClocks: {} },
};
const STALE = { readSeq: APPLIED };

function counted(members, criteria = {}) {
  const summary = new RolloutSummary();
  summary.align(members, { ...CRITERIA, ...criteria }, NOW);
  return summary;
}

/** Changes a member in place, as the cache does. */
const change = (target, status, fields = {}) =>
  Object.assign(target, member(target.item.name, status, { cacheEntry: target.cacheEntry, ...fields }));

const SETS = ["obstacles", "unconfirmed", "inProgressBeforeRollout", "awaitingLabels"];
const totalsOf = (summary) => ({
  counts: summary.counts,
  notFresh: summary.notFresh,
  awaitingRead: summary.awaitingRead,
  ...Object.fromEntries(SETS.map((set) => [set, namesOf(summary[set]).sort()])),
});

const answering = (answer) => ({ select: () => answer });

test.for([
  // name, the object, other criteria, its phase, [notFresh, awaitingRead], the sets that hold it
  ["Current", ["Current"], {}, "ready", [0, 0], []],
  ["Current, read before the apply", ["Current", STALE], {}, "ready", [1, 1], []],
  ["Current, with its watch starting", ["Current", { watchState: "starting" }], {}, "ready", [1, 1], []],
  ["Current, with its watch broken", ["Current", { watchState: "broken" }], {}, "ready", [1, 0], []],
  ["under a blind watch", ["Unknown", { ...STALE, watchState: "blind" }], {}, "unknown", [0, 0], ["obstacles"]],
  ["not read yet", [], {}, "loading", [1, 1], []],
  ["Failed", ["Failed", { since: NOW - 1 }], {}, "failed", [0, 0], ["obstacles"]],
  ["Failed, read before the apply", ["Failed", STALE], {}, "failedUnconfirmed", [1, 1], ["unconfirmed"]],
  ["InProgress", ["InProgress"], {}, "progressing", [0, 0], ["obstacles"]],
  [
    "InProgress since before the rollout",
    ["InProgress", { since: NOW - 1 }],
    {},
    "progressing",
    [0, 0],
    ["obstacles", "inProgressBeforeRollout"],
  ],
  [
    "InProgress since before a restart",
    ["InProgress"],
    { restoredClocks: { [`web ${NOW}`]: NOW - 1 } },
    "progressing",
    [0, 0],
    ["obstacles", "inProgressBeforeRollout"],
  ],
  ["left out by the selector", ["Failed", STALE], answering(false), "uncounted", [0, 0], []],
  ["chosen by the selector", ["Current", STALE], answering(true), "ready", [1, 1], []],
  [
    "whose labels are stale",
    ["Current", STALE],
    { select: (_, fresh) => (fresh ? false : undefined) },
    "ready",
    [1, 1],
    ["awaitingLabels"],
  ],
  [
    "whose labels are fresh",
    ["Current"],
    { select: (_, fresh) => (fresh ? false : undefined) },
    "uncounted",
    [0, 0],
    [],
  ],
  ["that has no labels to read", ["NotFound"], answering(undefined), "failed", [0, 0], ["obstacles"]],
  ["whose first read will bring its labels", [], answering(undefined), "loading", [1, 1], []],
] as const)("an object %s", ([, object, criteria, phase, [notFresh, awaitingRead], sets]) => {
  const web = member("web", ...object);
  const summary = counted([web], criteria);
  const expected = Object.fromEntries(SETS.map((set) => [set, sets.includes(set) ? ["web"] : []]));
  expect(totalsOf(summary)).toEqual({ counts: countsOf({ [phase]: 1 }), notFresh, awaitingRead, ...expected });
  expect(summary.phaseOf(web)).toBe(phase);
});

test("before the first count, nothing is known of any object and every change matters", () => {
  const [summary, web] = [new RolloutSummary(), member("web", "Current")];
  expect([summary.members, summary.phaseOf(web), summary.isFresh(web)]).toEqual([[], "loading", false]);
  expect([summary.update(web, NOW), counted([]).update(web, NOW)]).toEqual([true, true]);
});

test.for([
  ["a healthy object stays so", ["Current"], ["Current"], false],
  ["its phase changes", ["Current"], ["InProgress"], true],
  ["an obstacle changes within its phase", ["InProgress"], ["InProgress", { cause: "OOMKilled" }], true],
  ["an obstacle recovers", ["InProgress"], ["Current"], true],
  ["its watch breaks", ["Current"], ["Current", { watchState: "broken" }], true],
  ["its watch stays broken", ["Current", { watchState: "broken" }], ["Current", { watchState: "broken" }], false],
  ["the read that it awaited started too early", ["Current", STALE], ["Current", STALE], true],
] as const)("whether it matters when %s", ([, before, after, matters]) => {
  const web = member("web", ...before);
  const summary = counted([web]);
  expect(summary.update(change(web, ...after), NOW)).toBe(matters);
});

test("updates lead to the same totals as counting everything again", () => {
  const state = fc.tuple(
    fc.constantFrom(undefined, "Current", "InProgress", "Failed", "NotFound", "Unknown"),
    fc.record({
      readSeq: fc.constantFrom(APPLIED, FRESH),
      watchState: fc.constantFrom("starting", "live", "broken", "blind"),
      actuation: fc.constantFrom("Pending", "Succeeded", "Skipped", "Failed"),
      since: fc.constantFrom(NOW - 1, NOW),
    }),
  );
  fc.assert(
    fc.property(
      fc.array(fc.tuple(fc.nat(2), state)),
      fc.constantFrom({}, answering(undefined)),
      (updates, criteria) => {
        const members = ["a", "b", "c"].map((name) => member(name));
        const summary = counted(members, criteria);
        for (const [index, next] of updates) summary.update(change(members[index], ...next), NOW);
        expect(totalsOf(summary)).toEqual(totalsOf(counted(members, criteria)));
      },
    ),
  );
});

test("an update and an unchanged alignment look at no other object", () => {
  const looked = new Set();
  const members = ["a", "b", "c"].map((name) => member(name, "Current"));
  const criteria = { ...CRITERIA, select: ({ item }) => (looked.add(item.name), true) };
  const summary = counted(members, criteria);
  looked.clear();
  summary.update(change(members[1], "Failed"), NOW);
  summary.align(members, { ...criteria }, NOW);
  expect([...looked]).toEqual(["b"]);
});

test("new members replace the old ones, and new criteria count them again", () => {
  const [old, members] = [member("old", "Failed"), [member("web", "Failed")]];
  const summary = counted([old]);
  summary.align(members, CRITERIA, NOW);
  expect([totalsOf(summary), summary.phaseOf(old)]).toEqual([totalsOf(counted(members)), "loading"]);
  summary.align(members, { ...CRITERIA, freshAfter: FRESH }, NOW);
  expect(summary.counts).toEqual(countsOf({ failedUnconfirmed: 1 }));
});

describe("the last time that an object was unhealthy", () => {
  test.for([
    ["Failed", {}, {}, true],
    ["Failed", STALE, {}, true],
    ["InProgress", {}, {}, true],
    ["Unknown", {}, {}, true],
    ["NotFound", { actuation: "Pending", token: "" }, { appliedOnce: true }, true],
    ["Current", { actuation: "Pending", token: "" }, {}, false],
  ] as const)("%s, %j: %#", ([status, fields, criteria, unhealthy]) => {
    const web = member("web", status, fields);
    const summary = counted([web], criteria);
    const times = [summary.lastUnhealthyAt];
    for (const now of [NOW + 1, NOW + 2]) {
      summary.update(change(web, "Current"), now);
      times.push(summary.lastUnhealthyAt);
    }
    expect(times).toEqual(unhealthy ? [NOW, NOW + 1, NOW + 1] : [0, 0, 0]);
  });

  test.for([{ commit: "next" }, { generation: 2 }])("is forgotten with a new rollout: %j", (rollout) => {
    const members = [member("web", "Failed")];
    const summary = counted(members);
    change(members[0], "Current");
    summary.align(members, { ...CRITERIA, ...rollout }, NOW + 1);
    expect(summary.lastUnhealthyAt).toBe(0);
  });
});

describe("a grace period of 5 s", () => {
  const grace = 5000;

  /** Counts the first status, and then gives the object each of the others, a second apart. */
  function play([first, ...others], criteria = {}, fields = {}) {
    const members = [member("web", first, fields)];
    const summary = counted(members, { grace, ...criteria });
    others.forEach((status, n) => summary.update(change(members[0], status), NOW + 1000 * (n + 1)));
    const phaseAt = (now, more = {}) => {
      summary.align(members, { ...CRITERIA, grace, ...criteria, ...more }, now);
      return summary.phaseOf(members[0]);
    };
    return { summary, web: members[0], phaseAt };
  }

  test.for([
    ["that was Current", ["Current", "InProgress"], {}, {}, NOW + 6000],
    ["from its first InProgress", ["Current", "InProgress", "InProgress"], {}, {}, NOW + 6000],
    ["anew after it has recovered", ["Current", "InProgress", "Current", "InProgress"], {}, {}, NOW + 8000],
    ["whose rollout had Succeeded before a restart", ["InProgress"], { succeededBefore: true }, {}, NOW + 5000],
    ["that is read late after such a restart", [undefined, "InProgress"], { succeededBefore: true }, {}, NOW + 6000],
    [
      "whose watch failed at such a restart",
      [undefined, "InProgress"],
      { succeededBefore: true },
      { watchState: "broken" },
      NOW + 6000,
    ],
  ] as const)("is given to an object %s", ([, statuses, criteria, fields, endsAt]) => {
    const { summary, phaseAt } = play(statuses, criteria, fields);
    expect(summary.graceEndsAt).toBe(endsAt);
    expect([phaseAt(endsAt - 1), phaseAt(endsAt), summary.graceEndsAt]).toEqual(["ready", "progressing", Infinity]);
  });

  test.for([
    ["that was never Current", ["InProgress"], {}, {}],
    ["that has Failed since", ["Current", "Failed", "InProgress"], {}, {}],
    ["that has Failed since a restart", ["Current", "Failed", "InProgress"], { succeededBefore: true }, {}],
    ["that was Current before its apply", ["Current", "InProgress"], {}, { token: "earlier" }],
    ["that was Current in a stale read", ["Current", "InProgress"], {}, STALE],
    ["that was Current under the old spec", ["Current", "InProgress"], { specApplied: false }, {}],
    ["when it is turned off", ["Current", "InProgress"], { grace: 0 }, {}],
  ] as const)("is not given to an object %s", ([, statuses, criteria, fields]) => {
    const { summary, web } = play(statuses, criteria, fields);
    expect([summary.phaseOf(web), summary.graceEndsAt]).toEqual(["progressing", Infinity]);
  });

  test("never hides Failed, and does not carry over to the next rollout", () => {
    const failed = play(["Current", "Failed"]);
    expect(failed.summary.phaseOf(failed.web)).toBe("failed");
    expect(play(["Current", "InProgress"]).phaseAt(NOW + 2000, { generation: 2 })).toBe("progressing");
  });

  test("matters when it starts and when it stops, although the phase stays", () => {
    const { summary, web } = play(["Current"]);
    const matters = ["InProgress", "InProgress", "Current"].map((status) => summary.update(change(web, status), NOW));
    expect(matters).toEqual([true, false, true]);
  });

  test("after a restart, it waits for a group that has no members yet", () => {
    const criteria = { ...CRITERIA, grace, succeededBefore: true };
    const summary = counted([], criteria);
    summary.align([member("web", "InProgress")], criteria, NOW);
    expect(summary.counts.ready).toBe(1);
  });

  test("goes on when the members are made anew", () => {
    const { summary, web } = play(["Current", "InProgress"]);
    summary.align([{ ...web }], { ...CRITERIA, grace }, NOW + 3000);
    expect([summary.counts.ready, summary.graceEndsAt]).toEqual([1, NOW + 6000]);
  });
});
