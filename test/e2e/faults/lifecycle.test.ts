import { describe, test } from "vitest";
import { configMap, namespace as namespaceObject, setHealth, sha } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { endingsOf, prepare, stage, type Scene } from "./support/scene.ts";

const plane = useControlPlane();

/** Lands commit 2, and catches the write that would call it healthy. */
async function catchEnding({ proxy, reconciler, web }: Scene, resource: "reposyncs" | "resourcegroups") {
  const ending = resource === "reposyncs" ? /"reason":"Succeeded"/ : /"status":"Current"/;
  await reconciler.begin(sha(2), [web]);
  await setHealth(reconciler.api, web, "ready");
  const trapped = proxy.trap((seen) => seen.resource === resource && seen.name === "subject" && ending.test(seen.body));
  await reconciler.finish();
  return trapped;
}

describe.concurrent("in the middle of a pass", () => {
  test("a sync is deleted", async (context) => {
    const scene = await stage(plane, context);
    const write = await catchEnding(scene, "reposyncs");
    await scene.api.delete(scene.reconciler.sync);
    await write.forward();
    await scene.verify();
    context.expect(write.code).toBe(404);
    context.expect(await scene.api.find(scene.reconciler.sync)).toBeUndefined();
  });

  test("a sync is created again under its name, and inherits no ending", async (context) => {
    const scene = await stage(plane, context);
    const write = await catchEnding(scene, "reposyncs");
    await scene.api.delete(scene.reconciler.sync);
    const reconciler = await scene.createSync();
    await write.forward();
    context.expect(write.code).toBe(409);
    await scene.condition.history.catchUp();
    await scene.condition.until("Pending");
    await scene.verify();
    context.expect(await endingsOf(scene, 2)).toEqual([]);

    await reconciler.commit(sha(2), [scene.web]);
    await scene.condition.until("Succeeded", { commit: sha(2) });
  });

  test("a group is deleted", async (context) => {
    const scene = await stage(plane, context);
    const write = await catchEnding(scene, "resourcegroups");
    // A rollout that was still InProgress would stay so without its group.
    await scene.condition.until("Succeeded", { commit: sha(2) });
    await scene.api.delete(scene.reconciler.group);
    await write.forward();
    await scene.condition.until("Pending", { commit: sha(2) });
    await scene.verify();
    context.expect(write.code).toBe(404);
    context.expect(await scene.api.find(scene.reconciler.group)).toBeUndefined();
    await scene.succeed(3);
  });

  test("a group is created again under its name, and inherits no entry", async (context) => {
    const scene = await stage(plane, context);
    const write = await catchEnding(scene, "resourcegroups");
    await scene.api.delete(scene.reconciler.group);
    await scene.reconciler.commit(sha(3), [configMap(scene.namespace, "other")]);
    await write.forward();
    context.expect(write.code).toBe(409);
    await scene.condition.until("Succeeded", { commit: sha(3) });
    await scene.settle();
    await scene.verify();
    context.expect(scene.group.latest?.status.resourceStatuses).toMatchObject([{ name: "other" }]);
  });

  test("a namespace is deleted, and created again", async (context) => {
    const scene = await stage(plane, context, { clusterWide: true });
    const { api, namespace, reconciler, web } = scene;
    const write = await catchEnding(scene, "reposyncs");
    // What the namespace controller would do.
    const doomed = namespaceObject(namespace);
    await api.delete(doomed);
    for (const object of [web, reconciler.group, reconciler.sync]) await api.delete(object);
    for (const event of await api.list("v1", "Event", namespace)) await api.delete(event);
    await api.update(doomed, (object) => (object.spec.finalizers = []), { subresource: "finalize" });
    await api.waitForDeletion(doomed);
    await write.forward();
    await scene.verify();
    context.expect(write.code).toBe(404);
    for (const object of [doomed, reconciler.group, reconciler.sync]) {
      context.expect(await api.find(object)).toBeUndefined();
    }
    await scene.proxy.until(() => scene.proxy.openWatches("deployments").length === 0);

    await api.create(doomed);
    await (await scene.createSync()).commit(sha(3), [web]);
    await scene.condition.until("Succeeded", { commit: sha(3) });
    await scene.verify();
  });
});

describe.concurrent("kill -9", () => {
  test("before each step of a commit", async (context) => {
    const scene = await stage(plane, context);
    const { reconciler, web } = scene;
    const steps = [
      () => reconciler.startCommit(sha(2)),
      () => reconciler.resetInventory([web]),
      () => reconciler.applyObjects(),
      () => reconciler.finishInventory({ web: { reconcile: "Timeout" } }),
      () => reconciler.finishSync(),
    ];
    const restartAround = async (step: () => Promise<unknown>) => {
      await scene.stabilizer.stop("SIGKILL");
      await step();
      await scene.start();
      await scene.stabilizer.idle();
    };
    for (const step of steps) await restartAround(step);
    context.expect(await scene.condition.reasons(sha(2))).toEqual(["Pending", "InProgress"]);
    await restartAround(() => setHealth(scene.api, web, "ready"));
    await scene.condition.until("Succeeded", { commit: sha(2) });
    await scene.settle();

    const since = await plane.audit.mark();
    await restartAround(async () => {});
    await scene.verify();
    context.expect(await scene.writes("reposyncs", since)).toEqual([]);
    context.expect(await scene.writes("resourcegroups", since)).toEqual([]);
  });

  test.for(["reaches the server", "is lost"])("during each write, which %s", async (fate, context) => {
    const scene = await stage(plane, context);
    const { reconciler, web, proxy } = scene;
    const stages = [
      { reason: "Pending", step: () => reconciler.startCommit(sha(2)) },
      { reason: "InProgress", step: () => reconciler.commit(sha(2), [web], { ready: false }) },
      { reason: "Failed", step: () => setHealth(scene.api, web, "failed") },
      { reason: "Succeeded", step: () => setHealth(scene.api, web, "ready") },
    ];
    for (const { reason, step } of stages) {
      const trapped = proxy.trap(({ name, body }) => name === "subject" && body.includes(`"reason":"${reason}"`));
      await step();
      const write = await trapped;
      await scene.stabilizer.stop("SIGKILL");
      if (fate !== "is lost") await write.commit();
      await scene.start();
      await scene.condition.until(reason, { commit: sha(2) });
    }
    await scene.verify();
    context.expect(await scene.condition.reasons(sha(2))).toEqual(stages.map(({ reason }) => reason));
  });

  test("at each request of a start", async (context) => {
    const scene = await prepare(plane, context);
    await scene.reconciler.commit(sha(1), [scene.web], { ready: false });
    const stops = ["reposyncs", "resourcegroups", "customresourcedefinitions", "", "deployments"];
    for (const match of [...stops.map((resource) => ({ resource })), { verb: "write" } as const]) {
      const trapped = scene.proxy.trap(match);
      const starting = scene.start().catch(() => {});
      const request = await trapped;
      await scene.stabilizer.stop("SIGKILL");
      await Promise.all([starting, request.commit()]);
    }
    await scene.start();
    await scene.condition.until("InProgress");
    await scene.verify();
    context.expect(await scene.condition.reasons(sha(1))).toEqual(["InProgress"]);
  });
});
