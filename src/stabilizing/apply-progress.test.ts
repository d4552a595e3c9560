import { describe, expect, test } from "vitest";
import { COMMIT, EARLIER_COMMIT, syncWith } from "../../test/unit/fixtures.ts";
import { commitOf } from "../configsync/sync.ts";
import { progressOf, progressOfGroup } from "./apply-progress.ts";

const syncing = (status: string, more = {}) => ({ type: "Syncing", status, commit: COMMIT, ...more });
const active = (type: string, more: any = { message: "why" }) => ({ type, status: "True", ...more });
const section = (errors, commit = COMMIT) => ({
  commit,
  errors: errors.map((e) => (e.code ? e : { errorMessage: e })),
});

function progress(status = {}, input = {}, metadata = {}) {
  const synced = { conditions: [syncing("False")], sync: { commit: COMMIT }, lastSyncedCommit: COMMIT };
  const defaults = { commit: COMMIT, sameCommit: false, reapplied: false, awaitingActuation: false, partial: false };
  return progressOf(syncWith({ observedGeneration: 1, ...synced, ...status }, metadata), { ...defaults, ...input });
}

const FINISHED = { syncing: false, applyStopped: true, applySucceeded: true, awaitsDependency: false };
const ENDED = { ...FINISHED, applySucceeded: false };
const UNSTARTED = { ...ENDED, applyStopped: false };
const STOPPED = { syncing: false, applyStopped: false, applySucceeded: false };
const blocked = (blocker) => ({ ...STOPPED, blocker, applyStopped: blocker.startsWith("the apply") });
const notReadyReason = (text) => ({ ...STOPPED, notReadyReason: expect.stringContaining(text) });

test("the commit is Syncing's, else the source's, else the group's", () => {
  const source = { commit: "source" };
  expect(commitOf(syncWith({ conditions: [syncing("True")], source }), "group")).toBe(COMMIT);
  expect(commitOf(syncWith({ conditions: [syncing("False", { commit: "" })], source }), "group")).toBe("");
  expect(commitOf(syncWith({ source }), "group")).toBe("source");
  expect(commitOf(syncWith({}), "group")).toBe("group");
});

describe("the end of an apply", () => {
  test.for([
    ["Syncing is False", { lastSyncedCommit: "" }, { awaitingActuation: true }, FINISHED],
    ["Syncing is False, with no sync section", { sync: {} }, {}, FINISHED],
    ["Syncing is False for an apply of another commit", { sync: { commit: EARLIER_COMMIT } }, {}, UNSTARTED],
    ["Syncing is True", { conditions: [syncing("True")] }, {}, { ...UNSTARTED, syncing: true }],
    ["there is no commit", { sync: {} }, { commit: "" }, UNSTARTED],
    ["no Syncing, and both commits agree", { conditions: [] }, {}, FINISHED],
    ["no Syncing, and an actuation is Pending", { conditions: [] }, { awaitingActuation: true }, ENDED],
    ["no Syncing, and the commit was never synced", { conditions: [], lastSyncedCommit: EARLIER_COMMIT }, {}, ENDED],
    ["no Syncing, and no apply", { conditions: [], sync: {} }, {}, UNSTARTED],
    [
      "Reconciling and Stalled are False",
      {
        conditions: [syncing("False"), { type: "Reconciling", status: "False" }, { type: "Stalled", status: "False" }],
      },
      {},
      FINISHED,
    ],
    ["the sync does not say what it observed", { observedGeneration: undefined }, {}, FINISHED],
    ["the spec is not observed", { observedGeneration: 0 }, {}, notReadyReason("not been observed")],
    ["the reconciler is starting", { conditions: [active("Reconciling")] }, {}, notReadyReason("starting")],
  ] as const)("%s", ([, status, input, expected]) => expect(progress(status, input)).toEqual(expected));

  test("a group with no sync has finished once no actuation is Pending", () => {
    expect(progressOfGroup(false)).toEqual({ syncing: false, applyStopped: true, applySucceeded: true });
    expect(progressOfGroup(true).applySucceeded).toBe(false);
  });
});

describe("blockers", () => {
  const link = "\n\nFor more information, see https://example.test/errors#knv1";
  test.for([
    [
      "a stall",
      { conditions: [active("Stalled"), active("Reconciling")], observedGeneration: 0 },
      "the sync is stalled: why",
    ],
    [
      "a stall with only a reason",
      { conditions: [active("Stalled", { reason: "Validation" })] },
      "the sync is stalled: Validation",
    ],
    ["a source error", { source: section([`bad file${link}`]) }, "the source cannot be read: bad file"],
    ["a failed fetch", { source: section(["no such repo"], "") }, "the source cannot be read: no such repo"],
    [
      "a rendering error",
      { rendering: section([{ code: "2016" }, { code: "1068" }]) },
      "rendering failed with 2 errors",
    ],
    ["apply errors", { sync: section(["one", "two"]) }, "the apply failed with 2 errors: one"],
    ["a 2016 that is not from rendering", { sync: section([{ code: "2016" }]) }, "the apply failed"],
    [
      "errors that were only counted",
      { rendering: { commit: COMMIT, errorSummary: { totalCount: 3 } } },
      "rendering failed with 3 errors",
    ],
    [
      "errors on Syncing alone",
      { conditions: [syncing("False", { errors: [{ errorMessage: "x" }] })] },
      "the sync failed: x",
    ],
    [
      "a count on Syncing alone",
      { conditions: [syncing("False", { errorSummary: { totalCount: 1 } })] },
      "the sync failed",
    ],
  ] as const)("%s", ([, status, text]) => expect(progress(status)).toEqual(blocked(text)));

  test("errors stay a blocker through a retry", () => {
    const retry = progress({ conditions: [syncing("True")], sync: section(["x"]) });
    expect(retry).toEqual({ ...STOPPED, syncing: true, blocker: "the apply failed: x" });
  });

  test("another commit's errors are not", () => {
    const errors = { source: section(["x"], EARLIER_COMMIT), rendering: section(["x"], "") };
    expect(progress(errors)).toEqual(FINISHED);
  });

  test("rendering error 2016 passes", () => {
    const conditions = [syncing("False", { errorSummary: { totalCount: 1 } })];
    expect(progress({ conditions, rendering: section([{ code: "2016" }]) })).toEqual(notReadyReason("rendering"));
    expect(progress({ observedGeneration: 0, rendering: section([{ code: "2016" }]) })).toEqual(
      notReadyReason("observed"),
    );
  });

  test("a deleted sync is blocked only by its finalizer", () => {
    const deleting = { deletionTimestamp: "2026-01-01T00:00:00Z" };
    expect(progress({ sync: section(["x"]) }, {}, deleting)).toEqual({ ...STOPPED, deleting: true });
    expect(progress({ conditions: [active("ReconcilerFinalizerFailure")] }, {}, deleting)).toEqual(
      blocked("the sync's finalizer failed: why"),
    );
  });

  test("with part of the inventory, the apply's errors are left to the actuations", () => {
    expect(progress({ sync: section(["x"]) }, { partial: true })).toEqual(FINISHED);
    expect(progress({ source: section(["x"]) }, { partial: true }).blocker).toBeDefined();
  });
});

describe("objects held back for a dependency", () => {
  const waits =
    "KNV2009: skipped apply of Deployment.apps, shop/web: dependency apply reconcile timeout: shop_db_apps_StatefulSet";
  const chained =
    "KNV2009: skipped apply of Service, shop/web: dependency apply actuation skipped: shop_web_apps_Deployment";
  const failed =
    "KNV2009: skipped apply of Service, shop/web: dependency apply reconcile failed: shop_db_apps_StatefulSet";

  test("are no error", () => {
    expect(progress({ sync: section([waits, chained]) })).toEqual({
      ...ENDED,
      awaitsDependency: true,
      dependencies: ["shop_db_apps_StatefulSet"],
    });
    expect(progress({ sync: section([waits]) }, { partial: true })).toEqual(FINISHED);
  });

  test("unless something else is wrong, which is then named", () => {
    expect(progress({ sync: section([waits, chained, failed]) }).blocker).toBe(
      `the apply failed with 3 errors: ${failed}`,
    );
    expect(progress({ sync: section([chained]) }).blocker).toBe(`the apply failed: ${chained}`);
    expect(progress({ source: section([waits]) }).blocker).toBeDefined();
  });
});

describe("a new spec under the same commit", () => {
  const same = { sameCommit: true };
  const errors = { sync: section(["old values"]) };
  const at = (second: number) => `2026-03-04T05:06:0${second}Z`;
  const managedFields = [{ manager: "kubectl", time: at(5), fieldsV1: { "f:spec": {} } }];

  test("has not finished until the reconciler has run again", () => {
    expect(progress({ conditions: [] }, same)).toEqual(notReadyReason("not been applied"));
    expect(progress({ conditions: [] }, { ...same, reapplied: true })).toEqual(FINISHED);
    expect(progress({}, same)).toEqual(FINISHED);
  });

  test.for([
    ["left by a reconciler that was replaced", 4, 5, false],
    ["from the second of the change", 5, 5, true],
    ["of a reconciler that was not replaced", 4, 4, true],
  ] as const)("with a Syncing %s", ([, reportedAt, reconciledAt, applySucceeded]) => {
    const reconciling = { type: "Reconciling", status: "False", lastUpdateTime: at(reconciledAt) };
    const conditions = [syncing("False", { lastUpdateTime: at(reportedAt) }), reconciling];
    expect(progress({ conditions }, same, { managedFields }).applySucceeded).toBe(applySucceeded);
  });

  test("is not blocked by what the old spec left", () => {
    expect(progress({ ...errors, conditions: [] }, same).blocker).toBeUndefined();
    expect(progress({ ...errors, conditions: [syncing("True")] }, same).blocker).toBeUndefined();
    expect(progress({ conditions: [active("Stalled")], observedGeneration: 0 }, same).blocker).toBeUndefined();
  });

  test.for([
    ["before its apply", 5, notReadyReason("not been applied")],
    ["before its apply", undefined, notReadyReason("not been applied")],
    ["before its apply", 6, blocked("the apply failed: x")],
    ["once its apply has begun", 4, STOPPED],
    ["once its apply has begun", 5, blocked("the apply failed: x")],
    ["once its apply has begun", undefined, blocked("the apply failed: x")],
  ] as const)(
    "with no Syncing, %s, tells by their time whose the errors of second %s are",
    ([when, second, expected]) => {
      const status = { conditions: [], sync: { ...section(["x"]), lastUpdate: second && at(second) } };
      const reapplied = when !== "before its apply";
      expect(progress(status, { ...same, reapplied }, { managedFields })).toEqual(expected);
    },
  );

  test("needs no such proof from a reconciler that reports, and nor does a new commit", () => {
    const sync = { ...section(["x"]), lastUpdate: at(4) };
    expect(progress({ sync }, same, { managedFields })).toEqual(blocked("the apply failed: x"));
    expect(progress({ sync, conditions: [] }, {}, { managedFields })).toEqual(blocked("the apply failed: x"));
  });

  test("is blocked by its own", () => {
    expect(progress(errors, same).blocker).toBe("the apply failed: old values");
    expect(progress({ conditions: [active("Stalled")] }, same).blocker).toBe("the sync is stalled: why");
  });
});
