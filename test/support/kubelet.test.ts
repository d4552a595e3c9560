// The tests of early failure are only as good as the stand-in's likeness to the real kubelet.
import { describe, expect, test, type TestContext } from "vitest";
import { configMap, daemonSet, deployment, isPodReady, job, Kubelet, optionalProgram, pod } from "./index.ts";
import { poll, PROBED, secret, type KubeletOptions, type WorkloadOptions } from "./index.ts";
import { useControlPlane } from "./vitest.ts";

const program = await optionalProgram("kube-controller-manager");

/** Such as `waiting CrashLoopBackOff 2`, which ends with the restart count. */
function describeContainer({ state, restartCount }: any) {
  const [name, { reason }] = Object.entries<any>(state)[0];
  return [name, reason, restartCount].filter((part) => part !== undefined).join(" ");
}

describe.skipIf(!program).concurrent("the stand-in kubelet", () => {
  const plane = useControlPlane({ controllerManager: true, crds: "none", audit: false });

  async function start({ onTestFinished }: TestContext, options: Partial<KubeletOptions> = {}) {
    const namespace = await plane.namespace();
    const kubelet = await Kubelet.start(plane.api, { namespace, timeScale: 0.05, ...options });
    onTestFinished(() => kubelet.stop());

    async function run(workload: WorkloadOptions = {}) {
      const object = pod(namespace, "web", workload);
      const history = await plane.api.watch(object);
      await plane.api.create(object);
      const statuses = (field = "containerStatuses") => history.versions.flatMap(({ status }) => status[field] ?? []);
      const states = (field?: string) => [...new Set(statuses(field).map(describeContainer))];
      const shows = (state: string, field?: string) =>
        history.changed.until(
          () => statuses(field).find((status) => describeContainer(status) === state),
          () => `${state}. Seen: ${states(field)}`,
        );
      return { history, states, shows };
    }
    const event = (check: (event: any) => boolean) =>
      poll("an Event", async () => (await plane.api.list("v1", "Event", namespace)).find(check));
    return { namespace, kubelet, run, event };
  }

  test("restarts a crashed container at once, and then backs off for twice as long each time", async (context) => {
    const { run } = await start(context, { images: { "app:1": { crashAfter: 2000, outOfMemory: true } } });
    const { history, states, shows } = await run();
    const { state, lastState } = await shows("waiting CrashLoopBackOff 3");
    expect(state.waiting.message).toMatch(/^back-off 2s restarting failed container=app pod=web_/);
    expect(lastState.terminated).toMatchObject({ exitCode: 137, reason: "OOMKilled" });
    expect(states().slice(0, 4)).toEqual([
      "waiting ContainerCreating 0",
      "running 0",
      "terminated OOMKilled 0",
      "running 1",
    ]);
    expect(history.versions.some(isPodReady)).toBe(true);
    expect(history.latest.status.phase).toBe("Running");
  });

  test.for([true, false])("ImagePullBackOff follows ErrImagePull (repeating it: %s)", async (repeats, context) => {
    const images = { "app:1": { pullError: "absent" } } as const;
    const { run, event } = await start(context, { images, backOffRepeatsPullError: repeats });
    const { shows } = await run();
    expect((await shows("waiting ErrImagePull 0")).state.waiting.message).toMatch(/app:1: not found$/);
    expect((await shows("waiting ImagePullBackOff 0")).state.waiting.message.includes("not found")).toBe(repeats);
    expect(await event(({ message }) => message.includes("not found"))).toMatchObject({ reason: "Failed" });
  });

  test("refuses a misnamed image", async (context) => {
    const { shows } = await (await start(context)).run({ image: "App:1" });
    expect((await shows("waiting InvalidImageName 0")).state.waiting.message).toContain("App:1");
  });

  test("waits for a node, then for a volume, and then for a Secret", async (context) => {
    const { namespace, kubelet, run, event } = await start(context);
    const { history, states, shows } = await run({
      container: { envFrom: [{ secretRef: { name: "token" } }], ...PROBED },
      podSpec: { nodeSelector: { pool: "large" }, volumes: [{ name: "files", configMap: { name: "files" } }] },
    });
    await history.until(({ status }) => status.conditions?.[0].reason === "Unschedulable");
    kubelet.addNode({ pool: "large" });
    const { message } = await event(({ reason, count }) => reason === "FailedMount" && count > 1);
    expect(message).toBe('MountVolume.SetUp failed for volume "files" : configmap "files" not found');
    await history.catchUp();
    expect(states()).toEqual(["waiting ContainerCreating 0"]);

    await plane.api.create(configMap(namespace, "files"));
    expect((await shows("waiting CreateContainerConfigError 0")).state.waiting.message).toBe(
      'secret "token" not found',
    );
    await plane.api.create(secret(namespace, "token"));
    await history.until(isPodReady);
  });

  test("starts the main container only after the sidecar has started and the init container has completed", async (context) => {
    const { run } = await start(context, {
      images: { "setup:1": ({ starts }) => (starts ? {} : { crashAfter: 2000 }) },
    });
    const initContainers = [
      { name: "proxy", image: "proxy:1", restartPolicy: "Always" },
      { name: "setup", image: "setup:1" },
    ];
    const { history, shows } = await run({ podSpec: { initContainers } });
    await shows("terminated Error 0", "initContainerStatuses");
    const { status } = await history.until(isPodReady);
    expect(status.initContainerStatuses.map(describeContainer)).toEqual(["running 0", "terminated Completed 1"]);
    const crashed = history.versions.find(({ status }) => status.initContainerStatuses?.[1].state.terminated).status;
    expect([crashed.phase, describeContainer(crashed.containerStatuses[0])]).toEqual([
      "Pending",
      "waiting PodInitializing 0",
    ]);
  });

  test("lets the real controllers roll out, replace an evicted Pod and complete a Job", async (context) => {
    const { namespace, kubelet } = await start(context);
    const web = (image: string) => deployment(namespace, "web", { image, container: PROBED });
    const [agent, migration] = [daemonSet(namespace, "agent"), job(namespace, "migration")];
    for (const object of [web("app:1"), agent, migration]) await plane.api.apply(object);
    await plane.api.waitFor(agent, ({ status }) => status.numberAvailable === 2);
    await plane.api.waitFor(migration, ({ status }) => status.completionTime);

    await plane.api.apply(web("app:2"));
    const updated = () =>
      kubelet.pods("web").filter((pod) => isPodReady(pod) && pod.spec.containers[0].image === "app:2");
    await kubelet.until(() => updated().length === 2 && kubelet.pods("web").length === 2);
    kubelet.evict(updated()[0]);
    await kubelet.until(() => updated().length === 2 && kubelet.pods("web").length === 3);
    expect(kubelet.pods("web").map(({ status }) => status.reason)).toContain("Evicted");
  });
});
