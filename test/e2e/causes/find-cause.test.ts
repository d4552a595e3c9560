import { describe, expect, test } from "vitest";
import { findCause } from "../../../src/inventory/diagnosis/find-cause.ts";
import { workloadOf } from "../../../src/inventory/diagnosis/workload.ts";
import { deployment, job, optionalProgram, pod, resource, setHealth, statefulSet } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";

describe.runIf(await optionalProgram("kube-controller-manager"))("the cause, with the real controllers", () => {
  const controllerManager = ["deployment", "replicaset", "statefulset", "job", "resourcequota", "serviceaccount"];
  const plane = useControlPlane({ crds: "none", audit: false, controllerManager });

  async function causeOf(object) {
    return findCause(workloadOf(await plane.api.get(object))!, (path, query) =>
      plane.api.request("GET", `${path}?${new URLSearchParams(query)}`),
    );
  }

  async function podsOf({ metadata }) {
    return plane.api.list("v1", "Pod", metadata.namespace);
  }

  async function namespaceWithoutPods() {
    const namespace = await plane.namespace();
    const quota = await plane.api.create(
      resource("v1", "ResourceQuota", namespace, "none", { spec: { hard: { pods: "0" } } }),
    );
    await plane.api.waitFor(quota, ({ status }) => status?.used);
    return namespace;
  }

  test("comes from a Deployment's current revision alone", async () => {
    const web = await plane.api.create(deployment(await plane.namespace(), "web", { replicas: 1 }));
    await plane.api.waitFor(web, ({ status }) => status?.replicas === 1);
    const [old] = await podsOf(web);
    await setHealth(plane.api, old, "failed");
    expect(await causeOf(web)).toBe(
      `pod ${old.metadata.name} CrashLoopBackOff: container app stopped with exit code 3`,
    );

    await plane.api.update(web, ({ spec }) => (spec.template.spec.containers[0].image = "app:2"));
    await plane.api.waitFor(web, ({ status }) => status.observedGeneration === 2 && status.replicas === 2);
    expect(await causeOf(web)).toBeUndefined();

    const fresh = (await podsOf(web)).find(({ spec }) => spec.containers[0].image === "app:2")!;
    const state = { waiting: { reason: "ErrImagePull", message: "registry.example/library/app:2: not found" } };
    await plane.api.setStatus(fresh, { containerStatuses: [{ name: "app", image: "app:2", state }] });
    expect(await causeOf(web)).toBe(`pod ${fresh.metadata.name} ImagePullBackOff: app:2 not found`);
  });

  test("is a quota that the ReplicaSet has met", async () => {
    const web = await plane.api.create(deployment(await namespaceWithoutPods(), "web"));
    await plane.api.waitFor(web, ({ status }) =>
      status?.conditions?.some(({ message }) => message.includes("exceeded quota")),
    );
    expect(await causeOf(web)).toMatch(
      /^replicaset web-\w+ FailedCreate: exceeded quota: none, requested: pods=1, limited: pods=0$/,
    );
  });

  test("comes from a StatefulSet's own Pod, not from a stranger with its labels", async () => {
    const db = await plane.api.create(statefulSet(await plane.namespace(), "db", { replicas: 1 }));
    await plane.api.waitFor(db, ({ status }) => status?.replicas === 1);
    const [own] = await podsOf(db);
    const ownerReferences = [{ apiVersion: "v1", kind: "Other", name: "other", uid: "1", controller: true }];
    const stranger = pod(db.metadata.namespace!, "a", { metadata: { labels: own.metadata.labels, ownerReferences } });
    await setHealth(plane.api, await plane.api.create(stranger), "failed");
    expect(await causeOf(db)).toBeUndefined();
    await setHealth(plane.api, own, "failed");
    expect(await causeOf(db)).toMatch(/^pod db-0 CrashLoopBackOff/);
    expect(await causeOf(own)).toMatch(/^CrashLoopBackOff/);
  });

  test.for([statefulSet, job])("is a quota that only an Event tells of: %o", async (build) => {
    const namespace = await namespaceWithoutPods();
    const events = await plane.api.watch({ apiVersion: "v1", kind: "Event", metadata: { namespace } });
    const workload = await plane.api.create(build(namespace, "db"));
    await events.until(({ reason }) => reason === "FailedCreate");
    expect(await causeOf(workload)).toBe("FailedCreate: exceeded quota: none, requested: pods=1, limited: pods=0");
  });

  test("is a volume that the kubelet cannot mount, until the Pod has started", async () => {
    const web = await plane.api.create(deployment(await plane.namespace(), "web", { replicas: 1 }));
    await plane.api.waitFor(web, ({ status }) => status?.replicas === 1);
    const [only] = await podsOf(web);
    const { namespace, name, uid } = only.metadata;
    const message = 'MountVolume.SetUp failed for volume "tls" : secret "web-tls" not found';
    const involvedObject = { kind: "Pod", namespace, name, uid };
    await plane.api.create(
      resource("v1", "Event", namespace, "mount", { type: "Warning", reason: "FailedMount", message, involvedObject }),
    );
    expect(await causeOf(web)).toBe(`pod ${name} FailedMount: volume "tls": secret "web-tls" not found`);
    expect(await causeOf(only)).toBe('FailedMount: volume "tls": secret "web-tls" not found');

    await plane.api.setStatus(only, { containerStatuses: [{ name: "app", image: "app:1", state: { running: {} } }] });
    expect(await causeOf(web)).toBeUndefined();
  });

  test("comes from a Job's Pod", async () => {
    const migrate = await plane.api.create(job(await plane.namespace(), "migrate"));
    await plane.api.waitFor(migrate, ({ status }) => status?.active === 1);
    const [only] = await podsOf(migrate);
    const state = { waiting: { reason: "CreateContainerConfigError", message: 'configmap "schema" not found' } };
    await plane.api.setStatus(only, { containerStatuses: [{ name: "app", image: "app:1", state }] });
    expect(await causeOf(migrate)).toBe(
      `pod ${only.metadata.name} CreateContainerConfigError: configmap "schema" not found`,
    );
  });
});
