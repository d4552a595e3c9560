// Each history once broke a promise. To see its steps, pass it to `npm run soak -- --history`.
import { describe, expect, test } from "vitest";
import { PLAIN, type History } from "./history.ts";
import { simulate } from "./simulate.ts";

function history(name: string, parts: Partial<History>) {
  test(name, async () => {
    const { violation, reached } = await simulate({ ...PLAIN, objects: {}, steps: [], ...parts });
    expect(violation).toBeUndefined();
    expect([...reached].filter((what) => what.startsWith("excused"))).toEqual([]);
  });
}

describe("no false ending", () => {
  history("a Syncing that stock left in place, since it was Reconciling already, is not the new spec's", {
    seed: 190,
    lags: { RootSync: 40 },
    steps: [{ after: 1000, do: "change spec", changes: {}, quietly: false }],
  });

  history("a third party's condition on the group is not the apply of a new spec", {
    seed: 4328,
    steps: [
      { after: 8000, do: "change spec", changes: {} },
      { after: 1223, do: "meddle", with: "ResourceGroup" },
    ],
  });

  history("a failed fetch does not block the spec that may mend it, on a sync with no group", {
    seed: 3934,
    steps: [
      { after: 39, do: "fail fetch", for: 5000 },
      { after: 1426, do: "change spec", changes: {} },
    ],
  });

  history("the old spec's errors do not block a commit that comes back after a failed fetch", {
    seed: 2007,
    objects: { worker: "rejected" },
    steps: [
      { after: 15_000, do: "fail fetch", for: 5000 },
      { after: 45, do: "change spec", changes: { worker: "healthy" } },
    ],
  });

  history("a commit that the old reconciler fails on does not block a spec that is not yet observed", {
    seed: 4467,
    pace: 2,
    steps: [
      { after: 8000, do: "change spec", changes: {} },
      { after: 20, do: "commit", changes: {}, broken: "rendering" },
    ],
  });

  history("a group that has gone blind does not block a later commit with its last actuations", {
    objects: { db: "rejected" },
    steps: [
      { after: 15_000, do: "outage", kind: "ResourceGroup", for: 45_000 },
      { after: 2000, do: "commit", changes: {} },
    ],
  });

  history("the old spec's errors do not block the new one's apply, with no Syncing to say so", {
    reconciler: "tokenless",
    objects: { worker: "rejected" },
    steps: [{ after: 15_000, do: "change spec", changes: { worker: "healthy" } }],
  });

  history("an object that ignored mutation and is deleted has Failed, and blocks nothing", {
    objects: { flags: "healthy" },
    steps: [
      { after: 5000, do: "re-sync" },
      { after: 5000, do: "disturb", name: "flags", to: "deleted" },
    ],
  });
});

describe("no needless write", () => {
  history("what was written while the CRDs could not be seen is completed then, not at the next start", {
    seed: 9136,
    reconciler: "tokenless",
    crds: "extended",
    steps: [{ after: 9, do: "outage", kind: "all", for: 45_000 }],
  });

  history("a group's conditions are not written for their order, on a keyed list", {
    seed: 2216,
    crds: "extended",
    steps: [{ after: 0, do: "fail writes", kind: "ResourceGroup", how: "conflict", times: 1 }],
  });

  history("Succeeded stands through a re-sync that drops an object which was slow to be pruned", {
    finalizer: 9000,
    objects: { db: "healthy" },
    steps: [{ after: 8000, do: "commit", changes: { db: "removed" } }],
  });

  history("it also stands if the group's watch shows that re-sync before the sync's watch does", {
    finalizer: 9000,
    latency: 150,
    objects: { db: "healthy" },
    steps: [{ after: 8000, do: "commit", changes: { db: "removed" } }],
  });

  history("Failed stands through a retry of a new spec, so that the reconciler can finish", {
    seed: 6833,
    pace: 60,
    steps: [{ after: 8000, do: "change spec", changes: { worker: "failing", web: "stuck" } }],
  });
});

test("a restart writes nothing while a first list that takes 45 s is making progress", async () => {
  const { violation, reached } = await simulate({
    ...PLAIN,
    page: 1,
    objects: { web: "healthy", worker: "healthy", api: "healthy" },
    steps: [
      { after: 8000, do: "slow reads", kind: "Deployment", by: 15_000 },
      { after: 0, do: "restart", down: 0 },
      { after: 60_000, do: "meddle", with: "RootSync" },
    ],
  });
  expect(violation).toBeUndefined();
  expect(reached).toContain("entered Succeeded");
  expect(reached).not.toContain("left Succeeded in a rollout");
});

describe("right at rest", () => {
  history("an unrelated failure does not turn the wait for a dependency into Blocked", {
    dependency: true,
    objects: { db: "stuck", api: "healthy", web: "failing" },
  });

  history("a new spec that fails before its apply is Blocked, with no Syncing to say so", {
    reconciler: "tokenless",
    objects: { web: "healthy" },
    steps: [
      { after: 8000, do: "commit", changes: {}, broken: "source" },
      { after: 8000, do: "change spec", changes: {} },
    ],
  });
});
