// Argo Rollouts and Flagger. The tests write what their controllers would, and the real ones make the Pods.
import { beforeAll, describe, expect, test, type TestContext } from "vitest";
import { configMap, crd, installCrd, merge, nextSecond, now, replicaSet, resource } from "../../support/index.ts";
import type { KubeObject } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { CRASH_LOOP, expectExit, hasControllerManager, outlastFailAfter, startPipeline, web } from "./fixture.ts";
import type { Pipeline } from "./pipeline.ts";

describe.skipIf(!hasControllerManager).concurrent("progressive delivery", () => {
  const plane = useControlPlane({ controllerManager: true, audit: false });

  beforeAll(async () => {
    await installCrd(plane.api, crd("argoproj.io", "Rollout", { version: "v1alpha1" }));
    const names = { plural: "canaries" };
    const canaries = { metadata: { name: "canaries.flagger.app" }, spec: { names } };
    await installCrd(plane.api, merge(crd("flagger.app", "Canary", { version: "v1beta1" }), canaries));
  });

  describe("an Argo Rollout", () => {
    /** Pushes a Rollout, and starts the ReplicaSet of its revision. Those of earlier revisions keep running. */
    async function pushRollout(pipeline: Pipeline, image: string) {
      const { namespace } = pipeline;
      const { spec } = web(namespace, image);
      const rollout = resource("argoproj.io/v1alpha1", "Rollout", namespace, "web", { spec });
      const commit = await pipeline.push([rollout]);

      const { apiVersion, kind, metadata } = await plane.api.get(rollout);
      const currentPodHash = image.replace(":", "");
      const labels = { "rollouts-pod-template-hash": currentPodHash };
      const ownerReferences = [{ apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true }];
      await plane.api.apply(
        replicaSet(namespace, `web-${currentPodHash}`, {
          metadata: { labels, ownerReferences },
          spec: merge(spec, {
            selector: { matchLabels: { ...spec.selector.matchLabels, ...labels } },
            template: { metadata: { labels } },
          }),
        }),
      );
      const report = (phase: string, readyReplicas: number) =>
        plane.api.setStatus(rollout, {
          phase,
          currentPodHash,
          readyReplicas,
          observedGeneration: `${metadata.generation}`,
        });
      await report("Progressing", 0);
      return { commit, report };
    }

    test.for([true, false])(
      "is judged by the Pods of its current revision (controller: %s)",
      async (controller, context) => {
        const pipeline = await startPipeline(plane, context, { controller });
        await pushRollout(pipeline, "app:1");
        expectExit(await pipeline.wait((await pushRollout(pipeline, "crashes:1")).commit), 2, CRASH_LOOP);
      },
    );

    test("is not failed by those of an earlier one", async (context) => {
      const pipeline = await startPipeline(plane, context);
      await pipeline.condition.until("Failed", { commit: (await pushRollout(pipeline, "crashes:1")).commit });
      const { commit, report } = await pushRollout(pipeline, "app:1");
      await outlastFailAfter(pipeline);
      await report("Healthy", 1);
      await pipeline.condition.until("Succeeded", { commit });
      expect(await pipeline.reasons(commit)).toEqual(["InProgress", "Succeeded"]);
    });
  });

  describe.for([
    { verdict: "live", controller: false },
    { verdict: "published", controller: true },
  ])("a Deployment that Flagger manages, with a $verdict verdict,", ({ controller }) => {
    /** Flagger keeps its target at no replicas between analyses, so a new template looks rolled out at once. */
    async function startFlagger(context: TestContext) {
      const pipeline = await startPipeline(plane, context, { controller });
      const { namespace } = pipeline;
      const targetRef = { apiVersion: "apps/v1", kind: "Deployment", name: "web" };
      const canary = resource("flagger.app/v1beta1", "Canary", namespace, "web", { spec: { targetRef } });
      let lastPromotedSpec: string;
      let promoted = { status: "", lastTransitionTime: "" };

      /** The image stands for Flagger's hash of the template. */
      async function report(phase: string, lastAppliedSpec: string) {
        const status = { Initialized: "True", Succeeded: "True", Failed: "False" }[phase] ?? "Unknown";
        if (status === "True") lastPromotedSpec = lastAppliedSpec;
        if (status !== promoted.status) promoted = { status, lastTransitionTime: now() };
        const conditions = [{ type: "Promoted", reason: phase, message: `Canary analysis: ${phase}`, ...promoted }];
        await plane.api.setStatus(canary, {
          phase,
          lastAppliedSpec,
          lastPromotedSpec,
          conditions,
          lastTransitionTime: now(),
        });
      }

      async function push(image: string, ...others: KubeObject[]) {
        await nextSecond();
        const commit = await pipeline.push([web(namespace, image, { replicas: 0 }), canary, ...others]);
        await pipeline.condition.history.until(({ status }) => status.lastSyncedCommit === commit);
        return commit;
      }

      const first = await push("app:1");
      await report("Initialized", "app:1");
      expectExit(await pipeline.wait(first), 0);
      return { pipeline, push, report };
    }

    /** Long enough for a `wait` that takes the last release's verdict to exit with it. */
    const BRIEFLY = { timeoutSeconds: 5 };

    test("does not get the last release's success", async (context) => {
      const { pipeline, push, report } = await startFlagger(context);
      const commit = await push("app:2");
      expectExit(await pipeline.wait(commit, BRIEFLY), 4);
      await report("Progressing", "app:2");
      await report("Failed", "app:2");
      expectExit(await pipeline.wait(commit), 2, /rolled back/);
      expect(await pipeline.reasons(commit)).not.toContain("Succeeded");
    });

    test("does not get the last release's failure", async (context) => {
      const { pipeline, push, report } = await startFlagger(context);
      await push("app:2");
      await report("Progressing", "app:2");
      await report("Failed", "app:2");

      const commit = await push("app:3");
      const exit = pipeline.wait(commit);
      // A failed Canary records the new hash first, and leaves its phase in a second write.
      await report("Failed", "app:3");
      expectExit(await pipeline.wait(commit, BRIEFLY), 4);
      await report("Progressing", "app:3");
      await report("Succeeded", "app:3");
      expectExit(await exit, 0);
      expect(await pipeline.reasons(commit)).not.toContain("Failed");
    });

    test("is done with no analysis if the commit leaves its template alone", async (context) => {
      const { pipeline, push } = await startFlagger(context);
      expectExit(await pipeline.wait(await push("app:1", configMap(pipeline.namespace, "settings"))), 0);
    });

    // A live `wait` that starts after the apply finds nothing on the Deployment that dates a return to an old template.
    test.runIf(controller)(
      "is done after a revert to the promoted template, which Flagger does not analyse",
      async (context) => {
        const { pipeline, push, report } = await startFlagger(context);
        await push("app:2");
        await report("Progressing", "app:2");
        await report("Failed", "app:2");

        const commit = await push("app:1");
        await report("Failed", "app:1");
        expectExit(await pipeline.wait(commit), 0);
      },
    );
  });
});
