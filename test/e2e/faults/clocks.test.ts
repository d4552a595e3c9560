// Our machine's clock is wrong, or is stepped. Only lower bounds on time are asserted, which a busy machine cannot break.
import { fileURLToPath } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { configMap, crd, deployment, installCrd, Reconciler, resource } from "../../support/index.ts";
import { runCli, setHealth, sha, startStabilizer } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { eventsOf } from "../ship/observing.ts";

const plane = useControlPlane();
const HOUR = 3_600_000;
const PRELOAD = fileURLToPath(new URL("../../support/wrong-clock.cjs", import.meta.url));

beforeAll(() => installCrd(plane.api, crd("example.com", "Widget")));

const machine = (skew: number, step = 0) => ({
  nodeFlags: ["--require", PRELOAD],
  env: { CLOCK_SKEW_MS: String(skew), CLOCK_STEP_MS: String(step) },
});

async function scene({ onTestFinished }) {
  const namespace = await plane.namespace();
  const reconciler = await Reconciler.create(plane.api, { namespace });
  const condition = await reconciler.record();
  onTestFinished(() => condition.stop());
  const target = ["--kubeconfig", plane.kubeconfig({ user: plane.users.withAllRights() }), "--namespace", namespace];
  const run = async (clock: ReturnType<typeof machine>, ...flags: string[]) => {
    const stabilizer = await startStabilizer([...target, ...flags], clock);
    onTestFinished(() => void stabilizer.stop("SIGKILL"));
    const step = async () => {
      stabilizer.process.kill("SIGUSR2");
      await stabilizer.waitForLog("clock stepped");
    };
    return { stabilizer, step };
  };
  return { namespace, reconciler, condition, target, run };
}

describe.concurrent("with a clock that is wrong", () => {
  test("40 s fast, a new custom resource with no status still gets its 30 s", async (context) => {
    const { namespace, reconciler, condition, run } = await scene(context);
    await run(machine(40_000));
    const start = Date.now();
    await reconciler.commit(sha(1), [resource("example.com/v1", "Widget", namespace, "new", { spec: {} })]);
    await condition.until("Succeeded");
    expect(Date.now() - start).toBeGreaterThan(28_000);
  });

  test.for([HOUR, -HOUR])("by %i ms, the times that are stored and shown are the server's", async (skew, context) => {
    const { namespace, reconciler, condition, target, run } = await scene(context);
    const start = Date.now();
    await run(machine(skew), "--leader-elect", "--leader-elect-namespace", namespace);
    await reconciler.commit(sha(1), [deployment(namespace, "web")], { ready: false });
    const { lastUpdateTime, message } = await condition.until("InProgress");
    const { stdout } = await runCli(["status", ...target], machine(skew));
    const times = [
      lastUpdateTime,
      /since ([^\s,\]]+)/.exec(message)![1],
      (await plane.api.list("coordination.k8s.io/v1", "Lease", namespace))[0].spec.renewTime,
      (await eventsOf(plane, namespace, 1))[0].lastTimestamp,
    ];
    expect(times.filter((time) => !(Math.abs(Date.parse(time) - start) < HOUR / 4))).toEqual([]);
    expect(stdout).toMatch(/verdict.*, (\d+s|\dm) ago/);
  });

  test("a hand-over from a slow replica does not time a rollout out", async (context) => {
    const { namespace, reconciler, condition, run } = await scene(context);
    const slow = await run(machine(-HOUR), "--deadline", "30m");
    const web = deployment(namespace, "web");
    await reconciler.commit(sha(1), [web], { ready: false });
    await condition.until("InProgress");
    await slow.stabilizer.stop();
    const { stabilizer } = await run(machine(0), "--deadline", "30m");
    await stabilizer.idle();
    await setHealth(plane.api, web, "ready");
    await condition.until("Succeeded");
    expect(await condition.reasons()).not.toContain("TimedOut");
  });
});

describe.concurrent("when the clock is stepped", () => {
  test("forward, a soak still takes its time", async (context) => {
    const { namespace, reconciler, condition, run } = await scene(context);
    const { step } = await run(machine(0, HOUR), "--soak", "15s");
    const start = Date.now();
    await reconciler.commit(sha(1), [configMap(namespace, "settings")]);
    await condition.until("InProgress", { message: /soaking/ });
    await step();
    await plane.api.patch(reconciler.sync, { metadata: { labels: { wake: "up" } } });
    await condition.until("Succeeded");
    expect(Date.now() - start).toBeGreaterThan(15_000);
  });

  test("back, writes go on", async (context) => {
    const { namespace, reconciler, condition, run } = await scene(context);
    const { step } = await run(machine(0, -HOUR), "--leader-elect", "--leader-elect-namespace", namespace);
    const web = deployment(namespace, "web");
    await reconciler.commit(sha(1), [web], { ready: false });
    await condition.until("InProgress");
    await step();
    await setHealth(plane.api, web, "ready");
    expect(await condition.until("Succeeded")).toMatchObject({ commit: sha(1) });
  });
});
