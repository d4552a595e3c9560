// Each row of the Stabilizing table but TimedOut, which is in time.test.ts.
import { describe, expect, test } from "vitest";
import { annotated, conditionOf, configMap, deployment, merge, ROOT_NAMESPACE } from "../../support/index.ts";
import { secret, setCondition, setHealth, sha } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { Scenario } from "./scenario.ts";

const plane = useControlPlane();
const HELD = { metadata: { finalizers: ["example.com/held"] } };
const RELEASED = { metadata: { finalizers: null } };

describe.concurrent("Blocked", () => {
  const causes = {
    "a stalled sync": [(r) => r.observeSpec("Stalled", "no such secret"), /no such secret/],
    "a source error": [(r) => r.failSource("KNV2010: cannot parse"), /cannot parse/],
    "a rendering error": [(r) => r.failRendering("KNV1068: cannot build"), /cannot build/],
    "a sync error": [(r) => r.finishSync([{ code: "2009", errorMessage: "KNV2009: denied" }]), /denied/],
    "a failed actuation": [(r) => r.finish({ settings: { actuation: "Failed" } }), /ConfigMap \S+\/settings/],
    "a skipped apply": [(r) => r.finish({ settings: { actuation: "Skipped" } }), /ConfigMap \S+\/settings/],
    "a failed finalizer": [
      (r) =>
        r.updateSyncStatus((status) =>
          setCondition(status, { type: "ReconcilerFinalizerFailure", status: "True", message: "cannot delete" }),
        ),
      /cannot delete/,
    ],
  };
  test.for(Object.keys(causes))("by %s, which the message names", async (name, context) => {
    const [cause, message] = causes[name];
    const { reconciler, condition, settings } = await Scenario.start(plane, context);
    await reconciler.startCommit(sha(1));
    await reconciler.resetInventory([settings]);
    await condition.until("Pending", { commit: sha(1) });
    await cause(reconciler);
    expect(await condition.until("Blocked", { message })).toMatchObject({ status: "False", commit: sha(1) });
    expect(await condition.reasons(sha(1))).toEqual(["Pending", "Blocked"]);
  });

  test("until a retry succeeds", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { reconciler, condition, settings } = scenario;
    await reconciler.begin(sha(1), [settings]);
    await reconciler.finishInventory({ settings: { actuation: "Failed" } });
    await reconciler.finishSync([{ code: "2009", errorMessage: "KNV2009: the webhook is down" }]);
    await condition.until("Blocked");
    await reconciler.begin(sha(1), [settings]);
    await scenario.settle();
    await reconciler.finish();
    await condition.until("Succeeded");
    expect((await condition.reasons(sha(1))).slice(-2)).toEqual(["Blocked", "Succeeded"]);
  });
});

describe.concurrent("Failed", () => {
  test("when an applied object fails later, and Succeeded again when it recovers", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { condition, web, namespace } = scenario;
    await scenario.succeed(sha(1));
    await setHealth(plane.api, web, "failed");
    const failed = await condition.until("Failed");
    expect(failed).toMatchObject({ status: "False", commit: sha(1) });
    expect(failed.message).toContain(`Deployment ${namespace}/web`);
    await setHealth(plane.api, web, "ready");
    await condition.until("Succeeded");
    expect((await condition.reasons()).slice(-3)).toEqual(["Succeeded", "Failed", "Succeeded"]);
  });

  test.for([
    ["gone", {}],
    ["Terminating", HELD],
  ])("when an applied object is %s", async ([, extra], context) => {
    const scenario = await Scenario.start(plane, context);
    await scenario.succeed(sha(1), [merge(scenario.settings, extra)]);
    await plane.api.delete(scenario.settings);
    expect((await scenario.condition.until("Failed")).message).toContain(`ConfigMap ${scenario.namespace}/settings`);
  });

  test("when a pruned object that is still listed comes back", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { reconciler, condition, settings } = scenario;
    await scenario.succeed(sha(1), [settings]);
    await reconciler.begin(sha(2), []);
    await reconciler.finish({ settings: { actuation: "Succeeded" } });
    await condition.until("Succeeded", { commit: sha(2) });
    await plane.api.create(settings);
    expect((await condition.until("Failed")).message).toContain("/settings");
  });

  test("with the counts and the worst objects first, within 1,024 characters", async (context) => {
    const { reconciler, condition, namespace } = await Scenario.start(plane, context);
    const workloads = Array.from({ length: 12 }, (_, n) => deployment(namespace, `${"a".repeat(55)}-${n}`));
    const worst = deployment(namespace, "zebra");
    await reconciler.commit(sha(1), [...workloads, worst], { ready: false });
    await setHealth(plane.api, worst, "failed");
    const { message } = await condition.until("Failed");
    expect(message.length).toBeLessThanOrEqual(1024);
    expect(/Deployment \S+\/(\w+)/.exec(message)[1]).toBe("zebra");
    expect(message).toMatch(/\b13\b/);
  });
});

describe.concurrent("Pending", () => {
  test("with no group, with an open lock-step, and while Syncing is True", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { reconciler, condition, settings, namespace } = scenario;
    await reconciler.startCommit(sha(1));
    await reconciler.finishSync();
    await scenario.settle();
    await reconciler.begin(sha(1), [settings]);
    await reconciler.finishInventory();
    await scenario.settle();
    await plane.api.patch(reconciler.group, { spec: { subgroups: [] } });
    await reconciler.finishSync();
    await scenario.settle();
    expect(await condition.reasons(sha(1))).toEqual(["Pending"]);
    expect(condition.latest.status).toBe("False");
    await scenario.succeed(sha(1), [settings, configMap(namespace, "more")]);
  });

  test("while the spec is not observed, and while the sync is Reconciling", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { reconciler, condition } = scenario;
    await scenario.succeed(sha(1));
    await plane.api.patch(reconciler.sync, { spec: { git: { dir: "other" } } });
    await condition.until("Pending");
    await reconciler.observeSpec("Reconciling");
    await scenario.settle();
    expect((await condition.reasons()).slice(-2)).toEqual(["Succeeded", "Pending"]);
  });

  test("through the transient rendering error 2016", async (context) => {
    const scenario = await Scenario.start(plane, context);
    await scenario.reconciler.startCommit(sha(1));
    await scenario.reconciler.failRendering("KNV2016: sync source contains dry configs", "2016");
    await scenario.settle();
    expect(await scenario.condition.reasons(sha(1))).toEqual(["Pending"]);
  });

  test("while the group's source-commit annotation names another commit", async (context) => {
    const annotations = (commit) => ({ metadata: { annotations: { "configsync.gke.io/source-commit": commit } } });
    const scenario = await Scenario.start(plane, context, { group: annotations(sha(0)) });
    await scenario.reconciler.commit(sha(1), [scenario.settings]);
    await scenario.settle();
    expect(await scenario.condition.reasons(sha(1))).toEqual(["Pending"]);
    await plane.api.patch(scenario.reconciler.group, annotations(sha(1)));
    await scenario.condition.until("Succeeded");
  });
});

describe.concurrent("InProgress", () => {
  test("as soon as an object has the token, and until the reconciler has finished", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { reconciler, condition, web, namespace } = scenario;
    await reconciler.begin(sha(1), [web]);
    const rolling = await condition.until("InProgress");
    expect(rolling).toMatchObject({ status: "True", commit: sha(1) });
    expect(rolling.message).toContain(`Deployment ${namespace}/web`);
    await setHealth(plane.api, web, "ready");
    const ready = await condition.until("InProgress", { message: /every object is ready, but the reconciler has not/ });
    expect(ready.lastTransitionTime).toBe(rolling.lastTransitionTime);
    await reconciler.finish();
    await condition.until("Succeeded");
    expect((await condition.reasons()).slice(-2)).toEqual(["InProgress", "Succeeded"]);
  });

  test("while a pruned object is Terminating", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { reconciler, condition, settings } = scenario;
    await scenario.succeed(sha(1), [merge(settings, HELD)]);
    await reconciler.begin(sha(2), []);
    await reconciler.finish({ settings: { actuation: "Succeeded", reconcile: "Timeout" } });
    await condition.until("InProgress", { commit: sha(2) });
    await plane.api.patch(settings, RELEASED);
    await condition.until("Succeeded");
    expect(await condition.reasons(sha(2))).not.toContain("Failed");
  });

  test("when an apply was skipped for a dependency that is still rolling out", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { reconciler, condition, web, settings, namespace } = scenario;
    await reconciler.startCommit(sha(1));
    await reconciler.resetInventory([web, settings]);
    await reconciler.applyObject(web);
    await setHealth(plane.api, web, "progressing");
    await reconciler.finishInventory({ web: { reconcile: "Timeout" }, settings: { actuation: "Skipped" } });
    const errorMessage =
      `KNV2009: skipped apply of ConfigMap, ${namespace}/settings: ` +
      `dependency apply reconcile timeout: ${namespace}_web_apps_Deployment`;
    await reconciler.finishSync([{ code: "2009", errorMessage }]);
    await scenario.settle();
    expect(await condition.reasons()).not.toContain("Blocked");
    expect(condition.latest.reason).toBe("InProgress");
  });
});

describe.concurrent("Unobservable", () => {
  test("when a kind is forbidden, until the right is granted", async (context) => {
    const user = plane.users.withNoRights();
    const read = ["get", "list", "watch"];
    await plane.grant(user, [
      { apiGroups: ["configsync.gke.io", "kpt.dev"], resources: ["*"], verbs: [...read, "patch"] },
      { apiGroups: ["apiextensions.k8s.io"], resources: ["customresourcedefinitions"], verbs: read },
    ]);
    const { reconciler, condition, namespace } = await Scenario.start(plane, context, { user });
    await reconciler.commit(sha(1), [secret(namespace, "password")]);
    const blind = await condition.until("Unobservable", { message: /Secret \S+\/password.*forbidden/i });
    expect(blind.status).toBe("Unknown");
    expect(await condition.reasons()).not.toContain("Succeeded");
    await plane.grant(user, [{ apiGroups: [""], resources: ["secrets"], verbs: read }]);
    await condition.until("Succeeded");
  });

  test("when the group's status is disabled", async (context) => {
    const group = { metadata: { annotations: { "configsync.gke.io/status": "disabled" } } };
    const { reconciler, condition, settings } = await Scenario.start(plane, context, { group });
    await reconciler.commit(sha(1), [settings]);
    expect(await condition.until("Unobservable", { message: /disabled/ })).toMatchObject({ status: "Unknown" });
  });

  test("for a tenant's object in another namespace, unless the tenant is trusted", async (context) => {
    const foreign = configMap(await plane.namespace(), "foreign");
    const tenant = await Scenario.start(plane, context);
    await tenant.reconciler.commit(sha(1), [foreign]);
    await tenant.condition.until("Unobservable");
    const { namespace } = foreign.metadata;
    expect(await plane.audit.requests({ user: tenant.user.name, namespace })).toEqual([]);
    const trusted = await Scenario.start(plane, context, { flags: ["--trust-namespace", "*"] });
    await trusted.succeed(sha(2), [foreign]);
  });
});

describe.concurrent("Succeeded", () => {
  test.for(["RootSync", "RepoSync"])("on a %s, beside the reconciler's own condition", async (kind, context) => {
    const scenario = await Scenario.start(plane, context, kind === "RootSync" ? { namespace: ROOT_NAMESPACE } : {});
    const time = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/);
    expect(await scenario.succeed(sha(1))).toEqual({
      ...{ type: "Stabilizing", status: "False", reason: "Succeeded", commit: sha(1) },
      ...{ message: expect.stringMatching(/\b2\b/), lastUpdateTime: time, lastTransitionTime: time },
    });
    const sync = await plane.api.get(scenario.reconciler.sync);
    expect(sync.kind).toBe(kind);
    expect(conditionOf(sync, "Syncing")).toMatchObject({ status: "False", commit: sha(1) });
  });

  test("despite a skipped apply that ignores mutation, and an abandoned object", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { reconciler, condition, web } = scenario;
    const settings = annotated(scenario.settings, { "client.lifecycle.config.k8s.io/mutation": "ignore" });
    await scenario.succeed(sha(1), [web, settings]);
    await reconciler.startCommit(sha(2));
    await reconciler.resetInventory([settings]);
    await reconciler.finishInventory({ settings: { actuation: "Skipped" }, web: { actuation: "Skipped" } });
    await reconciler.finishSync();
    await condition.until("Succeeded", { commit: sha(2) });
    expect((await condition.reasons(sha(2))).filter((reason) => reason !== "Pending")).toEqual(["Succeeded"]);
  });

  test("despite a failed object that is annotated to be ignored", async (context) => {
    const { reconciler, condition, web } = await Scenario.start(plane, context);
    await reconciler.begin(sha(1), [annotated(web, { "config-sync-stabilizer/ignore": "true" })]);
    await setHealth(plane.api, web, "failed");
    await reconciler.finish();
    await condition.until("Succeeded");
    expect(await condition.reasons()).not.toContain("Failed");
  });
});
