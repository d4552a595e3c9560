import { expect, test } from "vitest";
import { NOW } from "../../../test/unit/fixtures.ts";
import { deployment, Scene } from "../../../test/unit/health.ts";
import { STATES } from "../../../test/unit/pods.ts";

const { crashed, ready, starting } = STATES;
const UNPROBED = { probe: false };

/** A new Deployment whose Pod has just become ready. */
const started = (pod, options = {}, context = {}) =>
  new Scene(context)
    .apply("web", deployment("InProgress", options))
    .pods("web", [])
    .pods("web", [pod])
    .set("web", deployment("Current", options));

test.for([
  ["a probe", ready(), {}, {}, 0, undefined],
  ["no probe", ready(), UNPROBED, {}, 10, "a Pod with no readiness probe must run for 10s"],
  ["a crash", ready(1), {}, {}, 60, "a Pod has crashed, and must run for 1m"],
  [
    "a crash, and a shorter setting",
    ready(1),
    {},
    { failAfter: 20_000 },
    20,
    "a Pod has crashed, and must run for 20s",
  ],
  ["a crash, and a longer setting", ready(1), {}, { failAfter: 600_000 }, 60, "a Pod has crashed, and must run for 1m"],
  ["a crash and no probe, with 0", ready(1), UNPROBED, { failAfter: 0 }, 0, undefined],
  ["a crash and no probe, after the rollout has succeeded", ready(1), UNPROBED, { succeeded: true }, 0, undefined],
  ["a status that is ahead of its workload's", starting(), {}, {}, Infinity, "a Pod is not ready"],
] as const)("when a Pod with %s is up", ([, pod, options, context, seconds, message]) => {
  const scene = started(pod, options, context);
  expect(scene.member("web").amendment?.result.message).toBe(message);
  expect(scene.secondsUntil("web", "Current")).toBe(seconds);
});

test("a Pod is up only once a fresh read shows it", () => {
  const scene = Object.assign(started(ready(), UNPROBED), { answersReads: false });
  expect(scene.pass(30).statusOf("web")).toBe("InProgress?");
});

test.for([
  ["ready", [ready()], "Current"],
  ["ready", [], "Current"],
  ["forbidden", [], "Current"],
  ["behind", [ready()], "Current?"],
] as const)("a workload that was Current at once awaits its Pods: %s, %j", ([state, pods, status]) => {
  const scene = new Scene().apply("web", deployment("Current"));
  expect(scene.statusOf("web")).toBe("Current?");
  expect(scene.pods("web", [...pods], {}, state).statusOf("web")).toBe(status);
});

test("the next commit does not cut the wait short, and one after that does not repeat it", () => {
  const scene = started(ready(), UNPROBED).pass(3).commit("two").apply("web", deployment("Current", UNPROBED));
  expect(scene.secondsUntil("web", "Current")).toBe(7);
  scene.commit("three").apply("web", deployment("Current", UNPROBED));
  expect(scene.pods("web", [ready(1)]).statusOf("web")).toBe("Current");
});

test("a crash loop whose template is unchanged is not over when it is ready for a moment", () => {
  const scene = started(ready()).update({ succeeded: true }).commit("two").apply("web", deployment("InProgress"));
  scene
    .pass(100)
    .pods("web", [crashed(1, scene.now)])
    .pods("web", [ready(2)])
    .set("web", deployment("Current"));
  expect(scene.secondsUntil("web", "Current")).toBe(60);
});

test.for([
  ["just created", 2000, {}, "Current?"],
  ["just applied", 2000, { createdAt: 0, generation: 4 }, "Current?"],
  ["created long ago", 62_000, {}, "Current"],
  ["created long ago, whose status has just changed", 62_000, { statusAt: NOW - 2000 }, "Current?"],
] as const)("whether the Pods are read of a workload that we find %s", ([, age, fields, status]) => {
  expect(new Scene({ sawStart: false }).find("web", deployment("Current"), NOW - age, fields).statusOf("web")).toBe(
    status,
  );
});

test("nor are they of a Deployment that was just applied, and whose conditions are a minute old", () => {
  const object = deployment("Current");
  Object.assign(object.status.conditions[0], { lastUpdateTime: new Date(NOW - 62_000).toISOString() });
  expect(new Scene({ sawStart: false }).find("web", object, NOW, { createdAt: 0, generation: 4 }).statusOf("web")).toBe(
    "Current",
  );
});

test.for([
  ["is new and has no probe", ready(), 4000, 10],
  ["crash-loops", ready(2), 30_000, 60],
  ["has crashed once", ready(1), 30_000, 0],
] as const)("when we start, a Pod from before the commit that %s is awaited or not", ([, pod, age, seconds]) => {
  const scene = new Scene({ sawStart: false }).find("web", deployment("Current", UNPROBED), NOW, {
    createdAt: 0,
    generation: 4,
  });
  expect(scene.pods("web", [pod], { createdAt: NOW - age }).secondsUntil("web", "Current")).toBe(seconds);
});

test("a crash loop keeps its cause while it is ready for a moment", () => {
  const scene = new Scene()
    .apply("web", deployment("InProgress"))
    .pods("web", [crashed()])
    .pods("web", [ready(2)]);
  expect(scene.member("web").amendment.cause.reason).toBe("CrashLoopBackOff");
});
