import { describe, test } from "vitest";
import {
  annotated,
  conditionOf,
  configMap,
  OWNING_INVENTORY,
  sha,
  TOKEN,
  type KubeObject,
} from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { endingsOf, prepare, type Scene } from "./support/scene.ts";

const plane = useControlPlane();
const noteOf = (group: KubeObject) => conditionOf(group, "Reconciling")?.message ?? "";

/** Names are as long as they can be, so that few objects fill a group. */
const longNamed = ({ namespace }: Scene, length: number) =>
  Array.from({ length }, (_, n) => configMap(namespace, `${n}-`.padEnd(253, "x")));

describe.concurrent("a group's status would pass etcd's limit", () => {
  test("the objects' conditions are shed, and come back when there is room", async (context) => {
    const { expect } = context;
    const scene = await prepare(plane, context);
    const { api, reconciler } = scene;
    const objects = longNamed(scene, 1500);
    await reconciler.startCommit(sha(1));
    await reconciler.resetInventory(objects);
    // Another inventory's claim gives every entry a condition.
    const marks = { [TOKEN]: sha(1), [OWNING_INVENTORY]: "o".repeat(250) };
    for (let from = 0; from < objects.length; from += 25) {
      await Promise.all(objects.slice(from, from + 25).map((object) => api.create(annotated(object, marks))));
    }
    await reconciler.finish();
    await scene.start();
    await scene.condition.until("Succeeded", { message: /^1500\/1500 ready/ });
    const { status } = await scene.group.until((group) => /conditions are left out.*too large/.test(noteOf(group)));
    const kept = { status: "Current", actuation: "Succeeded", sourceHash: sha(1).slice(0, 7) };
    expect(status.resourceStatuses).toEqual(objects.map(() => expect.objectContaining(kept)));
    await api.delete(objects[0]!);
    await scene.condition.until("Failed", { message: /1 failed.*not found/ });

    await api.update(reconciler.group, ({ spec }) => (spec.resources = spec.resources.slice(1, 3)));
    await api.setStatus(reconciler.group, ({ metadata, status }) => ({
      ...status,
      observedGeneration: metadata.generation,
      resourceStatuses: status.resourceStatuses.slice(1, 3),
    }));
    await scene.condition.until("Succeeded");
    const small = await scene.group.until((group) => noteOf(group) === "finish reconciling");
    expect(small.status.resourceStatuses[0].conditions).toHaveLength(1);
    await scene.verify();
  });

  test.for([
    { when: "the size is foreseen", count: 3000, padding: 0 },
    { when: "only the server's refusal shows it", count: 2100, padding: 250_000 },
  ])("the verdicts are shed when $when", async ({ count, padding }, context) => {
    const { expect } = context;
    const scene = await prepare(plane, context);
    const { api, reconciler } = scene;
    // No reconciler fills this group's status, and none of its objects exists.
    const resources = longNamed(scene, count).map(({ kind, metadata }) => ({ group: "", kind, ...metadata }));
    const metadata = { namespace: scene.namespace, name: "subject", annotations: { padding: "x".repeat(padding) } };
    await reconciler.startCommit(sha(1));
    await api.create({ ...reconciler.group, metadata, spec: { resources } });
    await reconciler.finishSync();
    await scene.start();
    await scene.condition.until("Failed", { message: new RegExp(`^0/${count} ready, ${count} failed`) });
    await scene.group.until((group) => /verdicts are left out.*too large/.test(noteOf(group)));
    await scene.verify();
    const refused = (await scene.writes("resourcegroups")).filter(({ code }) => code !== 200);
    expect(refused.length > 0).toBe(padding > 0);
    expect(refused.length).toBeLessThanOrEqual(3);
    expect(await endingsOf(scene, 1)).toEqual(["Failed"]);
  });
});
