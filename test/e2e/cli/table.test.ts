// `status -o table`, and the flags that choose among many syncs.
import { expect, test } from "vitest";
import { configMap, deployment, freePort, resourceGroup, runCli, setHealth, sha } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { CRASH, tenant } from "./fleet.ts";
import { contexts, firstSync, ORIGINS, READ_SYNCS, scene, start } from "./scene.ts";

const plane = useControlPlane();

const SHORT = sha(1).slice(0, 7);
const status = (...flags: string[]) =>
  runCli(["status", "--timeout", "80s", "--kubeconfig", plane.kubeconfig(), ...flags]);
const cellsOf = (stdout: string) =>
  stdout
    .trimEnd()
    .split("\n")
    .map((line) => line.split(/ {2,}/));
const AGE = expect.stringMatching(/^\d+[sm]$/);

async function namespaceOf(reasons: Record<string, string | undefined>) {
  const namespace = await plane.namespace();
  const entries = Object.entries(reasons).map(
    async ([name, reason]) => [name, await tenant(plane, reason, { namespace, name, labels: { name } })] as const,
  );
  return { namespace, syncs: Object.fromEntries(await Promise.all(entries)) };
}

async function readerOfSyncs(namespace: string) {
  const user = plane.users.withNoRights();
  await plane.grant(user, [READ_SYNCS[0]!], namespace);
  return { user, where: ["--kubeconfig", plane.kubeconfig({ user }), "-n", namespace] };
}

test("a row for each sync, worst first, from the syncs alone", async () => {
  const reasons = { a: "Succeeded", b: "InProgress", c: "Failed", d: "Blocked", e: "Succeeded" };
  const { namespace } = await namespaceOf(reasons);
  const { user, where } = await readerOfSyncs(namespace);
  const { code, stdout, stderr } = await status("-o", "table", ...where);
  const row = (name: string, ...rest: unknown[]) => ["test", `${namespace}/${name}`, SHORT, ...rest];
  expect(cellsOf(stdout)).toEqual([
    ["CONTEXT", "SYNC", "COMMIT", "VERDICT", "AGE", "READY", "PROBLEM"],
    row("d", "Blocked", AGE, "-", "source error: KNV2004: authentication required"),
    row("c", "Failed", AGE, "3/4", `Deployment ${namespace}/web: ${CRASH}`),
    row("b", "InProgress", AGE, "2/4", `Deployment ${namespace}/web: 1/2 ready`),
    row("a", "Succeeded", AGE, "4/4"),
    row("e", "Succeeded", AGE, "4/4"),
    ["5 syncs: 1 Blocked, 1 Failed, 1 InProgress, 2 Succeeded"],
  ]);
  expect([code, stderr]).toEqual([0, ""]);
  const requests = await plane.audit.requests({ user: user.name });
  expect(requests.map(({ resource }) => resource).sort()).toEqual(["reposyncs", "rootsyncs"]);

  const since = await plane.audit.mark();
  expect((await status("-o", "table", "--check", ...where)).code).toBe(3);
  const checked = await plane.audit.requests({ user: user.name, since });
  expect(checked.filter(({ uri }) => uri.includes("resourceVersion"))).toEqual([]);
});

test.each(ORIGINS)("a %s verdict gives the count and the first problem", async (origin) => {
  const { namespace, reconciler, web, published, status } = await scene(plane, origin);
  await reconciler.commit(sha(1), [configMap(namespace, "settings"), web], { ready: false });
  await setHealth(plane.api, web, "failed");
  await published("Failed");
  const problem = expect.stringMatching(new RegExp(`^Deployment ${namespace}/web: progress deadline exceeded`));
  expect(cellsOf((await status("-o", "table")).stdout)[1]).toEqual([
    ...["test", `${namespace}/repo-sync`, SHORT, "Failed", AGE, "1/2", problem],
  ]);
});

test("the last commit's Succeeded is never shown for this one", async () => {
  const { namespace, syncs } = await namespaceOf({ a: "Succeeded" });
  await syncs.a!.land(sha(2));
  await syncs.a!.reconciler.updateSyncStatus((status) => {
    for (const section of ["source", "rendering", "sync"]) status[section].lastUpdate = "2999-01-01T00:00:00Z";
    status.conditions.find(({ type }: any) => type === "Syncing").lastUpdateTime = "2999-01-01T00:00:00Z";
  });
  const { code, stdout } = await status("-o", "table", "--problems", "--check", "-n", namespace);
  expect(cellsOf(stdout).slice(1)).toEqual([
    ["test", `${namespace}/a`, sha(2).slice(0, 7), "Undecided", "-", "-", expect.stringContaining("is stale")],
    ["1 sync: 1 Undecided"],
  ]);
  expect(code).toBe(4);
});

test("a sync with no verdict is judged live, and hides no other from a user who may read only syncs", async () => {
  const { namespace } = await namespaceOf({ a: "Failed", b: undefined });
  await plane.api.create(resourceGroup(namespace, "package", []));
  expect((await status("-o", "table", "-n", namespace)).stdout).toMatch(/\n2 syncs: 1 Failed, 1 Succeeded\n$/);
  expect((await status("package", "-o", "table", "-n", namespace)).stdout).toMatch(/\/package +- +Succeeded/);

  const { code, stdout, stderr } = await status("-o", "table", ...(await readerOfSyncs(namespace)).where);
  expect(stdout).toMatch(/\/a .* Failed .*\n.*\/b .* Undecided .* no verdict yet\n/);
  expect([code, stderr]).toEqual([1, expect.stringContaining("forbidden to list resourcegroups")]);
});

test("--poll watches no group until a sync needs a live verdict", async () => {
  const { namespace, syncs } = await namespaceOf({ a: "Succeeded" });
  const user = plane.users.withAllRights();
  const where = ["-n", namespace, "--kubeconfig", plane.kubeconfig({ user })];
  const polling = start(["status", "-o", "table", "--poll", "100ms", "--timeout", "80s", ...where]);
  await polling.waitForOutput(/1 sync: 1 Succeeded/);
  await syncs.a!.publish("Failed");
  await polling.waitForOutput(/ Failed +\d+s .*\n1 sync: 1 Failed/);
  expect(await plane.audit.requests({ user: user.name, resource: "resourcegroups" })).toEqual([]);
  await tenant(plane, undefined, { namespace, name: "b" });
  await polling.waitForOutput(/2 syncs: 1 Failed, 1 Succeeded/);
});

test("--problems leaves out what has Succeeded in every format, and still counts it", async () => {
  const { namespace } = await namespaceOf({ a: "Succeeded", b: "InProgress", c: "Failed" });
  for (const format of ["text", "wide", "table", "json"]) {
    const { stdout } = await status("--problems", "-n", namespace, "-o", format);
    const shown = stdout.match(new RegExp(`(?<=${namespace}/|"name": ")[abc]\\b`, "g"));
    expect(shown?.sort(), format).toEqual(["b", "c"]);
    if (format !== "json") expect(stdout).toMatch(/\n3 syncs: 1 Failed, 1 InProgress, 1 Succeeded\n$/);
  }
  for (const format of ["text", "table"]) {
    expect(await status("a", "--problems", "--check", "-n", namespace, "-o", format)).toMatchObject({
      code: 0,
      stdout: "1 sync: 1 Succeeded\n",
    });
  }
});

test.each([[[]], [["--live"]]])(
  "--selector %j chooses syncs, and their groups do not come back alone",
  async (flags) => {
    const { namespace } = await namespaceOf({ a: "Succeeded", b: "Succeeded", c: "Succeeded" });
    await plane.api.create(resourceGroup(namespace, "package", [], { metadata: { labels: { name: "d" } } }));
    const names = async (...selectors: string[]) => {
      const { stdout } = await status("-n", namespace, "-o", "json", ...flags, ...selectors.flatMap((s) => ["-l", s]));
      return JSON.parse(stdout).clusters[0].syncs.map(({ name }: any) => name);
    };
    expect(await names("name=a")).toEqual(["a"]);
    expect(await names("name!=a")).toEqual(["b", "c", "package"]);
    expect(await names("name in (a,b)", "name!=a")).toEqual(["b"]);
    expect(await names("name=z")).toEqual([]);
  },
);

test("--contexts takes globs, and a context that gives nothing is on top", async () => {
  const { namespace } = await namespaceOf({ a: "Failed" });
  const down = `https://127.0.0.1:${await freePort()}`;
  const env = contexts(plane, { "prod-eu": plane.server, staging: plane.server, "prod-us": down });
  const flags = ["status", "-o", "table", "-n", namespace, "--timeout", "80s", "--contexts"];
  const { code, stdout } = await runCli([...flags, "qa-*,prod-*"], env);
  expect(cellsOf(stdout).map((cells) => [cells[0], cells[3], cells[6]])).toEqual([
    ["CONTEXT", "VERDICT", "PROBLEM"],
    ["prod-us", "Unreachable", expect.stringContaining("cannot reach the API server")],
    ["qa-*", "Error", 'no context matches "qa-*"; the kubeconfig has prod-eu, staging, prod-us'],
    ["prod-eu", "Failed", expect.stringContaining(CRASH)],
    ["1 of 3 contexts unreachable; 1 of 3 contexts with an error; 1 sync: 1 Failed", undefined, undefined],
  ]);
  expect(code).toBe(1);
});

test.each(ORIGINS)("-o wide and JSON give the %s source hash and the time of the sync", async (origin) => {
  const { namespace, reconciler, published, status } = await scene(plane, origin);
  await reconciler.commit(sha(1), [deployment(namespace, "web")]);
  await published("Succeeded");
  if (origin === "published") await plane.api.waitFor(reconciler.group, (g) => g.status.resourceStatuses[0].sourceHash);
  const syncedAt = (await plane.api.get(reconciler.sync)).status.sync.lastUpdate;
  expect(firstSync(await status("-o", "json"))).toMatchObject({ syncedAt, resources: [{ sourceHash: SHORT }] });
  const { stdout } = await status("-o", "wide", "--resources");
  expect(stdout).toMatch(new RegExp(`synced at +${syncedAt}\n[^]* SOURCEHASH\n +Deployment.* ${SHORT}\n`));
  expect((await status("--resources")).stdout).not.toMatch(/SOURCEHASH|synced at/);
});

test("a cluster's text stays on its row", async () => {
  const { namespace, syncs } = await namespaceOf({ a: undefined });
  await syncs.a!.publish("Blocked", "KNV2010: \x1b[2J\u202egone\n::error::forged ##[error]old");
  const { stdout } = await status("-o", "table", "-n", namespace);
  expect(stdout.split("\n")).toHaveLength(4);
  expect(stdout).toMatch(/gone/);
  expect(stdout).not.toMatch(/^::|##\[|[^\n\P{Cc}]|\u202e/mu);
});

test.each([
  [["-l", ""], /Expected a label selector/],
  [["-l", "a=b c"], /in the label selector is not/],
  [["-o", "table", "--logs"], /-o table shows no objects/],
  [["-o", "table", "--resources"], /-o table shows no objects/],
])("status %j is refused in one line", async (flags, cause) => {
  const { code, stdout, stderr } = await status(...flags);
  expect(stderr).toMatch(cause);
  expect([code, stdout, stderr.split("\n").length]).toEqual([1, "", 2]);
});
