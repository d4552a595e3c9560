import { describe, expect, test } from "vitest";
import { condition } from "../../../test/unit/evaluation.ts";
import { NOW, reference } from "../../../test/unit/fixtures.ts";
import { custom, deployment, Scene, SECRET } from "../../../test/unit/health.ts";
import { STATES } from "../../../test/unit/pods.ts";
import { INHERITED } from "../message.ts";
import { storedFailuresOf } from "./stored-failures.ts";

const { absent, crashed, noSecret, restarted, starting } = STATES;

/** An object that failed under the commit `one`, a while ago. */
const broken = (object: any = custom("Failed")) => new Scene().apply("it", object).pass(100);

describe("a failure", () => {
  test("of this commit is Failed at once", () => {
    const scene = new Scene().apply("it", custom("InProgress")).pass(1).set("it", custom("Failed"));
    expect([scene.statusOf("it"), scene.health.inherited]).toEqual(["Failed", 0]);
  });

  test("of a workload that was Current a moment ago does not wait for its Pods", () => {
    const scene = new Scene({ succeeded: true }).apply("it", deployment("Current")).set("it", deployment("Failed"));
    expect([scene.statusOf("it"), scene.set("it", deployment("Failed")).statusOf("it")]).toEqual(["Failed", "Failed"]);
  });

  test("from before is InProgress for 60 s from the apply, and says so", () => {
    const scene = broken().commit("two").pass(30);
    expect([scene.statusOf("it"), scene.health.inherited]).toEqual(["Failed", 1]);
    expect(scene.apply("it", custom("Failed")).resultOf("it").message).toContain(`${INHERITED} (`);
    expect(scene.member("it").amendment.since).toBe(NOW + 100_000);
    expect([scene.secondsUntil("it", "Failed"), scene.health.inherited]).toEqual([60, 0]);
  });

  test("from before has its chance from the apply's last object", () => {
    const scene = broken()
      .commit("two")
      .list("token", SECRET)
      .apply("it", custom("Failed"))
      .pass(40)
      .apply("token", SECRET);
    expect(scene.secondsUntil("it", "Failed")).toBe(60);
  });

  test("from before has its chance from when it was read, if its watch was down during the apply", () => {
    const scene = broken().commit("two").list("late", SECRET, { ownStatus: undefined }).apply("it", custom("Failed"));
    expect(scene.pass(40).apply("late", SECRET).secondsUntil("it", "Failed")).toBe(60);
  });

  test("gets no second chance from a retry or a re-sync, and one from each commit", () => {
    const scene = broken().commit("two").apply("it", custom("Failed")).pass(60);
    scene.update({ tokensProve: false }).update({ tokensProve: true, appliedOnce: true }).apply("token", SECRET);
    expect(scene.statusOf("it")).toBe("Failed");
    expect(scene.commit("three").apply("it", custom("Failed")).secondsUntil("it", "Failed")).toBe(60);
  });

  test("that returns after the object was Current is this commit's", () => {
    const scene = broken().commit("two").apply("it", custom("Current"));
    expect([scene.member("it").amendment, scene.health.inherited]).toEqual([undefined, 0]);
    expect(scene.set("it", custom("Failed")).statusOf("it")).toBe("Failed");
  });

  test.for([
    [59, "InProgress"],
    [60, "Failed"],
  ] as const)("that was last seen %d s before the commit comes back as %s", ([seconds, status]) => {
    const scene = broken().set("it", custom("InProgress")).pass(seconds).commit("two");
    expect(scene.apply("it", custom("Failed")).statusOf("it")).toBe(status);
  });

  test("that ends while the object awaits its apply is no longer counted", () => {
    expect(broken().commit("two").set("it", custom("InProgress")).health.inherited).toBe(0);
  });

  test("that begins while the object awaits its apply is from before", () => {
    const scene = broken(custom("Current")).commit("two").set("it", custom("Failed"));
    expect(scene.apply("it", custom("Failed")).statusOf("it")).toBe("InProgress");
  });

  test.for([
    ["Current", "Failed"],
    ["Failed", "InProgress"],
  ])("of an object that was %s, and shows the new commit before the sync does, is %s", ([before, status]) => {
    expect(broken(custom(before)).apply("it", custom("Failed"), "two").commit("two").statusOf("it")).toBe(status);
  });

  test.for([
    ["after its spec changed", { size: 2 }, "Failed"],
    ["before that", undefined, "InProgress"],
  ] as const)("under a new spec of the sync, %s, is %s", ([, spec, status]) => {
    const scene = broken(custom("Current")).commit("one", {
      rolloutKey: "one 2",
      sameCommit: true,
      tokensProve: false,
    });
    if (spec) scene.apply("it", custom("Failed", undefined, spec));
    else scene.set("it", custom("Failed"));
    scene.member("it").item.actuation = "Succeeded";
    expect(scene.update({ actuations: "ours" }).statusOf("it")).toBe(status);
  });

  test("under the next commit's token is inherited too, if the spec has changed since", () => {
    const statusAfter = (specChangedAt: number) =>
      new Scene().apply("it", custom("Failed"), "two").pass(5).commit("two", { specChangedAt }).statusOf("it");
    expect([statusAfter(NOW - 2000), statusAfter(NOW + 2000)]).toEqual(["Failed", "InProgress"]);
  });

  test.for([
    [5, "InProgress"],
    [11, "Failed"],
  ] as const)(
    "of an unchanged object, dated %d s into a new spec that is applied after 10, is %s",
    ([seconds, status]) => {
      const scene = new Scene().apply("it", deployment("InProgress")).pass(100);
      const specChangedAt = scene.now;
      scene.commit("one", { rolloutKey: "new spec", sameCommit: true, tokensProve: false, specChangedAt }).pass(10);
      scene.member("it").item.actuation = "Succeeded";
      scene.update({ actuations: "ours" }).pass(2);
      scene.set("it", deployment("Failed", { failedAt: specChangedAt + seconds * 1000 })).pods("it", []);
      expect(scene.statusOf("it")).toBe(status);
    },
  );

  test("is inherited if the next commit's token arrives before its Pods have been read", () => {
    const scene = new Scene().apply("it", deployment("Failed")).apply("it", deployment("Failed"), "two");
    expect(scene.pods("it", []).commit("two").statusOf("it")).toBe("InProgress");
  });

  test("is not Failed again before a fresh read", () => {
    const scene = Object.assign(broken().commit("two").apply("it", custom("Failed")), { answersReads: false });
    expect(scene.pass(100).statusOf("it")).toBe("InProgress?");
  });
});

describe("a failure that we find after the apply", () => {
  const found = (object, context = {}, appliedAt = NOW - 10_000) =>
    new Scene({ sawStart: false, ...context }).find("it", object, appliedAt);

  test.for([
    [NOW - 11_000, 52],
    [NOW - 10_000, 0],
    [undefined, 0],
  ])("is inherited if its condition is strictly earlier (%#)", ([failedAt, seconds]) => {
    expect(found(deployment("Failed", { failedAt })).pods("it", []).secondsUntil("it", "Failed")).toBe(seconds);
  });

  test.for([
    [NOW - 11_000, "InProgress"],
    [NOW - 10_000, "Failed"],
  ] as const)("or its Pod is (%#)", ([createdAt, status]) => {
    const scene = found(deployment("Failed"));
    expect(scene.statusOf("it")).toBe("Failed?");
    expect(scene.pods("it", [absent()], { createdAt }).statusOf("it")).toBe(status);
  });

  test.for([
    [NOW - 30_000, NOW - 21_000, 42],
    [NOW - 30_000, NOW - 20_000, 0],
    // The last write came so long after the fetch that it was a re-sync's.
    [NOW - 300_000, NOW - 21_000, 0],
  ])("and that has no token is dated by the end of its apply (%#)", ([applyBeganAt, failedAt, seconds]) => {
    const scene = new Scene({
      sawStart: false,
      commit: "",
      appliedOnce: true,
      applyBeganAt,
      applyEndedAt: NOW - 20_000,
    });
    expect(
      scene
        .find("it", deployment("Failed", { failedAt }), NOW - 900_000)
        .pods("it", [])
        .secondsUntil("it", "Failed"),
    ).toBe(seconds);
  });

  test("waits no longer than 3 s for its Pods", () => {
    expect(found(deployment("Failed")).secondsUntil("it", "Failed")).toBe(3);
  });

  test("whose chance is long past is not called InProgress while its Pods load", () => {
    const scene = found(deployment("Failed", { failedAt: NOW - 900_000 }), {}, NOW - 800_000);
    expect(scene.statusOf("it")).toBe("InProgress?");
    expect(scene.pods("it", []).statusOf("it")).toBe("Failed");
  });

  test.for([
    ["inherited", undefined, 52],
    ["failed", NOW - 20_000, 0],
  ] as const)("and that was stored as %s stays so", ([stored, failedAt, seconds]) => {
    const scene = found(deployment("Failed", { failedAt }), { stored: () => ({ as: stored }) });
    expect(scene.pods("it", []).secondsUntil("it", "Failed")).toBe(seconds);
  });
});

describe("a workload with an inherited failure", () => {
  const inherited = (pod, verdict = "Failed", context = {}) =>
    new Scene(context)
      .apply("it", deployment(verdict))
      .pods("it", [pod])
      .pass(100)
      .commit("two")
      .apply("it", deployment(verdict));

  test("is not Failed by the deadline that its controller keeps for a moment after a revert", () => {
    const scene = inherited(absent())
      .apply("it", deployment("Failed", { image: "app:0" }))
      .pods("it", [starting()]);
    expect(scene.pass(1).statusOf("it")).toBe("InProgress");
    expect(
      scene
        .set("it", deployment("InProgress", { image: "app:0" }))
        .pass(60)
        .member("it").amendment,
    ).toEqual({ since: NOW + 100_000 });
  });

  test.for(["Failed", "InProgress"])(
    "that is %s by its own status, and stays stuck, is Failed after 60 s",
    (verdict) => {
      expect(inherited(absent(), verdict, { failAfter: 5000 }).secondsUntil("it", "Failed")).toBe(60);
    },
  );

  test.for([60_000, 0, 3_600_000])("that crash-loops waits for its next attempt, with fail-after %d", (failAfter) => {
    const scene = inherited(crashed(), "Failed", { failAfter }).pass(200);
    expect(scene.statusOf("it")).toBe("InProgress");
    expect(scene.pods("it", [restarted()]).pass(30).statusOf("it")).toBe("InProgress");
    expect(scene.pods("it", [crashed(2)]).statusOf("it")).toBe("Failed");
  });

  test("has 60 s to come up from when its Pod got going", () => {
    expect(inherited(noSecret()).pass(40).pods("it", [starting()]).secondsUntil("it", "Failed")).toBe(60);
  });

  test("waits for a database that the commit brings", () => {
    const scene = inherited(noSecret()).apply("db", custom("InProgress")).pass(500);
    expect(scene.set("db", custom("Current")).secondsUntil("it", "Failed")).toBe(60);
  });
});

describe("a stored condition", () => {
  const objects = ["a", "b", "c", "d"].map((name) => reference(name));
  const NAMED = `Deployment shop/d: its apply was skipped. Deployment shop/a: no Pod has been up for 1m. Deployment shop/b: is broken. Deployment shop/c: ${INHERITED}`;

  test.for([
    ["Failed", "2 failed", "", "ours", ["clock ran out", "own", "inherited", undefined]],
    ["Failed", "2 failed", "", "this", ["own", "own", "inherited", undefined]],
    ["Failed", "2 failed", "", "another", ["inherited", "inherited", "inherited", undefined]],
    ["Failed", "9 failed", "", "ours", ["clock ran out", "own", "inherited", "unnamed"]],
    ["InProgress", "4 in progress", ", inherited", "ours", ["inherited", "inherited", "inherited", "inherited"]],
    ["Blocked", "1 not applied, 1 failed", "", "ours", ["clock ran out", undefined, "inherited", undefined]],
    ["InProgress", "4 in progress", "", "ours", [undefined, undefined, undefined, undefined]],
  ] as const)("that is %s with %s%s, about %s rollout", ([reason, counts, mark, about, expected]) => {
    const stored = storedFailuresOf(
      condition(reason, `0/9 ready, ${counts}. ${NAMED} [generation 1${mark}]`)!,
      about,
      objects,
      false,
    );
    const word = (each) =>
      each?.clockRanOut ? "clock ran out" : (each?.as ?? (each?.unnamed ? "unnamed" : undefined));
    expect(objects.map((object: any) => word(stored?.(object)))).toEqual(expected);
  });
});

test.for([
  ["", "no Pod has been up for 1m", { as: "own", clockRanOut: true }],
  [", inherited", "no Pod has been up for 1m", { as: "inherited", clockRanOut: true, unnamed: true }],
  ["", "is broken", { unnamed: true }],
  ["", undefined, { unnamed: false }],
] as const)(
  "an object that Blocked [generation 1%s] leaves out goes by its entry's Stalled: %s",
  ([mark, message, expected]) => {
    const stored = storedFailuresOf(
      condition("Blocked", `the apply failed [generation 1${mark}]`)!,
      "ours",
      [],
      false,
    )!;
    const resourceStatus = { status: "Unknown", conditions: message && [{ type: "Stalled", message }] };
    expect(stored({ ...reference("web"), resourceStatus } as any)).toEqual(expected);
  },
);

test.for([
  ["ours", "own"],
  ["the stock controller's", "inherited"],
])("under a Blocked that says inherited, a Failed entry that is %s makes the failure %s", ([writer, expected]) => {
  const blocked = { ...condition("Blocked", "the apply failed [generation 1, inherited]")!, commit: "0123456789" };
  const stored = storedFailuresOf(blocked, "ours", [], writer !== "ours")!;
  const resourceStatus = { status: "Failed", sourceHash: "0123456" };
  expect(stored({ ...reference("web"), resourceStatus } as any).as).toBe(expected);
});
