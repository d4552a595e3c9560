// When the clock of `--fail-after` runs, when it waits, and how long it is.
import { beforeAll, describe, expect, test } from "vitest";
import {
  annotated,
  ApiProxy,
  claim,
  crd,
  deployment,
  installCrd,
  job,
  nextSecond,
  PROBED,
  resource,
  secret,
  statefulSet,
  twoMoreSeconds,
} from "../../support/index.ts";
import type { KubeObject } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import {
  CRASH_LOOP,
  expectExit,
  hasControllerManager,
  NEEDS_SECRET,
  outlastFailAfter,
  restartsOf,
  startPipeline,
  web,
} from "./fixture.ts";
import { FAIL_AFTER, type Pipeline } from "./pipeline.ts";
import { NEEDS_DATABASE, play } from "./scenarios.ts";

const database = (namespace: string, image: string) =>
  statefulSet(namespace, "database", { image, container: PROBED, replicas: 1 });

const broker = (namespace: string, size: number) =>
  resource("brokers.example/v1", "Broker", namespace, "events", { spec: { size } });

/** Pushes a Broker and then resizes it. Its operator observes the new size, and never finishes. */
async function resizeBroker(pipeline: Pipeline, others: KubeObject[] = []): Promise<string> {
  const { plane, namespace } = pipeline;
  await pipeline.push([broker(namespace, 1)]);
  // An apply in the second of the sync's creation cannot be dated, so its failures would count as inherited.
  await nextSecond();
  const commit = await pipeline.push([broker(namespace, 2), ...others]);
  const conditions = [{ type: "Reconciling", status: "True", reason: "Resizing" }];
  await plane.api.setStatus(broker(namespace, 2), { observedGeneration: 2, conditions });
  // A process that starts after an apply has only the timestamps to tell it from the one before.
  await twoMoreSeconds();
  return commit;
}

/** Pushes a crash loop with these objects, and expects no Failed for longer than `--fail-after`. */
async function expectNoFailure(pipeline: Pipeline, objects: KubeObject[]) {
  const { kubelet } = pipeline;
  const commit = await pipeline.push(objects);
  await kubelet.until(() => kubelet.pods("web").some((pod) => restartsOf(pod) >= 1));
  await outlastFailAfter(pipeline);
  expect(await pipeline.reasons(commit)).toEqual(["InProgress"]);
}

describe.skipIf(!hasControllerManager).concurrent("the clock", () => {
  const plane = useControlPlane({ controllerManager: true, audit: false });
  beforeAll(() => installCrd(plane.api, crd("brokers.example", "Broker")));

  test("gives an inherited failure one chance, and a re-sync no other", async (context) => {
    const pipeline = await startPipeline(plane, context);
    const { condition, namespace } = pipeline;
    const objects = [web(namespace, "app:1", NEEDS_SECRET)];
    await condition.until("Failed", { commit: await pipeline.push(objects) });
    await nextSecond();

    const commit = await pipeline.push(objects);
    await condition.until("InProgress", { commit });
    await condition.until("Failed", { commit, message: /secret "token" not found/, timeout: 150_000 });
    await pipeline.resync(objects);
    await outlastFailAfter(pipeline);
    expect(await pipeline.reasons(commit)).toEqual(["InProgress", "Failed"]);
  });

  describe("waits", () => {
    test("for a database that `--only` leaves out", async (context) => {
      const pipeline = await startPipeline(plane, context, { controller: false });
      const { exits } = await play(pipeline, NEEDS_DATABASE, [{ flags: ["--only", "Deployment/web"] }]);
      expectExit(exits[0], 0);
    });

    test("for a Job", async (context) => {
      const pipeline = await startPipeline(plane, context, { images: { "migrate:1": { completeAfter: Infinity } } });
      const { namespace } = pipeline;
      await expectNoFailure(pipeline, [
        web(namespace, "crashes:1"),
        job(namespace, "migration", { image: "migrate:1" }),
      ]);
    });

    test("for a custom resource that the commit changed, and the reconciler has written again since", async (context) => {
      const pipeline = await startPipeline(plane, context, { controller: false });
      const { kubelet, reconciler, namespace } = pipeline;
      const commit = await resizeBroker(pipeline, [web(namespace, "crashes:1")]);
      await reconciler.applyObject(annotated(broker(namespace, 2), { restored: "true" }));
      await pipeline.startController();
      await pipeline.condition.until("InProgress", { commit });
      const before = restartsOf(kubelet.pods("web")[0]);
      await kubelet.until(() => restartsOf(kubelet.pods("web")[0]) > Math.max(before + 1, 3));
      await outlastFailAfter(pipeline);
      expect(await pipeline.reasons(commit)).toEqual(["InProgress"]);
    });

    test("for a claim, and then for one more crash", async (context) => {
      const pipeline = await startPipeline(plane, context);
      const { kubelet, condition, namespace } = pipeline;
      await expectNoFailure(pipeline, [web(namespace, "crashes:1"), claim(namespace, "data")]);
      const restarts = () => restartsOf(kubelet.pods("web")[0]);
      // A back-off longer than `--fail-after` begins here, so a clock that needed no crash would run out first.
      const before = restarts();
      await kubelet.until(() => restarts() > before && !kubelet.pods("web")[0].status.containerStatuses[0].started);
      const held = restarts();
      await plane.api.setStatus(claim(namespace, "data"), { phase: "Bound" });
      expect((await condition.until("Failed")).message).toMatch(CRASH_LOOP);
      expect(restartsOf(await plane.api.get(kubelet.pods("web")[0]))).toBeGreaterThan(held);
    });

    test("for a claim that an outage hides", async (context) => {
      const proxy = await ApiProxy.start(plane);
      context.onTestFinished(() => proxy.stop());
      const pipeline = await startPipeline(plane, context, { server: proxy.server });
      const { condition, namespace } = pipeline;
      const commit = await pipeline.push([web(namespace, "app:1", NEEDS_SECRET), claim(namespace, "data")]);
      await condition.until("InProgress", { commit, message: /secret "token" not found/ });
      const watch = await proxy.watchOf("persistentvolumeclaims");
      const mend = proxy.on({ resource: "persistentvolumeclaims" }, (seen) => seen.refuse(503, "ServiceUnavailable"));
      watch.end();
      await pipeline.controller!.waitForOutput(/watch blind/, 60_000);
      await outlastFailAfter(pipeline);
      expect(await pipeline.reasons(commit)).toEqual(["InProgress"]);
      await plane.api.setStatus(claim(namespace, "data"), { phase: "Bound" });
      mend();
      await condition.until("Failed", { commit, message: /secret "token" not found/, timeout: 90_000 });
    });

    test("for an attempt that began after the hold, and not one that was only reported after it", async (context) => {
      // The kubelet reports a start half a second late here, and the back-off after the third is 10 s.
      const pipeline = await startPipeline(plane, context, { timeScale: 0.5 });
      const { kubelet, namespace } = pipeline;
      kubelet.images["app:1"] = ({ starts }) => {
        if (starts === 2) void plane.api.setStatus(claim(namespace, "data"), { phase: "Bound" });
        return starts <= 2 ? { pullFor: 30_000, crashAfter: 2000 } : {};
      };
      expectExit(await pipeline.wait(await pipeline.push([web(namespace, "app:1"), claim(namespace, "data")])), 0);
    });

    test("while the apply has objects to come", async (context) => {
      const pipeline = await startPipeline(plane, context);
      const { reconciler, condition, namespace } = pipeline;
      const [first, last] = [web(namespace, "app:1", NEEDS_SECRET), secret(namespace, "token")];
      const commit = await pipeline.push([first, last], async () => {
        await reconciler.applyObject(first);
        await outlastFailAfter(pipeline);
        await reconciler.applyObject(last);
      });
      await condition.until("Succeeded", { commit });
      expect(await condition.reasons()).not.toContain("Failed");
    });
  });

  describe("does not wait", () => {
    test("for a Service or an Ingress", async (context) => {
      const pipeline = await startPipeline(plane, context, { controller: false });
      const { namespace } = pipeline;
      const defaultBackend = { service: { name: "web", port: { number: 80 } } };
      const commit = await pipeline.push([
        web(namespace, "crashes:1"),
        resource("v1", "Service", namespace, "web", { spec: { type: "LoadBalancer", ports: [{ port: 80 }] } }),
        resource("networking.k8s.io/v1", "Ingress", namespace, "web", { spec: { defaultBackend } }),
      ]);
      const exit = await pipeline.wait(commit);
      expectExit(exit, 2, CRASH_LOOP);
      expect(exit.stdout).toContain("2 in progress");
    });

    test("when the image is absent", async (context) => {
      const pipeline = await startPipeline(plane, context, { controller: false });
      const { namespace } = pipeline;
      const commit = await pipeline.push([web(namespace, "absent:1"), database(namespace, "unready:1")]);
      expectExit(await pipeline.wait(commit), 2, /not found/);
    });

    test("for a workload that is stuck itself", async (context) => {
      const pipeline = await startPipeline(plane, context, { controller: false });
      const { namespace } = pipeline;
      const commit = await pipeline.push([web(namespace, "crashes:1"), database(namespace, "crashes:1")]);
      expectExit(await pipeline.wait(commit), 2, CRASH_LOOP);
    });

    test.for([true, false])(
      "for a workload that the commit left as it was (controller: %s)",
      async (controller, context) => {
        const pipeline = await startPipeline(plane, context, { controller });
        const { kubelet, namespace } = pipeline;
        const cache = deployment(namespace, "cache", { image: "unready:1", container: PROBED, replicas: 1 });
        await pipeline.push([cache]);
        await kubelet.until(() => kubelet.pods("cache")[0]?.status.phase === "Running");
        await twoMoreSeconds();
        expectExit(await pipeline.wait(await pipeline.push([cache, web(namespace, "crashes:1")])), 2, CRASH_LOOP);
      },
    );

    test("for a custom resource that the commit left as it was, though its apply was not seen", async (context) => {
      const pipeline = await startPipeline(plane, context, { controller: false });
      const { namespace } = pipeline;
      await resizeBroker(pipeline);
      const commit = await pipeline.push([broker(namespace, 2), web(namespace, "crashes:1")]);
      expectExit(await pipeline.wait(commit, { timeoutSeconds: 60 }), 2, CRASH_LOOP);
    });

    test("once the workload has failed", async (context) => {
      const pipeline = await startPipeline(plane, context);
      const { kubelet, condition, namespace } = pipeline;
      await pipeline.push([web(namespace, "app:1", NEEDS_SECRET), database(namespace, "database:1")]);
      await condition.until("Failed");
      kubelet.images["database:1"] = { readyAfter: Infinity };
      kubelet.crash(kubelet.pods("database")[0]);
      await plane.api.waitFor(database(namespace, ""), ({ status }) => !status.readyReplicas);
      await outlastFailAfter(pipeline);
      expect(await pipeline.reasons()).toEqual(["InProgress", "Failed"]);
    });
  });

  describe("takes its length", () => {
    const flags = ["--fail-after", "1h"];

    test("from the sync's annotation before the flag", async (context) => {
      const pipeline = await startPipeline(plane, context, { flags, syncAnnotations: { [FAIL_AFTER]: "3s" } });
      expectExit(await pipeline.wait(await pipeline.push([web(pipeline.namespace, "absent:1")])), 2, /not found/);
    });

    test("from the object's annotation before the sync's", async (context) => {
      const pipeline = await startPipeline(plane, context, { flags, syncAnnotations: { [FAIL_AFTER]: "0" } });
      const commit = await pipeline.push([annotated(web(pipeline.namespace, "absent:1"), { [FAIL_AFTER]: "3s" })]);
      expectExit(await pipeline.wait(commit), 2, /not found/);
    });
  });

  describe("is turned off by 0", () => {
    test("in the flag", async (context) => {
      const pipeline = await startPipeline(plane, context, { flags: ["--fail-after", "0"] });
      await expectNoFailure(pipeline, [web(pipeline.namespace, "crashes:1")]);
    });

    test("on the sync", async (context) => {
      const pipeline = await startPipeline(plane, context, { syncAnnotations: { [FAIL_AFTER]: "0" } });
      await expectNoFailure(pipeline, [web(pipeline.namespace, "crashes:1")]);
    });

    test("on the object", async (context) => {
      const pipeline = await startPipeline(plane, context);
      await expectNoFailure(pipeline, [annotated(web(pipeline.namespace, "crashes:1"), { [FAIL_AFTER]: "0" })]);
    });
  });
});
