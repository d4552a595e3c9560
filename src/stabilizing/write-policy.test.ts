import { describe, expect, test } from "vitest";
import {
  COMMIT,
  countsOf,
  EARLIER_COMMIT,
  EXTENDED,
  NOW,
  reference,
  statusManager,
  statusWith,
  STOCK,
  syncWith,
} from "../../test/unit/fixtures.ts";
import { STATUS_OF } from "./condition.ts";
import { ConditionWritePolicy } from "./write-policy.ts";

const THEN = "2026-01-01T00:00:00Z";
const LATER = NOW + 60_000;
const STOCK_WROTE = { managedFields: [statusManager("configsync.gke.io")] };
const syncing = (status) => ({ type: "Syncing", status, commit: COMMIT, unknownToUs: 1 });

function stored(reason, more = {}) {
  const times = { lastUpdateTime: THEN, lastTransitionTime: THEN };
  return {
    type: "Stabilizing",
    status: STATUS_OF[reason],
    reason,
    commit: COMMIT,
    message: "m [generation 1]",
    ...times,
    ...more,
  };
}

/** A policy that is given whatever status the test asks for. `priors` has the reason that each evaluation would build on. */
function rig(sidecar = false) {
  const state = { requeueAt: Infinity, priors: [] as any[], warnings: [] as any[] };
  const log: any = { warn: (fields, message) => state.warnings.push({ ...fields, message }) };
  const policy = new ConditionWritePolicy(sidecar, log, NOW);
  function plan(conditions, reason, options: any = {}): any {
    const { now = NOW, schema = STOCK, message: note = "m", complete = true, metadata, ...fields } = options;
    const counts = complete ? undefined : countsOf({ loading: 1 });
    const status = reason && statusWith({ reason, note, counts, ...fields });
    const sync = syncWith({ conditions }, metadata);
    state.priors.push(policy.previousCondition(sync)?.reason);
    const result = policy.plan(sync, { status, requeueAt: state.requeueAt }, schema, now);
    if (result.patch) policy.sending(now);
    return result;
  }
  return { plan, state, policy };
}

const plan = (...args: [any, any, any?]) => rig().plan(...args);
const IDLE = { requeueAt: Infinity };
const isIdle = ({ patch, requeueAt }) => patch === undefined && requeueAt === Infinity;

describe("the patch", () => {
  const others = [{ type: "Reconciling", status: "False", message: "theirs" }, syncing("False")];
  const written = (more = {}) => stored("Succeeded", { lastUpdateTime: "2026-03-04T05:06:07Z", ...more });

  test("carries the others' entries verbatim on an atomic list, with ours in its place", () => {
    expect(plan([others[0], stored("Pending"), others[1]], "Succeeded").patch).toEqual({
      conditions: [others[0], written(), others[1]],
    });
    expect(plan([stored("Pending"), ...others], "Succeeded").patch.conditions).toEqual([written(), ...others]);
    expect(plan(others, "Succeeded").patch.conditions).toEqual([
      ...others,
      written({ lastTransitionTime: "2026-03-04T05:06:07Z" }),
    ]);
  });

  test("holds our entry alone on a keyed list", () => {
    expect(plan([...others, stored("Pending")], "Succeeded", { schema: EXTENDED }).patch).toEqual({
      conditions: [written({ observedGeneration: 1 })],
    });
  });

  test("keeps an entry on a keyed list that would go if we stopped sending it", () => {
    const owned = { "f:conditions": { 'k:{"type":"Syncing"}': {}, ".": {} } };
    const metadata = { managedFields: [statusManager("configsync.gke.io/stabilizing-controller", owned)] };
    const { conditions } = plan(others, "Succeeded", { schema: EXTENDED, metadata }).patch;
    expect(conditions.map(({ type }) => type)).toEqual(["Syncing", "Stabilizing"]);
  });

  test.for([
    { keyed: true, recordsGeneration: false },
    { keyed: false, recordsGeneration: true },
  ])("is whole unless a stock CRD would refuse it: %o", (schema) => {
    expect(plan(others, "Succeeded", { schema }).patch.conditions).toHaveLength(3);
  });

  test("moves lastTransitionTime only for another status or commit", () => {
    const moved = (before, reason) => plan([before], reason).patch.conditions[0].lastTransitionTime !== THEN;
    expect(moved(stored("Pending"), "Failed")).toBe(false);
    expect(moved(stored("Pending"), "InProgress")).toBe(true);
    expect(moved(stored("Pending", { commit: EARLIER_COMMIT }), "Pending")).toBe(true);
  });

  test("leaves an empty commit out", () => {
    expect(plan([], "Blocked", { commit: "" }).patch.conditions[0]).not.toHaveProperty("commit");
  });
});

describe("no write when nothing changed", () => {
  test("at rest, or on a CRD whose field stock drops", () => {
    expect(plan([stored("Succeeded"), syncing("False")], "Succeeded", { now: LATER })).toEqual(IDLE);
    expect(plan([stored("Succeeded")], "Succeeded", { now: LATER, schema: EXTENDED, metadata: STOCK_WROTE })).toEqual(
      IDLE,
    );
    expect(
      plan([stored("Succeeded", { observedGeneration: 1 })], "Succeeded", { now: LATER, schema: EXTENDED }),
    ).toEqual(IDLE);
  });

  test("for a message whose objects are still being read", () => {
    expect(plan([stored("Failed")], "Failed", { now: LATER, message: "new", complete: false })).toEqual(IDLE);
    expect(plan([stored("Pending")], "Failed", { complete: false }).patch).toBeDefined();
  });

  test("without a decision", () => {
    const { plan, state, policy } = rig();
    state.requeueAt = LATER;
    expect(plan([], undefined)).toEqual({ requeueAt: LATER, waiting: true });
    expect(policy.shrink()).toBe(false);
  });
});

test.for([
  ["status", [stored("Succeeded", { status: "True" })], {}],
  ["generation", [stored("Succeeded")], { generation: 2 }],
  ["observedGeneration", [stored("Succeeded", { observedGeneration: 9 })], {}],
  ["missing observedGeneration", [stored("Succeeded")], { schema: EXTENDED }],
  ["lastUpdateTime", [stored("Succeeded", { lastUpdateTime: null })], {}],
  ["lastTransitionTime", [stored("Succeeded", { lastTransitionTime: null })], {}],
  ["second entry", [stored("Succeeded"), stored("Failed")], {}],
] as const)("a wrong %s is mended at once", ([, conditions, options]) => {
  expect(plan(conditions, "Succeeded", options).patch.conditions).toHaveLength(1);
});

describe("pacing", () => {
  test("a message alone is written once in 10 s, counted from the start or the last write", () => {
    const { plan } = rig();
    expect(plan([stored("Succeeded")], "Succeeded", { message: "a", now: NOW + 9999 })).toEqual({
      requeueAt: NOW + 10_000,
      waiting: false,
    });
    const { patch } = plan([stored("Succeeded")], "Succeeded", { message: "a", now: NOW + 10_000 });
    expect(plan(patch.conditions, "Succeeded", { message: "b", now: NOW + 10_001 }).requeueAt).toBe(NOW + 20_000);
  });

  function flap(reasons: string[], times: number) {
    const { plan } = rig();
    let conditions = [stored(reasons[1])];
    let writes = 0;
    let last;
    for (let i = 0; i < times; i++) {
      last = plan(conditions, reasons[i % 2]);
      if (last.patch) [conditions, writes] = [last.patch.conditions, writes + 1];
    }
    return { plan, conditions, writes, last };
  }

  test("a flapping reason gets a burst of ten, and then one a second", () => {
    const { plan, conditions, writes, last } = flap(["Failed", "InProgress"], 101);
    expect([writes, last]).toEqual([10, { requeueAt: NOW + 1000, waiting: true }]);
    const { patch } = plan(conditions, "Failed", { now: NOW + 1000 });
    expect(plan(patch.conditions, "InProgress", { now: NOW + 1000 }).requeueAt).toBe(NOW + 2000);
  });

  test("leaving Succeeded never waits, so a flap comes to rest on the other side", () => {
    const { conditions, writes } = flap(["InProgress", "Succeeded"], 100);
    expect([writes, conditions[0].reason]).toEqual([11, "InProgress"]);
  });

  test("a new rollout never waits, and gets a new burst", () => {
    const { plan, conditions } = flap(["Failed", "InProgress"], 100);
    const { patch } = plan(conditions, "Pending", { commit: "next" });
    expect(plan(patch.conditions, "InProgress", { commit: "next" }).patch).toBeDefined();
  });

  test.for([[[]], [[stored("Succeeded", { commit: "forged" })]]])(
    "a fight with another writer is bounded: %#",
    ([theirs]) => {
      const { plan } = rig();
      plan([stored("Failed")], "Failed");
      const writes = Array.from({ length: 50 }, () => plan(theirs, "Failed")).filter(({ patch }) => patch);
      expect(writes).toHaveLength(10);
    },
  );
});

const problem = (name, message, more = {}) => ({ object: reference(name), message, causePending: false, ...more });
const naming = (counts, ...problems) => ({ message: "", counts: countsOf(counts), problems: () => problems });
const saying = (reason, summary) => stored(reason, { message: `${summary} [generation 1]` });

describe("while the reconciler prepares a commit", () => {
  const earlier = stored("Succeeded", { commit: EARLIER_COMMIT });
  function at(policy, reason, rendered, { now = NOW, ours = [earlier], status = "True", generation = 1 } = {}) {
    const sync = syncWith({ conditions: [{ ...syncing(status), reason }, ...ours], rendering: { commit: rendered } });
    return policy.plan(sync, { status: statusWith({ generation }), requeueAt: Infinity }, STOCK, now);
  }

  test.each([[[earlier]], [[]]])("the first write waits until it has parsed the commit", (ours) => {
    const { policy } = rig();
    const held = { requeueAt: NOW + 2000, waiting: true };
    expect(at(policy, "Source", EARLIER_COMMIT, { ours })).toEqual(held);
    expect(at(policy, "Rendering", COMMIT, { ours, now: NOW + 10 })).toEqual(held);
    expect(at(policy, "Source", COMMIT, { ours, now: NOW + 20 }).patch).toBeDefined();
  });

  test("it waits for 2 s at most, and not for a stage that has failed", () => {
    const { policy } = rig();
    at(policy, "Rendering", COMMIT);
    expect(at(policy, "Rendering", COMMIT, { now: NOW + 2000 }).patch).toBeDefined();
    expect(at(rig().policy, "Rendering", COMMIT, { status: "False" }).patch).toBeDefined();
  });

  test("a Succeeded that names the same commit is replaced at once", () => {
    expect(at(rig().policy, "Rendering", COMMIT, { ours: [stored("Succeeded")], generation: 2 }).patch).toBeDefined();
  });
});

describe("while the sync is syncing", () => {
  const version = (resourceVersion) => ({ metadata: { resourceVersion } });

  test("a reason or a commit is written at once", () => {
    expect(plan([stored("Pending"), syncing("True")], "InProgress").patch).toBeDefined();
    expect(plan([stored("Pending"), syncing("True")], "Pending", { commit: "next" }).patch).toBeDefined();
  });

  /** Plans a changed message, on a version of the sync in which the reconciler's last report is `report`. */
  function reporting() {
    const { plan } = rig();
    return (now, resourceVersion, report) =>
      plan([stored("Pending"), { ...syncing("True"), message: report }], "Pending", {
        now,
        message: "new",
        ...version(resourceVersion),
      });
  }

  test("a message waits until the reconciler has left the sync alone for 3 s", () => {
    const at = reporting();
    expect(at(LATER, "1", "a")).toEqual({ requeueAt: LATER + 3000 });
    expect(at(LATER + 500, "2", "b")).toEqual({ requeueAt: LATER + 3500 });
    // A change of the metadata is not the reconciler's report.
    expect(at(LATER + 3499, "3", "b")).toEqual({ requeueAt: LATER + 3500 });
    expect(at(LATER + 3500, "3", "b").patch).toBeDefined();
  });

  test("a reconciler that reports every second delays a message by 4 s", () => {
    const at = reporting();
    const plans = [0, 1, 2, 3, 4].map((second) => at(LATER + second * 1000, `${second + 1}`, `report ${second}`));
    expect(plans.map(({ patch }) => patch !== undefined)).toEqual([false, false, false, false, true]);
    expect(plans[3].requeueAt).toBe(LATER + 4000);
  });

  test("a message is written once in 10 s, and our own write is not the reconciler's", () => {
    const { plan } = rig();
    plan([stored("Pending"), syncing("True")], "Pending");
    const { conditions } = plan([stored("Pending"), syncing("True")], "Pending", { now: LATER, message: "a" }).patch;
    const next = (now, resourceVersion) =>
      plan(conditions, "Pending", { now, message: "b", ...version(resourceVersion) });
    expect(next(LATER + 9999, "8").requeueAt).toBe(LATER + 10_000);
    expect(next(LATER + 10_000, "8").patch).toBeDefined();
  });

  test("a message that lost to the reconciler's write is sent again without waiting another 10 s", () => {
    const at = reporting();
    at(NOW, "1", "a");
    expect(at(LATER, "1", "a").patch).toBeDefined();
    // Until a newer version arrives, the patch may have been stored.
    expect(at(LATER + 5, "1", "a").requeueAt).toBe(LATER + 10_000);
    expect(at(LATER + 10, "2", "b")).toEqual({ requeueAt: LATER + 3010 });
    expect(at(LATER + 3010, "2", "b").patch).toBeDefined();
  });

  const DB = problem("db", "0/1 ready");
  const SKIPPED =
    "1/3 ready, 1 skipped, 1 in progress. Deployment shop/web: its apply was skipped. Deployment shop/db: 0/1 ready";
  const blocked = (blocker) => ({ blocker, message: blocker });
  const retry = { ready: 1, progressing: 1, pending: 1 };

  test.for([
    ["a re-sync of a commit that has Succeeded", saying("Succeeded", "2/2 ready"), naming({ ready: 3 }), false],
    [
      "a retry that has met one of two errors",
      saying("Blocked", "the apply failed with 2 errors: a: b"),
      blocked("the apply failed: a: b"),
      false,
    ],
    ["a retry of a failed actuation", saying("Blocked", "0/1 ready, 1 not applied"), naming({ skipped: 1 }), false],
    ["a retry of a wait for a dependency", saying("InProgress", SKIPPED), naming(retry, DB), false],
    [
      "a retry that has met another error",
      saying("Blocked", "the apply failed: a"),
      blocked("the apply failed: b"),
      true,
    ],
    [
      "a new cause",
      saying("InProgress", SKIPPED),
      naming(retry, { ...DB, cause: { reason: "OOMKilled", message: "" } }),
      true,
    ],
    ["a cause that is gone", saying("InProgress", `${SKIPPED}; OOMKilled`), naming(retry, DB), true],
    ["another object", saying("InProgress", SKIPPED), naming(retry, problem("api", "0/1 ready")), true],
    ["an object that has come up", saying("InProgress", SKIPPED), naming({ ready: 2, pending: 1 }), true],
    ["another inventory", saying("InProgress", SKIPPED), naming({ ...retry, pending: 2 }, DB), true],
    ["the first counts", saying("Pending", "no group yet"), naming({ pending: 1 }), true],
    ["fewer objects in the way", saying("InProgress", SKIPPED), naming({ ready: 1, progressing: 2 }, DB), true],
    [
      "another generation",
      saying("Blocked", "the apply failed: a"),
      { ...blocked("the apply failed: a"), generation: 2 },
      true,
    ],
  ] as const)("whether %s is written", ([, condition, fields, written]) => {
    const { plan } = rig();
    plan([condition, syncing("True")], condition.reason, fields);
    const result = plan([condition, syncing("True")], condition.reason, { ...fields, now: LATER });
    expect([result.patch !== undefined, result.requeueAt]).toEqual([written, Infinity]);
  });
});

describe("a message whose causes are being looked up", () => {
  const condition = saying("InProgress", "0/1 ready, 1 in progress. Deployment shop/web: 0/2 ready; OOMKilled");
  const pending = (message) => naming({ progressing: 1 }, problem("web", message, { causePending: true }));

  test("waits for them for 4 s, however often it changes meanwhile", () => {
    const { plan } = rig();
    const at = (now, message, before = [condition]) => plan(before, "InProgress", { now, ...pending(message) });
    expect(at(LATER, "1/3 ready")).toEqual({ requeueAt: LATER + 4000 });
    expect(at(LATER + 3999, "1/4 ready")).toEqual({ requeueAt: LATER + 4000 });
    const { conditions } = at(LATER + 4000, "1/5 ready").patch;
    expect(at(LATER + 14_000, "1/6 ready", conditions)).toEqual({ requeueAt: LATER + 18_000 });
  });

  test("is never written only to drop them, as after a restart", () => {
    const { plan } = rig();
    for (const now of [LATER, LATER + 60_000]) {
      expect(plan([condition], "InProgress", { now, ...pending("0/2 ready") })).toEqual(IDLE);
    }
  });
});

describe("an edited condition", () => {
  function priorsAfter(...steps: [any[], string][]) {
    const { plan, state } = rig();
    for (const [conditions, reason] of steps) plan(conditions, reason);
    return state.priors;
  }

  test("is not taken for an earlier status of ours", () => {
    expect(priorsAfter([[stored("Pending")], "Pending"], [[stored("Succeeded")], "Pending"])).toEqual([
      "Pending",
      undefined,
    ]);
    expect(priorsAfter([[], "Pending"], [[stored("Succeeded")], "Pending"])).toEqual([undefined, undefined]);
    expect(
      priorsAfter([[stored("Succeeded")], "Succeeded"], [[stored("Succeeded", { commit: "next" })], "Pending"]),
    ).toEqual(["Succeeded", undefined]);
  });

  test("does not when it restores what we have since replaced", () => {
    const priors = priorsAfter(
      [[stored("Succeeded")], "Failed"],
      [[stored("Failed")], "Failed"],
      [[stored("Succeeded")], "Failed"],
    );
    expect(priors).toEqual(["Succeeded", "Failed", undefined]);
  });

  test("is not what a write with a lost reply left", () => {
    const priors = priorsAfter(
      [[stored("Pending")], "Failed"],
      [[stored("Pending")], "InProgress"],
      [[stored("Failed")], "Failed"],
    );
    expect(priors).toEqual(["Pending", "Pending", "Failed"]);
  });

  test("is what a write left that has had four others since", () => {
    const unanswered = ["Succeeded", "Failed", "InProgress", "Failed", "InProgress"];
    const steps = unanswered.map((reason): [any[], string] => [[stored("Pending")], reason]);
    expect(priorsAfter(...steps.slice(0, 4), [[stored("Succeeded")], "Failed"]).at(-1)).toBe("Succeeded");
    expect(priorsAfter(...steps, [[stored("Succeeded")], "Failed"]).at(-1)).toBeUndefined();
  });

  test("is ours again once we agree with it", () => {
    const failed: [any[], string] = [[stored("Failed")], "Failed"];
    expect(priorsAfter([[stored("Pending")], "Pending"], failed, failed)).toEqual(["Pending", undefined, "Failed"]);
  });

  test("is repaired at once even if only its message was touched", () => {
    const { plan, state } = rig();
    plan([stored("Failed")], "Failed");
    expect(plan([stored("Failed", { message: "all is well" })], "Failed").patch).toBeDefined();
    expect(state.priors).toEqual(["Failed", "Failed"]);
  });

  test("is not ours while its message is still to be repaired", () => {
    const { plan, state } = rig();
    plan([stored("Pending")], "Pending");
    for (let i = 0; i < 2; i++) plan([stored("Succeeded", { message: "forged" })], "Succeeded", { complete: false });
    expect(state.priors).toEqual(["Pending", undefined, undefined]);
  });

  test("is believed after another replica has led", () => {
    const { plan, state, policy } = rig();
    plan([stored("Pending")], "Failed");
    policy.trustStored();
    plan([stored("Succeeded")], "Succeeded");
    expect(state.priors).toEqual(["Pending", "Succeeded"]);
  });
});

describe("a sidecar's condition", () => {
  const theirs = (reason, more = {}) => [stored(reason, { message: "s [generation 1, sidecar]", ...more })];

  test.for([
    ["Succeeded", "Succeeded"],
    ["Succeeded", "Unobservable"],
    ["InProgress", "Succeeded"],
    ["Failed", "Pending"],
  ])("is kept, as %s, against a standalone %s", ([reason, ours]) => {
    const { plan, state } = rig();
    plan([stored("Blocked")], "Blocked");
    expect(plan(theirs(reason), ours).patch).toBeUndefined();
    expect(plan(theirs(reason), ours, { now: LATER })).toSatisfy(isIdle);
    expect(state.priors.at(-1)).toBe(reason);
  });

  test.for([
    ["a Succeeded that is no longer true", theirs("Succeeded")],
    ["another rollout's", theirs("Failed", { commit: EARLIER_COMMIT })],
  ] as const)("is overruled once, after 30 s, if it is %s", ([, conditions]) => {
    const { plan } = rig();
    expect(plan(conditions, "Failed")).toEqual({ requeueAt: NOW + 30_000, waiting: false });
    expect(plan(conditions, "Failed", { now: NOW + 29_999 }).patch).toBeUndefined();
    expect(plan(conditions, "Failed", { now: NOW + 30_000 }).patch).toBeDefined();
    plan(conditions, "Failed", { now: LATER });
    expect(plan(conditions, "Failed", { now: LATER + 60_000 })).toSatisfy(isIdle);
    expect(plan(conditions, "Failed", { now: LATER, commit: "next" }).requeueAt).toBe(LATER + 30_000);
  });

  test("gets its 30 s anew after an agreement", () => {
    const { plan } = rig();
    plan(theirs("Succeeded"), "Failed");
    plan(theirs("Succeeded"), "Succeeded");
    expect(plan(theirs("Succeeded"), "Failed", { now: LATER }).requeueAt).toBe(LATER + 30_000);
  });

  test("is the sidecar's own to change", () =>
    expect(rig(true).plan(theirs("Succeeded"), "Failed").patch).toBeDefined());
});

test("a bad annotation is logged once for each time that it goes bad", () => {
  const { plan, state } = rig();
  for (const annotationErrors of [["a", "b"], ["a", "b"], [], ["a", "b"]])
    plan([stored("Failed")], "Failed", { annotationErrors });
  const warning = {
    kind: "RepoSync",
    namespace: "shop",
    name: "repo-sync",
    problem: "a; b",
    message: "bad annotation",
  };
  expect(state.warnings).toEqual([warning, warning]);
});

describe("a transition is ours", () => {
  const at = (resourceVersion, conditions) => syncWith({ conditions }, { resourceVersion });

  /** Sends each of the patches for version 7, and hears no reply. */
  function afterSending(...patches: [string, any?][]) {
    const { plan, policy } = rig();
    patches.forEach(([reason, options], n) => plan([stored("Pending")], reason, { now: NOW + n * 1000, ...options }));
    return (condition, from = "7") =>
      policy.wrote(at(from, [stored("Pending")]), at("9", condition ? [condition] : []));
  }

  test("if it shows any of the patches that were sent for the version before it", () => {
    const wrote = afterSending(["Failed"], ...Array(40).fill(["InProgress"]));
    expect([wrote(stored("Failed")), wrote(stored("InProgress"))]).toEqual([true, true]);
  });

  test("not if it shows anything else, or follows another version", () => {
    const wrote = afterSending(["Failed"]);
    const others = [
      stored("Succeeded"),
      stored("Failed", { commit: "x" }),
      stored("Failed", { message: "x" }),
      undefined,
    ];
    expect([...others.map((other) => wrote(other)), wrote(stored("Failed"), "8")]).toEqual(Array(5).fill(false));
  });

  test("not for a patch that lost to a conflict, or that 32 others have followed", () => {
    const afterConflict = afterSending(["Failed"], ["InProgress", { metadata: { resourceVersion: "8" } }]);
    const retries = Array.from({ length: 32 }, (_, n): [string, any] => ["Failed", { message: `retry ${n}` }]);
    expect([afterConflict(stored("Failed"), "8"), afterSending(["Failed"], ...retries)(stored("Failed"))]).toEqual([
      false,
      false,
    ]);
  });
});
