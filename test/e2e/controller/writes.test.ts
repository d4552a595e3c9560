// What the controller writes, and does not, by the API server's audit log.
import { describe, expect, test } from "vitest";
import { conditionOf, configMap, deployment, entryOf, inventoryRef, setCondition } from "../../support/index.ts";
import { resourceGroup, setHealth, sha } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { Scenario, STABILIZER_MANAGER } from "./scenario.ts";

const plane = useControlPlane();
const patchOf = (resource) => (request) => request.method === "PATCH" && request.url.includes(`/${resource}/`);

async function atRest(context, options?) {
  const scenario = await Scenario.start(plane, context, options);
  await scenario.succeed(sha(1));
  await scenario.settle();
  return { scenario, since: await plane.audit.mark() };
}

describe.concurrent("no write", () => {
  test("at rest, for longer than any of the controller's delays", async (context) => {
    const { scenario, since } = await atRest(context);
    // A change of message is put off for 10 s. When that of a second sync arrives, so much time has passed.
    const clock = await Scenario.start(plane, context);
    await clock.reconciler.commit(sha(1), [clock.web], { ready: false });
    await clock.settle();
    await plane.api.patch(clock.web, { spec: { replicas: 77 } });
    await setHealth(plane.api, clock.web, "progressing");
    await clock.condition.until("InProgress", { message: /\/77/ });
    expect(await plane.audit.writes({ user: scenario.user.name, since })).toEqual([]);
  });

  test.for(["Succeeded", "InProgress", "Failed", "Blocked"])("after a restart while %s", async (reason, context) => {
    const scenario = await Scenario.start(plane, context);
    await scenario.succeed(sha(1));
    if (reason === "Blocked") await scenario.reconciler.failFetch();
    else await setHealth(plane.api, scenario.web, { InProgress: "progressing", Failed: "failed" }[reason] ?? "ready");
    await scenario.condition.until(reason);
    await scenario.settle();
    const since = await plane.audit.mark();
    await scenario.restart();
    await scenario.settle();
    expect(await scenario.writes({ since })).toEqual([]);
  });

  test("for updates that change no verdict", async (context) => {
    const { scenario, since } = await atRest(context);
    const { reconciler, web, settings, namespace } = scenario;
    await plane.api.patch(settings, { data: { key: "other" } });
    await plane.api.create(deployment(namespace, "unlisted"));
    for (const object of [web, reconciler.sync, reconciler.group]) {
      await plane.api.patch(object, { metadata: { labels: { team: "shop" } } });
    }
    await plane.api.patch(web, { status: { collisionCount: 1 } }, { subresource: "status" });
    await scenario.settle();
    expect(await scenario.writes({ since })).toEqual([]);
  });

  test("to the sync during a periodic re-sync", async (context) => {
    const { scenario, since } = await atRest(context);
    await scenario.reconciler.begin(sha(1), [scenario.web, scenario.settings]);
    await scenario.settle();
    await scenario.reconciler.finish();
    await scenario.settle();
    expect(await scenario.writes({ since, resource: "reposyncs" })).toEqual([]);
  });

  test("to the sync while a Blocked commit is retried", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { reconciler, condition, web, namespace } = scenario;
    const objects = [web, configMap(namespace, "bad", { data: { "not a key!": "" } })];
    await scenario.restart(() => reconciler.commit(sha(1), objects));
    await condition.until("Blocked");
    const since = await plane.audit.mark();
    for (let retry = 0; retry < 2; retry++) {
      await reconciler.begin(sha(1), objects);
      await scenario.settle();
      await reconciler.finish();
    }
    await scenario.settle();
    expect(await scenario.writes({ since, resource: "reposyncs" })).toEqual([]);
  });
});

describe.concurrent("during a long apply", () => {
  /** Returns once a second sync has had a change of message written, which takes 10 s. */
  async function outlastDelays(context) {
    const clock = await Scenario.start(plane, context);
    await clock.reconciler.begin(sha(1), [clock.web]);
    await clock.condition.until("InProgress");
    await plane.api.patch(clock.web, { spec: { replicas: 77 } });
    await setHealth(plane.api, clock.web, "progressing");
    await clock.condition.until("InProgress", { message: /\/77/ });
  }

  test.for([5, 1])(
    "the message follows the objects while the reconciler reports every %i s",
    async (period, context) => {
      const scenario = await Scenario.start(plane, context);
      const { reconciler, condition, web, namespace } = scenario;
      const api = deployment(namespace, "api");
      await reconciler.startCommit(sha(1));
      await reconciler.resetInventory([web, api]);
      await reconciler.applyObjects([web]);
      await condition.until("InProgress", { message: /\/web:/ });
      const report = () => reconciler.updateSyncStatus((status) => (status.reconciler = `report-${Date.now()}`));
      const reports = setInterval(() => void report(), period * 1000);
      context.onTestFinished(() => clearInterval(reports));
      await reconciler.applyObjects([api]);
      await setHealth(plane.api, web, "ready");
      await condition.until("InProgress", { message: /^1\/2 ready, 1 in progress\. Deployment \S+\/api:/ });
      const [previous, last] = (await scenario.writes({ resource: "reposyncs", code: 200 })).slice(-2);
      expect(last.start - previous.start).toBeGreaterThan(9000);
    },
  );

  test.for(["Succeeded", "Blocked", "InProgress"])(
    "a repeat of a commit that is %s causes no write",
    async (reason, context) => {
      const scenario = await Scenario.start(plane, context);
      const { reconciler, condition, web, settings, namespace } = scenario;
      const bad = configMap(namespace, "bad", { data: { "not a key!": "" } });
      const objects = [web, reason === "Blocked" ? bad : settings];
      const errorMessage = `KNV2009: skipped apply of ConfigMap, ${namespace}/settings: dependency apply reconcile timeout: ${namespace}_web_apps_Deployment`;
      const begin = async () => {
        await reconciler.startCommit(sha(1));
        await reconciler.resetInventory(objects);
        await reconciler.applyObjects(reason === "InProgress" ? [web] : objects);
      };
      await scenario.restart(async () => {
        if (reason !== "InProgress") return reconciler.commit(sha(1), objects);
        await begin();
        await reconciler.finishInventory({ web: { reconcile: "Timeout" }, settings: { actuation: "Skipped" } });
        await reconciler.finishSync([{ code: "2009", errorMessage }]);
      });
      await condition.until(reason, { commit: sha(1) });
      await scenario.settle();
      const since = await plane.audit.mark();
      await begin();
      await reconciler.reportProgress();
      await outlastDelays(context);
      await scenario.restart();
      await outlastDelays(context);
      expect(await scenario.writes({ since, resource: "reposyncs" })).toEqual([]);
    },
  );

  test("a retry for an unknown kind causes no write", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { reconciler, condition, web } = scenario;
    const begin = async () => {
      await reconciler.failSource('KNV1021: nothing defines the type "Widget.example.com"', "1021");
      await reconciler.resetInventory([web]);
      await reconciler.applyObjects();
    };
    await scenario.restart(async () => {
      reconciler.current = sha(1);
      await begin();
      await setHealth(plane.api, web, "ready");
      await reconciler.finishInventory();
      await reconciler.finishSync();
    });
    await condition.until("Pending", { commit: sha(1), message: /Widget/ });
    await scenario.settle();
    const since = await plane.audit.mark();
    await begin();
    await outlastDelays(context);
    await reconciler.finishInventory();
    await reconciler.finishSync();
    await scenario.settle();
    expect(await scenario.writes({ since, resource: "reposyncs" })).toEqual([]);
  });

  test("a fight whose rate keeps changing leaves the commit Succeeded", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { reconciler, condition, web, namespace } = scenario;
    const errorResources = [{ namespace, name: "web", gvk: { group: "apps", version: "v1", kind: "Deployment" } }];
    const fight = (rate) => ({ code: "2005", errorMessage: `KNV2005: ${rate} updates a minute`, errorResources });
    await scenario.restart(async () => {
      await reconciler.begin(sha(1), [web]);
      await setHealth(plane.api, web, "ready");
      await reconciler.finishInventory();
      await reconciler.finishSync([fight(6)]);
    });
    await condition.until("Succeeded", { commit: sha(1) });
    const since = await plane.audit.mark();
    await reconciler.startCommit(sha(1));
    await scenario.settle();
    await reconciler.finishSync([fight(60)]);
    await outlastDelays(context);
    expect(await scenario.writes({ since, resource: "reposyncs" })).toEqual([]);
  });
});

describe.concurrent("one patch", () => {
  test("for each object when several things have changed at once", async (context) => {
    const { scenario, since } = await atRest(context);
    const { reconciler, condition, web, namespace } = scenario;
    await scenario.restart(async () => {
      await reconciler.commit(sha(2), [web, deployment(namespace, "api"), configMap(namespace, "new")]);
      await setHealth(plane.api, web, "failed");
    });
    await condition.until("Failed", { commit: sha(2) });
    await scenario.settle();
    const writes = await scenario.writes({ since });
    expect(writes.map(({ resource }) => resource).sort()).toEqual(["reposyncs", "resourcegroups"]);
    for (const write of writes) {
      expect(write).toMatchObject({ verb: "patch", subresource: "status", code: 200 });
      expect(decodeURIComponent(write.uri)).toContain(`fieldManager=${STABILIZER_MANAGER}`);
    }
    const owners = condition.history.latest.metadata.managedFields;
    expect(owners).toContainEqual(expect.objectContaining({ manager: STABILIZER_MANAGER, operation: "Apply" }));
  });

  test("for a burst that arrives while an earlier patch is under way", async (context) => {
    const scenario = await Scenario.start(plane, context, { proxied: true });
    const { reconciler, proxy, namespace } = scenario;
    const workloads = Array.from({ length: 8 }, (_, n) => deployment(namespace, `web-${n}`));
    await scenario.succeed(sha(1), workloads);
    await scenario.settle();
    const since = await plane.audit.mark();
    const release = proxy.hold(patchOf("resourcegroups"));
    await setHealth(plane.api, workloads[0], "progressing");
    await proxy.until(() => proxy.held.length > 0);
    for (const workload of workloads.slice(1, -1)) await setHealth(plane.api, workload, "progressing");
    await setHealth(plane.api, workloads.at(-1), "failed");
    await scenario.condition.until("Failed");
    release();
    await plane.api.waitFor(reconciler.group, (group) => entryOf(group, "web-7").status === "Failed");
    await scenario.settle();
    expect(await scenario.writes({ since, resource: "resourcegroups" })).toMatchObject([{ code: 200 }, { code: 200 }]);
  });

  test("in 10 s at most for a change of message alone", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { reconciler, condition, web } = scenario;
    await scenario.restart(() => reconciler.commit(sha(1), [web], { ready: false }));
    await condition.until("InProgress");
    for (const replicas of [31, 32, 33]) {
      await plane.api.patch(web, { spec: { replicas } });
      await setHealth(plane.api, web, "progressing");
    }
    await condition.until("InProgress", { message: /\/33/ });
    const [previous, last] = (await scenario.writes({ resource: "reposyncs", code: 200 })).slice(-2);
    // Times in a condition are whole seconds.
    expect(last.start - previous.start).toBeGreaterThan(9000);
  });
});

describe.concurrent("a pass that starts from a stale copy", () => {
  test("keeps every field that another writer has since put on the sync", async (context) => {
    const { scenario, since } = await atRest(context, { proxied: true });
    const { reconciler, condition, proxy, web } = scenario;
    const staleVersion = (await plane.api.get(reconciler.sync)).metadata.resourceVersion;
    const release = proxy.hold(patchOf("reposyncs"));
    await setHealth(plane.api, web, "failed");
    await proxy.until(() => proxy.held.length > 0);

    await plane.api.patch(reconciler.sync, { spec: { git: { dir: "newer" } } });
    const fresh = await reconciler.updateSyncStatus((status) => {
      Object.assign(status, { observedGeneration: 2, reconciler: "newer", lastSyncedCommit: sha("last") });
      status.source.commit = sha(2);
      status.rendering.commit = sha("rendering");
      status.sync.commit = sha("sync");
      setCondition(status, { type: "Syncing", status: "True", reason: "Newer", message: "newer", commit: sha(2) });
      const errors = [{ code: "1234", errorMessage: "kept" }];
      setCondition(status, { type: "Foreign", status: "Unknown", errors, lastUpdateTime: "2001-02-03T04:05:06Z" });
    });
    release();
    await condition.until("Pending", { commit: sha(2) });

    const theirs = (status) => ({ ...status, conditions: status.conditions.filter((c) => c.type !== "Stabilizing") });
    const [stale, ...later] = await scenario.writes({ since, resource: "reposyncs" });
    expect(stale).toMatchObject({ code: 409, body: { metadata: { resourceVersion: staleVersion } } });
    const accepted = later.filter(({ code }) => code === 200);
    expect(accepted).toHaveLength(1);
    const { metadata, status, spec } = accepted[0].body;
    expect(metadata.resourceVersion).toBe(fresh.metadata.resourceVersion);
    expect(spec).toBeUndefined();
    expect(theirs(status)).toEqual({ conditions: theirs(fresh.status).conditions });
    expect(conditionOf(accepted[0].body).message).toContain("generation 2");
    expect(theirs(condition.history.latest.status)).toEqual(theirs(fresh.status));
  });

  test("keeps the reconciler's newest entries on the group, and derives from the newest generation", async (context) => {
    const { scenario, since } = await atRest(context, { proxied: true });
    const { reconciler, proxy, web, settings, namespace } = scenario;
    const release = proxy.hold(patchOf("resourcegroups"));
    await setHealth(plane.api, web, "failed");
    await proxy.until(() => proxy.held.length > 0);

    const added = configMap(namespace, "added");
    const entries = [
      { ...inventoryRef(added), strategy: "Apply", actuation: "Failed" },
      { ...inventoryRef(web), strategy: "Delete", actuation: "Pending" },
      { ...inventoryRef(settings), strategy: "Apply", actuation: "Skipped" },
    ];
    const foreign = { type: "Foreign", status: "True", reason: "Kept", lastTransitionTime: "2001-02-03T04:05:06Z" };
    await plane.api.patch(reconciler.group, { spec: { resources: [added, web, settings].map(inventoryRef) } });
    const newer = ({ status }) => ({
      observedGeneration: 2,
      conditions: [...status.conditions, foreign],
      resourceStatuses: entries.map((entry) => ({ ...entry, status: "Unknown" })),
    });
    await plane.api.setStatus(reconciler.group, newer, "reconciler");
    release();
    const group = await plane.api.waitFor(reconciler.group, (now) => entryOf(now, "added").status === "NotFound");

    const [stale, ...later] = await scenario.writes({ since, resource: "resourcegroups" });
    expect(stale.code).toBe(409);
    const accepted = later.filter(({ code }) => code === 200).map(({ body }) => body);
    expect(accepted).not.toEqual([]);
    for (const { status } of [...accepted, group]) {
      expect(status).toMatchObject({ observedGeneration: 2, resourceStatuses: entries });
      expect(status.conditions).toMatchObject([{ type: "Reconciling" }, { status: "False" }, foreign]);
    }
  });
});

describe.concurrent("repair", () => {
  const damages = {
    deleted: (sync) => (sync.status.conditions = sync.status.conditions.filter(({ type }) => type !== "Stabilizing")),
    "given another reason": (sync) => Object.assign(conditionOf(sync), { status: "True", reason: "InProgress" }),
    "given another commit": (sync) => (conditionOf(sync).commit = sha("other")),
    "given another message": (sync) => (conditionOf(sync).message = "edited"),
  };
  test.for(Object.keys(damages))("of a condition that was %s", async (damage, context) => {
    const scenario = await Scenario.start(plane, context);
    const { sync } = scenario.reconciler;
    const { reason, commit } = await scenario.succeed(sha(1));
    await plane.api.update(sync, damages[damage], { subresource: "status" });
    await scenario.condition.history.catchUp();
    expect(await scenario.condition.until(reason, { commit, message: /generation/ })).toMatchObject({
      status: "False",
    });
  });

  test("of a Succeeded that someone forged", async (context) => {
    const { reconciler, condition, web } = await Scenario.start(plane, context);
    await reconciler.commit(sha(1), [web], { ready: false });
    await condition.until("InProgress");
    const forge = (sync) => Object.assign(conditionOf(sync), { status: "False", reason: "Succeeded" });
    await plane.api.update(reconciler.sync, forge, { subresource: "status" });
    await condition.history.catchUp();
    expect((await condition.until("InProgress")).status).toBe("True");
  });

  test("of a group's status that was edited, and then deleted", async (context) => {
    const { namespace, settings } = await Scenario.start(plane, context);
    const group = await plane.api.create(resourceGroup(namespace, "package", [settings]));
    const repaired = () => plane.api.waitFor(group, (now) => entryOf(now, "settings")?.status === "NotFound");
    const { status } = await repaired();
    await plane.api.update(group, (now) => (entryOf(now, "settings").status = "Current"), { subresource: "status" });
    expect((await repaired()).status).toEqual(status);
    await plane.api.setStatus(group, {});
    expect((await repaired()).status).toMatchObject({ observedGeneration: 1, conditions: [{}, {}] });
  });
});
