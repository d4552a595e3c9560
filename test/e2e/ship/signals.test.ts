// Events, metrics and probes.
import { describe, expect, test } from "vitest";
import {
  ApiProxy,
  configMap,
  freePort,
  poll,
  Reconciler,
  runCli,
  secret,
  setHealth,
  sha,
  spawnCli,
} from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { Scenario } from "../controller/scenario.ts";
import { addressOf, DOCUMENTED, eventsOf, scrape, SERVING } from "./observing.ts";

const plane = useControlPlane();
const flags = [SERVING];

/** Pending, InProgress, Succeeded, Failed and Succeeded again, all in one commit. */
async function regressAndRecover({ reconciler, condition, web, settings }: Scenario) {
  await condition.until("Pending");
  await reconciler.begin(sha(1), [web, settings]);
  await condition.until("InProgress");
  await setHealth(plane.api, web, "ready");
  await reconciler.finish();
  await condition.until("Succeeded");
  await setHealth(plane.api, web, "failed");
  await condition.until("Failed");
  await setHealth(plane.api, web, "ready");
  await condition.until("Succeeded");
}

describe.concurrent("Events", () => {
  test("one for each change of reason, and none for a restart", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { namespace, reconciler, condition } = scenario;
    await regressAndRecover(scenario);
    await eventsOf(plane, namespace, 5);
    await scenario.restart();
    await scenario.settle();
    await reconciler.failFetch();
    await condition.until("Blocked");

    const events = await eventsOf(plane, namespace, 6);
    expect(events.map(({ type, reason }) => `${type} ${reason}`)).toEqual([
      "Normal Pending",
      "Normal InProgress",
      "Normal Succeeded",
      "Warning Failed",
      "Normal Succeeded",
      "Warning Blocked",
    ]);
    const { uid } = (await plane.api.get(reconciler.sync)).metadata;
    expect(events[3]).toMatchObject({
      involvedObject: { kind: "RepoSync", uid },
      message: expect.stringMatching(`^Commit ${sha(1)}: .*Deployment ${namespace}/web`),
    });
  });

  test("none for a condition that someone else wrote", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { namespace, reconciler, condition } = scenario;
    await regressAndRecover(scenario);
    await eventsOf(plane, namespace, 5);
    const { conditions } = (await plane.api.get(reconciler.sync)).status;
    const path = `/status/conditions/${conditions.findIndex(({ type }) => type === "Stabilizing")}/reason`;
    await plane.api.patch(reconciler.sync, [{ op: "replace", path, value: "TimedOut" }], { subresource: "status" });
    expect(await condition.reasons()).toContain("TimedOut");
    await condition.until("Succeeded");
    await reconciler.failFetch();
    await condition.until("Blocked");

    const events = await eventsOf(plane, namespace, 7);
    // The repair is our own change of the reason, so it is announced.
    expect(events.slice(5).map(({ reason }) => reason)).toEqual(["Succeeded", "Blocked"]);
  });
});

describe.concurrent("metrics", () => {
  test("follow a sync's life, name no commit or object, and go away with it", async (context) => {
    const scenario = await Scenario.start(plane, context, { flags });
    const { namespace, reconciler, stabilizer } = scenario;
    await regressAndRecover(scenario);
    const sync = { sync_kind: "RepoSync", sync_namespace: namespace, sync_name: "repo-sync" };
    const metrics = await scrape(stabilizer, (metrics) => metrics.sum("sync_reason", { ...sync, reason: "Succeeded" }));
    const group = { group_namespace: namespace, group_name: "repo-sync" };
    const expected = [
      ["sync_reason", {}, 1],
      ["sync_objects", sync, 2],
      ["sync_objects", { status: "Current" }, 2],
      ["regressions_total", sync, 1],
      ["time_to_succeeded_seconds_count", { sync_kind: "RepoSync" }, 1],
      ["time_to_succeeded_seconds_count", { sync_kind: "RootSync" }, 0],
      ["groups", {}, 1],
      ["group_objects", group, 2],
      ["group_current_objects", group, 2],
      ["group_namespaces", group, 1],
      ["group_readiness_error", group, 0],
      ["watches", { watch: "Deployment.apps", watch_namespace: namespace, state: "live" }, 1],
      ["leader", {}, 1],
    ] as const;
    expect(expected.map(([name, labels]) => [name, labels, metrics.sum(name, labels)])).toEqual(expected);
    expect(metrics.sum("time_to_succeeded_seconds_sum")).toBeGreaterThan(0);
    const values = metrics.samples.flatMap(({ labels }) => Object.values(labels));
    expect(values.filter((value) => /web|settings/.test(value) || value.includes(sha(1).slice(0, 7)))).toEqual([]);

    expect(metrics.families).toEqual(DOCUMENTED.filter((family) => !family.startsWith("stabilizer_notification")));

    await plane.api.delete(reconciler.sync);
    await plane.api.delete(reconciler.group);
    const after = await scrape(stabilizer, (metrics) => metrics.sum("groups") === 0 && !metrics.sum("sync_reason"));
    expect(after.text).not.toMatch(/repo-sync|Deployment/);
  });

  test("count requests and writes as the server does", async (context) => {
    const scenario = await Scenario.start(plane, context, { flags, proxied: true });
    const { reconciler, condition, stabilizer, proxy, web } = scenario;
    await scenario.succeed(sha(1));
    const release = proxy.hold(({ method, url }) => method === "PATCH" && url.includes("/reposyncs/"));
    await setHealth(plane.api, web, "failed");
    await proxy.until(() => proxy.held.length > 0);
    await scrape(stabilizer, (metrics) => metrics.sum("passes_running") === 1 && metrics.sum("queue_depth") === 0);
    await plane.api.patch(reconciler.sync, { metadata: { labels: { overtaken: "yes" } } });
    release();
    await condition.until("Failed");

    // A write may be under way at any one moment, so both sides are read until they agree.
    const metrics = await poll("the counts to agree with the audit log", async () => {
      const metrics = await scrape(stabilizer);
      const requests = await plane.audit.requests({ user: scenario.user.name });
      const patches = (code) => requests.filter((request) => request.verb === "patch" && request.code === code).length;
      const agree =
        metrics.sum("api_requests_total") === requests.length &&
        metrics.sum("api_requests_total", { method: "PATCH", code: "409" }) === patches(409) &&
        metrics.sum("writes_total", { outcome: "made" }) === patches(200) &&
        metrics.sum("writes_total", { outcome: "conflicted" }) === patches(409);
      return agree && metrics;
    });
    expect(metrics.sum("writes_total", { kind: "RepoSync", outcome: "conflicted" })).toBeGreaterThan(0);
    expect(metrics.sum("writes_total", { outcome: "skipped" })).toBeGreaterThan(0);
    expect(metrics.sum("pass_duration_seconds_count")).toBe(metrics.sum("writes_total"));
  });

  test("show the queue behind a slow write", async (context) => {
    const options = { flags: [...flags, "--max-concurrent-reconciles=1"], proxied: true };
    const { namespace, proxy, stabilizer, condition } = await Scenario.start(plane, context, options);
    await condition.until("Pending");
    const release = proxy.hold(({ method }) => method === "PATCH");
    for (const name of ["a", "b", "c"]) await Reconciler.create(plane.api, { namespace, name });
    const metrics = await scrape(stabilizer, (metrics) => metrics.sum("queue_depth")! >= 2 && proxy.held.length > 0);
    expect(metrics.sum("passes_running")).toBe(1);
    release();
    await scrape(stabilizer, (metrics) => metrics.sum("queue_depth") === 0);
  });

  test("show a blind watch and a refused write, while the probes stay up", async (context) => {
    const user = plane.users.withNoRights();
    const apiGroups = ["configsync.gke.io", "kpt.dev", "apiextensions.k8s.io"];
    await plane.grant(user, [{ apiGroups, resources: ["*"], verbs: ["list", "watch"] }]);
    const { namespace, reconciler, stabilizer } = await Scenario.start(plane, context, { flags, user });
    await reconciler.commit(sha(1), [secret(namespace, "key")]);
    const blind = { watch: "Secret", state: "blind" };
    const metrics = await scrape(
      stabilizer,
      (metrics) => metrics.sum("watches", blind) && metrics.sum("writes_total", { outcome: "failed" }),
    );
    expect(metrics.sum("sync_objects", { status: "Unknown" })).toBe(1);
    expect(metrics.sum("api_requests_total", { method: "GET", code: "403" })).toBeGreaterThan(0);
    expect((await fetch(`http://${await addressOf(stabilizer)}/readyz`)).status).toBe(200);
  });
});

describe.concurrent("the port and the flags", () => {
  test("is live at once, and ready when the objects have been listed", async ({ onTestFinished }) => {
    const namespace = await plane.namespace();
    await (await Reconciler.create(plane.api, { namespace })).commit(sha(1), [configMap(namespace, "settings")]);
    const proxy = await ApiProxy.start(plane);
    const releases = ["reposyncs", "configmaps"].map((plural) => proxy.hold(({ url }) => url.includes(`/${plural}?`)));
    const address = `127.0.0.1:${await freePort()}`;
    const kubeconfig = plane.kubeconfig({ server: proxy.server });
    const own = ["run", "--kubeconfig", kubeconfig, "--namespace", namespace, "--metrics-address", address];
    const stabilizer = spawnCli(own);
    onTestFinished(async () => void (await stabilizer.stop("SIGKILL").finally(() => proxy.stop())));
    const status = async (path, method = "GET") => (await fetch(`http://${address}${path}`, { method })).status;

    for (const [index, plural] of ["reposyncs", "configmaps"].entries()) {
      await proxy.until(() => proxy.held.some(({ url }) => url.includes(`/${plural}?`)));
      expect([await status("/healthz"), await status("/readyz"), await status("/metrics")]).toEqual([200, 503, 200]);
      releases[index]();
    }
    await poll("readiness", async () => (await status("/readyz?verbose")) === 200);
    expect([await status("/"), await status("/metrics", "POST")]).toEqual([404, 405]);
    expect(await runCli(own)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^.*in use.*--metrics-address\n$/),
    });
  });

  test.for([
    ["--metrics-address=8080", /HOST:PORT/],
    ["--metrics-address=:65536", /HOST:PORT/],
    ["--leader-elect-namespace=shop", /add --leader-elect/],
    ["--selector=a in b", /not a requirement/],
  ] as const)("%s is refused in one line", async ([flag, cause]) => {
    const { code, stderr } = await runCli(["run", "--kubeconfig", plane.kubeconfig(), flag]);
    expect([code, stderr.trimEnd().split("\n")]).toEqual([1, [expect.stringMatching(cause)]]);
  });
});
