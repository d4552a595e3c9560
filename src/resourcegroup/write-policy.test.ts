import { describe, expect, test } from "vitest";
import { COMMIT, groupWith, NOW, reference, seen, statusManager, STOCK } from "../../test/unit/fixtures.ts";
import { GroupWritePolicy, type GroupStatusMode } from "./write-policy.ts";

const IDLE = { requeueAt: Infinity };
const labels = { "app.kubernetes.io/managed-by": "configmanagement.gke.io" };
const resources = [reference("web"), reference("api")];
const entries = (actuation = "Succeeded") =>
  resources.map((resource) => ({ ...resource, strategy: "Apply", actuation, status: "Unknown" }));
const statuses = (plan) => plan.patch.resourceStatuses.map(({ status }) => status);

/** A policy whose inventory holds what it is told to: for `web`, and for the other objects. */
function rig(mode: GroupStatusMode = "auto") {
  const inventory = { members: [] as any[], changedSeq: 10, loading: false };
  const policy = new GroupWritePolicy(mode);
  const reads: any[] = [];
  function plan(options: any = {}): any {
    const {
      status = { observedGeneration: 3, resourceStatuses: entries() },
      spec = { resources },
      metadata,
      web,
      rest,
      now = NOW,
    } = options;
    const group = groupWith(spec, status, metadata);
    inventory.members = group.items.map((item) => ({
      item,
      objectStatus: seen("Current"),
      watchState: "live",
      readSeq: 11,
      ...(item.name === "web" ? web : rest),
    }));
    inventory.members.push(...(options.nested ?? []));
    const planned = policy.plan(group, inventory, STOCK, now);
    for (const { members, after } of (planned.reads ?? []) as any[])
      reads.push(...members.map(({ item }) => [item.name, after]));
    return planned;
  }
  return { plan, inventory, policy, reads };
}

test.for([
  ["auto", false, true],
  ["auto", true, false],
  ["always", true, true],
  ["never", false, false],
] as const)("--group-status=%s, with the stock controller: %s", ([mode, stock, writes]) => {
  const metadata = {
    managedFields: [statusManager(stock ? "configsync.gke.io/resource-group-controller" : "reconciler")],
  };
  expect(rig(mode).plan({ metadata }).patch !== undefined).toBe(writes);
});

test("a managed group waits for the reconciler to write its status, except to be cleared", () => {
  const status = { observedGeneration: 2, resourceStatuses: entries().slice(1) };
  expect(rig().plan({ status, metadata: { labels } })).toEqual(IDLE);
  expect(statuses(rig().plan({ status }))).toEqual(["Current", "Current"]);
  const annotations = { "configsync.gke.io/status": "disabled" };
  expect(rig().plan({ status, metadata: { labels, annotations } })).toEqual({
    ...IDLE,
    patch: { resourceStatuses: [] },
  });
});

describe("during Config Sync's apply", () => {
  const applying = { status: { observedGeneration: 3, resourceStatuses: entries("Pending") }, metadata: { labels } };

  test("each change waits 5 s, since it may be the one that ends the apply", () => {
    const { plan } = rig();
    for (const start of [NOW, NOW + 60_000]) {
      expect(plan({ ...applying, now: start })).toEqual({ requeueAt: start + 5000 });
      expect(plan({ ...applying, now: start + 4999 })).toEqual({ requeueAt: start + 5000 });
      expect(plan({ ...applying, now: start + 5000 }).patch).toBeDefined();
    }
  });

  test("a new, empty group waits only until it has a status of any kind", () => {
    const empty = { spec: {}, metadata: { labels, generation: 1 } };
    expect(rig().plan({ ...empty, status: {} })).toEqual({ requeueAt: NOW + 5000 });
    expect(rig().plan({ ...empty, status: { observedGenerations: { reconciler: 1 } } }).patch).toBeDefined();
  });

  test("its end is written at once, and so is any change under another applier", () => {
    const { plan } = rig();
    plan(applying);
    expect(statuses(plan({ metadata: { labels }, now: NOW + 1 }))).toEqual(["Current", "Current"]);
    const annotations = { "configsync.gke.io/source-commit": COMMIT };
    for (const metadata of [{}, { labels, annotations }])
      expect(rig().plan({ ...applying, metadata }).patch).toBeDefined();
  });
});

test("a group is written at most once a second, and not at all once it is right", () => {
  const { plan, policy } = rig();
  const { patch } = plan();
  policy.sending(NOW);
  expect(plan({ now: NOW + 999 })).toEqual({ requeueAt: NOW + 1000, waiting: true });
  expect(plan({ now: NOW + 1000 }).patch).toBeDefined();
  expect(plan({ now: NOW + 1000, status: patch })).toEqual(IDLE);
});

describe("objects that are not read yet", () => {
  const unread = { objectStatus: undefined, watchState: "starting", readSeq: 0 };

  test("hold the first write up for as long as a watch may take, and later ones for 2 s", () => {
    const { plan, policy } = rig();
    expect(plan({ web: unread })).toEqual({ requeueAt: NOW + 30_000, waiting: true });
    expect(plan({ web: unread, now: NOW + 5000 }).requeueAt).toBe(NOW + 30_000);
    expect(policy.awaitsReads).toBe(true);
    expect(statuses(plan())).toEqual(["Current", "Current"]);
    expect(policy.awaitsReads).toBe(false);
    expect(plan({ web: unread }).requeueAt).toBe(NOW + 2000);
    expect(statuses(plan({ web: unread, now: NOW + 2000 }))).toEqual(["Unknown", "Current"]);
  });

  test("hold it up even while their actuation is Pending, but only once", () => {
    const { plan } = rig();
    const status = { observedGeneration: 3, resourceStatuses: entries("Pending") };
    expect(plan({ status, web: unread }).waiting).toBe(true);
    expect(plan({ status, web: unread, now: NOW + 30_000 }).patch).toBeDefined();
    expect(plan({ status, web: unread, now: NOW + 30_001 }).patch).toBeDefined();
  });

  test("hold nothing up if their watch is failing", () => {
    const { plan, policy } = rig();
    expect(statuses(plan({ web: { ...unread, watchState: "broken" } }))).toEqual(["Unknown", "Current"]);
    expect(policy.awaitsReads).toBe(true);
  });

  test("a subgroup that is not listed yet is not taken to be missing", () => {
    const { plan, inventory } = rig();
    inventory.loading = true;
    const child = { namespace: "shop", name: "child" };
    const nested = [
      { item: child, branch: "shop/child", objectStatus: seen("NotFound"), watchState: "live", readSeq: Infinity },
    ];
    const options = { spec: { resources, subgroups: [child] }, nested };
    expect(plan(options).waiting).toBe(true);
    const late = plan({ ...options, now: NOW + 30_000 });
    expect([statuses(late), late.patch.subgroupStatuses[0].status]).toEqual([["Current", "Current"], "Unknown"]);
    inventory.loading = false;
    expect(plan(options).patch.subgroupStatuses[0].status).toBe("NotFound");
  });
});

describe("a verdict from before the apply", () => {
  const stale = { readSeq: 10 };

  test("is read again, and never published as the apply's result", () => {
    const { plan, reads } = rig();
    expect(plan({ web: stale, rest: { ...stale, watchState: "broken" } }).waiting).toBe(true);
    expect(reads).toEqual([
      ["web", 10],
      ["api", 10],
    ]);
    expect(statuses(plan({ web: stale, now: NOW + 30_000 }))).toEqual(["Unknown", "Current"]);
    expect(plan({ web: stale, now: NOW + 30_001 }).patch).toBeDefined();
  });

  test("is read again if it differs from what is stored", () => {
    const { plan, reads } = rig();
    expect(plan({ status: plan().patch, web: { ...stale, objectStatus: seen("Failed") } }).waiting).toBe(true);
    expect(reads).toEqual([["web", 10]]);
  });

  test("costs no read if it would change nothing", () => {
    const { plan, reads, policy } = rig();
    expect(plan({ status: plan().patch, web: stale })).toEqual(IDLE);
    expect([reads, policy.awaitsReads]).toEqual([[], false]);
  });

  test("does not matter while the actuation is Pending, or the watch is blind", () => {
    const status = { observedGeneration: 3, resourceStatuses: entries("Pending") };
    expect(statuses(rig().plan({ status, web: { ...stale, objectStatus: seen("NotFound") } }))).toEqual([
      "NotFound",
      "Unknown",
    ]);
    const { patch } = rig().plan({ web: { ...stale, watchState: "blind", objectStatus: seen("Unknown") } });
    expect(patch.resourceStatuses[0].conditions).toHaveLength(1);
  });
});

describe("size", () => {
  const note = (plan) => /objects' (.*) are/.exec(plan.patch.conditions[0].message)?.[1];
  const many = (count, length) => ({
    resources: Array.from({ length: count }, (_, i) => reference(String(i).padStart(length, "x"))),
  });
  const rest = { objectStatus: seen("Current", { token: COMMIT }) };

  test.for([
    [1000, 630, undefined],
    [1000, 640, "conditions and source hashes"],
    [1000, 650, "verdicts"],
    [2000, 900, "verdicts"],
  ] as const)("%i objects with names of %i characters shed %s", ([count, length, shed]) => {
    expect(note(rig().plan({ spec: many(count, length), status: {}, rest }))).toBe(shed);
  });

  test("a refusal sheds one more step, until the spec changes", () => {
    const { plan, policy } = rig();
    const steps = [1, 2, 3, 4].map(() => [note(plan()), policy.shrink()]);
    expect(steps).toEqual([
      [undefined, true],
      ["conditions", true],
      ["conditions and source hashes", true],
      ["verdicts", false],
    ]);
    expect(note(plan({ metadata: { generation: 4 } }))).toBeUndefined();
  });
});
