// Deadline, soak and grace. Only lower bounds on time are asserted, which a busy machine cannot break.
import { describe, expect, test } from "vitest";
import { conditionOf, configMap, deployment, setHealth, sha, statefulSet } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { Scenario } from "./scenario.ts";

const plane = useControlPlane();
const clockStart = ({ message }) => /, since ([^\s,\]]+)/.exec(message)[1];
const setDeadline = ({ reconciler }: Scenario, deadline) =>
  plane.api.patch(reconciler.sync, { metadata: { annotations: { "config-sync-stabilizer/deadline": deadline } } });

describe.concurrent("the deadline", () => {
  test.for([
    ["the flag", { flags: ["--deadline", "4s"] }],
    ["the annotation, which outranks the flag", { flags: ["--deadline", "1h"], settings: { deadline: "4s" } }],
  ])("from %s ends a rollout as TimedOut, until it recovers", async ([, options], context) => {
    const { reconciler, condition, web } = await Scenario.start(plane, context, options);
    const start = Date.now();
    await reconciler.commit(sha(1), [web], { ready: false });
    const timedOut = await condition.until("TimedOut", { commit: sha(1), message: /Deployment \S+\/web/ });
    expect(timedOut.status).toBe("False");
    expect(Date.now() - start).toBeGreaterThan(4000);
    await setHealth(plane.api, web, "ready");
    await condition.until("Succeeded");
  });

  test("ends a commit that is never applied, unless it is 0", async (context) => {
    const flags = ["--deadline", "2s"];
    const unlimited = await Scenario.start(plane, context, { flags, settings: { deadline: "0" } });
    await unlimited.reconciler.startCommit(sha(1));
    await unlimited.condition.until("Pending", { commit: sha(1) });
    const limited = await Scenario.start(plane, context, { flags: ["--deadline", "4s"] });
    await limited.reconciler.startCommit(sha(1));
    await limited.condition.until("TimedOut", { commit: sha(1) });
    expect(await unlimited.condition.reasons(sha(1))).toEqual(["Pending"]);
  });

  test("is not reset by a restart", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { reconciler, condition, web } = scenario;
    await reconciler.commit(sha(1), [web], { ready: false });
    const rolling = await condition.until("InProgress");
    await scenario.settle();
    await scenario.restart(() => setDeadline(scenario, "3s"));
    expect(clockStart(await condition.until("TimedOut"))).toBe(clockStart(rolling));
  });

  /** A StatefulSet whose own deadline has passed, and then one more commit with the given image. */
  async function commitAgain(context, image) {
    const scenario = await Scenario.start(plane, context, { settings: { deadline: "15s" } });
    const { reconciler, condition, namespace, settings } = scenario;
    const database = statefulSet(namespace, "database");
    await reconciler.commit(sha(1), [database], { ready: false });
    await scenario.settle();
    // The first commit's clock starts before the object exists, so its TimedOut may come before the object's deadline.
    // The second commit's cannot.
    await reconciler.commit(sha(2), [database], { ready: false });
    await condition.until("TimedOut", { commit: sha(2) });
    const start = Date.now();
    await reconciler.commit(sha(3), [statefulSet(namespace, "database", { image }), settings], { ready: false });
    return { scenario, start };
  }

  test("runs on through a commit that leaves the spec unchanged", async (context) => {
    const { scenario } = await commitAgain(context, "app:1");
    await scenario.settle();
    expect(scenario.condition.latest).toMatchObject({ reason: "TimedOut", commit: sha(3) });
  });

  test("starts afresh when a commit changes the spec", async (context) => {
    const { scenario, start } = await commitAgain(context, "app:2");
    await scenario.condition.until("TimedOut", { commit: sha(3) });
    expect(Date.now() - start).toBeGreaterThan(15_000);
  });

  test("of the flag is used when the annotation is bad, and that is reported", async (context) => {
    const options = { flags: ["--deadline", "2s"], settings: { deadline: "soon" } };
    const { reconciler, condition, stabilizer, web } = await Scenario.start(plane, context, options);
    await reconciler.commit(sha(1), [web], { ready: false });
    const { message } = await condition.until("TimedOut", { commit: sha(1) });
    expect(message + stabilizer.stderr).toMatch(/config-sync-stabilizer\/deadline.*soon/);
  });
});

describe.concurrent("the soak", () => {
  test.for([
    ["the flag", { flags: ["--soak", "4s"] }],
    ["the annotation", { settings: { soak: "4s" } }],
  ])("from %s is InProgress before Succeeded", async ([, options], context) => {
    const scenario = await Scenario.start(plane, context, options);
    const start = Date.now();
    await scenario.succeed(sha(1), [scenario.settings]);
    expect(Date.now() - start).toBeGreaterThan(4000);
    expect((await scenario.condition.reasons()).slice(-2)).toEqual(["InProgress", "Succeeded"]);

    const since = await plane.audit.mark();
    await scenario.restart();
    await scenario.settle();
    expect(await scenario.writes({ since, resource: "reposyncs" })).toEqual([]);
  });

  test("starts again when an object falters", async (context) => {
    const { reconciler, condition, web } = await Scenario.start(plane, context, { settings: { soak: "15s" } });
    await reconciler.commit(sha(1), [web]);
    await condition.until("InProgress", { message: /soak/i });
    await setHealth(plane.api, web, "failed");
    await condition.until("Failed");
    const recovery = Date.now();
    await setHealth(plane.api, web, "ready");
    await condition.until("Succeeded");
    expect(Date.now() - recovery).toBeGreaterThan(15_000);
  });
});

describe.concurrent("the grace", () => {
  test("hides an autoscaler's step, but never a failure", async (context) => {
    const scenario = await Scenario.start(plane, context, { settings: { grace: "1h" } });
    const { condition, web } = scenario;
    await scenario.succeed(sha(1));
    await plane.api.patch(web, { spec: { replicas: 5 } });
    await setHealth(plane.api, web, "progressing");
    await scenario.settle();
    await setHealth(plane.api, web, "failed");
    await condition.until("Failed");
    expect((await condition.reasons()).slice(-2)).toEqual(["Succeeded", "Failed"]);
  });

  test("runs out", async (context) => {
    const scenario = await Scenario.start(plane, context, { flags: ["--grace", "3s"] });
    await scenario.succeed(sha(1));
    const start = Date.now();
    await setHealth(plane.api, scenario.web, "progressing");
    await scenario.condition.until("InProgress");
    expect(Date.now() - start).toBeGreaterThan(3000);
  });

  test("does not cover an object that has not been Current in this rollout", async (context) => {
    const scenario = await Scenario.start(plane, context, { settings: { grace: "1h" } });
    const { reconciler, condition, namespace } = scenario;
    await scenario.succeed(sha(1));
    const objects = [deployment(namespace, "web", { image: "app:2" }), configMap(namespace, "settings")];
    await reconciler.commit(sha(2), objects, { ready: false });
    await scenario.settle();
    expect(conditionOf(await plane.api.get(reconciler.sync))).toMatchObject({ reason: "InProgress", commit: sha(2) });
    expect(await condition.reasons(sha(2))).not.toContain("Succeeded");
  });
});
