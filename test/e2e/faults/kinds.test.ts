import { describe, test, type TestContext } from "vitest";
import { crd, installCrd, merge, resource, sha, type KubeObject } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { aggregatedApi, conversionWebhook } from "./support/backend.ts";
import { endingsOf, prepare, stage, type Scene } from "./support/scene.ts";

const plane = useControlPlane();
const ready = (status: string) => ({ conditions: [{ type: "Ready", status, reason: "Test" }] });

/** A kind of the scene's own, in these versions, of which the first is stored. */
function widgets({ namespace }: Scene, versions = ["v1"]) {
  const group = `${namespace}.example`;
  const definition = crd(group, "Widget");
  const [template] = definition.spec.versions;
  definition.spec.versions = versions.map((name, index) => ({ ...template, name, storage: index === 0 }));
  return { definition, kind: `Widget.${group}`, widget: resource(`${group}/${versions[0]}`, "Widget", namespace, "w") };
}

async function commitWidget(scene: Scene, commit: number, widget: KubeObject) {
  await scene.reconciler.begin(sha(commit), [widget]);
  await scene.api.setStatus(widget, ready("True"));
  await scene.reconciler.finish();
}

/** The reconciler's record of a commit, for objects that are there already and cannot be written. */
async function record({ reconciler }: Scene, commit: number, objects: KubeObject[]) {
  await reconciler.startCommit(sha(commit));
  await reconciler.resetInventory(objects);
  await reconciler.finishInventory();
  await reconciler.finishSync();
}

async function stageWidget(context: TestContext, versions?: string[]) {
  const scene = await prepare(plane, context);
  const made = widgets(scene, versions);
  await installCrd(scene.api, made.definition);
  await scene.start();
  await commitWidget(scene, 1, made.widget);
  await scene.condition.until("Succeeded");
  return { scene, ...made };
}

/** Installs a deleted CRD again for commit 2, and shows that its new object is watched. */
async function bringBack(scene: Scene, definition: KubeObject, widget: KubeObject) {
  await installCrd(scene.api, definition);
  await commitWidget(scene, 2, widget);
  await scene.condition.until("Succeeded", { commit: sha(2) });
  await scene.api.setStatus(widget, ready("False"));
  await scene.condition.until("InProgress");
  await scene.verify();
}

describe.concurrent("an aggregated API", () => {
  test("dies under its watch, and comes back", async (context) => {
    const scene = await prepare(plane, context);
    const { object, die, revive } = await aggregatedApi(plane, context, scene.namespace);
    await scene.start();
    await record(scene, 1, [object]);
    await scene.condition.until("Succeeded");
    die();
    await scene.condition.until("Unobservable", { message: /Gauge \S+pressure: cannot be watched/ });
    await scene.watchIs("blind", `Gauge.${scene.namespace}.aggregated.example`);
    await scene.othersCarryOn();

    revive();
    await scene.condition.until("Succeeded");
    await scene.verify();
    context.expect(await endingsOf(scene, 1)).toEqual(["Succeeded", "Succeeded"]);
  });

  test("is dead before its kind has been found, and its objects are not taken for missing", async (context) => {
    const scene = await prepare(plane, context);
    const { object, die, revive } = await aggregatedApi(plane, context, scene.namespace);
    die();
    await record(scene, 1, [object]);
    await scene.start();
    await scene.othersCarryOn();
    await scene.condition.until("Unobservable", { message: /pressure: cannot be watched/ });
    await scene.watchIs("blind", `Gauge.${scene.namespace}.aggregated.example`);

    revive();
    await scene.condition.until("Succeeded");
    await scene.verify();
    context.expect(await endingsOf(scene, 1)).toEqual(["Succeeded"]);
  });

  test("can list a kind but not watch it, until a commit drops the kind", async (context) => {
    const scene = await prepare(plane, context);
    const { object } = await aggregatedApi(plane, context, scene.namespace, false);
    await scene.start();
    const began = Date.now();
    await record(scene, 1, [object]);
    await scene.condition.until("Unobservable", { message: /pressure: cannot be watched: .*MethodNotAllowed/ });
    await scene.watchIs("blind", `Gauge.${scene.namespace}.aggregated.example`);
    await scene.othersCarryOn();
    context.expect(await endingsOf(scene, 1)).toEqual([]);
    context.expect(scene.proxy.seen({ resource: "gauges" }).length).toBeLessThan((Date.now() - began) / 1000 + 3);

    await record(scene, 2, []);
    await scene.condition.until("Succeeded", { commit: sha(2) });
    await scene.verify();
  });
});

describe.concurrent("a kind", () => {
  test("has a dead conversion webhook", async (context) => {
    const scene = await prepare(plane, context);
    const { conversion, die, revive } = await conversionWebhook(plane, context);
    const { definition, kind, widget } = widgets(scene, ["v1", "v2"]);
    die();
    await installCrd(scene.api, merge(definition, { spec: { conversion } }));
    // The stored version can be written without the webhook. The preferred one cannot be read.
    await commitWidget(scene, 1, widget);
    await scene.start();
    await scene.othersCarryOn();
    await scene.condition.until("Unobservable", { message: /Widget \S+\/w: cannot be watched/ });
    await scene.watchIs("blind", kind);

    revive();
    await scene.condition.until("Succeeded");
    await scene.verify();
    context.expect(await endingsOf(scene, 1)).toEqual(["Succeeded"]);
  });

  test("can be neither listed nor watched", async (context) => {
    const scene = await stage(plane, context);
    await record(scene, 2, [resource("v1", "Binding", scene.namespace, "b")]);
    await scene.condition.until("Unobservable", { commit: sha(2), message: /Binding \S+: cannot be watched/ });
    await scene.watchIs("blind", "Binding");
    await scene.othersCarryOn();
    context.expect(await endingsOf(scene, 2)).toEqual([]);

    await record(scene, 3, []);
    await scene.condition.until("Succeeded", { commit: sha(3) });
    await scene.verify();
  });

  test("has its CRD deleted, and created again", async (context) => {
    const { scene, definition, widget } = await stageWidget(context);
    await scene.api.delete(definition);
    await scene.condition.until("Failed", { message: /Widget \S+\/w/ });
    const refused = await scene.proxy.until(() => scene.proxy.seen(({ code }) => code === 404).at(0));
    await scene.othersCarryOn();
    await scene.verify();
    const seconds = (Date.now() - refused.at) / 1000;
    const asked = scene.proxy.seen((seen) => seen.code === 404, refused.at);
    context.expect(asked.length).toBeLessThan(seconds + 8);

    await bringBack(scene, definition, widget);
    context.expect(await endingsOf(scene, 2)).toEqual(["Succeeded"]);
  });

  test("has its CRD replaced at once, by a commit", async (context) => {
    const { scene, definition, widget } = await stageWidget(context);
    await scene.reconciler.startCommit(sha(2));
    await scene.api.delete(definition);
    await scene.api.waitForDeletion(definition);
    await bringBack(scene, definition, widget);
    context.expect(await endingsOf(scene, 2)).toEqual(["Succeeded"]);
  });

  test("moves to another served version, and its objects are never taken for missing", async (context) => {
    const { scene, definition, widget } = await stageWidget(context);
    const watch = await scene.proxy.watchOf("widgets");
    await scene.api.update(definition, ({ spec }) => {
      const [v1] = spec.versions;
      spec.versions = [
        { ...v1, served: false, storage: false },
        { ...v1, name: "v2" },
      ];
    });
    await scene.proxy.until(() => watch.ended);
    const moved = { ...widget, apiVersion: widget.apiVersion.replace(/v1$/, "v2") };
    await scene.api.setStatus(moved, ready("False"));
    await scene.condition.until("InProgress");
    await scene.api.setStatus(moved, ready("True"));
    await scene.condition.until("Succeeded");
    await scene.verify();
    context.expect(await endingsOf(scene, 1)).toEqual(["Succeeded", "Succeeded"]);
  });
});
