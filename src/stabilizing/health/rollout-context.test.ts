import { expect, test } from "vitest";
import { condition } from "../../../test/unit/evaluation.ts";
import { COMMIT } from "../../../test/unit/fixtures.ts";
import { healthContextOf } from "./rollout-context.ts";

function contextOf(
  before,
  {
    commit = COMMIT,
    generation = 1,
    startedAt = 1,
    prior = undefined as any,
    published = undefined as any,
    stopped = false,
  } = {},
) {
  const advanced: any = {
    state: { rollout: { commit, generation }, startedAt },
    prior,
    progress: { applyStopped: stopped },
    timing: { failAfter: 5 },
    criteria: { commit, appliedOnce: false },
  };
  return healthContextOf(advanced, { stabilizing: published } as any, before, { backdate: false, kstatusOnly: false });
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
  expect(contextOf(contextOf(before, { commit: "", startedAt: 2 }), { startedAt: 3 })).toEqual(before);
});
