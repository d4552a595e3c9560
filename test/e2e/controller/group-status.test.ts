import { describe, expect, test } from "vitest";
import { annotated, conditionOf, configMap, deployment, entryOf, INVENTORY_ID } from "../../support/index.ts";
import { inventoryRef, OWNING_INVENTORY, resourceGroup, setHealth, sha } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { Scenario, STOCK_GROUP_MANAGER } from "./scenario.ts";

const plane = useControlPlane();
const untilEntry = (group, name, status) => plane.api.waitFor(group, (now) => entryOf(now, name)?.status === status);
const withSubgroups = (namespace, name, ...names) =>
  resourceGroup(namespace, name, [], { spec: { subgroups: names.map((name) => ({ namespace, name })) } });

describe.concurrent("a group's status", () => {
  test("follows its objects, as the stock controller writes it", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { reconciler, web, settings } = scenario;
    const history = await plane.api.watch(reconciler.group);
    const until = (status) => history.until((group) => entryOf(group, "web")?.status === status);
    const applied = { strategy: "Apply", actuation: "Succeeded", sourceHash: sha(1).slice(0, 7) };

    await reconciler.commit(sha(1), [web, settings], { ready: false });
    const rolling = await history.until((group) => entryOf(group, "settings")?.status === "Current");
    expect(entryOf(await until("InProgress"), "web")).toMatchObject({ ...applied, reconcile: "Pending" });

    await setHealth(plane.api, web, "failed");
    const failed = await until("Failed");
    expect(entryOf(failed, "web")).toMatchObject({
      reconcile: "Failed",
      conditions: [{ type: "Stalled", status: "True", reason: "ProgressDeadlineExceeded" }],
    });
    expect(failed.status.conditions[1]).toMatchObject({ type: "Stalled", status: "True", reason: "ComponentFailed" });

    await setHealth(plane.api, web, "ready");
    const { status, metadata } = await until("Current");
    expect(status.observedGeneration).toBe(metadata.generation);
    expect(status.resourceStatuses).toEqual(
      [web, settings].map((object) => ({
        ...inventoryRef(object),
        ...applied,
        reconcile: "Succeeded",
        status: "Current",
      })),
    );
    expect(status.conditions).toMatchObject([
      { type: "Reconciling", status: "False", reason: "FinishReconciling" },
      { type: "Stalled", status: "False" },
    ]);
    expect(status.conditions[0]).toEqual(rolling.status.conditions[0]);
    expect(history.versions.map((group) => conditionOf(group, "Reconciling")?.status)).not.toContain("True");
  });

  test("is Unknown for an object whose actuation is Pending, unless it is not there", async (context) => {
    const { reconciler, web, settings } = await Scenario.start(plane, context);
    await plane.api.create(settings);
    await reconciler.startCommit(sha(1));
    await reconciler.resetInventory([web, settings]);
    const group = await untilEntry(reconciler.group, "web", "NotFound");
    expect(entryOf(group, "settings")).toMatchObject({ status: "Unknown", actuation: "Pending", reconcile: "Pending" });
  });

  test("is written for a kpt group, which waits for nobody and has no sync", async (context) => {
    const { namespace, settings, web } = await Scenario.start(plane, context);
    await plane.api.create(settings);
    const group = await plane.api.create(resourceGroup(namespace, "package", [settings, web]));
    await untilEntry(group, "web", "NotFound");
    const { status } = await untilEntry(group, "settings", "Current");
    expect(status.observedGeneration).toBe(1);
    await plane.api.patch(group, { spec: { resources: [inventoryRef(settings)] } });
    const shrunk = await plane.api.waitFor(group, ({ status }) => status.observedGeneration === 2);
    expect(shrunk.status.resourceStatuses).toEqual([{ ...inventoryRef(settings), status: "Current" }]);
  });

  test("marks an object that another inventory owns, or none", async (context) => {
    const { namespace } = await Scenario.start(plane, context);
    const owned = (name) => annotated(configMap(namespace, name), { [OWNING_INVENTORY]: name });
    const objects = [owned("ours"), owned("theirs"), configMap(namespace, "stray")];
    for (const object of objects) await plane.api.create(object);
    const labels = { [INVENTORY_ID]: "ours" };
    const created = await plane.api.create(resourceGroup(namespace, "package", objects, { metadata: { labels } }));
    const group = await untilEntry(created, "stray", "Current");
    expect(entryOf(group, "ours").conditions).toBeUndefined();
    expect(entryOf(group, "theirs").conditions).toMatchObject([
      { type: "OwnershipOverlap", status: "True", reason: "Overlap", message: expect.stringContaining("theirs") },
    ]);
    expect(entryOf(group, "stray").conditions).toMatchObject([{ type: "OwnershipOverlap", status: "Unknown" }]);
  });

  test("gets no write while the lock-step is open", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { reconciler, web, settings } = scenario;
    await scenario.succeed(sha(1), [web]);
    await untilEntry(reconciler.group, "web", "Current");
    await plane.api.patch(reconciler.group, { spec: { resources: [web, settings].map(inventoryRef) } });
    await scenario.settle();
    const since = await plane.audit.mark();
    await setHealth(plane.api, web, "failed");
    await scenario.settle();
    expect(await scenario.writes({ since, resource: "resourcegroups" })).toEqual([]);
    await plane.api.patch(reconciler.group, { status: { observedGeneration: 2 } }, { subresource: "status" });
    await untilEntry(reconciler.group, "web", "Failed");
  });

  test("is removed when it is disabled, and returns when it is enabled", async (context) => {
    const { namespace, settings } = await Scenario.start(plane, context);
    const group = await plane.api.create(resourceGroup(namespace, "package", [settings]));
    const setMode = (mode) =>
      plane.api.patch(group, { metadata: { annotations: { "configsync.gke.io/status": mode } } });
    await untilEntry(group, "settings", "NotFound");
    await setMode("disabled");
    const { status } = await plane.api.waitFor(group, ({ status }) => !status?.resourceStatuses?.length);
    expect(status?.conditions ?? []).toEqual([]);
    await setMode("enabled");
    await untilEntry(group, "settings", "NotFound");
  });
});

describe.concurrent("subgroups", () => {
  test("report the group that they name, as it changes", async (context) => {
    const { namespace, web } = await Scenario.start(plane, context);
    const parent = await plane.api.create(withSubgroups(namespace, "parent", "child"));
    const until = (wanted) =>
      plane.api.waitFor(parent, ({ status }) => status?.subgroupStatuses?.[0].status === wanted);
    await until("NotFound");
    await plane.api.create(web);
    await setHealth(plane.api, web, "failed");
    await plane.api.create(resourceGroup(namespace, "child", [web]));
    expect(conditionOf(await until("Failed"), "Stalled")).toMatchObject({ status: "True", reason: "ComponentFailed" });
    await setHealth(plane.api, web, "ready");
    expect((await until("Current")).status.subgroupStatuses).toEqual([{ namespace, name: "child", status: "Current" }]);
  });

  test("in a cycle are reported, and come to rest", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const groups = [withSubgroups(scenario.namespace, "a", "b"), withSubgroups(scenario.namespace, "b", "a")];
    for (const group of groups) await plane.api.create(group);
    for (const group of groups) await plane.api.waitFor(group, ({ status }) => /cycl/i.test(JSON.stringify(status)));
    await scenario.settle();
    const since = await plane.audit.mark();
    await scenario.settle();
    for (const name of ["a", "b"]) expect(await scenario.writes({ since, name })).toEqual([]);
  });
});

describe.concurrent("--group-status", () => {
  test.for([
    ["auto", "nobody", true],
    ["auto", "the stock controller", false],
    ["always", "the stock controller", true],
    ["never", "nobody", false],
  ])("%s, where %s has written: writes is %s", async ([mode, other, writes], context) => {
    const scenario = await Scenario.start(plane, context, { flags: [`--group-status=${mode}`] });
    const { reconciler, condition, web, namespace } = scenario;
    await scenario.restart(async () => {
      await reconciler.commit(sha(1), [deployment(namespace, "web")], { ready: false });
      if (other === "nobody") return;
      const vouch = ({ status }) => (status.resourceStatuses[0].status = "Current");
      await plane.api.update(reconciler.group, vouch, { manager: STOCK_GROUP_MANAGER, subresource: "status" });
    });
    // Whoever writes the group, the verdict is the controller's own.
    await condition.until("InProgress");
    await setHealth(plane.api, web, "failed");
    await condition.until("Failed");
    await scenario.settle();
    expect((await scenario.writes({ resource: "resourcegroups" })).length > 0).toBe(writes);
    expect(await condition.reasons()).not.toContain("Succeeded");
  });
});
