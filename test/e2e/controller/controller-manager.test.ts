// With the real workload controllers. There is no kubelet, so the test still says how each Pod fares.
import { describe, expect, test } from "vitest";
import { deployment, job, optionalProgram, poll, resource, setHealth, sha, statefulSet } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { Scenario } from "./scenario.ts";

const program = await optionalProgram("kube-controller-manager");

describe.skipIf(!program).concurrent("beside kube-controller-manager", () => {
  const plane = useControlPlane({ controllerManager: true });

  const podsOf = (namespace, image, count) =>
    poll(`${count} Pods of ${image}`, async () => {
      const pods = (await plane.api.list("v1", "Pod", namespace)).filter(
        ({ spec }) => spec.containers[0].image === image,
      );
      return pods.length >= count && pods;
    });

  async function apply({ reconciler }: Scenario, commit, objects) {
    await reconciler.begin(commit, objects);
    await reconciler.finish();
  }

  test("a Deployment goes True, then False as its Pods become ready", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { condition, web, namespace } = scenario;
    await apply(scenario, sha(1), [web]);
    const [first, second] = await podsOf(namespace, "app:1", 2);
    await setHealth(plane.api, first, "ready");
    expect(await condition.until("InProgress", { message: /1\/2/ })).toMatchObject({ status: "True" });
    await setHealth(plane.api, second, "ready");
    expect(await condition.until("Succeeded")).toMatchObject({ status: "False", commit: sha(1) });
    expect((await condition.reasons()).filter((reason) => reason !== "Pending")).toEqual(["InProgress", "Succeeded"]);
  });

  test("the cause comes from a Pod of the new revision, never of the old", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { condition, namespace } = scenario;
    const web = (image) => deployment(namespace, "web", { image, replicas: 1 });
    await apply(scenario, sha(1), [web("app:1")]);
    const [old] = await podsOf(namespace, "app:1", 1);
    await setHealth(plane.api, old, "failed");
    await condition.until("InProgress", { message: new RegExp(`${old.metadata.name} CrashLoopBackOff.*3`) });

    await apply(scenario, sha(2), [web("app:2")]);
    const [pod] = await podsOf(namespace, "app:2", 1);
    const state = { waiting: { reason: "ImagePullBackOff", message: "app:2 not found" } };
    const containerStatuses = [{ name: "app", image: "app:2", imageID: "", ready: false, restartCount: 0, state }];
    await plane.api.setStatus(pod, { phase: "Pending", containerStatuses });
    const { message } = await condition.until("InProgress", { commit: sha(2), message: /ImagePullBackOff/ });
    expect(message).toContain(`${pod.metadata.name} ImagePullBackOff: app:2 not found`);
    expect(message).not.toContain(old.metadata.name);
  });

  test("a quota that refuses the Pods is the cause", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const hard = { pods: "0" };
    const quota = await plane.api.create(
      resource("v1", "ResourceQuota", scenario.namespace, "none", { spec: { hard } }),
    );
    await plane.api.setStatus(quota, { hard, used: hard });
    await apply(scenario, sha(1), [scenario.web]);
    expect((await scenario.condition.until("InProgress", { message: /exceeded quota/ })).status).toBe("True");
  });

  test("without the right to read Pods, the message only lacks the cause", async (context) => {
    const user = plane.users.withNoRights();
    const apiGroups = ["configsync.gke.io", "kpt.dev", "apiextensions.k8s.io", "apps"];
    await plane.grant(user, [{ apiGroups, resources: ["*"], verbs: ["get", "list", "watch", "patch"] }]);
    const scenario = await Scenario.start(plane, context, { user });
    const { condition, namespace } = scenario;
    await apply(scenario, sha(1), [deployment(namespace, "web", { replicas: 1 })]);
    const [pod] = await podsOf(namespace, "app:1", 1);
    await setHealth(plane.api, pod, "failed");
    await poll(
      "a refused read",
      async () => (await plane.audit.requests({ user: user.name, resource: "pods", code: 403 }))[0],
    );
    const { message } = await condition.until("InProgress", { message: /\/web.*0\/1/ });
    expect(message).not.toMatch(/forbidden|CrashLoop/i);
    await setHealth(plane.api, pod, "ready");
    await condition.until("Succeeded");
    expect(await condition.reasons()).not.toContain("Unobservable");
  });

  test("a crash-looping StatefulSet ends TimedOut with its cause, and a restart changes nothing", async (context) => {
    const scenario = await Scenario.start(plane, context, { flags: ["--deadline", "5s"] });
    const { condition, namespace } = scenario;
    await apply(scenario, sha(1), [statefulSet(namespace, "database", { replicas: 1 })]);
    const [pod] = await podsOf(namespace, "app:1", 1);
    await setHealth(plane.api, pod, "failed");
    const timedOut = await condition.until("TimedOut", {
      message: /StatefulSet \S+\/database.*database-0 CrashLoopBackOff/,
    });
    expect(timedOut).toMatchObject({ status: "False", commit: sha(1) });

    await scenario.stabilizer.idle();
    const since = await plane.audit.mark();
    await scenario.restart();
    await poll(
      "the cause to be read again",
      async () => (await plane.audit.requests({ user: scenario.user.name, resource: "pods", since }))[0],
    );
    await scenario.stabilizer.idle();
    expect(await scenario.writes({ since })).toEqual([]);
    await setHealth(plane.api, pod, "ready");
    await condition.until("Succeeded");
    expect((await condition.reasons()).slice(-2)).toEqual(["TimedOut", "Succeeded"]);
  });

  test("a Job that its TTL removes the moment it completes is no failure", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { condition, namespace } = scenario;
    const migration = job(namespace, "migration", { spec: { ttlSecondsAfterFinished: 0 } });
    await apply(scenario, sha(1), [migration]);
    await condition.until("InProgress");
    const [pod] = await podsOf(namespace, "app:1", 1);
    await plane.api.setStatus(pod, { phase: "Succeeded" });
    await plane.api.waitForDeletion(migration);
    await condition.until("Succeeded");
    await scenario.stabilizer.idle();
    expect(await condition.reasons()).not.toContain("Failed");
  });
});
