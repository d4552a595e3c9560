// Shared repositories, and the kubectl command that docs/pipelines.md gives.
import { readFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { Child, configMap, deployment, findProgram, merge } from "../../support/index.ts";
import { setHealth, sha, temporaryFolder } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { env, git, repository } from "./repository.ts";
import { firstSync, proxyTo, scene, start } from "./scene.ts";

const plane = useControlPlane();

describe("--or-later", () => {
  test("takes a descendant that was pushed after the checkout, and no ancestor", async () => {
    const { reconciler, web, wait, published } = await scene(plane, "published");
    const { parent, ours, commit, checkout } = repository();
    const refs = git(checkout.cwd, "show-ref");
    await reconciler.commit(parent, [web]);
    await published("Succeeded", parent);
    const waiting = wait(["--commit", ours.slice(0, 7), "--or-later"], checkout);
    await waiting.waitForOutput(/\(SYNCED\), and \w+ is awaited/);
    const later = commit("later");
    await reconciler.commit(later, [web]);
    const { code, stdout } = await waiting.waitForExit();
    expect(stdout).toContain(`at ${later.slice(0, 7)}, which includes ${ours.slice(0, 7)}`);
    expect(code).toBe(0);
    expect(git(checkout.cwd, "show-ref")).toBe(refs);
  });

  test.each(["rewritten", "unknown"])("is overtaken by a commit that is %s", async (kind) => {
    const { reconciler, web, wait } = await scene(plane, "live");
    const { origin, parent, ours, commit, checkout } = repository();
    await reconciler.commit(ours, [web], { ready: false });
    const waiting = wait(["--commit", ours, "--or-later"], checkout);
    await waiting.waitForOutput(/InProgress/);
    git(origin, "reset", "--hard", parent);
    await reconciler.commit(kind === "rewritten" ? commit("instead") : sha("elsewhere"), [web]);
    const { code, stdout } = await waiting.waitForExit();
    expect([code, stdout.includes("the checkout lacks")]).toEqual([5, kind === "unknown"]);
  });

  test("needs a checkout that has the commit", async () => {
    const wait = (cwd: string) => start(["wait", "--commit", sha(1), "--or-later"], { cwd, env }).waitForExit();
    const refusal = (cause: RegExp) => ({ code: 1, stderr: expect.stringMatching(cause) });
    expect(await wait(temporaryFolder())).toMatchObject(refusal(/^error: --or-later needs a git checkout/));
    expect(await wait(repository().checkout.cwd)).toMatchObject(refusal(/which this checkout lacks/));
  });
});

describe("--only and --ignore", () => {
  const team = (name: string) => ({ metadata: { labels: { team: name } } });

  test("one team's broken objects do not fail another's release", async () => {
    const { namespace, reconciler, wait } = await scene(plane, "live");
    const other = await plane.namespace();
    const [web, api] = [deployment(namespace, "web", team("shop")), deployment(other, "api", team("pay"))];
    await reconciler.commit(sha(1), [web, api]);
    await setHealth(plane.api, api, "failed");
    const run = (flags: string) => wait(["--commit", sha(1), ...flags.split(" ")]).waitForExit();
    const codes = async (...cases: string[]) => (await Promise.all(cases.map(run))).map(({ code }) => code);
    expect(await codes(`--only ${namespace}`, "--ignore Deployment/api", "--only team=shop")).toEqual([0, 0, 0]);
    expect(await codes("--only deployment/web --only team=pay", "--ignore team!=pay")).toEqual([2, 2]);
    expect(firstSync(await run("--ignore team=pay -o json"))).toMatchObject({
      origin: "live",
      resources: [{ name: "web" }],
    });
    for (const flags of ["--only team=shpo", "--ignore Deployment/apo"]) {
      expect(await run(flags)).toMatchObject({ code: 1, stderr: expect.stringContaining(`${flags} matches nothing`) });
    }

    const rejected = configMap(other, "flags", { data: { "not a key": "" } });
    await reconciler.commit(sha(1), [web, api, rejected]);
    expect(await codes(`--only ${namespace} --blocked-for 0`, `--only ${other} --blocked-for 0`)).toEqual([0, 3]);
    expect(await run("--only team=shop --blocked-for 0")).toMatchObject({
      code: 3,
      stdout: expect.stringContaining("its labels are not known"),
    });
  });

  test("an object that the commit brings into the part is judged, however late its watch is", async () => {
    const { namespace, reconciler, web } = await scene(plane, "live");
    const settings = configMap(namespace, "settings", team("shop"));
    await reconciler.commit(sha(1), [settings, web]);
    const proxy = await proxyTo(plane);
    const where = ["-n", namespace, "--kubeconfig", plane.kubeconfig({ server: proxy.server })];
    const wait = (only: string) => start(["wait", "repo-sync", ...where, "--commit", sha(2), "--only", only]);
    const [byLabel, byName] = [wait("team=shop"), wait("ConfigMap/new")];
    await proxy.until(
      () => proxy.requests.filter(({ isWatch, url }) => isWatch && url.includes("deployments")).length === 2,
    );
    proxy.hold(({ isWatch, url }) => isWatch && url.includes("deployments"));
    await reconciler.begin(sha(2), [settings, merge(web, team("shop")), configMap(namespace, "new")]);
    await setHealth(plane.api, web, "failed");
    await reconciler.finish();
    expect([(await byLabel.waitForExit()).code, (await byName.waitForExit()).code]).toEqual([2, 0]);
  });
});

test("the documented kubectl wait passes only for a commit that has Succeeded", async () => {
  const { reconciler, web, published, where } = await scene(plane, "published");
  const [, documented = ""] = /--for="(jsonpath=.*)"/.exec(readFileSync("docs/pipelines.md", "utf8")) ?? [];
  const program = await findProgram("kubectl");
  const kubectl = (condition: string, timeout: string) => {
    const args = ["wait", "reposync/repo-sync", `--for=${condition}`, "--timeout", timeout, ...where.slice(2)];
    const child = new Child(program, args, { env: { KUBECONFIG: plane.kubeconfig(), HOME: temporaryFolder() } });
    onTestFinished(() => void child.stop());
    return child;
  };
  const condition = (commit: string) => documented.replace("$COMMIT", commit);
  const passes = async (text: string) => (await kubectl(text, "0").waitForExit()).code === 0;
  const naive = "condition=Stabilizing=False";

  await reconciler.commit(sha(1), [web]);
  await published("Succeeded", sha(1));
  expect([await passes(condition(sha(1))), await passes(condition(sha(2)))]).toEqual([true, false]);
  const waiting = kubectl(condition(sha(2)), "4m");

  await reconciler.startCommit(sha(2));
  await published("Pending", sha(2));
  expect([await passes(naive), await passes(condition(sha(2)))]).toEqual([true, false]);
  await reconciler.commit(sha(2), [web], { ready: false });
  await setHealth(plane.api, web, "failed");
  await published("Failed", sha(2));
  expect([await passes(naive), await passes(condition(sha(2)))]).toEqual([true, false]);

  waiting.assertRunning();
  await setHealth(plane.api, web, "ready");
  expect((await waiting.waitForExit()).code).toBe(0);
});
