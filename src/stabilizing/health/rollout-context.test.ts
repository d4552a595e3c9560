import { expect, test } from "vitest";
import { condition } from "../../../test/unit/evaluation.ts";
import { COMMIT, NOW } from "../../../test/unit/fixtures.ts";
import { timestamp } from "../../util/json.ts";
import { healthContextOf } from "./rollout-context.ts";

function contextOf(
  before,
  {
    commit = COMMIT,
    generation = 1,
    startedAt = NOW,
    prior = undefined as any,
    published = undefined as any,
    stopped = false,
    specChangedAt = undefined as any,
  } = {},
) {
  const status = { source: { commit: "fetched", lastUpdate: timestamp(NOW - 9000) } };
  const sync = { stabilizing: published, status, clockSkews: { reconciler: 0, reconcilerManager: 0 } };
  const advanced: any = {
    state: { rollout: { commit, generation, specChangedAt, sameCommit: specChangedAt !== undefined }, startedAt },
    prior,
    progress: { applyStopped: stopped },
    timing: { failAfter: 5 },
    criteria: { commit, appliedOnce: false },
  };
  return healthContextOf(advanced, { sync, inventory: { group: { appliedAt: NOW - 5000 } } } as any, before, {
    backdate: false,
    kstatusOnly: false,
  });
}

test("a rollout has succeeded from its first Succeeded on, and the next has not", () => {
  const first = contextOf(undefined);
  const regressed = contextOf(contextOf(first, { prior: condition("Succeeded") }), { prior: condition("Failed") });
  expect(first).toMatchObject({ succeeded: false, sawStart: false, applying: true });
  expect(regressed).toMatchObject({ succeeded: true, sawStart: false });
  expect(contextOf(regressed, { generation: 2, stopped: true })).toMatchObject({
    succeeded: false,
    sawStart: true,
    applying: false,
  });
});

test("a published Succeeded counts if it is about the rollout that we first find", () => {
  const published = condition("Succeeded");
  expect(contextOf(undefined, { published }).succeeded).toBe(true);
  expect(contextOf(undefined, { published, commit: "next" }).succeeded).toBe(false);
  expect(contextOf(contextOf(undefined), { published }).succeeded).toBe(false);
});

test("a failed fetch in between makes no new rollout", () => {
  const before = contextOf(undefined, { prior: condition("Succeeded") });
  expect(contextOf(contextOf(before, { commit: "", startedAt: NOW + 1 }), { startedAt: NOW + 2 })).toEqual(before);
});

test("an apply that we did not see is dated by the sync and its group", () => {
  const found = contextOf(undefined, { stopped: true });
  expect(contextOf(found)).toMatchObject({ applyBeganAt: NOW - 9000, applyEndedAt: NOW - 4001 });
  expect(contextOf(undefined)).toMatchObject({ applyBeganAt: NOW - 9000, applyEndedAt: NOW });
  expect(contextOf(found, { commit: "next", stopped: true })).toMatchObject({ applyBeganAt: NOW, applyEndedAt: NOW });
});

test("an apply of a new spec that we did not see began no earlier than its fetch", () => {
  expect(contextOf(undefined, { specChangedAt: NOW - 20_000 }).applyBeganAt).toBe(NOW - 9000);
  expect(contextOf(undefined, { specChangedAt: NOW - 2000 }).applyBeganAt).toBe(NOW - 2000);
});

test("an apply that we see begins with its fetch, since the sync's watch may be late", () => {
  expect(contextOf(contextOf(undefined), { commit: "fetched" }).applyBeganAt).toBe(NOW - 9000);
});
