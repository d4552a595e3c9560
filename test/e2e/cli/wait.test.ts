import { readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";
import { describe, expect, onTestFinished, test } from "vitest";
import { runPods } from "../../../demo/pods.ts";
import { configMap, deployment, freePort, Reconciler, resourceGroup } from "../../support/index.ts";
import { job, setHealth, sha, statefulSet } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { contexts, firstSync, ORIGINS, publish, READ_SYNCS, proxyTo, scene, start } from "./scene.ts";

const plane = useControlPlane();

const short = (label: number) => sha(label).slice(0, 7);
const line = (word: string, label: number) => new RegExp(`${word}: RepoSync \\S+ at ${short(label)}`);
const awaiting = (present: number) => new RegExp(`the sync is at ${short(present)} .* is awaited`);

describe.each(ORIGINS)("%s", (origin) => {
  test("0 and 2: the last commit's ending does not end the wait, and nothing is written", async () => {
    const { namespace, reconciler, web, published, wait, user } = await scene(plane, origin);
    await reconciler.commit(sha(1), [web]);
    await published("Succeeded", sha(1));
    const second = wait(["--commit", short(2)]);
    await second.waitForOutput(awaiting(1));
    await reconciler.commit(sha(2), [web], { ready: false });
    await second.waitForOutput(line("InProgress", 2));
    const patient = wait(["--commit", sha(2), "--keep-waiting"]);
    await setHealth(plane.api, web, "failed");
    const failed = await second.waitForExit();
    expect(failed.stdout).toMatch(line("^Failed", 2));
    expect(failed.stdout).toMatch(new RegExp(`Deployment ${namespace}/web\n +.*deadline`, "i"));
    expect(failed.stdout).not.toContain("before this commit");
    expect(failed.code).toBe(2);

    await patient.waitForOutput(line("Failed", 2));
    const third = wait(["--commit", sha(3), "-o", "json"]);
    await third.waitForOutput(awaiting(2));
    await setHealth(plane.api, web, "ready");
    expect((await patient.waitForExit()).code).toBe(0);
    await reconciler.commit(sha(3), [web]);
    const succeeded = await third.waitForExit();
    expect(firstSync(succeeded)).toMatchObject({ origin, commit: sha(3), exitCode: 0 });
    expect(succeeded.code).toBe(0);
    expect(await plane.audit.writes({ user: user.name })).toEqual([]);
  });

  test("a fix is awaited past the failure that it mends, and an object that stays broken is marked", async () => {
    const { reconciler, web, published, wait } = await scene(plane, origin);
    await reconciler.commit(sha(1), [web], { ready: false });
    await setHealth(plane.api, web, "failed");
    await published("Failed", sha(1));
    const [second, third] = [wait(["--commit", sha(2)]), wait(["--commit", sha(3)])];
    await Promise.all([second.waitForOutput(awaiting(1)), third.waitForOutput(awaiting(1))]);
    await reconciler.begin(sha(2), [web]);
    await plane.api.setStatus(web, ({ metadata, status }) => ({
      ...status,
      observedGeneration: metadata.generation,
      conditions: status.conditions.map((failing: object) => ({
        ...failing,
        lastTransitionTime: "2020-01-01T00:00:00Z",
      })),
    }));
    await reconciler.finish();
    await second.waitForOutput(/InProgress: .*inherited a failure .*\(progress deadline exceeded\)\n/);
    expect(await second.waitForExit()).toMatchObject({ code: 2 });
    expect(second.stdout).toContain("(unhealthy before this commit)");
    await reconciler.commit(sha(3), [web]);
    expect(await third.waitForExit()).toMatchObject({ code: 0 });
  });

  test("2: the sync's deadline", async () => {
    const { namespace, reconciler, wait } = await scene(plane, origin);
    await reconciler.commit(sha(1), [statefulSet(namespace, "db")], { ready: false });
    await plane.api.patch(reconciler.sync, { metadata: { annotations: { "config-sync-stabilizer/deadline": "1s" } } });
    const { code, stdout } = await wait(["--commit", sha(1)]).waitForExit();
    expect(stdout).toMatch(/^TimedOut: [^]*not stable after 1s[^]*StatefulSet \S+\/db\n/);
    expect(code).toBe(2);
  });

  test("3: Blocked must last, and without a commit it counts for any", async () => {
    const { reconciler, web, wait } = await scene(plane, origin);
    await reconciler.startCommit(sha(1));
    await reconciler.failSource();
    const [patient, next] = [
      wait(["--commit", sha(1), "--blocked-for", "1h"]),
      wait(["--commit", sha(9), "--blocked-for", "0"]),
    ];
    const blocked = await wait(["--commit", sha(1), "--blocked-for", "1s"]).waitForExit();
    expect(blocked.stdout).toMatch(/^Blocked: [^]*KNV2010/);
    expect(blocked.code).toBe(3);

    await Promise.all([patient.waitForOutput(/Blocked: .*unless a retry heals it/), next.waitForOutput(awaiting(1))]);
    await reconciler.commit(sha(1), [web]);
    expect((await patient.waitForExit()).code).toBe(0);
    await reconciler.failFetch();
    expect(await next.waitForExit()).toMatchObject({ code: 3, stdout: expect.stringContaining("KNV2004") });

    await reconciler.commit(sha(2), [web]);
    await reconciler.observeSpec("Stalled", "the Secret git-creds is missing");
    const stalled = await wait(["--commit", sha(9), "--blocked-for", "0"]).waitForExit();
    expect(stalled).toMatchObject({ code: 3, stdout: expect.stringContaining("git-creds") });
  });

  test("4 and 5: a timeout says where the sync is, and an empty commit overtakes nothing", async () => {
    const { reconciler, web, published, wait } = await scene(plane, origin);
    await reconciler.commit(sha(1), [web], { ready: false });
    await published("InProgress", sha(1));
    const newest = wait(["--blocked-for", "1h"]);
    const late = await wait(["--commit", sha(7), "--timeout", "6s"]).waitForExit();
    expect(late.stdout).toMatch(
      new RegExp(`^No answer: .*\n +the sync is at ${short(1)} \\(SYNCED\\), and ${short(7)}`),
    );
    expect(late.code).toBe(4);

    await newest.waitForOutput(new RegExp(`warning: waiting for ${short(1)}, .* a push may not have arrived`));
    await reconciler.failFetch();
    await newest.waitForOutput(/Blocked: .*has no commit/);
    await reconciler.commit(sha(2), [web]);
    expect((await newest.waitForExit()).code).toBe(5);
    expect(newest.stdout).toMatch(new RegExp(`^Overtaken: .*\n +the sync moved on from ${short(1)} to ${short(2)}\n$`));
  });

  test("a commit may be queued for as long as the reconciler waits for another's objects", async () => {
    const { reconciler, web, wait } = await scene(plane, origin);
    await reconciler.begin(sha(1), [web]);
    const queued = (limit: string) =>
      new RegExp(`${short(2)} may be queued: .* objects of ${short(1)}, for up to ${limit} .*reconcileTimeout`);
    const waiting = wait(["--commit", sha(2)]);
    await waiting.waitForOutput(queued("5m"));
    await reconciler.changeSpec({ override: { reconcileTimeout: "1m30s" } });
    await reconciler.begin(sha(1), [web]);
    await waiting.waitForOutput(queued("1m30s"));
    await reconciler.finish();
    await waiting.waitForOutput(/\(SYNCED\), and \w+ is awaited\n/);
    const seen = waiting.stderr.length;
    await reconciler.begin(sha(2), [web]);
    await waiting.waitForOutput(line("InProgress", 2));
    expect(waiting.stderr.slice(seen)).not.toContain("queued");
  });

  test("it is said when every object is ready and the reconciler has not finished", async () => {
    const { reconciler, web, wait } = await scene(plane, origin);
    await reconciler.begin(sha(1), [web]);
    const waiting = wait(["--commit", sha(1)]);
    await waiting.waitForOutput(line("InProgress", 1));
    await setHealth(plane.api, web, "ready");
    await waiting.waitForOutput(/1\/1 ready; every object is ready.* reconciler has not finished/);
    await reconciler.finish();
    expect((await waiting.waitForExit()).code).toBe(0);
  });

  test("an unknown kind is named and awaited, and a fight is only a note", async () => {
    const { namespace, reconciler, web, wait, status } = await scene(plane, origin);
    const about = (code: string, group: string, kind: string) => ({
      code,
      errorMessage: `KNV${code}: as Config Sync words it`,
      errorResources: [{ namespace, name: "web", gvk: { group, version: "v1", kind } }],
    });
    await reconciler.startCommit(sha(1));
    await reconciler.updateSyncStatus(({ source }) => (source.errors = [about("1021", "example.com", "Widget")]));
    await reconciler.resetInventory([web]);
    await reconciler.applyObjects();
    await setHealth(plane.api, web, "ready");
    await reconciler.finishInventory();
    await reconciler.finishSync();
    const waiting = wait(["--commit", sha(1), "--blocked-for", "0"]);
    await waiting.waitForOutput(/(Pending|InProgress): .*1\/1 ready.*Widget\.example\.com/);
    expect(await status("--check")).toMatchObject({
      code: 4,
      stdout: expect.stringMatching(/ERROR[^]*KNV1021[^]*verdict [^]*Widget\.example\.com/),
    });

    await reconciler.begin(sha(1), [web]);
    await reconciler.finishInventory();
    await reconciler.finishSync([about("2005", "apps", "Deployment")]);
    const noted = { code: 0, stdout: expect.stringMatching(/Succeeded[^]*fighting another writer over Deployment/) };
    expect(await waiting.waitForExit()).toMatchObject(noted);
    expect(await status("--check")).toMatchObject(noted);
  });

  test("a shortened error keeps its reason", async () => {
    const { namespace, reconciler, wait, status } = await scene(plane, origin);
    await reconciler.commit(sha(1), [job(namespace, "migrate")]);
    await reconciler.commit(sha(2), [job(namespace, "migrate", { image: "app:2" })]);
    const { code, stdout, stderr } = await wait(["--commit", sha(2), "--blocked-for", "0"]).waitForExit();
    for (const output of [stdout, stderr]) expect(output).toMatch(/Invalid value: \S*{…}: field is immutable/);
    expect((await status()).stdout).toMatch(/ error +KNV2009: .*field is immutable\n/);
    expect(code).toBe(3);
  });

  test("a nested sync that waits for a dependency is InProgress, and one that cannot apply is Failed", async () => {
    const { reconciler, wait, namespace } = await scene(plane, origin);
    const nested = new Reconciler(plane.api, { namespace, name: "nested" });
    await reconciler.commit(sha(1), [nested.sync]);
    await nested.observeSpec();
    await nested.startCommit(sha(7));
    const skipped = "KNV2009: skipped apply of Service, shop/web: dependency apply reconcile timeout: shop_db_apps_Job";
    await nested.finishSync([{ code: "2009", errorMessage: skipped }]);
    const waiting = wait(["--commit", sha(1)]);
    await waiting.waitForOutput(/InProgress: .*\/nested: sync error: KNV2009: skipped apply/);
    await nested.finishSync([{ code: "2009", errorMessage: "KNV2009: failed to apply Service, shop/web: denied" }]);
    expect(await waiting.waitForExit()).toMatchObject({ code: 2, stdout: expect.stringContaining("denied") });
  });

  test("1: a branch in place of a commit", async () => {
    const { reconciler, wait } = await scene(plane, origin);
    await reconciler.commit(sha(1), []);
    const { code, stdout, stderr } = await wait(["--commit", "main"]).waitForExit();
    expect(stderr).toMatch(/^error: --commit main can never match/m);
    expect([code, stdout]).toEqual([1, ""]);
  });

  test("the last spec's Succeeded does not end a wait for the same commit", async () => {
    const { reconciler, web, published, wait, controller } = await scene(plane, origin);
    await reconciler.commit(sha(1), [web]);
    await published("Succeeded", sha(1));
    controller?.process.kill("SIGSTOP");
    await reconciler.changeSpec({ git: { dir: "other" } });
    await reconciler.observeSpec("Reconciling");
    const waiting = wait(["--commit", sha(1)]);
    await waiting
      .waitForOutput(origin === "live" ? line("Pending", 1) : /has not caught up/)
      .finally(() => controller?.process.kill("SIGCONT"));
    await reconciler.observeSpec();
    await reconciler.commit(sha(1), [web], { ready: false });
    await setHealth(plane.api, web, "failed");
    expect((await waiting.waitForExit()).code).toBe(2);
  });
});

test("a live ending names the cause, in both commands", async () => {
  const { reconciler, web, wait, status } = await scene(plane, "live");
  await reconciler.commit(sha(1), [web], { ready: false });
  await runPods(plane.api, web, "crash");
  await setHealth(plane.api, web, "failed");
  for (const { stdout } of [await wait([]).waitForExit(), await status()]) {
    expect(stdout).toMatch(/pod web-\S+ CrashLoopBackOff: .* exit code 3/);
  }
});

async function waitThroughProxy() {
  const { namespace, reconciler, web } = await scene(plane, "live");
  const proxy = await proxyTo(plane);
  await reconciler.commit(sha(1), [web], { ready: false });
  const kubeconfig = plane.kubeconfig({ server: proxy.server });
  const waiting = start(["wait", "repo-sync", "-n", namespace, "--kubeconfig", kubeconfig, "--commit", sha(1)]);
  await waiting.waitForOutput(line("InProgress", 1));
  return { reconciler, web, proxy, waiting };
}

test("a live ending waits for the sync to be read again", async () => {
  const { reconciler, web, proxy, waiting } = await waitThroughProxy();
  proxy.hold(({ isWatch, url }) => isWatch && url.includes("reposyncs"));
  await reconciler.startCommit(sha(2));
  await setHealth(plane.api, web, "ready");
  expect((await waiting.waitForExit()).code).toBe(5);
});

test("a live wait ends when the last thing that it lacks is the sync's own watch", async () => {
  const { web, proxy, waiting } = await waitThroughProxy();
  const watch = await proxy.watchOf("reposyncs");
  const mend = proxy.on({ verb: "watch", resource: "reposyncs" }, (next) => next.refuse(503, "ServiceUnavailable"));
  watch.end();
  await proxy.until(() => proxy.seen(({ code }) => code === 503).length > 1);
  await setHealth(plane.api, web, "ready");
  await waiting.waitForOutput(/confirming that the objects are up to date|cannot be watched/);
  mend();
  expect((await waiting.waitForExit()).code).toBe(0);
});

test("a condition that stays behind gives way to a live verdict", async () => {
  const { reconciler, web, wait } = await scene(plane, "live");
  await publish(reconciler, "Failed", sha(1), "0/1 ready [generation 1]");
  await reconciler.commit(sha(2), [web]);
  const { code, stdout, stderr } = await wait(["--commit", sha(2), "--fail-after", "5s"]).waitForExit();
  expect(stderr).toMatch(/--fail-after cannot change a published verdict[^]*has not caught up/);
  expect(stdout).toMatch(/^Succeeded: .*, judged live\n[^]*the controller may not be running/);
  expect(code).toBe(0);
});

test("--soak does not take a published Succeeded for an answer", async () => {
  const { reconciler, web, wait, status } = await scene(plane, "live");
  await reconciler.commit(sha(1), [web]);
  await publish(reconciler, "Succeeded", sha(1), "1/1 ready [generation 1]");
  const [short, long] = ["1s", "1h"].map((soak) => wait(["--commit", sha(1), "--soak", soak, "--grace", "0"]));
  expect(await short!.waitForExit()).toMatchObject({ code: 0, stdout: expect.stringContaining("judged live") });
  await long!.waitForOutput(/soaking for 1h/);
  await setHealth(plane.api, web, "failed");
  expect(await long!.waitForExit()).toMatchObject({ code: 2, stderr: expect.not.stringContaining("warning") });

  // Neither of these can soak.
  const unused = { code: 0, stderr: expect.stringContaining("--soak cannot change a published verdict") };
  expect(await wait(["--commit", sha(1), "--soak", "0"]).waitForExit()).toMatchObject(unused);
  expect(await status("--check", "--soak", "1h")).toMatchObject(unused);
});

test("--grace lets a dip pass that would restart the soak", async () => {
  const { reconciler, web, wait } = await scene(plane, "live");
  await reconciler.commit(sha(1), [web]);
  const waiting = wait(["--commit", sha(1), "--soak", "4s", "--grace", "1h"]);
  await waiting.waitForOutput(/soaking/);
  await setHealth(plane.api, web, "progressing");
  expect((await waiting.waitForExit()).code).toBe(0);
});

test("a sync that does not exist yet is awaited, and a group that an earlier one left is no answer", async () => {
  const namespace = await plane.namespace();
  await Reconciler.create(plane.api, { namespace, name: "shop" });
  const earlier = await Reconciler.create(plane.api, { namespace, name: "shops" });
  await earlier.commit(sha(1), []);
  await plane.api.delete(earlier.sync);
  const wait = (...flags: string[]) => start(["wait", "-n", namespace, "--kubeconfig", plane.kubeconfig(), ...flags]);
  const [waiting, mistyped] = [wait("shops"), wait("shpo", "--timeout", "6s", "-o", "json")];
  await waiting.waitForOutput(/there is no sync named shops/);
  expect(firstSync(await mistyped.waitForExit())).toMatchObject({ name: "shpo", stabilizing: null, exitCode: 4 });
  expect(mistyped.stderr).toMatch(/there is no sync named shpo .*; did you mean shop/);

  await (await Reconciler.create(plane.api, { namespace, name: "shops" })).commit(sha(2), []);
  expect(await waiting.waitForExit()).toMatchObject({ code: 0, stdout: expect.stringMatching(line("Succeeded", 2)) });
});

test("the default is root-sync, and a closed pipe does not change the exit code", async () => {
  const reconciler = await Reconciler.create(plane.api);
  await reconciler.startCommit(sha(1));
  const waiting = start(["wait", "--kubeconfig", plane.kubeconfig(), "--blocked-for", "0"]);
  await waiting.waitForOutput(/Pending: RootSync config-management-system\/root-sync/);
  waiting.process.stdout.destroy();
  waiting.process.stderr.destroy();
  await reconciler.failSource();
  expect((await waiting.waitForExit()).code).toBe(3);
});

test("a kpt group is awaited with no right to syncs", async () => {
  const namespace = await plane.namespace();
  const web = await plane.api.create(deployment(namespace, "web"));
  await plane.api.create(resourceGroup(namespace, "package", [web]));
  const user = plane.users.withNoRights();
  await plane.grant(
    user,
    [READ_SYNCS[1]!, { apiGroups: ["apps"], resources: ["deployments"], verbs: ["list", "watch"] }],
    namespace,
  );
  const waiting = start(["wait", "package", "-n", namespace, "--kubeconfig", plane.kubeconfig({ user })]);
  await waiting.waitForOutput(/InProgress: ResourceGroup /);
  await setHealth(plane.api, web, "ready");
  expect(await waiting.waitForExit()).toMatchObject({ code: 0, stdout: expect.stringContaining("1/1 ready") });
});

test("a missing permission is named with its verb and resource", async () => {
  const { namespace, reconciler } = await scene(plane, "live");
  await reconciler.commit(sha(1), [configMap(namespace, "settings")]);
  const user = plane.users.withNoRights();
  const wait = () => start(["wait", "repo-sync", "-n", namespace, "--kubeconfig", plane.kubeconfig({ user })]);
  const grant = (verb: string) =>
    plane.grant(
      user,
      READ_SYNCS.map((rule) => ({ ...rule, verbs: [verb] })),
      namespace,
    );
  expect(await wait().waitForExit()).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(
      /^error: forbidden to list reposyncs.configsync.gke.io, resourcegroups.kpt.dev in .*\n$/,
    ),
  });
  await grant("list");
  expect(await wait().waitForExit()).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/error: forbidden to watch re/),
  });
  await grant("watch");
  await wait().waitForOutput(/Unobservable: .*cannot list resource "configmaps"/);
});

test("with --contexts, a result is kept once reached, and one that is down costs a line", async () => {
  const { namespace, reconciler, web } = await scene(plane, "live");
  await reconciler.commit(sha(1), [web]);
  const [early, late] = [await proxyTo(plane), await proxyTo(plane)];
  const release = late.hold(() => true);
  const env = contexts(plane, {
    early: early.server,
    late: late.server,
    down: `https://127.0.0.1:${await freePort()}`,
  });
  const waiting = start(["wait", "repo-sync", "-n", namespace, "--contexts", "all", "--commit", sha(1)], env);
  await waiting.waitForOutput(/early: Succeeded/);
  await early.until(() => early.requests.every(({ ended }) => ended));
  await setHealth(plane.api, web, "failed");
  release();
  const { code, stdout } = await waiting.waitForExit();
  expect(stdout).toMatch(/^early: Succeeded: [^]*\nlate: Failed: [^]*\ndown: error: cannot reach the API server .*\n$/);
  expect(code).toBe(2);
});

test("a cluster's text stays text in the log and in the job summary", async () => {
  const { reconciler, wait } = await scene(plane, "live");
  await reconciler.startCommit(sha(1));
  await reconciler.failSource("KNV2010: \x1b[2J`` <img src=x> @all\n::error::forged\n# heading ##[error]old");
  const summary = plane.writeFile("summary.md", "An earlier step.");
  const flags = ["--commit", sha(1), "--blocked-for", "0"];
  const { stdout, stderr } = await wait(flags, { env: { GITHUB_STEP_SUMMARY: summary } }).waitForExit();
  expect(stdout + stderr).not.toMatch(/^\s*::|##\[|[^\n\P{Cc}]/mu);
  const [earlier, heading, , , , item, ...rest] = readFileSync(summary, "utf8").split("\n");
  expect([earlier, rest]).toEqual(["An earlier step.", [""]]);
  expect(heading).toMatch(/^### ❌ Blocked: `RepoSync [^`]+`$/);
  expect(item).toMatch(/^- ``` [^`]*`` <img src=x> @all ::error::forged # heading [^`]* ```$/);

  const unwritable = await wait(flags, { env: { GITHUB_STEP_SUMMARY: plane.folder } }).waitForExit();
  expect(unwritable).toMatchObject({ code: 3, stderr: expect.stringContaining("cannot add to GITHUB_STEP_SUMMARY") });
});

test.each([
  [["--commit", ""], /Expected a commit/],
  [["--commit", "242b57"], /7 or more/],
  [["--only", ""], /--only "" is not a namespace/],
  [["--timeout", "10"], /Expected a duration/],
  [["--comit", "242b572"], /Did you mean --commit/],
  [[], /no kubeconfig/],
])("wait %j is refused in one line", async (flags, cause) => {
  const { code, stdout, stderr } = await start(["wait", ...flags]).waitForExit();
  expect(stderr).toMatch(cause);
  expect([code, stdout, stderr.split("\n").length]).toEqual([1, "", 2]);
});

test("a server that is down at the start is tried again", async () => {
  const { namespace, reconciler } = await scene(plane, "live");
  await reconciler.commit(sha(1), []);
  const port = await freePort();
  const waiting = start(["wait", "repo-sync", "-n", namespace], contexts(plane, { late: `https://127.0.0.1:${port}` }));
  await waiting.waitForOutput(/cannot reach the API server/);
  const relay = createServer((socket) => pipeline(socket, connect(plane.port, "127.0.0.1"), socket, () => {}));
  onTestFinished(() => void relay.close());
  relay.listen(port, "127.0.0.1");
  expect((await waiting.waitForExit()).code).toBe(0);
});

test("a wait outlasts a server that goes down before a watch has opened, and refuses it as it comes up", async () => {
  const { namespace, reconciler, web } = await scene(plane, "live");
  await reconciler.commit(sha(1), [web], { ready: false });
  const proxy = await proxyTo(plane);
  const watch = { verb: "watch", resource: "resourcegroups" } as const;
  proxy.on(watch, (first) => first.refuse(503, "ServiceUnavailable"), 1);
  proxy.on(watch, (second) => second.refuse(403, "Forbidden"), 1);
  const waiting = start(["wait", "repo-sync", "-n", namespace], contexts(plane, { restarting: proxy.server }));
  await proxy.until(() => proxy.seen(watch).length > 1);
  await setHealth(plane.api, web, "ready");
  expect(await waiting.waitForExit()).toMatchObject({ code: 0 });
});

test("a wait outlasts a restart of the API server", async () => {
  const { reconciler, web, wait } = await scene(plane, "live");
  await reconciler.commit(sha(1), [web], { ready: false });
  const live = wait(["--commit", sha(1), "--live"]);
  await publish(reconciler, "InProgress", sha(1), "0/1 ready [generation 1]");
  const published = wait(["--commit", sha(1)]);
  await Promise.all([live, published].map((waiting) => waiting.waitForOutput(line("InProgress", 1))));
  await plane.stopApiServer();
  await Promise.all([live, published].map((waiting) => waiting.waitForOutput(/cannot reach the API server/)));
  await plane.startApiServer();
  await setHealth(plane.api, web, "ready");
  await publish(reconciler, "Succeeded", sha(1), "1/1 ready [generation 1]");
  for (const waiting of [live, published]) {
    const { code, stderr } = await waiting.waitForExit();
    expect(code, stderr).toBe(0);
  }
});
