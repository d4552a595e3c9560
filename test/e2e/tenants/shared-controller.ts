// One controller for several tenants, each with a namespace and a RepoSync. It watches every namespace.
import type { TestContext } from "vitest";
import { Reconciler, sha, startStabilizer } from "../../support/index.ts";
import type { ControlPlane, KubeObject, KubeconfigOptions } from "../../support/index.ts";

export const readiness = (status: string) => ({ conditions: [{ type: "Ready", status, reason: "Test" }] });

export type Tenant = Awaited<ReturnType<ReturnType<typeof sharedController>["addTenant"]>>;

export function sharedController(
  plane: ControlPlane,
  { onTestFinished }: TestContext,
  user = plane.users.withAllRights(),
) {
  const labels = { controller: user.name };
  return {
    user,

    async addTenant(prefix = "tenant") {
      const namespace = await plane.namespace(prefix);
      const reconciler = await Reconciler.create(plane.api, { namespace, sync: { metadata: { labels } } });
      const condition = await reconciler.record();
      onTestFinished(() => condition.stop());
      return {
        ...{ namespace, reconciler, condition },

        /** Records a commit of these objects, and applies none of them. */
        async list(commit: number, objects: KubeObject[]) {
          await reconciler.startCommit(sha(commit));
          await reconciler.resetInventory(objects);
          await reconciler.finishInventory();
          await reconciler.finishSync();
        },

        /** Lands a commit of one custom resource, with this status of its Ready condition. */
        async commit(commit: number, object: KubeObject, ready = "True") {
          await reconciler.begin(sha(commit), [object]);
          await plane.api.setStatus(object, readiness(ready));
          await reconciler.finish();
        },
      };
    },

    async start({ flags = [], ...options }: KubeconfigOptions & { flags?: string[] } = {}) {
      const kubeconfig = plane.kubeconfig({ user, ...options });
      const selector = `controller=${user.name}`;
      const stabilizer = await startStabilizer(["--kubeconfig", kubeconfig, "--selector", selector, ...flags]);
      onTestFinished(async () => void (await stabilizer.stop("SIGKILL")));
      return stabilizer;
    },
  };
}
