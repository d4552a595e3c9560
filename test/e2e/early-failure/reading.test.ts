// How Pods are read, and what happens where they are not.
import { describe, expect, test } from "vitest";
import { claim, deployment, poll, PROBED, type Rule } from "../../support/index.ts";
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

const WITHOUT_PODS: Rule[] = [
  {
    apiGroups: ["configsync.gke.io", "kpt.dev", "apiextensions.k8s.io"],
    resources: ["*"],
    verbs: ["get", "list", "watch", "patch"],
  },
  { apiGroups: ["apps"], resources: ["deployments"], verbs: ["list", "watch"] },
];
/** What `rbac` of version 0.1.0 added for a Deployment. */
const LIST_ONLY: Rule[] = [
  { apiGroups: [""], resources: ["pods", "events"], verbs: ["list"] },
  { apiGroups: ["apps"], resources: ["replicasets"], verbs: ["list"] },
];

describe.skipIf(!hasControllerManager).concurrent("Pods", () => {
  const plane = useControlPlane({ controllerManager: true });

  async function userWith(rules: Rule[]) {
    const user = plane.users.withNoRights();
    await plane.grant(user, rules);
    return user;
  }

  test("are polled where the role has only `list`", async (context) => {
    const pipeline = await startPipeline(plane, context, { user: await userWith([...WITHOUT_PODS, ...LIST_ONLY]) });
    const { condition, namespace } = pipeline;
    const commit = await pipeline.push([web(namespace, "crashes:1")]);
    const [live, published] = await Promise.all([pipeline.wait(commit, { live: true }), pipeline.wait(commit)]);
    for (const exit of [live, published]) expectExit(exit, 2, CRASH_LOOP);
    await condition.until("Succeeded", { commit: await pipeline.push([web(namespace, "app:1")]) });
    expect(await condition.reasons()).not.toContain("Unobservable");
  });

  test("fail their workload beside a claim that the role may not read", async (context) => {
    const pipeline = await startPipeline(plane, context, { user: await userWith([...WITHOUT_PODS, ...LIST_ONLY]) });
    const { condition, namespace } = pipeline;
    const commit = await pipeline.push([web(namespace, "crashes:1"), claim(namespace, "data")]);
    expect((await condition.until("Failed", { commit })).message).toMatch(CRASH_LOOP);
  });

  /** The Deployment's own deadline is well past `--fail-after`, and is what must fail it. */
  const LATE_DEADLINE = { spec: { progressDeadlineSeconds: 12 } };

  test("that cannot be read leave the verdict to the workload's status", async (context) => {
    const pipeline = await startPipeline(plane, context, { user: await userWith(WITHOUT_PODS) });
    const { condition, namespace } = pipeline;
    await condition.until("Succeeded", { commit: await pipeline.push([web(namespace, "app:1", { container: {} })]) });
    const commit = await pipeline.push([web(namespace, "absent:1", LATE_DEADLINE)]);
    expect((await condition.until("Failed", { commit })).message).toMatch(/progress deadline exceeded/i);
    expect(await condition.reasons()).not.toContain("Unobservable");
  });

  test("fail nothing under `--kstatus-only`", async (context) => {
    const flags = ["--kstatus-only", "--fail-after", "3s"];
    const pipeline = await startPipeline(plane, context, { controller: false, flags });
    const commit = await pipeline.push([web(pipeline.namespace, "absent:1", LATE_DEADLINE)]);
    expectExit(await pipeline.wait(commit), 2, /progress deadline exceeded/i);
  });

  test("are watched only while a workload is changing or unwell", async (context) => {
    const pipeline = await startPipeline(plane, context);
    const { condition, namespace, user } = pipeline;
    const watches = () => plane.audit.openWatches({ user: user.name, resource: "pods" });
    await condition.until("Failed", { commit: await pipeline.push([web(namespace, "absent:1")]) });
    expect((await watches()).map((watch) => watch.namespace)).toEqual([namespace]);

    await condition.until("Succeeded", { commit: await pipeline.push([web(namespace, "app:1")]) });
    await poll("the watch of Pods to close", async () => (await watches()).length === 0);
  });

  test("of many workloads share one watch of their namespace, which a later workload joins", async (context) => {
    const pipeline = await startPipeline(plane, context, { images: { "never:1": { readyAfter: Infinity } } });
    const { condition, namespace, user } = pipeline;
    const watches = () => plane.audit.openWatches({ user: user.name, resource: "pods" });
    const others = (image: string) =>
      Array.from({ length: 8 }, (_, n) =>
        deployment(namespace, `other-${n}`, { image, replicas: 1, container: PROBED }),
      );
    await pipeline.push(others("never:1"));
    await poll("a watch of the namespace", async () =>
      (await watches()).some(({ uri }) => !/labelSelector=\w/.test(uri)),
    );

    const commit = await pipeline.push([...others("never:1"), web(namespace, "absent:1")]);
    await condition.until("Failed", { commit, message: /web: .*(ErrImagePull|ImagePullBackOff)/ });
    expect((await watches()).length).toBeLessThanOrEqual(5);

    await condition.until("Succeeded", { commit: await pipeline.push([...others("app:1"), web(namespace, "app:1")]) });
    await poll("the watches of Pods to close", async () => (await watches()).length === 0);
  });

  test("that are still stuck after a restart keep the stored Failed, with no write", async (context) => {
    const pipeline = await startPipeline(plane, context);
    const { condition, namespace, user } = pipeline;
    const objects = [web(namespace, "app:1", NEEDS_SECRET)];
    await pipeline.push(objects);
    // Ends the reconciler's wait, so that nothing holds a write back.
    await pipeline.resync(objects);
    await condition.until("Failed", { message: /secret "token" not found/ });

    await pipeline.controller.stop();
    const since = await plane.audit.mark();
    await pipeline.startController();
    await outlastFailAfter(pipeline);
    expect(await plane.audit.writes({ user: user.name, resource: "reposyncs", name: "repo-sync", since })).toEqual([]);
  });

  test("that crash-loop through a restart keep the stored Failed, even while they run", async (context) => {
    const pipeline = await startPipeline(plane, context, { images: { "app:1": { crashAfter: 2000 } } });
    const { kubelet, condition, namespace } = pipeline;
    await condition.until("Failed", { commit: await pipeline.push([web(namespace, "app:1")]) });
    await pipeline.controller.stop();
    kubelet.images["app:1"] = { crashAfter: 30_000 };
    const restarts = restartsOf(kubelet.pods("web")[0]);
    await kubelet.until(() => restartsOf(kubelet.pods("web")[0]) > restarts);

    await pipeline.startController();
    await outlastFailAfter(pipeline);
    expect(await pipeline.reasons()).toEqual(["InProgress", "Failed"]);
  });
});
