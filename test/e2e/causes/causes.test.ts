// Where a cause is looked for. There is no kubelet, so the test says how each Pod fares.
import { describe, expect, test } from "vitest";
import {
  deployment,
  job,
  optionalProgram,
  pod,
  Reconciler,
  resource,
  runCli,
  setHealth,
  sha,
  statefulSet,
} from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";

describe
  .runIf(await optionalProgram("kube-controller-manager"))
  .concurrent("the cause, with the real controllers", () => {
    const controllerManager = ["deployment", "replicaset", "statefulset", "job", "resourcequota", "serviceaccount"];
    const plane = useControlPlane({ audit: false, controllerManager });

    async function apply(object) {
      const reconciler = await Reconciler.create(plane.api, { namespace: object.metadata.namespace });
      await reconciler.begin(sha(1), [object]);
      await reconciler.finish();
      return object;
    }

    /** What `status` says about the namespace's one object. */
    async function messageIn(namespace) {
      const { stdout } = await runCli(["status", "--kubeconfig", plane.kubeconfig(), "-n", namespace, "-o", "json"]);
      return JSON.parse(stdout).clusters[0].syncs[0].resources[0].message;
    }

    async function namespaceWithoutPods() {
      const namespace = await plane.namespace();
      const quota = await plane.api.create(
        resource("v1", "ResourceQuota", namespace, "none", { spec: { hard: { pods: "0" } } }),
      );
      await plane.api.waitFor(quota, ({ status }) => status?.used);
      return namespace;
    }

    test("is a quota that the ReplicaSet has met", async () => {
      const namespace = await namespaceWithoutPods();
      const web = await apply(deployment(namespace, "web"));
      await plane.api.waitFor(web, ({ status }) =>
        status?.conditions?.some(({ message }) => message.includes("exceeded quota")),
      );
      expect(await messageIn(namespace)).toMatch(
        /; replicaset web-\w+ FailedCreate: exceeded quota: none, requested: pods=1, limited: pods=0$/,
      );
    });

    test.for([statefulSet, job])("is a quota that only an Event tells of: %o", async (build) => {
      const namespace = await namespaceWithoutPods();
      const events = await plane.api.watch({ apiVersion: "v1", kind: "Event", metadata: { namespace } });
      await apply(build(namespace, "db"));
      await events.until(({ reason }) => reason === "FailedCreate");
      expect(await messageIn(namespace)).toMatch(
        /; FailedCreate: exceeded quota: none, requested: pods=1, limited: pods=0$/,
      );
    });

    test("comes from a StatefulSet's own Pod, not from a stranger with its labels", async () => {
      const namespace = await plane.namespace();
      const db = await apply(statefulSet(namespace, "db", { replicas: 1 }));
      await plane.api.waitFor(db, ({ status }) => status?.replicas === 1);
      const [own] = await plane.api.list("v1", "Pod", namespace);
      const ownerReferences = [{ apiVersion: "v1", kind: "Other", name: "other", uid: "1", controller: true }];
      const stranger = pod(namespace, "a", { metadata: { labels: own.metadata.labels, ownerReferences } });
      await setHealth(plane.api, await plane.api.create(stranger), "failed");
      expect(await messageIn(namespace)).toBe("0/1 ready");
      await setHealth(plane.api, own, "failed");
      expect(await messageIn(namespace)).toMatch(/^0\/1 ready; pod db-0 CrashLoopBackOff/);
    });
  });
