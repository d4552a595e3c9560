import { createServer, type AddressInfo } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import {
  configMap,
  crd,
  deployment,
  installCrd,
  now,
  Reconciler,
  resource,
  resourceGroup,
} from "../../support/index.ts";
import { runCli, setHealth, sha } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { contexts, firstSync, ORIGINS, publish, READ_SYNCS, scene } from "./scene.ts";

const plane = useControlPlane();

describe.each(ORIGINS)("%s", (origin) => {
  test("--check exits by the verdict, and nothing is written", async () => {
    const { namespace, reconciler, web, published, status, user } = await scene(plane, origin);
    const check = async (reason: string, commit: string, code: number) => {
      await published(reason, commit);
      const result = await status("--check", "-o", "json");
      expect(firstSync(result)).toMatchObject({ kind: "RepoSync", namespace, origin, commit, stabilizing: { reason } });
      expect(result.code).toBe(code);
    };
    await reconciler.commit(sha(1), [web]);
    await check("Succeeded", sha(1), 0);
    await reconciler.commit(sha(2), [web], { ready: false });
    await check("InProgress", sha(2), 4);
    await setHealth(plane.api, web, "failed");
    await check("Failed", sha(2), 2);

    const text = await status();
    expect(text.code).toBe(0);
    expect(text.stdout).toMatch(/source +https:\/\/git.example\/fleet@main\n +sync +SYNCED [0-9a-f]{7}, /);
    expect(text.stdout).toMatch(new RegExp(`Deployment ${namespace}/web .*Apply +Succeeded.*\n +.*deadline`, "i"));
    expect(text.stdout).not.toContain("\x1b");

    await reconciler.startCommit(sha(3));
    await reconciler.failSource();
    await check("Blocked", sha(3), 3);
    expect((await status()).stdout).toMatch(/ERROR [0-9a-f]{7}\n +error +KNV2010/);
    expect(await plane.audit.writes({ user: user.name })).toEqual([]);
  });
});

test("JSON and YAML have the documented shape", async () => {
  const { namespace, reconciler, web, status } = await scene(plane, "live");
  await reconciler.commit(sha(1), [web], { ready: false });
  const message = expect.stringContaining("1/2");
  const expected = {
    ...{ kind: "RepoSync", namespace, name: "repo-sync", commit: sha(1), sourceCommit: null, origin: "live" },
    ...{ stale: false, source: "https://git.example/fleet@main", state: "SYNCED", errors: [], lastGood: null },
    syncedAt: (await plane.api.get(reconciler.sync)).status.sync.lastUpdate,
    stabilizing: { status: "True", reason: "InProgress", message, commit: sha(1) },
    resources: [
      {
        ...{ group: "apps", kind: "Deployment", namespace, name: "web", status: "InProgress" },
        ...{ strategy: "Apply", actuation: "Succeeded", reconcile: "Pending", message, sourceHash: sha(1).slice(0, 7) },
      },
    ],
  };
  const document = { clusters: [{ context: "test", error: null, syncs: [expected] }] };
  expect(JSON.parse((await status("-o", "json")).stdout)).toEqual(document);
  expect(parse((await status("-o", "yaml")).stdout)).toEqual(document);
});

test("published verdicts cost four lists, and need no right to watch", async () => {
  const namespace = await plane.namespace();
  for (const name of ["a", "b", "c"]) {
    const reconciler = await Reconciler.create(plane.api, { namespace, name });
    await reconciler.commit(sha(1), [configMap(namespace, name)]);
    await publish(reconciler, name === "c" ? "Failed" : "Succeeded", sha(1), "as published [generation 1]");
  }
  const user = plane.users.withNoRights();
  await plane.grant(
    user,
    READ_SYNCS.map((rule) => ({ ...rule, verbs: ["list"] })),
    namespace,
  );
  const { code, stdout } = await runCli(["status", "--kubeconfig", plane.kubeconfig({ user }), "-n", namespace]);
  expect(code).toBe(0);
  expect(stdout.match(/(?<=RepoSync \S+\/)\w/g)).toEqual(["c", "a", "b"]);
  expect(stdout).not.toContain("[generation");
  expect(stdout).toMatch(/3 syncs: 1 Failed, 2 Succeeded\n$/);
  expect((await plane.audit.requests({ user: user.name })).map(({ verb }) => verb)).toEqual(Array(4).fill("list"));
});

test("healthy objects are listed only on request, and a pruned one reads as intended", async () => {
  const { namespace, reconciler, status } = await scene(plane, "live");
  const [kept, lost, pruned] = ["kept", "lost", "pruned"].map((name) => configMap(namespace, name));
  await reconciler.commit(sha(1), [kept!, lost!, pruned!]);
  await reconciler.begin(sha(2), [kept!, lost!]);
  await reconciler.finish({ pruned: {} });
  await plane.api.delete(lost!);
  expect((await status()).stdout.match(/ConfigMap \S+/g)).toEqual([`ConfigMap ${namespace}/lost`]);
  expect((await status("--resources=false")).stdout).not.toContain("/kept");
  for (const flag of ["--resources", "--resources=true"]) {
    const { stdout } = await status(flag);
    expect(stdout).toMatch(/lost +NotFound +Apply +Succeeded +Failed\n.*kept +Current/);
    expect(stdout).toMatch(/pruned +NotFound \(pruned\) +Delete +Succeeded +Succeeded/);
  }
});

test("a condition that is behind is stale, and after 30 s gives way to a live verdict", async () => {
  const { reconciler, web, status } = await scene(plane, "live");
  await reconciler.commit(sha(1), [web]);
  await publish(reconciler, "Succeeded", sha(1), "1/1 ready [generation 1]");
  await reconciler.commit(sha(2), [web], { ready: false });
  const arrivedAt = (time: string) =>
    reconciler.updateSyncStatus((status) => {
      for (const section of ["source", "rendering", "sync"]) status[section].lastUpdate = time;
      status.conditions.find(({ type }: any) => type === "Syncing").lastUpdateTime = time;
    });

  await arrivedAt("2999-01-01T00:00:00Z");
  const recent = await status("--check");
  expect(recent.stdout).toMatch(/stale \(Succeeded, about [0-9a-f]{7}\); the controller may not be running/);
  expect(recent.stdout).not.toContain("judged live");
  expect(recent.code).toBe(4);

  await arrivedAt("2020-01-01T00:00:00Z");
  expect(firstSync(await status("-o", "json"))).toMatchObject({
    ...{ origin: "live", stale: true },
    stabilizing: { reason: "InProgress", commit: sha(2) },
  });
});

test("--live, --rules and --kstatus-only judge here, and assumed objects are counted", async () => {
  const { namespace, reconciler, status } = await scene(plane, "live");
  await installCrd(plane.api, crd("status.example", "Widget"));
  const widget = (name: string) => resource("status.example/v1", "Widget", namespace, name);
  await reconciler.commit(sha(1), [widget("one")]);
  await plane.api.setStatus(widget("one"), { colour: "red", seenAt: now() });
  await publish(reconciler, "Succeeded", sha(1), "as published [generation 1]");
  expect((await status("--live")).stdout).toContain("1/1 ready (1 assumed)");

  const rule = { apiVersion: "status.example/v1", kind: "Widget", current: "false", failed: "status.colour == 'red'" };
  const rules = plane.writeFile("rules.yaml", JSON.stringify([rule]));
  expect(await status("--rules", rules, "--check")).toMatchObject({
    code: 0,
    stderr: "warning: --rules cannot change a published verdict; add --live\n",
  });
  expect((await status("--rules", rules, "--check", "--live")).code).toBe(2);

  await plane.api.setStatus(widget("one"), { phase: "Failed" });
  expect((await status("--check", "--live")).code).toBe(2);
  expect((await status("--check", "--live", "--kstatus-only")).code).toBe(0);
});

test("a kpt group is listed as a ResourceGroup", async () => {
  const namespace = await plane.namespace();
  const web = await plane.api.create(deployment(namespace, "web"));
  await setHealth(plane.api, web, "ready");
  await plane.api.create(resourceGroup(namespace, "package", [web]));
  const result = await runCli(["status", "--kubeconfig", plane.kubeconfig(), "-n", namespace, "-o", "json", "--check"]);
  expect(firstSync(result)).toMatchObject({ kind: "ResourceGroup", name: "package", commit: null, origin: "live" });
  expect(result.code).toBe(0);
});

test("a mistyped name suggests those that exist", async () => {
  const { status } = await scene(plane, "live");
  const { code, stdout, stderr } = await status("repo-snyc");
  expect(stderr).toMatch(/^error: there is no sync named repo-snyc in namespace \S+; did you mean repo-sync, .*\n$/);
  expect([code, stdout]).toEqual([1, ""]);
});

test("a missing permission is named, and a tenant gets the context's namespace", async () => {
  const { namespace, reconciler, web } = await scene(plane, "live");
  await reconciler.commit(sha(1), [web]);
  const user = plane.users.withNoRights();
  const status = (context = {}) => runCli(["status", "--kubeconfig", plane.kubeconfig({ user, ...context })]);
  await plane.grant(user, READ_SYNCS, namespace);
  const refused = await status();
  expect(refused.stderr).toMatch(/^error: forbidden to list rootsyncs.configsync.gke.io, .* --namespace .*\n$/);
  expect(refused.code).toBe(1);

  const confined = await status({ namespace });
  expect(confined.stderr).toContain(`showing only namespace ${namespace}`);
  expect(confined.stdout).toMatch(/Unobservable[^]*cannot list resource "deployments"/);
});

test("a context that hangs costs one line, and not the others' results", async () => {
  const { namespace, reconciler } = await scene(plane, "live");
  await reconciler.commit(sha(1), []);
  await publish(reconciler, "Succeeded", sha(1), "0/0 ready [generation 1]");
  const silent = createServer((socket) => socket.on("error", () => {}));
  await new Promise<void>((resolve) => silent.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void silent.close());
  const env = contexts(plane, {
    down: `https://127.0.0.1:${(silent.address() as AddressInfo).port}`,
    up: plane.server,
  });
  const { code, stdout } = await runCli(["status", "--contexts", "all", "-n", namespace, "--timeout", "8s"], env);
  expect(stdout).toMatch(/^down: error: .*\n\nup\n {2}RepoSync [^]*Succeeded/);
  expect(code).toBe(1);
});

test("control characters from the cluster never reach the output", async () => {
  const { reconciler, status } = await scene(plane, "live");
  const hostile = "KNV2010: \x1b[2J\x9b31m\u202egone\nerror: forged";
  await reconciler.startCommit(sha(1));
  await reconciler.failSource(hostile);
  for (const format of ["text", "json", "yaml"]) {
    const { stdout } = await status("-o", format);
    expect(stdout).toContain("gone");
    expect(stdout.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
    expect(stdout).not.toMatch(/^error: forged/m);
    if (format !== "text") expect(parse(stdout).clusters[0].syncs[0].errors).toEqual([hostile]);
  }
});

test("--poll follows by watches, and ends when its reader goes", async () => {
  const { reconciler, web, spawn, user } = await scene(plane, "live");
  await reconciler.commit(sha(1), [web]);
  const polling = spawn(["status", "--poll", "100ms", "--timeout", "80s"]);
  await polling.waitForOutput(/Succeeded \(Stabilizing=False\)/);
  const since = await plane.audit.mark();
  await setHealth(plane.api, web, "failed");
  await polling.waitForOutput(/Failed \(Stabilizing=False\)/);
  expect(await plane.audit.requests({ user: user.name, since, verb: "list", resource: "reposyncs" })).toEqual([]);

  polling.process.stdout.destroy();
  await setHealth(plane.api, web, "ready");
  expect(await polling.waitForExit()).toMatchObject({ code: 0, stderr: "" });
});
