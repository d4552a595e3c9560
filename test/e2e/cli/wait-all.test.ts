// `wait` for every sync that matches.
import { randomUUID } from "node:crypto";
import { describe, expect, onTestFinished, test } from "vitest";
import { deployment, freePort, Reconciler, setHealth, sha, startStabilizer } from "../../support/index.ts";
import { temporaryFolder, type CliOptions } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { tenant } from "./fleet.ts";
import { env, git, repository } from "./repository.ts";
import { contexts, ORIGINS, proxyTo, READ_SYNCS, start } from "./scene.ts";

const plane = useControlPlane();

const short = (label: number) => sha(label).slice(0, 7);
const wait = (flags: string[], options?: CliOptions) =>
  start(["wait", "--kubeconfig", plane.kubeconfig(), ...flags], options);

/** Syncs in namespaces of their own, under a label that no other test has. */
async function team(...reasons: string[]) {
  const labels = { team: randomUUID() };
  const tenants = [];
  for (const reason of reasons) tenants.push(await tenant(plane, reason, { labels }));
  return { labels, tenants, selector: ["-l", `team=${labels.team}`] };
}

describe.each(ORIGINS)("%s", (origin) => {
  test("twelve syncs share one watch of each kind, and one failure fails the wait", async () => {
    const labels = { team: randomUUID() };
    const selector = `team=${labels.team}`;
    if (origin === "published") {
      const controller = await startStabilizer(["--kubeconfig", plane.kubeconfig(), "--selector", selector]);
      onTestFinished(() => void controller.stop());
    }
    const syncs = await Promise.all(
      Array.from({ length: 12 }, async () => {
        const namespace = await plane.namespace();
        const reconciler = await Reconciler.create(plane.api, { namespace, sync: { metadata: { labels } } });
        const web = deployment(namespace, "web");
        await reconciler.commit(sha(1), [web]);
        if (origin === "published") {
          await plane.api.waitFor(reconciler.sync, (s) =>
            s.status.conditions.some((c: any) => c.reason === "Succeeded"),
          );
        }
        return { namespace, reconciler, web };
      }),
    );
    const user = plane.users.withAllRights();
    const waiting = wait(["-l", selector, "--commit", short(2), "--kubeconfig", plane.kubeconfig({ user })]);
    await waiting.waitForOutput(new RegExp(`12 syncs: 12 Waiting .* the sync is at ${short(1)}`));

    const [bad, ...good] = syncs;
    await bad!.reconciler.commit(sha(2), [bad!.web], { ready: false });
    await setHealth(plane.api, bad!.web, "failed");
    await waiting.waitForOutput(new RegExp(`\\] +Failed: RepoSync ${bad!.namespace}/repo-sync`));
    waiting.assertRunning();
    await Promise.all(good.map(({ reconciler, web }) => reconciler.commit(sha(2), [web])));

    const { code, stdout } = await waiting.waitForExit();
    expect(stdout.match(/^\S.*?(?=, after)/gm)).toEqual([
      `Failed: RepoSync ${bad!.namespace}/repo-sync at ${short(2)}`,
      "Failed: 12 syncs",
    ]);
    expect(stdout).toMatch(/Deployment \S+\n +progress deadline exceeded/);
    expect(stdout).toMatch(new RegExp(`: 1 Failed, 11 Succeeded\n {2}11 Succeeded at ${short(2)}: .* and 6 more\n$`));
    expect(code).toBe(2);
    const watches = await plane.audit.requests({ user: user.name, verb: "watch" });
    const ofSyncs = watches.map(({ resource }) => resource).filter((each) => /syncs|groups/.test(each!));
    expect(ofSyncs.sort()).toEqual(["reposyncs", "resourcegroups", "rootsyncs"]);
    expect(await plane.audit.writes({ user: user.name })).toEqual([]);
  });
});

test("JSON has each sync's exit code, and one with no answer is no success", async () => {
  const { tenants, selector } = await team("Succeeded", "InProgress");
  const { code, stdout } = await wait([...selector, "--commit", sha(1), "--timeout", "8s", "-o", "json"]).waitForExit();
  const [{ error, syncs }] = JSON.parse(stdout).clusters;
  expect(Object.fromEntries(syncs.map((sync: any) => [sync.namespace, sync.exitCode]))).toEqual({
    [tenants[0]!.namespace]: 0,
    [tenants[1]!.namespace]: 4,
  });
  expect([code, error]).toEqual([4, null]);
});

test("--all goes by namespace and name, and without --commit warns once", async () => {
  const namespace = await plane.namespace();
  const good = await tenant(plane, "Succeeded", { namespace, name: "good" });
  await good.land(sha(2), "Succeeded");
  await tenant(plane, "Failed", { namespace, name: "bad" });
  const both = await wait(["--all", "-n", namespace]).waitForExit();
  expect(both).toMatchObject({ code: 2, stdout: expect.stringContaining(`1 Succeeded at ${short(2)}: ${good.key}`) });
  expect(both.stderr.match(/^warning: .*/gm)).toEqual([expect.stringContaining("each sync's newest commit")]);
  expect((await wait(["good", "--all"]).waitForExit()).code).toBe(0);
});

test("a tenant's --all is its context's namespace, and says so", async () => {
  const { namespace } = await tenant(plane, "Succeeded");
  const user = plane.users.withNoRights();
  await plane.grant(user, READ_SYNCS, namespace);
  expect(await wait(["--all", "--kubeconfig", plane.kubeconfig({ user, namespace })]).waitForExit()).toMatchObject({
    code: 0,
    stderr: expect.stringContaining(`waiting only in namespace ${namespace}`),
  });
});

test("a refusal that passes does not narrow the wait to the context's namespace", async () => {
  const { tenants, selector } = await team("Succeeded", "Failed");
  const proxy = await proxyTo(plane);
  proxy.on({ verb: "list", resource: "reposyncs" }, (first) => first.refuse(403, "Forbidden"), 1);
  const kubeconfig = plane.kubeconfig({ server: proxy.server, namespace: tenants[0]!.namespace });
  expect((await wait([...selector, "--kubeconfig", kubeconfig]).waitForExit()).code).toBe(2);
});

describe("while it waits", () => {
  test("a sync that appears is awaited too, and one that goes is not", async () => {
    const { labels, tenants, selector } = await team("InProgress", "InProgress");
    const waiting = wait([...selector, "--commit", sha(1)]);
    await waiting.waitForOutput(/2 syncs: 2 InProgress/);
    const late = await tenant(plane, undefined, { labels: {} });
    await late.publish("InProgress");
    await plane.api.patch(late.reconciler.sync, { metadata: { labels } });
    await plane.api.delete(tenants[0]!.reconciler.sync);
    await tenants[1]!.publish("Succeeded");
    await waiting.waitForOutput(/2 syncs: 1 InProgress, 1 Succeeded/);
    await late.publish("Succeeded");
    const { code, stdout, stderr } = await waiting.waitForExit();
    expect(stderr).toContain(`warning: RepoSync ${tenants[0]!.key} is gone, or no longer matches`);
    expect([code, stdout]).toEqual([0, expect.stringMatching(/^Succeeded: 2 syncs, after \S+: 2 Succeeded\n/)]);
  });

  test("it is an error if all of them go", async () => {
    const { tenants, selector } = await team("InProgress");
    const waiting = wait([...selector, "--commit", sha(1)]);
    await waiting.waitForOutput(/1 InProgress/);
    await plane.api.delete(tenants[0]!.reconciler.sync);
    expect(await waiting.waitForExit()).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("error: every sync"),
    });
  });

  test("a new sync counts, however late its watch is", async () => {
    const { labels, tenants, selector } = await team("Succeeded");
    const root = await tenant(plane, "InProgress", { namespace: "config-management-system", name: "late", labels });
    const proxy = await proxyTo(plane);
    const waiting = wait([...selector, "--commit", sha(1), "--kubeconfig", plane.kubeconfig({ server: proxy.server })]);
    await waiting.waitForOutput(/1 InProgress, 1 Succeeded/);
    await proxy.watchOf("reposyncs");
    proxy.hold(({ isWatch, url }) => isWatch && url.includes("reposyncs"));
    await tenant(plane, "Failed", { namespace: tenants[0]!.namespace, name: "child", labels });
    await root.publish("Succeeded");
    expect(await waiting.waitForExit()).toMatchObject({ code: 2, stdout: expect.stringContaining("/child at") });
  });

  test("results are no answer until the syncs have been listed again", async () => {
    const { tenants, selector } = await team("InProgress");
    const proxy = await proxyTo(plane);
    const kubeconfig = plane.kubeconfig({ server: proxy.server });
    const waiting = wait([...selector, "--commit", sha(1), "--timeout", "20s", "--kubeconfig", kubeconfig]);
    await waiting.waitForOutput(/1 InProgress/);
    proxy.on({ verb: "list", resource: "rootsyncs" }, (list) => list.refuse(500, "InternalError"));
    await tenants[0]!.publish("Succeeded");
    expect(await waiting.waitForExit()).toMatchObject({ code: 4, stdout: expect.stringContaining("listed again") });
  });

  test("a success is taken back if its commit fails, and kept if a later one does", async () => {
    const { tenants, selector } = await team("Succeeded", "Succeeded", "InProgress");
    const [relapsing, moving, slow] = tenants;
    const waiting = wait([...selector, "--commit", sha(1)]);
    await waiting.waitForOutput(/1 InProgress, 2 Succeeded/);
    await moving!.reconciler.startCommit(sha(2));
    await moving!.publish("Failed");
    await relapsing!.publish("Failed");
    await slow!.publish("Succeeded");
    const { code, stdout } = await waiting.waitForExit();
    expect(stdout).toMatch(new RegExp(`^Failed: RepoSync ${relapsing!.key} [^]*: 1 Failed, 2 Succeeded\n`));
    expect(code).toBe(2);
  });
});

test("matching nothing is an error at once, in each context", async () => {
  const { selector } = await team("Succeeded");
  expect(await wait(["-l", "team=nobody"]).waitForExit()).toMatchObject({
    ...{ code: 1, stdout: "" },
    stderr: "error: there is no sync with team=nobody to wait for\n",
  });
  const env = contexts(plane, { "prod-1": plane.server, "prod-2": `https://127.0.0.1:${await freePort()}` });
  const { code, stdout } = await start(["wait", ...selector, "--contexts", "prod-*,qa-*"], env).waitForExit();
  expect(stdout).toMatch(/^prod-2: error: cannot reach .*\n\nqa-\*: error: no context matches /);
  expect(stdout).toMatch(/\nError: 1 sync in 1 context, after \S+: 1 Succeeded; 2 contexts gave no result\n/);
  expect(code).toBe(1);
});

describe("--repo", () => {
  test("takes the syncs that read the checkout's repository, and never prints its password", async () => {
    const path = `acme/${randomUUID()}`;
    const [web, ssh] = [`https://git.example/${path}`, `git@git.example:${path}.git`];
    const ours = [await tenant(plane, "Succeeded", { repo: web }), await tenant(plane, "Succeeded", { repo: ssh })];
    const other = await tenant(plane, undefined, { repo: `${web}-other` });
    await other.reconciler.commit(sha(1), [deployment(other.namespace, "web")], { ready: false });
    const { checkout } = repository();
    git(checkout.cwd, "remote", "set-url", "origin", `https://ci:hunter2@git.example/${path}.git`);
    const user = plane.users.withAllRights();
    const flags = ["--repo", ".", "--kubeconfig", plane.kubeconfig({ user })];
    const { code, stdout } = await wait(flags, checkout).waitForExit();
    expect(stdout.match(/test-\d+\/repo-sync/g)?.sort()).toEqual(ours.map(({ key }) => key).sort());
    expect(code).toBe(0);
    expect(await plane.audit.requests({ user: user.name, resource: "deployments" })).toEqual([]);

    expect(await wait([...flags, "-n", other.namespace], checkout).waitForExit()).toMatchObject({
      code: 1,
      stderr: `error: no sync in namespace ${other.namespace} reads from ${web}.git; they read from ${web}-other\n`,
    });
  });

  test("needs a checkout with a remote for a dot", async () => {
    const refusal = async (cwd: string) => (await wait(["--repo", "."], { cwd, env }).waitForExit()).stderr;
    expect(await refusal(temporaryFolder())).toMatch(/^error: --repo \. needs a git checkout/);
    expect(await refusal(repository().origin)).toMatch(/^error: --repo \. needs a remote named origin/);
  });
});

test.each([
  [["-l", " "], /Expected a label selector/],
  [["--repo", ""], /Expected a value/],
  [["--all", "--only", "shop"], /cannot be used with/],
  [["-l", "a=b", "--ignore", "shop"], /cannot be used with/],
])("wait %j is refused in one line", async (flags, cause) => {
  const { code, stdout, stderr } = await wait(flags).waitForExit();
  expect(stderr).toMatch(cause);
  expect([code, stdout, stderr.split("\n").length]).toEqual([1, "", 2]);
});
