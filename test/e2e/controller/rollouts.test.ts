// What the stock reconciler does outside the plain run of commits.
import { describe, expect, test } from "vitest";
import { conditionOf, configMap, deployment, poll, setHealth, sha } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { Scenario } from "./scenario.ts";

const plane = useControlPlane();
const helm = { auth: "none", repo: "https://charts.example", chart: "shop", version: "1.2.0" };

/** Kubernetes keeps times in whole seconds, so two events can be told apart only in different ones. */
function nextSecond() {
  const second = () => Math.floor(Date.now() / 1000);
  const first = second();
  return poll("the next second", () => second() > first);
}

describe.concurrent("a new generation under the same commit", () => {
  test("new Helm values do not inherit the old success", async (context) => {
    const scenario = await Scenario.start(plane, context, { sync: { spec: { sourceType: "helm", helm } } });
    const { reconciler, condition, web, namespace } = scenario;
    await scenario.succeed("1.2.0", [web]);
    const before = (await condition.reasons()).length;

    await nextSecond();
    await reconciler.changeSpec({ helm: { values: { image: "app:2" } } });
    await scenario.settle();
    expect(condition.latest).toMatchObject({ reason: "Pending", commit: "1.2.0" });
    await reconciler.begin("1.2.0", [deployment(namespace, "web", { image: "app:2" })]);
    await setHealth(plane.api, web, "progressing");
    await reconciler.finish({ web: { reconcile: "Timeout" } });
    await condition.until("InProgress");
    await setHealth(plane.api, web, "ready");
    await condition.until("Succeeded");
    expect((await condition.reasons()).slice(before)).toEqual(["Pending", "InProgress", "Succeeded"]);
  });

  test("a spec that changed while the controller was down is still a new rollout", async (context) => {
    const scenario = await Scenario.start(plane, context);
    await scenario.succeed(sha(1));
    await nextSecond();
    await scenario.restart(() => scenario.reconciler.changeSpec({ git: { dir: "other" } }));
    await scenario.settle();
    expect(scenario.condition.latest.reason).toBe("Pending");
    await scenario.succeed(sha(1));
  });

  test("it succeeds once the reconciler has applied again, though Syncing stays absent", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { reconciler, condition, settings } = scenario;
    await scenario.succeed(sha(1), [settings]);
    await nextSecond();
    await reconciler.changeSpec({ git: { dir: "other" } });
    await condition.until("Pending");
    await nextSecond();
    await reconciler.resetInventory([settings]);
    await reconciler.applyObjects();
    await reconciler.finishInventory();
    await condition.until("Succeeded", { commit: sha(1) });
    expect(conditionOf(condition.history.latest, "Syncing")).toBeUndefined();
  });
});

describe.concurrent("the source", () => {
  test("a missing Syncing, after the reconciler's pod restarts, leaves the commit Succeeded", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { reconciler, condition } = scenario;
    await scenario.succeed(sha(1));
    await reconciler.observeSpec("Reconciling");
    await condition.until("Pending", { commit: sha(1) });
    await reconciler.observeSpec();
    await condition.until("Succeeded", { commit: sha(1) });
    expect(conditionOf(condition.history.latest, "Syncing")).toBeUndefined();
  });

  test("a missing Syncing does not finish a commit that was only fetched", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { reconciler, condition } = scenario;
    await scenario.succeed(sha(1));
    await reconciler.startCommit(sha(2));
    await reconciler.observeSpec("Reconciling");
    await reconciler.observeSpec();
    await scenario.settle();
    expect(await condition.reasons(sha(2))).toEqual(["Pending"]);
  });

  test("a failed fetch is Blocked with no commit, until the fetch works", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { reconciler, condition } = scenario;
    await scenario.succeed(sha(1));
    await reconciler.failFetch();
    expect((await condition.until("Blocked", { commit: "" })).message).toContain("repository not found");
    await scenario.succeed(sha(1));
  });

  test("an empty repository succeeds once the reconciler has finished", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { reconciler, condition } = scenario;
    await reconciler.begin(sha(1), []);
    await scenario.settle();
    await reconciler.finish();
    await condition.until("Succeeded");
    expect(await condition.reasons(sha(1))).toEqual(["Pending", "Succeeded"]);
  });

  test("a rollback is a rollout of its own", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { reconciler, condition, web, namespace } = scenario;
    await scenario.succeed(sha(1), [web]);
    await reconciler.commit(sha(2), [deployment(namespace, "web", { image: "app:2" })], { ready: false });
    await setHealth(plane.api, web, "failed");
    await condition.until("Failed");
    const before = (await condition.reasons()).length;

    await reconciler.startCommit(sha(1));
    await scenario.settle();
    await reconciler.resetInventory([web]);
    await reconciler.applyObjects();
    await condition.until("InProgress", { commit: sha(1) });
    await setHealth(plane.api, web, "ready");
    await reconciler.finish();
    await condition.until("Succeeded", { commit: sha(1) });
    expect((await condition.reasons()).slice(before)).toEqual(["Pending", "InProgress", "Succeeded"]);
  });
});

describe.concurrent("a deleted sync", () => {
  test("is Pending while its objects go, and one made anew starts afresh", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { reconciler, condition, web, settings } = scenario;
    await plane.api.patch(reconciler.sync, { metadata: { finalizers: ["configsync.gke.io/reconciler"] } });
    await scenario.succeed(sha(1));
    await plane.api.delete(reconciler.sync);
    await condition.until("Pending");
    for (const object of [web, settings, reconciler.group]) await plane.api.delete(object);
    await scenario.settle();
    expect((await condition.reasons()).slice(-2)).toEqual(["Succeeded", "Pending"]);

    await plane.api.patch(reconciler.sync, { metadata: { finalizers: null } });
    await condition.history.untilGone();
    await plane.api.create(reconciler.sync);
    await reconciler.observeSpec();
    await scenario.succeed(sha(1));
    expect(await condition.reasons()).not.toContain("Failed");
  });
});

describe.concurrent("a lagging watch", () => {
  const watchOf = (resource) => (request) => request.isWatch && request.url.includes(`/${resource}?`);

  /** Runs `change` while one kind's events are held back, and until a pass has ended after it. */
  async function lagging({ proxy, stabilizer, reconciler, condition }: Scenario, resource, change) {
    const release = proxy.hold(watchOf(resource));
    await change();
    const since = stabilizer.logs.length;
    await reconciler.finishSync();
    await condition.history.until((sync) => conditionOf(sync).commit === reconciler.current);
    await stabilizer.waitForLog("pass finished", since);
    release();
  }

  test("an old healthy Deployment does not vouch for a new commit", async (context) => {
    const scenario = await Scenario.start(plane, context, { proxied: true });
    const { reconciler, condition, namespace } = scenario;
    await scenario.succeed(sha(1), [scenario.web]);
    await lagging(scenario, "deployments", async () => {
      await reconciler.begin(sha(2), [deployment(namespace, "web", { image: "app:2" })]);
      await reconciler.finishInventory({ web: { reconcile: "Timeout" } });
    });
    await condition.until("InProgress", { commit: sha(2) });
    expect(await condition.reasons(sha(2))).not.toContain("Succeeded");
  });

  test("an old group that lacks a new member does not vouch for it either", async (context) => {
    const scenario = await Scenario.start(plane, context, { proxied: true });
    const { reconciler, condition, web, settings } = scenario;
    await scenario.succeed(sha(1), [settings]);
    await lagging(scenario, "resourcegroups", async () => {
      await reconciler.begin(sha(2), [settings, web]);
      await reconciler.finishInventory({ web: { reconcile: "Timeout" } });
    });
    await condition.until("InProgress", { commit: sha(2) });
    expect(await condition.reasons(sha(2))).not.toContain("Succeeded");
  });

  test("an object that has not been delivered yet does not condemn it", async (context) => {
    const scenario = await Scenario.start(plane, context, { proxied: true });
    const { reconciler, condition, settings, namespace } = scenario;
    await scenario.succeed(sha(1), [settings]);
    await lagging(scenario, "configmaps", async () => {
      await reconciler.begin(sha(2), [settings, configMap(namespace, "new")]);
      await reconciler.finishInventory();
    });
    await condition.until("Succeeded", { commit: sha(2) });
    expect(await condition.reasons(sha(2))).not.toContain("Failed");
  });
});

test.concurrent("lastTransitionTime moves with the status or the commit, not the reason", async (context) => {
  const scenario = await Scenario.start(plane, context);
  const { reconciler, condition, web } = scenario;
  const succeeded = await scenario.succeed(sha(1));
  await nextSecond();
  await setHealth(plane.api, web, "failed");
  const failed = await condition.until("Failed");
  expect(failed.lastTransitionTime).toBe(succeeded.lastTransitionTime);
  expect(failed.lastUpdateTime).not.toBe(succeeded.lastUpdateTime);
  await reconciler.startCommit(sha(2));
  const pending = await condition.until("Pending");
  expect(pending.lastTransitionTime).not.toBe(failed.lastTransitionTime);
  await nextSecond();
  await reconciler.resetInventory([web]);
  await reconciler.applyObjects();
  expect((await condition.until("InProgress")).lastTransitionTime).not.toBe(pending.lastTransitionTime);
});
