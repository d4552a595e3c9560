// One controller for the whole cluster, and the watches that it opens.
import { afterAll, beforeAll, expect, test } from "vitest";
import { ApiProxy, configMap, crd, deployment, entryOf, installCrd, Reconciler } from "../../support/index.ts";
import { namespace, resource, resourceGroup, ROOT_NAMESPACE, secret } from "../../support/index.ts";
import { setHealth, sha, startStabilizer, statefulSet } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";

const plane = useControlPlane();
let proxy, stabilizer;

beforeAll(async () => {
  proxy = await ApiProxy.start(plane);
  stabilizer = await startStabilizer(["--kubeconfig", plane.kubeconfig({ server: proxy.server })]);
});
afterAll(async () => {
  await stabilizer?.stop();
  proxy?.stop();
});

const requestsFor = (plural) => proxy.requests.filter(({ url }) => new RegExp(`/${plural}([/?]|$)`).test(url));
const openWatches = (plural) => requestsFor(plural).filter(({ isWatch, ended }) => isWatch && !ended);
const untilEntry = (group, name, status) => plane.api.waitFor(group, (now) => entryOf(now, name)?.status === status);

test("a kind is watched once for all groups, from when the first needs it until the last does not", async () => {
  const shop = await plane.namespace();
  expect(requestsFor("statefulsets")).toEqual([]);
  const groups = [];
  for (const name of ["a", "b", "c"]) {
    const database = await plane.api.create(statefulSet(shop, name));
    groups.push(await plane.api.create(resourceGroup(ROOT_NAMESPACE, name, [database])));
    await untilEntry(groups.at(-1), name, "InProgress");
  }
  await proxy.until(() => openWatches("statefulsets").length > 0);
  expect(openWatches("statefulsets")).toHaveLength(1);

  await plane.api.delete(groups[0]);
  await plane.api.patch(groups[1], { spec: { resources: [] } });
  await setHealth(plane.api, statefulSet(shop, "c"), "ready");
  await untilEntry(groups[2], "c", "Current");
  await plane.api.delete(groups[2]);
  await proxy.until(() => openWatches("statefulsets").length === 0);
});

test("Secrets and ConfigMaps are read as metadata only", async () => {
  const shop = await plane.namespace();
  const reconciler = await Reconciler.create(plane.api, { name: "plain" });
  const condition = await reconciler.record();
  await reconciler.commit(sha(1), [secret(shop, "password"), configMap(shop, "settings"), deployment(shop, "web")]);
  await condition.until("Succeeded");
  for (const plural of ["secrets", "configmaps"]) {
    await proxy.until(() => openWatches(plural).length > 0);
    for (const { accept } of requestsFor(plural)) expect(accept).toMatch(/^[^,]*as=PartialObjectMetadata/);
  }
});

test("a kind whose CRD arrives later is picked up, and so is its removal", async () => {
  const shop = await plane.namespace();
  const widget = resource("late.example.com/v1", "Widget", shop, "one", { spec: {} });
  const group = await plane.api.create(resourceGroup(shop, "package", [widget]));
  await untilEntry(group, "one", "NotFound");
  const definition = crd("late.example.com", "Widget");
  await installCrd(plane.api, definition);
  await plane.api.create(widget);
  await plane.api.setStatus(widget, { observedGeneration: 1, conditions: [{ type: "Ready", status: "True" }] });
  await untilEntry(group, "one", "Current");
  await plane.api.delete(definition);
  expect(entryOf(await untilEntry(group, "one", "NotFound"), "one").conditions).toBeUndefined();
});

test("a commit that brings a namespace, a CRD and an object of it succeeds without a false failure", async () => {
  const reconciler = await Reconciler.create(plane.api, { name: "operators" });
  const condition = await reconciler.record();
  const gadget = resource("new.example.com/v1", "Gadget", "gadgets", "one", { spec: {} });
  const definition = crd("new.example.com", "Gadget", { status: false, properties: { spec: { type: "object" } } });
  await reconciler.commit(sha(1), [namespace("gadgets"), definition, gadget]);
  await condition.until("Succeeded");
  expect(await condition.reasons()).not.toContain("Failed");
});

test("the watches resume after the API server restarts", async () => {
  const shop = await plane.namespace();
  const reconciler = await Reconciler.create(plane.api, { namespace: shop });
  const condition = await reconciler.record();
  const web = deployment(shop, "web");
  await reconciler.commit(sha(1), [web]);
  await condition.until("Succeeded");
  await plane.restartApiServer();
  await setHealth(plane.api, web, "failed");
  expect((await condition.until("Failed")).commit).toBe(sha(1));
});
