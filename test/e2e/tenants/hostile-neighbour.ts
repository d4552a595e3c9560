// What a neighbour can do with the rights of a tenant. Each act is given a namespace of its own, since one that goes
// past the namespace's limit would otherwise disarm the others.
import fc from "fast-check";
import * as kit from "../../support/index.ts";
import { configMap, deployment, resourceGroup, sha, type Api, type KubeObject } from "../../support/index.ts";
import { parent, range, syncFor } from "./groups.ts";

/** The API group of the custom resources that tenants and neighbours both use. */
export const SHARED_GROUP = "shared.example";
/** The conversion webhook of Gadgets refuses every object that has this name. */
export const UNCONVERTIBLE = "unconvertible";

export const widget = (namespace: string, name = "widget", extra = {}) =>
  kit.resource(`${SHARED_GROUP}/v1`, "Widget", namespace, name, extra);
export const gadget = (namespace: string, name = "gadget") =>
  kit.resource(`${SHARED_GROUP}/v1`, "Gadget", namespace, name);
export const setReady = (api: Api, object: KubeObject, ready: boolean) =>
  api.setStatus(object, { conditions: [{ type: "Ready", status: ready ? "True" : "False", reason: "Test" }] });

interface Scene {
  readonly api: Api;
  readonly namespace: string;
  /** The namespace of a tenant. */
  readonly victim: string;
}

type Act = (scene: Scene) => Promise<unknown>;

const between = (min: number, max: number) => fc.noBias(fc.integer({ min, max }));

async function publish(api: Api, group: KubeObject) {
  (await syncFor(api, await api.create(group))).stop();
}

export const ACTS: Record<string, fc.Arbitrary<Act>> = {
  nesting: between(1500, 2200).map((quarter) => async ({ api, namespace }) => {
    // JSON.stringify cannot write the whole of it, so the server doubles it twice.
    const deep = JSON.parse("[".repeat(quarter) + "]".repeat(quarter));
    const object = { ...widget(namespace), spec: { deep } };
    await api.create(object);
    await setReady(api, object, false);
    const double = (depth) => ({ op: "copy", from: "/spec/deep", path: `/spec/deep${"/0".repeat(depth)}` });
    await api.patch(object, [double(quarter), double(2 * quarter)]);
    await publish(api, resourceGroup(namespace, "deep", [widget(namespace)]));
  }),

  subgroups: fc.oneof(between(5, 30), between(35, 200)).map((parents) => async ({ api, namespace }) => {
    const absent = range(3000).map((n) => configMap(namespace, `absent-${n}`));
    const large = await api.create(resourceGroup(namespace, "large", absent));
    await publish(api, parent(namespace, "synced", [large]));
    for (const n of range(parents)) await api.create(parent(namespace, `parent-${n}`, [large]));
    await api.patch(large, [{ op: "remove", path: "/spec/resources/0" }]);
  }),

  "unknown-groups": between(500, 2000).map((count) => ({ api, namespace }) => {
    const objects = range(count).map((n) => kit.resource(`g${n}.example/v1`, "Absent", namespace, "one"));
    return publish(api, resourceGroup(namespace, "unknown", objects));
  }),

  "large-objects": between(3, 12).map((count) => async ({ api, namespace }) => {
    const container = { env: [{ name: "PADDING", value: "x".repeat(1_000_000) }] };
    for (const n of range(count)) await api.create(deployment(namespace, `large-${n}`, { container }));
  }),

  conversion: fc.boolean().map((listed) => async ({ api, namespace }) => {
    const object = await api.create(gadget(namespace, UNCONVERTIBLE));
    if (listed) await publish(api, resourceGroup(namespace, "refused", [object]));
  }),

  failures: between(30, 100).map((count) => async ({ api, namespace }) => {
    const objects = range(count).map((n) => deployment(namespace, `failing-${n}`));
    for (const object of objects) await kit.setHealth(api, await api.create(object), "failed");
    await publish(api, resourceGroup(namespace, "failing", objects));
  }),

  cycle: between(2, 20).map((length) => async ({ api, namespace }) => {
    const next = (n) => resourceGroup(namespace, `g${(n + 1) % length}`);
    for (const n of range(length)) await publish(api, resourceGroup(namespace, `g${n}`, [next(n)]));
  }),

  escapes: fc
    .constantFrom("\u001b[2J", "\u009b31m", "\u001b]0;title\u0007")
    .map((escape) => async ({ api, namespace }) => {
      const reconciler = await kit.Reconciler.create(api, { namespace });
      await reconciler.commit(`${escape}${sha(1)}`, [configMap(namespace, "settings")]);
    }),

  prying: fc.constant(({ api, namespace, victim }) => {
    const theirs = resourceGroup(victim, "repo-sync");
    return publish(api, parent(namespace, "prying", [theirs], [theirs, deployment(victim, "web"), widget(victim)]));
  }),
};
