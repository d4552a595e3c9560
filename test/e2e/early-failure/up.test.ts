// When a workload that looks ready counts as up.
import { describe, expect, test } from "vitest";
import { deployment, PROBED, statefulSet, type KubeObject } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { CRASH_LOOP, expectExit, hasControllerManager, restartsOf, startPipeline } from "./fixture.ts";

/** A lower bound, which a slow machine cannot break. The timestamp is rounded down. */
const secondsRunning = (pod: KubeObject) =>
  (Date.now() - Date.parse(pod.status.containerStatuses[0].state.running.startedAt)) / 1000;

describe.skipIf(!hasControllerManager).concurrent("up", () => {
  const plane = useControlPlane({ controllerManager: true, audit: false });

  test("a Pod with no probe must run for 10 s, but only before the rollout first succeeds", async (context) => {
    const pipeline = await startPipeline(plane, context);
    const { kubelet, condition, namespace } = pipeline;
    const commit = await pipeline.push([deployment(namespace, "web", { replicas: 1 })]);
    await condition.until("Succeeded", { commit });
    expect(secondsRunning(kubelet.pods("web")[0])).toBeGreaterThanOrEqual(10);

    // The restarted container crashes after 9 s, and so on. It never lasts for 10.
    kubelet.images["app:1"] = { crashAfter: 90_000 };
    kubelet.crash(kubelet.pods("web")[0]);
    await condition.until("InProgress", { commit });
    await condition.until("Succeeded", { commit });
  });

  test("a Pod with no probe that runs for 2 s each time never succeeds", async (context) => {
    const pipeline = await startPipeline(plane, context, { images: { "app:1": { crashAfter: 20_000, exitCode: 3 } } });
    const commit = await pipeline.push([deployment(pipeline.namespace, "web", { replicas: 1 })]);
    expectExit(await pipeline.wait(commit), 2, CRASH_LOOP);
    expect(await pipeline.condition.reasons()).not.toContain("Succeeded");
  });

  test("a Pod that has crashed must run for `--fail-after`", async (context) => {
    const images = { "app:1": ({ starts }) => (starts ? {} : { crashAfter: 2000 }) };
    const pipeline = await startPipeline(plane, context, { images, flags: ["--fail-after", "6s"] });
    const commit = await pipeline.push([deployment(pipeline.namespace, "web", { container: PROBED, replicas: 1 })]);
    await pipeline.condition.until("Succeeded", { commit });
    const [pod] = pipeline.kubelet.pods("web");
    expect(restartsOf(pod)).toBe(1);
    expect(secondsRunning(pod)).toBeGreaterThanOrEqual(6);
  });

  test.for([["--fail-after", "0"], ["--kstatus-only"]])("with %s, ready is enough", async (flags, context) => {
    const pipeline = await startPipeline(plane, context, { controller: false, flags });
    const { kubelet, namespace } = pipeline;
    // It crashes every 9 s, so it never lasts for 10.
    kubelet.images["app:1"] = { crashAfter: 90_000 };
    expectExit(await pipeline.wait(await pipeline.push([deployment(namespace, "web", { replicas: 1 })])), 0);
  });

  test("a StatefulSet must last its minReadySeconds", async (context) => {
    const pipeline = await startPipeline(plane, context);
    const { kubelet, condition, namespace } = pipeline;
    const options = { container: PROBED, replicas: 1, spec: { minReadySeconds: 5 } };
    await condition.until("Succeeded", { commit: await pipeline.push([statefulSet(namespace, "database", options)]) });
    expect(secondsRunning(kubelet.pods("database")[0])).toBeGreaterThanOrEqual(5);
  });

  test("a paused Deployment is Current until its template changes, and then the message names the pause", async (context) => {
    const pipeline = await startPipeline(plane, context);
    const { condition, namespace } = pipeline;
    const web = (image: string, paused: boolean) =>
      deployment(namespace, "web", { image, container: PROBED, spec: { paused } });
    await condition.until("Succeeded", { commit: await pipeline.push([web("app:1", false)]) });

    const commit = await pipeline.push([web("app:1", true)]);
    await plane.api.waitFor(web("app:1", true), ({ status }) =>
      status.conditions.some(({ reason }) => reason === "DeploymentPaused"),
    );
    await pipeline.resync([web("app:1", true)]);
    await condition.until("Succeeded", { commit });

    const changed = await pipeline.push([web("app:2", true)]);
    await condition.until("InProgress", { commit: changed, message: /paused/i });
    expect(await condition.reasons(changed)).not.toContain("Succeeded");
  });
});
