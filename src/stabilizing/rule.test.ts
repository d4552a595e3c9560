import { describe, expect, test } from "vitest";
import { countsOf } from "../../test/unit/fixtures.ts";
import { decide } from "./rule.ts";

const FINISHED = { syncing: false, applyStopped: true, applySucceeded: true };
const SYNCING = { syncing: true, applyStopped: false, applySucceeded: false };
const STOPPED = { syncing: false, applyStopped: false, applySucceeded: false };
const UNRECORDED = { ...FINISHED, applySucceeded: false };
const AWAITING = { ...UNRECORDED, awaitsDependency: true };
const NOT_READY = { ...STOPPED, notReadyReason: "starting" };

function rule(counts = {}, input = {}) {
  const healthy = { progress: FINISHED, group: "ready", groupFresh: true, allFresh: true, appliedOnce: false };
  return decide({ ...healthy, ...input, counts: countsOf({ ready: 2, ...counts }) } as any);
}

const pending = (note) => ({ reason: "Pending", note: expect.stringContaining(note) });
const held = (reason) => ({ reason, held: true });

describe("the first row that holds wins", () => {
  test.for([
    [
      "a blocker, over a failure",
      { failed: 1 },
      { progress: { ...STOPPED, blocker: "why" } },
      { reason: "Blocked", note: "why" },
    ],
    ["a failed actuation, over a failure", { applyFailed: 1, failed: 1 }, {}, { reason: "Blocked" }],
    ["a skipped apply", { skipped: 1 }, {}, { reason: "Blocked" }],
    ["a failure, over progress", { failed: 1, progressing: 1, unknown: 1, pending: 1 }, {}, { reason: "Failed" }],
    ["a failure while syncing", { failed: 1 }, { progress: SYNCING }, { reason: "Failed" }],
    [
      "progress, over what is not applied",
      { progressing: 1, pending: 1 },
      { progress: SYNCING },
      { reason: "InProgress" },
    ],
    ["progress, over the unknown", { progressing: 1, unknown: 1 }, {}, { reason: "InProgress" }],
    ["what is not applied, over the unknown", { pending: 1, unknown: 1 }, {}, { reason: "Pending", note: "" }],
    ["the unknown", { unknown: 1 }, { allFresh: false }, { reason: "Unobservable" }],
    ["a blind group", { failed: 1 }, { watchFailure: "why" }, { reason: "Unobservable", note: "why" }],
    [
      "a disabled status",
      { pending: 1 },
      { group: "disabled" },
      { reason: "Unobservable", note: expect.stringContaining("disabled") },
    ],
    ["a disabled status while syncing", {}, { group: "disabled", progress: SYNCING }, pending("not finished")],
    [
      "a sync that is being deleted",
      { failed: 1, applyFailed: 1 },
      { progress: { ...STOPPED, deleting: true }, prior: "InProgress" },
      pending("deleted"),
    ],
    ["everything ready", { assumed: 1, pruned: 1, uncounted: 1 }, {}, { reason: "Succeeded" }],
    ["an empty inventory", { ready: 0 }, {}, { reason: "Succeeded" }],
  ] as const)("%s", ([, counts, input, ruleResult]) => expect(rule(counts, input)).toEqual(ruleResult));
});

describe("Succeeded is not entered", () => {
  test.for([
    ["while syncing", {}, { progress: SYNCING }, "not finished"],
    ["during a re-sync", {}, { progress: SYNCING, appliedOnce: true }, "again"],
    ["during an upheaval", {}, { progress: NOT_READY, appliedOnce: true }, "starting"],
    ["without a group", {}, { group: "absent" }, "no ResourceGroup"],
    ["on another commit's group", {}, { group: "behind" }, "another commit"],
    ["while the group's spec is ahead of its status", {}, { group: "awaitingReconciler" }, "not written"],
    ["on a group read before the apply", {}, { groupFresh: false }, "up to date"],
    ["on objects that are not fresh", {}, { allFresh: false }, "up to date"],
    ["with an object unread", { loading: 1 }, {}, "up to date"],
    ["with an object unseen", { watchFailing: 1 }, {}, "up to date"],
    ["with objects unread and unseen", { loading: 1, watchFailing: 1 }, {}, "up to date"],
    ["with an unconfirmed failure", { failedUnconfirmed: 1 }, {}, "failure"],
    ["with an object missing", { missing: 1 }, {}, ""],
    ["while objects wait for a dependency", {}, { progress: AWAITING, appliedOnce: true }, "depend on"],
  ] as const)("%s", ([, counts, input, note]) => expect(rule(counts, input)).toEqual(pending(note)));
});

test.for(["applyFailed", "skipped", "failed"])(
  "a group read before the apply gives no terminal reason: %s",
  (phase) => {
    expect(rule({ [phase]: 1 }, { groupFresh: false }).reason).toBe("Pending");
    expect(rule({ [phase]: 1 }, { groupFresh: false, prior: "Succeeded", appliedOnce: true }).reason).toBe("Pending");
    expect(
      rule({ [phase]: 1, failedUnconfirmed: 1 }, { groupFresh: false, prior: "Succeeded", appliedOnce: true }).reason,
    ).toBe("Pending");
  },
);

describe("a skipped apply", () => {
  test("waits for a dependency in progress", () =>
    expect(rule({ skipped: 1, progressing: 1 }).reason).toBe("InProgress"));
  test("waits for the retry once the dependency is ready", () => {
    expect(rule({ skipped: 1 }, { progress: AWAITING, prior: "InProgress" }).reason).toBe("InProgress");
  });
  test("is blocked by a dependency that failed", () => {
    expect(rule({ skipped: 1, failed: 1 }, { progress: AWAITING }).reason).toBe("Blocked");
  });
});

describe("no flapping", () => {
  test("InProgress holds in place of Pending, and only of Pending", () => {
    expect(rule({}, { progress: SYNCING, prior: "InProgress" }).reason).toBe("InProgress");
    expect(rule({}, { prior: "InProgress" }).reason).toBe("Succeeded");
    expect(rule({}, { progress: SYNCING, prior: "TimedOut" }).reason).toBe("Pending");
  });

  test.for([
    ["a retry", { progressing: 1 }, { progress: SYNCING }],
    ["a retry with no Syncing condition", { pending: 1 }, { progress: UNRECORDED }],
    ["a result that is not read yet", {}, { groupFresh: false }],
    ["objects that are not read yet", { loading: 1 }, {}],
    ["objects that cannot be read yet", { watchFailing: 1 }, {}],
    ["a skip that is not confirmed yet", { failedUnconfirmed: 1 }, {}],
    ["all three", { loading: 1, watchFailing: 1, failedUnconfirmed: 2 }, {}],
    ["a group whose spec is ahead of its status", {}, { group: "awaitingReconciler" }],
  ] as const)("Blocked holds through %s", ([, counts, input]) => {
    expect(rule(counts, { ...input, prior: "Blocked" })).toEqual(held("Blocked"));
  });

  test.for([
    ["a retry that succeeded", {}, "Succeeded"],
    ["a retry that succeeded unseen", { watchFailure: "why", groupFresh: false }, "Unobservable"],
    ["a retry that only waits for a dependency", { progress: AWAITING }, "Pending"],
    ["a new reconciler", { progress: { ...NOT_READY, syncing: true } }, "Pending"],
    ["errors that went with no apply", { progress: STOPPED }, "Pending"],
  ] as const)("Blocked ends with %s", ([, input, reason]) => {
    expect(rule({}, { ...input, prior: "Blocked" }).reason).toBe(reason);
  });

  test.for([
    { failed: 1 },
    { failedUnconfirmed: 1 },
    { missing: 1 },
    { loading: 1 },
    { failed: 1, failedUnconfirmed: 1, missing: 2 },
  ])("Failed holds with %o", (counts) =>
    expect(rule({ ...counts, progressing: 1 }, { prior: "Failed", groupFresh: false })).toEqual(held("Failed")),
  );

  test("Failed ends with recovery", () => expect(rule({}, { prior: "Failed" })).toEqual({ reason: "Succeeded" }));

  test("Succeeded holds through a re-sync and a short gap in a watch", () => {
    const input = { prior: "Succeeded", appliedOnce: true, progress: SYNCING, allFresh: false, groupFresh: false };
    expect(rule({}, input)).toEqual({ reason: "Succeeded", held: false });
    expect(rule({ watchFailing: 1 }, input)).toEqual(held("Succeeded"));
    expect(rule({ progressing: 1 }, input).reason).toBe("InProgress");
    expect(rule({ unknown: 1 }, input).reason).toBe("Unobservable");
    expect(rule({ missing: 1, pending: 1 }, input).reason).toBe("Pending");
    expect(rule({}, { prior: "Succeeded", allFresh: false }).reason).toBe("Pending");
  });

  test("Unobservable holds until there is something to see", () => {
    expect(rule({ watchFailing: 1 }, { prior: "Unobservable" })).toEqual(held("Unobservable"));
    expect(rule({}, { prior: "Unobservable", progress: SYNCING, appliedOnce: true })).toEqual(held("Unobservable"));
    expect(rule({}, { prior: "Unobservable" }).reason).toBe("Succeeded");
  });
});
