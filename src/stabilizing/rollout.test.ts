import { describe, expect, test } from "vitest";
import { COMMIT, EARLIER_COMMIT, syncWith } from "../../test/unit/fixtures.ts";
import { readCondition } from "./condition.ts";
import { observeGroup, observeSync, startRollout } from "./rollout.ts";

const at = (second: number) => `2026-01-01T00:00:0${second}Z`;
const syncing = (status, more = {}) => ({ type: "Syncing", status, commit: COMMIT, ...more });

/** A sync whose spec changed at second 5, and that had synced the commit before. */
function sync(conditions, status = {}, metadata = {}) {
  const managedFields = [{ manager: "kubectl", time: at(5), fieldsV1: { "f:spec": {} } }];
  const synced = { observedGeneration: 2, conditions, sync: { commit: COMMIT }, lastSyncedCommit: COMMIT };
  return syncWith({ ...synced, ...status }, { generation: 2, managedFields, ...metadata });
}

function inventoryOf(actuations: string[], more: any = {}): any {
  const { reconcilerObservedGeneration = true, appliedAt, ...rest } = more;
  const group = {
    reconcilerObservedGeneration,
    appliedAt: appliedAt && Date.parse(appliedAt),
    items: actuations.map((actuation) => ({ actuation })),
  };
  return { group, awaitingActuation: actuations.includes("Pending"), changedSeq: 1, readSeq: 99, ...rest };
}

/** Starts a rollout, and shows it each step in turn. Gives the result of each. */
function play(
  steps: [sync: any, observedSeq: number, inventory: any][],
  rollout = startRollout(COMMIT, steps[0][0], undefined, undefined),
) {
  return steps.map((step) => {
    const result = observeSync(rollout, ...step, false);
    rollout = result.rollout;
    return result;
  });
}

describe("whether the commit was applied before, under another spec", () => {
  const published = (commit, trailer) => readCondition([{ type: "Stabilizing", commit, message: `m [${trailer}]` }]);
  const sameCommit = (current, condition?, previous?) => startRollout(COMMIT, current, previous, condition).sameCommit;
  const specApplied = sync([syncing("False")]);

  test("is known from the last rollout, or from the stored condition", () => {
    expect(sameCommit(specApplied, undefined, { commit: COMMIT })).toBe(true);
    expect(sameCommit(specApplied, undefined, { commit: EARLIER_COMMIT })).toBe(false);
    expect(sameCommit(specApplied, published(COMMIT, "generation 1"))).toBe(true);
    expect(sameCommit(specApplied, published(COMMIT, "generation 2, same commit"))).toBe(true);
    expect(sameCommit(sync([]), published(COMMIT, "generation 2"))).toBe(false);
    expect(sameCommit(specApplied, published(EARLIER_COMMIT, "generation 1"))).toBe(false);
  });

  test("is assumed without history, where the sync leaves it open", () => {
    expect(sameCommit(sync([]))).toBe(true);
    expect(sameCommit(sync([syncing("True")]))).toBe(true);
    expect(sameCommit(sync([syncing("False")], { observedGeneration: 1 }))).toBe(true);
    expect(sameCommit(sync([], {}, { generation: 1 }))).toBe(false);
    expect(sameCommit(sync([], { lastSyncedCommit: EARLIER_COMMIT }))).toBe(false);
    expect(sameCommit(undefined)).toBe(false);
  });

  test.for(["source", "rendering", "sync"])("is assumed if %s tried it before the spec changed", (stage) => {
    const tried = (commit, lastUpdate?) =>
      sameCommit(sync([], { lastSyncedCommit: EARLIER_COMMIT, [stage]: { commit, lastUpdate } }));
    expect(tried(COMMIT, at(4))).toBe(true);
    expect([tried(COMMIT, at(5)), tried(COMMIT), tried(EARLIER_COMMIT, at(4))]).toEqual([false, false, false]);
  });
});

describe("a new spec with no Syncing condition has been applied", () => {
  function applySucceeded(inventories, { witnessed = true, current = sync([]) } = {}) {
    const rollout = startRollout(COMMIT, current, witnessed ? { commit: COMMIT } : undefined, undefined);
    return play(
      inventories.map((inventory) => [current, 1, inventory]),
      rollout,
    ).at(-1).progress.applySucceeded;
  }
  const written = (second) => inventoryOf(["Succeeded"], { appliedAt: at(second) });

  test("once the reconciler has written the group or the sync after the change", () => {
    expect(applySucceeded([written(4)])).toBe(false);
    expect(applySucceeded([inventoryOf(["Pending"]), written(4)])).toBe(false);
    expect(applySucceeded([written(6)])).toBe(true);
    expect(applySucceeded([written(4)], { current: sync([], { sync: { commit: COMMIT, lastUpdate: at(6) } }) })).toBe(
      true,
    );
  });

  test("within the same second, only if its reset was seen or could not have been", () => {
    expect(applySucceeded([written(5)])).toBe(false);
    expect(applySucceeded([inventoryOf(["Pending"]), written(5)])).toBe(true);
    expect(applySucceeded([written(5)], { witnessed: false })).toBe(true);
    const restarted = sync([{ type: "Reconciling", status: "False" }]);
    expect(applySucceeded([written(5)], { witnessed: false, current: restarted })).toBe(false);
  });

  test("by its actuations alone, where the server keeps no times", () => {
    expect(applySucceeded([inventoryOf(["Succeeded"])])).toBe(true);
    expect(applySucceeded([written(4)], { current: sync([], {}, { managedFields: [] }) })).toBe(true);
  });
});

describe("the actuations are this apply's", () => {
  const applying = sync([syncing("True")]);
  function resetAfter(inventories, current = applying) {
    return play(inventories.map((inventory) => [current, 10, inventory])).at(-1).rollout.reset;
  }
  const later = { changedSeq: 2 };

  test("once a fresh read shows them Pending, or they change after one", () => {
    expect(resetAfter([inventoryOf(["Failed"])])).toBe(false);
    expect(resetAfter([inventoryOf(["Failed"]), inventoryOf(["Failed"], later)])).toBe(false);
    expect(
      resetAfter([
        inventoryOf(["Pending"]),
        inventoryOf(["Failed"], later),
        inventoryOf(["Failed"], { changedSeq: 3 }),
      ]),
    ).toBe(true);
    expect(resetAfter([inventoryOf(["Succeeded"]), inventoryOf(["Skipped"], later)])).toBe(true);
  });

  test("not by an event that may be late, a new member, or an apply of another spec", () => {
    expect(resetAfter([inventoryOf(["Pending"], { readSeq: 10 }), inventoryOf(["Failed"], later)])).toBe(false);
    expect(
      resetAfter([
        inventoryOf(["Failed"]),
        inventoryOf(["Failed", "Failed"], { ...later, reconcilerObservedGeneration: false }),
      ]),
    ).toBe(false);
    expect(resetAfter([inventoryOf(["Pending"])], sync([syncing("True")], { observedGeneration: 1 }))).toBe(false);
    expect(resetAfter([inventoryOf(["Pending"])], sync([syncing("False")]))).toBe(false);
  });

  test("not before the sync that says so has been taken in, and not without a group", () => {
    const ended = sync([syncing("False")]);
    expect(startRollout(COMMIT, ended, undefined, undefined).reset).toBe(false);
    const [{ rollout }] = play([[ended, 10, inventoryOf(["Failed"])]]);
    expect(observeGroup(rollout, applying, inventoryOf(["Pending"], later)).reset).toBe(false);
    expect(resetAfter([inventoryOf([], { group: undefined })])).toBe(false);
  });

  test("the group is read for that once in each apply, and not for a re-sync", () => {
    const inventory = inventoryOf(["Pending"]);
    const steps = [applying, applying, sync([syncing("False")]), applying];
    const first = play(steps.map((current, i) => [current, 10 + i, inventory]));
    expect(first.map(({ rollout }) => rollout.reset)).toEqual([true, true, false, true]);
    const resync = play(
      steps.slice(2).map((current) => [current, 20, inventory]),
      { ...first.at(-1).rollout, appliedOnce: true },
    );
    expect([...first, ...resync].flatMap(({ reads }) => reads)).toEqual(
      [10, 13].map((after) => ({ type: "group", after })),
    );
  });
});

test("a group with no sync is judged by its actuations", () => {
  expect(play([[undefined, 0, inventoryOf(["Pending"])]])[0].progress).toMatchObject({
    applyStopped: true,
    applySucceeded: false,
  });
});

test("what was read before the latest step of an apply is stale, but our own writes are no step", () => {
  const steps = [
    sync([syncing("True")], { observedGeneration: 1 }),
    sync([syncing("True")]),
    sync([syncing("True", { lastUpdateTime: at(1) })]),
    sync([syncing("False")]),
    sync([syncing("False"), { type: "Stabilizing" }]),
    sync([syncing("False", { lastUpdateTime: at(2) })]),
    sync([]),
    sync([{ type: "Reconciling", status: "True" }]),
  ];
  expect(
    play(steps.map((current, i) => [current, i + 1, inventoryOf([])])).map(({ rollout }) => rollout.stepSeq),
  ).toEqual([1, 2, 2, 4, 4, 6, 7, 8]);
});

test("without Syncing, a new report on the apply is a new step", () => {
  const reportedAt = (second) => sync([], { sync: { commit: COMMIT, lastUpdate: at(second) } });
  const steps = play([6, 6, 7].map((second, i) => [reportedAt(second), i + 1, inventoryOf([])]));
  expect(steps.map(({ rollout }) => rollout.stepSeq)).toEqual([1, 1, 3]);
});
