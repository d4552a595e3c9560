// Which Pods are stuck, and which workloads are judged by them.
import { describe, expect, test } from "vitest";
import { configMap, daemonSet, deployment, isPodReady, job, pod, PROBED } from "../../support/index.ts";
import { replicaSet, statefulSet, type Behaviour, type WorkloadOptions } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import {
  CRASH_LOOP,
  expectExit,
  hasControllerManager,
  outlastFailAfter,
  restartsOf,
  startPipeline,
} from "./fixture.ts";

describe.skipIf(!hasControllerManager).concurrent("stuck Pods", () => {
  const plane = useControlPlane({ controllerManager: true, audit: false });

  test.for([
    { kind: "DaemonSet", build: daemonSet, image: "crashes:1", cause: CRASH_LOOP },
    { kind: "ReplicaSet", build: replicaSet, image: "crashes:1", cause: CRASH_LOOP },
    { kind: "Job", build: job, image: "absent:1", cause: /not found/ },
    { kind: "Pod", build: pod, image: "absent:1", cause: /not found/ },
  ])("fail a $kind", async ({ kind, build, image, cause }, context) => {
    const pipeline = await startPipeline(plane, context, { controller: false });
    const commit = await pipeline.push([build(pipeline.namespace, "web", { image, container: PROBED })]);
    const exit = await pipeline.wait(commit);
    expectExit(exit, 2, cause);
    expect(exit.stdout).toContain(`${kind} ${pipeline.namespace}/web`);
  });

  const FILES = { volumes: [{ name: "files", configMap: { name: "files" } }] };

  test.for<{ name: string; options?: WorkloadOptions; behaviour?: Behaviour; cause: RegExp }>([
    { name: "runs out of memory", behaviour: { crashAfter: 2000, outOfMemory: true }, cause: /OOMKilled/ },
    { name: "is refused its image", behaviour: { pullError: "refused" }, cause: /app:1 was refused/ },
    { name: "has a misnamed image", options: { image: "App:1" }, cause: /InvalidImageName/ },
    { name: "lacks a volume", options: { podSpec: FILES }, cause: /configmap "files" not found/ },
    {
      name: "has an init container that crashes",
      options: { podSpec: { initContainers: [{ name: "setup", image: "crashes:1" }] } },
      cause: /container.setup/,
    },
    {
      name: "has a sidecar that crashes",
      options: {
        podSpec: { initContainers: [{ name: "proxy", image: "crashes:1", restartPolicy: "Always", ...PROBED }] },
      },
      cause: /container.proxy/,
    },
  ])("include one that $name", async ({ options, behaviour = {}, cause }, context) => {
    const pipeline = await startPipeline(plane, context, { images: { "app:1": behaviour } });
    const commit = await pipeline.push([deployment(pipeline.namespace, "web", { container: PROBED, ...options })]);
    expect((await pipeline.condition.until("Failed", { commit })).message).toMatch(cause);
  });

  test.for<{ name: string; behaviour: Behaviour }>([
    { name: "cannot reach its registry", behaviour: { pullError: "unreachable" } },
    { name: "fails to pull for no known reason", behaviour: { pullError: "unknown" } },
    { name: "pulls slowly", behaviour: { pullFor: Infinity } },
  ])("exclude one that $name", async ({ behaviour }, context) => {
    const pipeline = await startPipeline(plane, context, { images: { "app:1": behaviour } });
    const commit = await pipeline.push([deployment(pipeline.namespace, "web", { container: PROBED })]);
    await pipeline.condition.until("InProgress", { commit });
    await outlastFailAfter(pipeline);
    expect(await pipeline.reasons()).toEqual(["InProgress"]);
  });

  describe("where ImagePullBackOff gives no reason", () => {
    /** The third pull never ends, so the Pod goes on showing ImagePullBackOff. No ErrImagePull is left to be seen. */
    async function backingOff(context, pullError: Behaviour["pullError"]) {
      const images = { "app:1": ({ failedPulls }) => ({ pullError, pullFor: failedPulls >= 2 ? Infinity : 500 }) };
      const pipeline = await startPipeline(plane, context, {
        controller: false,
        backOffRepeatsPullError: false,
        images,
      });
      const { kubelet, namespace } = pipeline;
      const commit = await pipeline.push([deployment(namespace, "web", { container: PROBED, replicas: 1 })]);
      await kubelet.until(
        () => kubelet.pods()[0]?.status.containerStatuses?.[0].state.waiting.reason === "ImagePullBackOff",
      );
      return { pipeline, commit };
    }

    test("include one whose Event says that the image is absent", async (context) => {
      const { pipeline, commit } = await backingOff(context, "absent");
      expectExit(await pipeline.wait(commit), 2, /not found/);
    });

    test("exclude one whose Event tells of a rate limit", async (context) => {
      const { pipeline } = await backingOff(context, "rateLimited");
      await pipeline.startController();
      await outlastFailAfter(pipeline);
      expect(await pipeline.reasons()).toEqual(["InProgress"]);
    });
  });

  test("exclude one whose volume has been mounted since its FailedMount Event", async (context) => {
    const pipeline = await startPipeline(plane, context, {
      controller: false,
      images: { "app:1": { pullFor: Infinity } },
    });
    const { namespace } = pipeline;
    const events = await plane.api.watch({ apiVersion: "v1", kind: "Event", metadata: { namespace } });
    const sees = (wanted: string) => events.until(() => events.versions.some(({ reason }) => reason === wanted));
    await pipeline.push([deployment(namespace, "web", { container: PROBED, podSpec: FILES, replicas: 1 })]);
    await sees("FailedMount");
    await plane.api.create(configMap(namespace, "files"));
    await sees("Pulling");
    await pipeline.startController();
    await outlastFailAfter(pipeline);
    expect(await pipeline.reasons()).toEqual(["InProgress"]);
  });

  test("exclude an evicted one, which neither fails its workload nor keeps it from failing", async (context) => {
    const pipeline = await startPipeline(plane, context, { images: { "app:1": { readyAfter: Infinity } } });
    const { kubelet, condition, namespace } = pipeline;
    const running = () => kubelet.pods("web").find(({ status }) => status.phase === "Running");
    await pipeline.push([deployment(namespace, "web", { container: PROBED, replicas: 1 })]);
    kubelet.evict(await kubelet.until(running));
    await outlastFailAfter(pipeline);
    expect(await condition.reasons()).not.toContain("Failed");

    kubelet.images["app:1"] = kubelet.images["crashes:1"];
    kubelet.crash(await kubelet.until(running));
    expect((await condition.until("Failed")).message).toMatch(CRASH_LOOP);
  });

  test("exclude a bare one that waits for a node", async (context) => {
    const pipeline = await startPipeline(plane, context);
    const { kubelet, condition, namespace } = pipeline;
    // Upstream kstatus calls it Failed once it is 15 s old.
    const podSpec = { nodeSelector: { pool: "large" } };
    const commit = await pipeline.push([pod(namespace, "web", { container: PROBED, podSpec })]);
    kubelet.after(180_000, () => kubelet.addNode({ pool: "large" }));
    await condition.until("Succeeded", { commit });
    expect(await pipeline.reasons()).toEqual(["InProgress", "Succeeded"]);
  });

  test("leave a Job's crashes to its backoffLimit", async (context) => {
    const pipeline = await startPipeline(plane, context, { images: { "migrate:1": { crashAfter: 2000 } } });
    const { kubelet, condition, namespace } = pipeline;
    const options = { image: "migrate:1", podSpec: { restartPolicy: "OnFailure" }, spec: { backoffLimit: 100 } };
    const commit = await pipeline.push([job(namespace, "migration", options)]);
    await kubelet.until(() => kubelet.pods("migration").some((pod) => restartsOf(pod) >= 2));
    await outlastFailAfter(pipeline);
    kubelet.images["migrate:1"] = {};
    await condition.until("Succeeded", { commit });
    expect(await condition.reasons()).not.toContain("Failed");
  });

  test("fail a workload that loses every Pod after its rollout, which recovers without flapping", async (context) => {
    const pipeline = await startPipeline(plane, context);
    const { kubelet, condition, namespace } = pipeline;
    const commit = await pipeline.push([deployment(namespace, "web", { container: PROBED })]);
    await condition.until("Succeeded", { commit });

    kubelet.images["app:1"] = { crashAfter: 5000, exitCode: 3 };
    for (const pod of kubelet.pods("web")) kubelet.crash(pod);
    expect((await condition.until("Failed", { commit })).message).toMatch(CRASH_LOOP);
    const restarts = Math.max(...kubelet.pods("web").map(restartsOf));
    await kubelet.until(() => kubelet.pods("web").every((pod) => restartsOf(pod) > restarts));

    kubelet.images["app:1"] = {};
    await kubelet.until(() => kubelet.pods("web").every(isPodReady));
    await condition.until("Succeeded", { commit });
    expect((await condition.reasons()).join(" ")).toMatch(/^[^F]*Succeeded InProgress Failed (InProgress )?Succeeded$/);
  });

  test("of an old revision fail the StatefulSet that they block, until they are deleted", async (context) => {
    const pipeline = await startPipeline(plane, context);
    const { kubelet, condition, namespace } = pipeline;
    const database = (image: string) => [statefulSet(namespace, "database", { image, container: PROBED })];
    await condition.until("Succeeded", { commit: await pipeline.push(database("app:1")) });
    await condition.until("Failed", { commit: await pipeline.push(database("absent:1")) });

    // The revert inherits the failure, so this may take the 60 s of its chance.
    const commit = await pipeline.push(database("app:1"));
    const { message } = await condition.until("Failed", { commit, timeout: 150_000 });
    expect(message).toMatch(/delete/i);
    expect(message).toContain("database-1");
    await plane.api.delete(kubelet.pods("database").find(({ metadata }) => metadata.name === "database-1"));
    await condition.until("Succeeded", { commit });
  });
});
