import { describe, expect, test } from "vitest";
import { COMMIT, EARLIER_COMMIT, groupWith, reference, seen } from "../../test/unit/fixtures.ts";
import { awaitsApplyFailing, dependenciesLive, groupStateOf, yardstickOf } from "./evidence.ts";

const labels = { "app.kubernetes.io/managed-by": "configmanagement.gke.io" };
const at = (commit) => ({ "configsync.gke.io/source-commit": commit });

test.for([
  ["ready", { observedGeneration: 3 }, { labels }],
  ["ready", { observedGenerations: { reconciler: 3 } }, { labels, annotations: at(COMMIT) }],
  ["ready", {}, {}],
  ["open", { observedGeneration: 2, observedGenerations: { reconciler: 2, resourceGroupController: 3 } }, { labels }],
  ["behind", { observedGeneration: 3 }, { labels, annotations: at(EARLIER_COMMIT) }],
  ["disabled", {}, { labels, annotations: { "configsync.gke.io/status": "disabled" } }],
] as const)("a group is %s (%#)", ([state, status, metadata]) => {
  expect(groupStateOf(groupWith({}, status, metadata), COMMIT)).toBe(state);
});

test("a group may be absent", () => expect(groupStateOf(undefined, COMMIT)).toBe("absent"));

function yardstick(state, rollout = {}, progress = {}, annotation?: string) {
  const group = annotation === undefined ? undefined : groupWith({}, {}, { annotations: at(annotation) });
  return yardstickOf(
    { commit: COMMIT, sameCommit: false, completed: false, reset: false, since: 4, ...rollout },
    { syncing: true, ended: false, finished: false, ...progress },
    state,
    { group, since: 6 },
  );
}

test("objects must be read after both the sync and the group", () => {
  expect(yardstick("ready")).toEqual({
    commit: COMMIT,
    tokensProve: true,
    actuations: "unproven",
    completed: false,
    since: 6,
  });
  expect(yardstick("ready", { since: 9 }).since).toBe(9);
});

test.for([
  ["ours", "once the apply has ended", "ready", {}, { ended: true }],
  ["ours", "once they were seen to be reset", "ready", { reset: true }],
  ["ours", "under the commit's annotation", "ready", {}, {}, COMMIT],
  ["unproven", "under the annotation of an unchanged commit", "ready", { sameCommit: true }, {}, COMMIT],
  ["unproven", "with no commit and no annotation", "ready", { commit: "" }, {}, ""],
  ["unproven", "during a new commit's upheaval", "ready", {}, { upheaval: "x" }],
  ["stale", "until a new spec is applied", "ready", { sameCommit: true, reset: true }, { upheaval: "x" }],
  ["stale", "with the lock-step open", "open", {}, { ended: true }],
] as const)("actuations are %s %s", ([expected, , state, ...rest]) => {
  expect(yardstick(state, ...rest).actuations).toBe(expected);
});

test("tokens prove nothing for a group that is behind, or under an unchanged commit while there are actuations", () => {
  expect(yardstick("behind").tokensProve).toBe(false);
  expect(yardstick("ready", { sameCommit: true }, { ended: true }).tokensProve).toBe(false);
  expect(yardstick("disabled", { sameCommit: true }).tokensProve).toBe(false);
  expect(yardstick("disabled", { sameCommit: true }, { ended: true }).tokensProve).toBe(true);
});

test("an open lock-step is part of a re-sync only while the sync says that it is syncing", () => {
  const completed = (syncing) =>
    ["ready", "disabled", "open", "behind"].map(
      (state) => yardstick(state, { completed: true }, { syncing }).completed,
    );
  expect(completed(false)).toEqual([true, true, false, false]);
  expect(completed(true)).toEqual([true, true, true, false]);
});

const tallyOf = (...members): any => ({ members, obstacles: members, standingOf: ({ standing }) => standing });

test.for([
  [true, ["shop_db_apps_Deployment", "shop_system__reader_rbac.authorization.k8s.io_Role"]],
  [false, ["shop_db_apps_Deployment", "shop_cache_apps_Deployment"]],
  [false, ["shop_db_apps_Deployment", "shop_unlisted_apps_Deployment"]],
  [false, undefined],
] as const)("dependencies are live: %s, for %j", ([live, dependencies]) => {
  const tally = tallyOf(
    { item: reference("db"), standing: "rolling" },
    { item: reference("system:reader", "Role", "rbac.authorization.k8s.io"), standing: "ready" },
    { item: reference("cache"), standing: "failed" },
  );
  expect(dependenciesLive({ syncing: false, ended: true, finished: false, dependencies }, tally)).toBe(live);
});

describe("an object is failing while it awaits its apply", () => {
  const member = (standing, strategy, status) => ({
    standing,
    item: { strategy },
    observation: status && seen(status),
  });

  test.for([
    ["pending", "Apply", "Failed", true],
    ["pending", "Apply", "Terminating", true],
    ["pending", "Apply", undefined, false],
    ["pending", "Delete", "Terminating", false],
    ["suspect", "Apply", "Failed", false],
  ] as const)("%s, %s, %s: %s", ([standing, strategy, status, failing]) => {
    const tally = tallyOf(member("pending", "Apply", "InProgress"), member(standing, strategy, status));
    expect(awaitsApplyFailing(tally)).toBe(failing);
  });
});
