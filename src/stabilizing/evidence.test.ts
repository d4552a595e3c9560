import { describe, expect, test } from "vitest";
import { COMMIT, EARLIER_COMMIT, groupWith, reference, seen } from "../../test/unit/fixtures.ts";
import { awaitsApplyFailing, dependenciesLive, evidenceOf, groupStateOf } from "./evidence.ts";

const labels = { "app.kubernetes.io/managed-by": "configmanagement.gke.io" };
const at = (commit) => ({ "configsync.gke.io/source-commit": commit });

test.for([
  ["ready", { observedGeneration: 3 }, { labels }],
  ["ready", { observedGenerations: { reconciler: 3 } }, { labels, annotations: at(COMMIT) }],
  ["ready", {}, {}],
  [
    "awaitingReconciler",
    { observedGeneration: 2, observedGenerations: { reconciler: 2, resourceGroupController: 3 } },
    { labels },
  ],
  ["behind", { observedGeneration: 3 }, { labels, annotations: at(EARLIER_COMMIT) }],
  ["disabled", {}, { labels, annotations: { "configsync.gke.io/status": "disabled" } }],
] as const)("a group is %s (%#)", ([state, status, metadata]) => {
  expect(groupStateOf(groupWith({}, status, metadata), COMMIT)).toBe(state);
});

test("a group may be absent", () => expect(groupStateOf(undefined, COMMIT)).toBe("absent"));

function evidence(state, rollout = {}, progress = {}, annotation?: string) {
  const group = annotation === undefined ? undefined : groupWith({}, {}, { annotations: at(annotation) });
  return evidenceOf(
    { commit: COMMIT, sameCommit: false, appliedOnce: false, reset: false, stepSeq: 4, ...rollout },
    { syncing: true, applyStopped: false, applySucceeded: false, ...progress },
    state,
    { group, changedSeq: 6 },
  );
}

test("objects must be read after both the sync and the group", () => {
  expect(evidence("ready")).toEqual({
    commit: COMMIT,
    tokensProve: true,
    actuations: "unproven",
    appliedOnce: false,
    freshAfter: 6,
  });
  expect(evidence("ready", { stepSeq: 9 }).freshAfter).toBe(9);
});

test.for([
  ["ours", "once the apply has ended", "ready", {}, { applyStopped: true }],
  ["ours", "once they were seen to be reset", "ready", { reset: true }],
  ["ours", "under the commit's annotation", "ready", {}, {}, COMMIT],
  ["unproven", "under the annotation of an unchanged commit", "ready", { sameCommit: true }, {}, COMMIT],
  ["unproven", "with no commit and no annotation", "ready", { commit: "" }, {}, ""],
  ["unproven", "during a new commit's upheaval", "ready", {}, { notReadyReason: "x" }],
  ["stale", "until a new spec is applied", "ready", { sameCommit: true, reset: true }, { notReadyReason: "x" }],
  ["stale", "while the group's spec is ahead of its status", "awaitingReconciler", {}, { applyStopped: true }],
] as const)("actuations are %s %s", ([expected, , state, ...rest]) => {
  expect(evidence(state, ...rest).actuations).toBe(expected);
});

test("tokens prove nothing for a group that is behind, or under an unchanged commit while there are actuations", () => {
  expect(evidence("behind").tokensProve).toBe(false);
  expect(evidence("ready", { sameCommit: true }, { applyStopped: true }).tokensProve).toBe(false);
  expect(evidence("disabled", { sameCommit: true }).tokensProve).toBe(false);
  expect(evidence("disabled", { sameCommit: true }, { applyStopped: true }).tokensProve).toBe(true);
});

test("a group whose spec is ahead of its status is part of a re-sync only while the sync says that it is syncing", () => {
  const appliedOnce = (syncing) =>
    ["ready", "disabled", "awaitingReconciler", "behind"].map(
      (state) => evidence(state, { appliedOnce: true }, { syncing }).appliedOnce,
    );
  expect(appliedOnce(false)).toEqual([true, true, false, false]);
  expect(appliedOnce(true)).toEqual([true, true, true, false]);
});

const summaryOf = (...members): any => ({ members, obstacles: members, phaseOf: ({ phase }) => phase });

test.for([
  [true, ["shop_db_apps_Deployment", "shop_system__reader_rbac.authorization.k8s.io_Role"]],
  [false, ["shop_db_apps_Deployment", "shop_cache_apps_Deployment"]],
  [false, ["shop_db_apps_Deployment", "shop_unlisted_apps_Deployment"]],
  [false, undefined],
] as const)("dependencies are live: %s, for %j", ([live, dependencies]) => {
  const summary = summaryOf(
    { item: reference("db"), phase: "progressing" },
    { item: reference("system:reader", "Role", "rbac.authorization.k8s.io"), phase: "ready" },
    { item: reference("cache"), phase: "failed" },
  );
  expect(dependenciesLive({ syncing: false, applyStopped: true, applySucceeded: false, dependencies }, summary)).toBe(
    live,
  );
});

describe("an object is failing while it awaits its apply", () => {
  const member = (phase, strategy, status) => ({
    phase,
    item: { strategy },
    objectStatus: status && seen(status),
  });

  test.for([
    ["pending", "Apply", "Failed", true],
    ["pending", "Apply", "Terminating", true],
    ["pending", "Apply", undefined, false],
    ["pending", "Delete", "Terminating", false],
    ["failedUnconfirmed", "Apply", "Failed", false],
  ] as const)("%s, %s, %s: %s", ([phase, strategy, status, failing]) => {
    const summary = summaryOf(member("pending", "Apply", "InProgress"), member(phase, strategy, status));
    expect(awaitsApplyFailing(summary)).toBe(failing);
  });
});
