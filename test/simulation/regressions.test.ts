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
  history("an object that ignores mutation, and is deleted just after its skip, does not block", {
    seed: 8995,
    reconciler: "tokenless",
    mode: "standalone",
    pace: 2,
    latency: 20,
    pods: "all",
    steps: [
      { after: 150000, do: "fix", to: "healthy" },
      { after: 83, do: "disturb", name: "flags", to: "deleted" },
    ],
    objects: { db: "very slow", web: "stuck", flags: "healthy", worker: "slow" },
  });

  history("the old pod's errors from the second of a spec change do not block the new spec after a restart", {
    seed: 2580,
    pace: 2,
    latency: 150,
    steps: [
      { after: 8000, do: "change spec", changes: { db: "healthy" }, quietly: false },
      { after: 8000, do: "change spec", changes: { flags: "healthy" }, quietly: false },
      { after: 0, do: "commit", changes: { flags: "flaky" } },
      { after: 0, do: "restart", down: 500 },
    ],
    objects: { db: "healthy" },
  });

  history("the old reconciler's last apply, in the second of a spec change, is not taken for the new one's", {
    seed: 4637,
    reconciler: "tokenless",
    pace: 60,
    steps: [
      { after: 1182, do: "fix", to: "healthy" },
      { after: 838, do: "change spec", changes: {}, quietly: false },
      { after: 8000, do: "change spec", changes: { worker: "removed", web: "flaky" }, quietly: false },
      { after: 1662, do: "erase condition" },
      { after: 1398, do: "lag", kind: "ResourceGroup", by: 10000 },
      { after: 92, do: "change spec", changes: {}, quietly: false },
    ],
    objects: { api: "stuck", worker: "failing" },
  });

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

  history("an empty group, on which Config Sync 1.20 leaves no time, is not the apply of a new spec", {
    seed: 8363,
    reconciler: "stock 1.20",
    steps: [{ after: 8000, do: "change spec", changes: {}, quietly: false }],
  });

  history("the old spec's errors do not come back when the new reconciler is replaced during its apply", {
    seed: 7294,
    pace: 60,
    pods: "all",
    objects: { web: "healthy", db: "healthy" },
    steps: [
      { after: 90_000, do: "commit", changes: { api: "rejected" } },
      { after: 2053, do: "disturb", name: "web", to: "Current" },
      { after: 57, do: "change spec", changes: { api: "healthy", web: "healthy" }, quietly: false },
      { after: 2000, do: "replace pod" },
    ],
  });

  history("a commit that the old spec tried in the second of the change does not block the new spec", {
    seed: 2580,
    groupStatus: "never",
    pace: 2,
    latency: 150,
    objects: { db: "healthy" },
    steps: [
      { after: 8000, do: "change spec", changes: { db: "healthy" }, quietly: false },
      { after: 8000, do: "change spec", changes: { flags: "healthy" }, quietly: false },
      { after: 0, do: "commit", changes: { flags: "flaky" } },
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

describe("no false ending from Pods or from an inherited failure", () => {
  history("a clock that is a little fast does not end a chance early after a restart", {
    seed: 9569,
    reconciler: "tokenless",
    pace: 60,
    pods: "web",
    skews: { controller: 600 },
    steps: [
      { after: 8000, do: "commit", changes: {} },
      { after: 0, do: "restart", down: 5000 },
    ],
    objects: { web: "healthy", worker: "crashing" },
  });

  history("a retry under a new spec is an arrival, even if the group's watch is late", {
    seed: 8783,
    dependency: true,
    lags: { ResourceGroup: 4000 },
    steps: [
      { after: 8000, do: "commit", changes: { api: "failing", db: "flaky" } },
      { after: 8000, do: "change spec", changes: {}, quietly: false },
    ],
    objects: {},
  });

  history("a change that is seen just before its commit holds the clock", {
    seed: 6804,
    reconciler: "tokenless",
    pace: 2,
    latency: 150,
    pods: "all",
    skews: { controller: 40000 },
    steps: [{ after: 8000, do: "commit", changes: { db: "very slow", worker: "crashing" } }],
    objects: { db: "very slow" },
  });

  history("a failure from the second before an apply is inherited, though our clock is still in that second", {
    seed: 6938,
    pace: 2,
    latency: 20,
    skews: { controller: 40000 },
    lags: { Deployment: 10000 },
    steps: [
      { after: 8000, do: "commit", changes: {} },
      { after: 70, do: "commit", changes: {} },
      { after: 22, do: "disturb", name: "web", to: "Current" },
      { after: 209, do: "rollback", by: 1 },
      { after: 1150, do: "commit", changes: { db: "healthy", web: "healthy" } },
      { after: 0, do: "fail writes", kind: "RootSync", how: "conflict", times: 2 },
      { after: 0, do: "commit", changes: { settings: "healthy", api: "failing" } },
      { after: 515, do: "commit", changes: {} },
    ],
    objects: {},
  });

  history("a chance runs from the end of an apply that we missed while the group could not be read", {
    seed: 7797,
    reconciler: "tokenless",
    steps: [
      { after: 8000, do: "commit", changes: {} },
      { after: 0, do: "outage", kind: "ResourceGroup", for: 45000 },
    ],
    objects: { api: "failing" },
  });

  history("a failure that a late watch hid is inherited by a commit that we first see once it is synced", {
    seed: 1966,
    reconciler: "tokenless",
    pace: 2,
    pods: "all",
    lags: { RootSync: 300, Deployment: 10000 },
    steps: [
      { after: 0, do: "commit", changes: { flags: "healthy", web: "crashing" } },
      { after: 0, do: "change spec", changes: { api: "failing" }, quietly: false },
      { after: 8000, do: "lag", kind: "ResourceGroup", by: 10000 },
      { after: 0, do: "rollback", by: 1 },
    ],
    objects: {},
  });

  history("a failure in the second of a commit's fetch is inherited, if an outage hid both", {
    seed: 5287,
    reconciler: "tokenless",
    groupStatus: "never",
    steps: [
      { after: 0, do: "change spec", changes: { api: "failing" }, quietly: false },
      { after: 482, do: "outage", kind: "all", for: 45000 },
      { after: 1442, do: "commit", changes: {}, broken: "source" },
      { after: 33, do: "commit", changes: {} },
    ],
    objects: {},
  });

  history("a Pod with no probe runs its whole 10 s when our clock is under a second fast", {
    seed: 8240,
    pace: 400,
    pods: "all",
    skews: { controller: 600 },
    steps: [],
    objects: { web: "healthy", api: "no probe" },
  });

  history("and when its node's clock is under a second slow", {
    seed: 3981,
    reconciler: "tokenless",
    pace: 2,
    pods: "all",
    skews: { kubelet: -600 },
    steps: [],
    objects: { web: "no probe" },
  });

  history("a failure from before a new spec's apply is inherited when the controller starts after both", {
    seed: 1470,
    reconciler: "tokenless",
    steps: [
      { after: 0, do: "restart", down: 5000 },
      { after: 1299, do: "change spec", changes: {}, quietly: true },
    ],
    objects: { api: "failing" },
  });

  history("an object that a watch first shows after an outage was not written by the present apply", {
    seed: 940,
    reconciler: "tokenless",
    pace: 400,
    steps: [
      { after: 2000, do: "change spec", changes: {}, quietly: false },
      { after: 2000, do: "disturb", name: "web", to: "Current" },
      { after: 0, do: "commit", changes: {} },
      { after: 0, do: "outage", kind: "Widget", for: 45000 },
    ],
    objects: { web: "healthy", settings: "healthy", db: "failing" },
  });

  history("Pods that get their settings one by one and then crash have a new clock", {
    seed: 9438,
    pods: "all",
    replicas: 2,
    steps: [
      { after: 15000, do: "supply", to: "healthy" },
      { after: 0, do: "disturb", name: "web", to: "Failed" },
    ],
    objects: { web: "reads settings" },
  });

  history("a change that a late watch shows during a new spec's rollout is not that spec's", {
    seed: 7802,
    groupStatus: "never",
    pace: 60,
    steps: [
      { after: 8000, do: "commit", changes: { db: "failing" } },
      { after: 0, do: "outage", kind: "all", for: 1000 },
      { after: 2000, do: "change spec", changes: {}, quietly: false },
    ],
    objects: { settings: "healthy", db: "healthy" },
  });

  history("an object that is recreated in the second of a spec change inherits its failure", {
    seed: 5972,
    lags: { ResourceGroup: 1500 },
    steps: [
      { after: 8000, do: "commit", changes: { api: "removed" } },
      { after: 0, do: "commit", changes: { db: "failing" } },
      { after: 8000, do: "commit", changes: {} },
      { after: 36, do: "change spec", changes: {}, invalid: false },
      { after: 29, do: "disturb", name: "db", to: "recreated" },
    ],
    objects: { api: "healthy" },
  });

  history("a failure that is first seen under the next commit's token is still dated by its condition", {
    seed: 7242,
    pace: 400,
    latency: 150,
    pods: "all",
    lags: { ResourceGroup: 10000, RootSync: 10000 },
    steps: [{ after: 8000, do: "commit", changes: {} }],
    objects: { worker: "failing" },
  });

  history("a rollback to the token that a failure was first seen under gives a fresh chance", {
    seed: 3004,
    pace: 60,
    lags: { Deployment: 300 },
    steps: [
      { after: 2000, do: "change spec", changes: {}, quietly: false },
      { after: 596, do: "commit", changes: {} },
      { after: 8000, do: "rollback", by: 1 },
    ],
    objects: { web: "healthy", api: "failing", flags: "healthy" },
  });

  history("a token from before the spec does not date the apply that a late sync watch hid", {
    seed: 9165,
    groupStatus: "never",
    lags: { Deployment: 10000, RootSync: 10000 },
    steps: [
      { after: 0, do: "commit", changes: { api: "failing" } },
      { after: 8000, do: "change spec", changes: {}, quietly: false },
      { after: 0, do: "disturb", name: "web", to: "Failed" },
    ],
    objects: { web: "stuck" },
  });

  history("nor does such a token make a failure the new spec's own", {
    seed: 9165,
    groupStatus: "never",
    pace: 60,
    lags: { Deployment: 10000, RootSync: 10000 },
    steps: [
      { after: 458, do: "disturb", name: "web", to: "Current" },
      { after: 34, do: "re-sync" },
      { after: 15000, do: "commit", changes: {} },
      { after: 0, do: "commit", changes: { api: "failing" } },
      { after: 8000, do: "change spec", changes: {}, quietly: false },
    ],
    objects: { web: "stuck", settings: "healthy" },
  });

  history("nor does it shorten a fresh chance after a restart", {
    seed: 7298,
    pace: 2,
    steps: [
      { after: 0, do: "commit", changes: { api: "failing" } },
      { after: 8000, do: "commit", changes: {} },
      { after: 6, do: "change spec", changes: {}, quietly: false },
      { after: 8000, do: "restart", down: 0 },
    ],
    objects: { web: "healthy" },
  });

  history("a Pod that gets its volume and then crashes has a new clock, even if a late watch hides its start", {
    seed: 2716,
    reconcileTimeout: 300_000,
    pods: "all",
    failAfter: 15_000,
    lags: { Pod: 10_000 },
    objects: { web: "mounts settings" },
    steps: [
      { after: 90_000, do: "supply", to: "healthy" },
      { after: 8000, do: "disturb", name: "web", to: "Failed" },
    ],
  });

  history("a workload holds the clocks until its Pods are read, even if they are stuck by then", {
    seed: 2368,
    latency: 20,
    dependency: true,
    pods: "all",
    lags: { Deployment: 10_000 },
    objects: { db: "healthy", api: "crashing", web: "mounts settings" },
  });

  const withPods = (name: string, parts: Partial<History>) => history(name, { pods: "all", ...parts });

  withPods("a crash loop must fail once more after the workload that it may need has come up", {
    seed: 2386,
    pods: "web",
    replicas: 2,
    failAfter: 15_000,
    objects: { api: "very slow", web: "crashing alone" },
  });

  withPods("a database with no token holds the clock, though its watch is ahead of the sync's", {
    reconciler: "tokenless",
    lags: { RootSync: 10_000 },
    steps: [{ after: 8000, do: "commit", changes: { db: "very slow", web: "crashing" } }],
  });

  withPods("it also holds the clock while the reconciler waits for it, before any actuation says that it is applied", {
    seed: 3970,
    reconciler: "tokenless",
    dependency: true,
    reconcileTimeout: 300_000,
    objects: { db: "very slow", api: "crashing", web: "crashing" },
  });

  withPods("a Pod with no probe must stay up, though its Deployment has no token and is seen before the commit", {
    reconciler: "tokenless",
    lags: { RootSync: 4000 },
    objects: { web: "healthy" },
    steps: [{ after: 15_000, do: "commit", changes: { web: "crashing, no probe" } }],
  });

  withPods("a fresh chance does not run short when the controller starts after the apply of a new spec", {
    progressDeadline: 30_000,
    objects: { web: "absent image" },
    steps: [
      { after: 58_000, do: "restart", down: 20_000 },
      { after: 0, do: "change spec", changes: {} },
    ],
  });

  history("a failure with no token is inherited by its date, if the commit came while nothing was watching", {
    reconciler: "tokenless",
    objects: { api: "failing" },
    steps: [
      { after: 0, do: "outage", kind: "Deployment", for: 45_000 },
      { after: 15_000, do: "commit", changes: {} },
    ],
  });

  history("a failure under a commit that the sync's watch missed is inherited by the next spec", {
    seed: 8213,
    steps: [
      { after: 637, do: "outage", kind: "RootSync", for: 45_000 },
      { after: 8000, do: "commit", changes: { worker: "failing" } },
      { after: 8000, do: "change spec", changes: {} },
    ],
  });

  history("a dependency that an outage hides goes on holding the clock", {
    seed: 1424,
    pods: "all",
    failAfter: 15000,
    steps: [
      { after: 0, do: "commit", changes: { db: "very slow", web: "crashing" } },
      { after: 8000, do: "outage", kind: "Widget", for: 45000 },
    ],
    objects: {},
  });

  history("a dependency with one Pod ready and one stuck may have mended a crash loop", {
    seed: 2754,
    dependency: true,
    reconcileTimeout: 300000,
    pods: "all",
    replicas: 2,
    steps: [
      { after: 150000, do: "commit", changes: {} },
      { after: 0, do: "disturb", name: "api", to: "one Pod crashes" },
    ],
    objects: { db: "very slow", api: "rate-limited", web: "crashing" },
  });

  history("a dependency with no token holds the clock, though a retry reset its actuation unseen", {
    seed: 7307,
    reconciler: "tokenless",
    latency: 150,
    dependency: true,
    reconcileTimeout: 300000,
    pods: "all",
    skews: { reconciler: -600 },
    lags: { ResourceGroup: 1500 },
    steps: [{ after: 90000, do: "rollback", by: 1 }],
    objects: { api: "healthy", db: "stuck", web: "crashing" },
  });

  history("a dependency that gets stuck while its Pods load after a restart held the clock until then", {
    seed: 7291,
    reconciler: "stock 1.20",
    mode: "standalone",
    groupStatus: "never",
    pace: 2,
    latency: 20,
    finalizer: 9000,
    crdAfter: 40000,
    pods: "all",
    replicas: 2,
    kubelet: "old",
    soak: 3000,
    deadline: 20000,
    lags: { RootSync: 1500, ReplicaSet: 40, ResourceGroup: 1500, Pod: 300 },
    steps: [
      { after: 8000, do: "commit", changes: { web: "no probe" } },
      { after: 313, do: "restart", down: 20000 },
      { after: 138, do: "commit", changes: {} },
      { after: 15000, do: "commit", changes: { settings: "slow", flags: "removed" } },
      {
        after: 79,
        do: "commit",
        changes: { db: "very slow", settings: "healthy", web: "crashing, no probe", api: "crashing" },
      },
      { after: 132, do: "outage", kind: "all", for: 50 },
    ],
    objects: { flags: "stuck", web: "healthy", api: "healthy", db: "healthy" },
  });

  history("with no token, a failure between the fetch and the apply is inherited after a restart", {
    seed: 903,
    reconciler: "tokenless",
    pace: 400,
    latency: 150,
    steps: [
      { after: 731, do: "re-sync" },
      { after: 2000, do: "commit", changes: { api: "failing" } },
      { after: 382, do: "commit", changes: {} },
      { after: 0, do: "restart", down: 5000 },
    ],
    objects: {},
  });

  history("and so is one from the last moment before the apply", {
    seed: 1124,
    reconciler: "tokenless",
    pace: 60,
    latency: 150,
    steps: [
      { after: 1479, do: "slow reads", kind: "RootSync", by: 0 },
      { after: 2000, do: "disturb", name: "web", to: "Current" },
      { after: 266, do: "commit", changes: {} },
      { after: 0, do: "restart", down: 0 },
    ],
    objects: { flags: "healthy", api: "failing" },
  });

  history("a token from the second of a spec change does not make a failure the new spec's", {
    seed: 3117,
    mode: "standalone",
    latency: 150,
    soak: 3000,
    skews: { controller: 40000 },
    lags: { RootSync: 1500 },
    steps: [
      { after: 15000, do: "commit", changes: { web: "failing", flags: "healthy" } },
      { after: 78, do: "change spec", changes: {}, invalid: false },
    ],
    objects: { db: "healthy", settings: "healthy" },
  });

  history("a workload that came up unseen was in progress until then, so an unknown kind has its minute", {
    seed: 2556,
    groupStatus: "never",
    crdAfter: 40000,
    failAfter: 0,
    steps: [
      { after: 556, do: "commit", changes: {} },
      { after: 713, do: "restart", down: 500 },
      { after: 0, do: "outage", kind: "Deployment", for: 5000 },
    ],
    objects: { db: "healthy", web: "healthy" },
  });
});

describe("no late news", () => {
  history("an outage of Pods does not put off the next read of them", {
    pods: "all",
    objects: { web: "absent image" },
    steps: [{ after: 55_000, do: "outage", kind: "Pod", for: 45_000 }],
  });

  history("a crash loop keeps its cause while its Pod is ready for a moment", {
    pods: "all",
    objects: { web: "crashing, no probe" },
  });

  history("an object that a new spec creates has inherited nothing", {
    seed: 7349,
    lags: { ResourceGroup: 1500 },
    steps: [{ after: 8000, do: "change spec", changes: { db: "failing" } }],
  });
});

describe("no needless write", () => {
  history("a restart does not reword a failure as inherited, with no token to date it", {
    seed: 1662,
    reconciler: "tokenless",
    latency: 150,
    pods: "all",
    steps: [{ after: 0, do: "commit", changes: { api: "stuck", worker: "crashing", web: "reads settings" } }],
    objects: {},
  });

  history("nor when one more Pod has crashed since", {
    seed: 4991,
    pods: "all",
    replicas: 2,
    steps: [
      { after: 8000, do: "commit", changes: {} },
      { after: 0, do: "commit", changes: { web: "stuck" } },
      { after: 0, do: "disturb", name: "api", to: "one Pod crashes" },
    ],
    objects: { web: "healthy", api: "crashing alone" },
  });

  history("a restart leaves the group's Failed under a Blocked sync with no tokens", {
    seed: 1940,
    reconciler: "tokenless",
    latency: 150,
    pods: "all",
    replicas: 2,
    steps: [
      { after: 50000, do: "fix", to: "healthy" },
      { after: 0, do: "commit", changes: { web: "rejected" } },
      { after: 8000, do: "disturb", name: "api", to: "Failed" },
    ],
    objects: { web: "crashing alone", api: "crashing" },
  });

  history("and under one that is Blocked after a new spec and a rollback", {
    seed: 7730,
    reconciler: "tokenless",
    pods: "all",
    progressDeadline: 30000,
    steps: [
      { after: 0, do: "change spec", changes: { flags: "rejected" }, quietly: false },
      { after: 50000, do: "rollback", by: 1 },
    ],
    objects: { db: "failing", web: "crashing" },
  });

  history("a shard that was written while its CRD could not be read is brought up to date before a restart", {
    seed: 2917,
    reconciler: "tokenless",
    crds: "extended",
    pace: 400,
    latency: 150,
    steps: [
      { after: 108, do: "commit", changes: { web: "rejected" } },
      { after: 6983, do: "outage", kind: "all", for: 45000 },
    ],
    objects: { db: "healthy", settings: "healthy", flags: "failing", api: "stuck" },
    shards: true,
  });

  history("the first status of a group whose reconciler never wrote one is not needless", {
    seed: 1648,
    pace: 400,
    pods: "all",
    steps: [
      { after: 2135, do: "change spec", changes: {}, invalid: false },
      { after: 0, do: "change spec", changes: {}, invalid: true },
    ],
    objects: {},
  });

  history("a restart does not call a crash loop inherited again once its chance is spent", {
    seed: 362,
    pods: "all",
    failAfter: 0,
    skews: { kubelet: -3600000 },
    steps: [{ after: 50000, do: "supply", to: "healthy" }],
    objects: { web: "crashing" },
  });

  history("nor does it while another object keeps the sync Failed", {
    seed: 362,
    pods: "web",
    failAfter: 0,
    skews: { kubelet: -3600000 },
    steps: [{ after: 50000, do: "supply", to: "healthy" }],
    objects: { api: "crashing", web: "crashing" },
  });

  history("a restart gives no second chance to a custom resource that a Blocked message still calls inherited", {
    seed: 6698,
    reconciler: "stock 1.20",
    dependency: true,
    reconcileTimeout: 20000,
    pods: "all",
    steps: [
      { after: 90000, do: "commit", changes: { flags: "healthy" } },
      { after: 0, do: "commit", changes: { db: "failing" } },
      { after: 90000, do: "supply", to: "healthy" },
    ],
    objects: { db: "healthy", api: "crashing" },
  });

  history("nor to a Deployment whose own status failed it while the sync was Blocked", {
    seed: 6773,
    reconciler: "stock 1.20",
    latency: 20,
    reconcileTimeout: 20000,
    pods: "all",
    lags: { ResourceGroup: 10000 },
    steps: [{ after: 614, do: "commit", changes: { db: "rejected", web: "failing" } }],
    objects: { flags: "healthy", web: "crashing" },
  });

  history("a restart gives no second chance to a workload whose first ran out while the sync was Blocked", {
    seed: 6773,
    reconciler: "stock 1.20",
    reconcileTimeout: 20_000,
    pods: "all",
    objects: { flags: "healthy", web: "crashing" },
    steps: [{ after: 614, do: "commit", changes: { db: "rejected" } }],
  });

  history("a restart keeps the early Failed of a workload that a later commit skips", {
    seed: 6698,
    dependency: true,
    pods: "all",
    objects: { db: "healthy", api: "crashing" },
    steps: [
      { after: 641, do: "commit", changes: { db: "failing" } },
      { after: 90_000, do: "supply", to: "healthy" },
    ],
  });

  history("a restart keeps the early Failed of a workload that a new spec cannot apply", {
    seed: 639,
    reconciler: "stock 1.20",
    reconcileTimeout: 300_000,
    pods: "all",
    objects: { db: "very slow", web: "crashing" },
    steps: [{ after: 8000, do: "change spec", changes: { web: "rejected" }, quietly: false }],
  });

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

  history("an early Failed stays in the group after a restart, while a later commit is Blocked", {
    pods: "all",
    objects: { web: "reads settings" },
    steps: [{ after: 8000, do: "commit", changes: {}, broken: "source" }],
  });

  history("a restart gives no second chance to a failed object that is named after a skipped one", {
    dependency: true,
    pods: "all",
    progressDeadline: 30_000,
    objects: { web: "stuck", api: "crashing" },
    steps: [{ after: 8000, do: "commit", changes: { db: "stuck", worker: "crashing" } }],
  });

  history("Failed stands through a retry of a new spec, so that the reconciler can finish", {
    seed: 6833,
    pace: 60,
    steps: [{ after: 8000, do: "change spec", changes: { worker: "failing", web: "stuck" } }],
  });

  history("a restart gives no new chance to a failed object whose apply is rejected", {
    seed: 1654,
    reconciler: "stock 1.20",
    crds: "extended",
    pace: 400,
    finalizer: 1500,
    reconcileTimeout: 300000,
    pods: "web",
    kubelet: "old",
    soak: 3000,
    deadline: 20000,
    failAfter: 15000,
    skews: { kubelet: 7000, controller: -7000 },
    lags: { RootSync: 4000, Widget: 4000 },
    steps: [
      { after: 118, do: "re-sync" },
      { after: 2000, do: "restart", down: 0 },
      { after: 65466, do: "commit", changes: { settings: "healthy", db: "stuck" } },
      {
        after: 15000,
        do: "change spec",
        changes: { web: "healthy", flags: "healthy", db: "rejected" },
        quietly: false,
      },
      { after: 76221, do: "rollback", by: 1 },
    ],
    objects: { flags: "healthy", worker: "healthy", db: "failing", api: "failing", web: "crashing alone" },
  });

  history("a clock that catches up after a long silence does not hurry a message", {
    seed: 409,
    reconciler: "stock 1.20",
    latency: 150,
    finalizer: 1000000000,
    page: 1,
    reconcileTimeout: 20000,
    pods: "all",
    replicas: 2,
    soak: 3000,
    deadline: 20000,
    skews: { reconcilerManager: 600, controller: 600 },
    lags: { Pod: 4000, ResourceGroup: 0, ReplicaSet: 300 },
    steps: [
      {
        after: 121,
        do: "commit",
        changes: { db: "very slow", web: "removed", flags: "stuck", api: "crashing, one node" },
      },
      { after: 1736, do: "restart", down: 0 },
      { after: 116, do: "slow reads", kind: "ConfigMap", by: 4000 },
      { after: 15000, do: "commit", changes: {} },
      { after: 8000, do: "step clock", by: -3600000 },
      { after: 15000, do: "outage", kind: "Pod", for: 45000 },
      { after: 8000, do: "rollback", by: 2 },
      { after: 802, do: "restart", down: 0 },
    ],
    objects: { web: "waits for a node", worker: "absent image" },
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
  history("after a restart, a custom resource that the commit left as it was holds no clock", {
    seed: 2685,
    latency: 150,
    pods: "all",
    objects: { db: "healthy" },
    steps: [
      { after: 8000, do: "commit", changes: { db: "stuck", web: "crashing" } },
      { after: 90_000, do: "restart", down: 0 },
      { after: 0, do: "commit", changes: {} },
    ],
  });

  history("after a restart, a workload with no Pods to date its last change may hold the clock", {
    seed: 3442,
    pods: "web",
    objects: { web: "healthy", worker: "healthy" },
    steps: [
      { after: 8000, do: "fix", to: "healthy" },
      { after: 8000, do: "disturb", name: "worker", to: "Failed" },
      { after: 0, do: "restart", down: 0 },
      { after: 0, do: "disturb", name: "web", to: "Failed" },
    ],
  });

  history("after a restart, what the same commit changed under an earlier spec may hold the clock", {
    seed: 4059,
    pods: "all",
    deadline: 20_000,
    objects: { worker: "crashing" },
    steps: [
      { after: 0, do: "commit", changes: { web: "healthy" } },
      { after: 8000, do: "change spec", changes: {}, quietly: false },
      { after: 0, do: "disturb", name: "web", to: "InProgress" },
      { after: 8000, do: "change spec", changes: {}, quietly: false },
      { after: 50_000, do: "restart", down: 0 },
    ],
  });

  history("a crash loop whose last attempt neither crashes nor gets ready stays InProgress", {
    seed: 4342,
    pods: "all",
    objects: { settings: "healthy", web: "mounts settings" },
    steps: [
      { after: 8000, do: "disturb", name: "web", to: "Failed" },
      { after: 8000, do: "disturb", name: "web", to: "InProgress" },
    ],
  });

  history("under a new spec for the same commit, a failed object that each retry skips may count as waiting", {
    seed: 4743,
    dependency: true,
    crdAfter: 40_000,
    objects: { worker: "healthy" },
    steps: [
      { after: 0, do: "commit", changes: { db: "stuck" } },
      { after: 1507, do: "change spec", changes: { api: "failing" }, invalid: false },
    ],
  });

  history("a slow client does not keep resetting the status that a controller gives a Pending object", {
    seed: 9095,
    pace: 400,
    steps: [
      { after: 0, do: "crash client", writes: 6, down: 0 },
      { after: 8000, do: "commit", changes: { web: "removed" } },
    ],
    objects: { web: "healthy", flags: "healthy" },
    shards: true,
  });

  history("a new message does not make the reconciler lose the last write of every attempt", {
    seed: 5440,
    pace: 60,
    dependency: true,
    reconcileTimeout: 20_000,
    crdAfter: 100_000,
    steps: [{ after: 8000, do: "commit", changes: { db: "stuck", api: "healthy", worker: "healthy" } }],
  });

  history("a new spec's apply is remembered when our write erases its time from the group", {
    seed: 4046,
    reconciler: "stock 1.20",
    pace: 60,
    reconcileTimeout: 300_000,
    pods: "all",
    lags: { RootSync: 10_000 },
    objects: { db: "very slow", worker: "failing", settings: "healthy" },
    steps: [
      { after: 50_000, do: "re-sync" },
      { after: 8000, do: "change spec", changes: {}, quietly: true },
    ],
  });

  history("an unrelated failure does not turn the wait for a dependency into Blocked", {
    dependency: true,
    objects: { db: "stuck", api: "healthy", web: "failing" },
  });

  history("an object that has failed stays so when each retry skips it", {
    seed: 9459,
    pace: 400,
    dependency: true,
    reconcileTimeout: 300_000,
    crdAfter: 1000,
    pods: "all",
    objects: { api: "crashing" },
    steps: [{ after: 50_000, do: "commit", changes: { worker: "healthy", db: "stuck" } }],
  });

  history("an apply error that a retry has mended does not block while a kind is unknown", {
    crdAfter: 1000,
    objects: { db: "healthy", worker: "stuck", settings: "flaky" },
  });

  history("a new spec that fails before its apply is Blocked, with no Syncing to say so", {
    reconciler: "tokenless",
    objects: { web: "healthy" },
    steps: [
      { after: 8000, do: "commit", changes: {}, broken: "source" },
      { after: 8000, do: "change spec", changes: {} },
    ],
  });

  history("a commit that cannot be read brings no ConfigMap, so nothing waits for one", {
    seed: 3155,
    pods: "all",
    steps: [
      { after: 90000, do: "commit", changes: { settings: "rejected" } },
      { after: 8000, do: "commit", changes: {}, broken: "source" },
    ],
    objects: { worker: "mounts settings" },
  });

  history("a clock runs out after a rollback, whatever the holds of the rollout before", {
    seed: 7249,
    reconciler: "tokenless",
    pace: 2,
    latency: 150,
    pods: "web",
    replicas: 2,
    steps: [
      { after: 8000, do: "supply", to: "healthy" },
      { after: 1073, do: "commit", changes: { web: "removed" } },
      { after: 922, do: "rollback", by: 2 },
    ],
    objects: { web: "reads settings", api: "crashing alone" },
  });

  history("with no early failure, a crash loop that is ready for a moment does not hold a chance open", {
    seed: 253,
    reconciler: "tokenless",
    pods: "all",
    progressDeadline: 30000,
    failAfter: 0,
    steps: [
      { after: 8000, do: "replace pod" },
      { after: 0, do: "commit", changes: { web: "crashing, no probe", worker: "crashing" } },
    ],
    objects: { worker: "crashing" },
  });

  history("an unknown kind stays Blocked when an object is in progress again", {
    seed: 5526,
    reconcileTimeout: 300000,
    crdAfter: 1000,
    pods: "all",
    steps: [{ after: 8000, do: "disturb", name: "web", to: "deleted" }],
    objects: { db: "very slow", web: "stuck" },
  });

  history("an object that has failed is Failed, though a retry skips it for a dependency that is gone", {
    seed: 5164,
    pace: 60,
    latency: 20,
    finalizer: 9000,
    dependency: true,
    lags: { Widget: 1500 },
    steps: [
      { after: 8000, do: "commit", changes: { api: "failing" }, broken: "source" },
      { after: 0, do: "commit", changes: { db: "healthy" } },
      { after: 2198, do: "fail writes", kind: "RootSync", how: "lost request", times: 1 },
      { after: 67, do: "disturb", name: "db", to: "deleted" },
    ],
    objects: { worker: "healthy", web: "healthy" },
  });
});
