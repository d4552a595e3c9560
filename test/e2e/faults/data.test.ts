import { setTimeout as delay } from "node:timers/promises";
import { beforeAll, describe, test, type TestContext } from "vitest";
import * as support from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { endingsOf, prepare, stage } from "./support/scene.ts";

const { conditionOf, configMap, crd, entryOf, installCrd, inventoryRef, resource, sha } = support;
const plane = useControlPlane();
const MEGABYTE = "\u001b[31m€\n".repeat(80_000);
const HEALTHY = { conditions: [{ type: "Ready", status: "True" }] };
const STALLED = { type: "Stalled", status: "True", reason: "Broken" };
const thousand = (status: string) =>
  Array.from({ length: 1000 }, (_, n) => ({ type: `Check${n}`, status, reason: "Checked", message: `check ${n}` }));

beforeAll(() => installCrd(plane.api, crd("faults.example", "Widget")));

async function stageWidget(context: TestContext) {
  const scene = await prepare(plane, context);
  const widget = resource("faults.example/v1", "Widget", scene.namespace, "w");
  await scene.start();
  await scene.reconciler.begin(sha(1), [widget]);
  await scene.api.setStatus(widget, HEALTHY);
  await scene.reconciler.finish();
  await scene.condition.until("Succeeded");
  return { scene, widget };
}

describe.concurrent("an object's status", () => {
  test.for([
    { what: "conditions that are text", status: { conditions: "Ready" } },
    { what: "conditions that are not objects", status: { conditions: [7, "Ready", []] } },
    {
      what: "a condition whose fields are not text",
      status: { conditions: [{ type: "Ready", status: {}, message: 1 }] },
    },
    { what: "a generation that is text", status: { observedGeneration: "one" } },
  ])("has $what", async ({ status }, context) => {
    const { scene, widget } = await stageWidget(context);
    await scene.api.setStatus(widget, status);
    await scene.condition.until("Unobservable", { message: /Widget \S+\/w: / });
    await scene.othersCarryOn();
    await scene.api.setStatus(widget, HEALTHY);
    await scene.condition.until("Succeeded");
    await scene.verify();
  });

  test.for([
    { what: "a megabyte of message", conditions: [{ ...STALLED, message: MEGABYTE }] },
    { what: "a megabyte of reason", conditions: [{ ...STALLED, reason: MEGABYTE }] },
    { what: "a thousand conditions", conditions: [...thousand("False"), STALLED] },
  ])("has $what", async ({ conditions }, context) => {
    const { expect } = context;
    const { scene, widget } = await stageWidget(context);
    await scene.api.setStatus(widget, { conditions });
    const { message } = await scene.condition.until("Failed", { message: /Widget \S+\/w/ });
    const group = await scene.group.until((group) => entryOf(group, "w")?.status === "Failed");
    expect(message.length).toBeLessThanOrEqual(1024);
    expect(message).not.toMatch(/\p{Cc}/u);
    expect(JSON.stringify(group.status).length).toBeLessThan(10_000);
    await scene.api.setStatus(widget, HEALTHY);
    await scene.condition.until("Succeeded");
    await scene.verify();
  });
});

describe.concurrent("a sync's status", () => {
  test("has a thousand conditions, which are all kept", async (context) => {
    const scene = await stage(plane, context);
    await scene.reconciler.updateSyncStatus((status) => status.conditions.push(...thousand("True")));
    await scene.regressAndRecover();
    await scene.verify();
    context.expect(scene.condition.history.latest?.status.conditions).toHaveLength(1002);
  });

  test("has a megabyte of error", async (context) => {
    const scene = await stage(plane, context);
    await scene.reconciler.startCommit(sha(2));
    await scene.reconciler.failSource(MEGABYTE);
    const { message } = await scene.condition.until("Blocked", { commit: sha(2) });
    context.expect(message.length).toBeLessThanOrEqual(1024);
    await scene.succeed(3);
    await scene.verify();
  });
});

describe.concurrent("a group", () => {
  test("lists an object twice", async (context) => {
    const scene = await prepare(plane, context);
    await scene.start();
    await scene.reconciler.commit(sha(1), [scene.web, scene.web]);
    await scene.condition.until("Succeeded", { message: /^1\/1 ready/ });
    await scene.regressAndRecover();
    await scene.verify();
  });

  test("has malformed entries, which never become a request for something else", async (context) => {
    const { expect } = context;
    const scene = await stage(plane, context);
    const { namespace, reconciler } = scene;
    const good = inventoryRef(configMap(namespace, "x"));
    const faults = [
      ...[{ kind: "" }, { kind: "../Secret" }, { name: "" }, { name: "../../secrets" }, { name: "a,b=c\\" }],
      ...[{ namespace: "" }, { namespace: ".." }, { namespace: "a/secrets?b=%" }, { kind: "Namespace" }],
      ...[{ group: ".." }, { group: "apps/v1" }, { group: "é \n" }, { name: "n".repeat(5000) }],
    ];
    const entries = faults.map((fault) => ({ ...good, ...fault }));
    await reconciler.startCommit(sha(2));
    await scene.api.patch(reconciler.group, { spec: { resources: entries } });
    const resourceStatuses = entries.map((e) => ({
      ...e,
      status: "Unknown",
      strategy: "Apply",
      actuation: "Succeeded",
    }));
    await scene.api.setStatus(reconciler.group, ({ metadata }) => ({
      observedGeneration: metadata.generation,
      resourceStatuses,
    }));
    await reconciler.finishSync();
    await scene.condition.until("Failed", { commit: sha(2), message: /^0\/13 ready/ });
    const judged = (entry: any) => entry.status === "NotFound" || entry.conditions?.[0].reason === "Unobservable";
    await scene.group.until(({ status }) => status.resourceStatuses.every(judged));
    await scene.verify({ mayStayBlind: true });
    expect(await plane.audit.requests({ user: scene.user.name, resource: "secrets" })).toEqual([]);

    await scene.succeed(3);
    await scene.verify();
  });
});

// Alone, so that the server can keep up the rate.
test("an object flaps 100 times a second, and writes and Events stay bounded", async (context) => {
  const { expect } = context;
  const stagedAt = Date.now();
  const { scene, widget } = await stageWidget(context);
  const [since, began] = [await plane.audit.mark(), Date.now()];
  let flaps = 0;
  while (Date.now() < began + 25_000 || flaps % 2) {
    const status = ++flaps % 2 ? { conditions: [{ ...STALLED, message: `flap ${flaps}` }] } : HEALTHY;
    await scene.api.patch(widget, { status }, { subresource: "status" });
    const early = began + flaps * 10 - Date.now();
    if (early > 0) await delay(early);
  }
  await scene.stabilizer.idle();
  await scene.condition.until("Succeeded");
  const seconds = (Date.now() - began) / 1000;
  const syncs = (await scene.writes("reposyncs", since)).length;
  const groups = (await scene.writes("resourcegroups", since)).length;
  // Events are sent in the background, and each sync has its own budget. So this counts all that the one sync has had.
  const allEvents = await plane.audit.writes({ user: scene.user.name, resource: "events" });
  const events = allEvents.filter(({ body }) => body.involvedObject.name === "subject").length;
  await context.annotate(`${flaps} flaps in 25 s: ${syncs} sync writes, ${groups} group writes, ${events} Events`);
  expect(syncs).toBeGreaterThan(10);
  expect(syncs).toBeLessThanOrEqual(seconds + 12);
  expect(groups).toBeLessThanOrEqual(seconds + 2);
  expect(events).toBeGreaterThan(10);
  // The rollout's outcome has a budget of its own.
  expect(events).toBeLessThanOrEqual(1 + 20 + (Date.now() - stagedAt) / 60_000);
  await scene.verify();
});

// Last, since it takes the schema away from every group on this control plane.
test("a group has fields of the wrong type, under a CRD that allows anything", async (context) => {
  const scene = await stage(plane, context);
  const { api, reconciler } = scene;
  await api.apply(crd("kpt.dev", "ResourceGroup", { version: "v1alpha1" }));
  const garbage = { conditions: "none", resourceStatuses: [7, { name: {} }], observedGeneration: "1" };
  await support.poll("the new schema", () => api.setStatus(reconciler.group, garbage).catch(() => false));
  await scene.condition.until("Pending");
  await scene.othersCarryOn();

  await api.delete(reconciler.group);
  await scene.succeed(2);
  await scene.group.until((group) => conditionOf(group, "Stalled")?.status === "False");
  await scene.verify();
  context.expect(await endingsOf(scene, 2)).toEqual(["Succeeded"]);
});
