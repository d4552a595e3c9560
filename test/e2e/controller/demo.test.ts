import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Child, findProgram, optionalProgram, runCli, temporaryFolder } from "../../support/index.ts";

const ENDINGS = ["Succeeded", "Failed", "Succeeded", "Blocked", "Succeeded"];
const controllerManager = await optionalProgram("kube-controller-manager");

function startDemo(flags: string[], env?: NodeJS.ProcessEnv) {
  const demo = new Child(process.execPath, ["--import", "tsx", "demo/main.ts", ...flags], { env });
  onTestFinished(async () => void (await demo.stop()));
  return demo;
}

/** The text under each commit, and the reasons in it. */
function commitsIn(output: string) {
  const texts = output.split(/^Commit /m).slice(1);
  return texts.map((text) => ({
    text,
    reasons: [...text.matchAll(/Stabilizing=\w+ +(\w+)/g)].map(([, reason]) => reason),
  }));
}

test.skipIf(!controllerManager)("the demo fails early, and with --keep stays up until it is interrupted", async () => {
  const demo = startDemo(["--keep"]);
  const [, kubeconfig] = await demo.waitForOutput(/export KUBECONFIG=(\S+)/, 240_000);
  const commits = commitsIn(demo.stdout);
  expect(commits.map(({ reasons }) => reasons.at(-1))).toEqual(ENDINGS);
  expect(commits[1].text).toMatch(/Failed.*exit\s+code\s+3/s);
  expect(commits[1].text).not.toContain("deadline");
  expect(commits[2].reasons).not.toContain("Failed");
  expect(demo.stdout).toMatch(/\$ stabilizer history\n.* Failed [^\n]* 1 changed\n[^\n]*exit code 3\n/s);
  expect(await runCli(["status", "--check", "--kubeconfig", kubeconfig])).toMatchObject({ code: 0 });
  const page = new URL(/http:\S+token=\w+/.exec(demo.stdout)![0]);
  expect((await fetch(`${page.origin}/internal/ping${page.search}`)).status).toBe(204);

  expect(await demo.stop("SIGINT")).toMatchObject({ code: 0 });
  expect(existsSync(kubeconfig)).toBe(false);
  await expect(fetch(page)).rejects.toThrow();
});

test("the demo shows the same endings without kube-controller-manager", async () => {
  const folder = temporaryFolder();
  for (const name of ["etcd", "kube-apiserver"]) symlinkSync(await findProgram(name), join(folder, name));
  const env = { PATH: folder, KUBEBUILDER_ASSETS: folder, STABILIZER_TEST_CACHE: folder };
  const { code, stdout, stderr } = await startDemo([], env).waitForExit(240_000);
  expect({ code, stderr }).toEqual({
    code: 0,
    stderr: expect.stringContaining("kube-controller-manager was not found"),
  });
  expect(commitsIn(stdout).map(({ reasons }) => reasons.at(-1))).toEqual(ENDINGS);
});

test("the demo refuses an unknown flag in one line", async () => {
  const { code, stderr } = await startDemo(["--kepe"]).waitForExit();
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(/^demo: .*--kepe.*\n$/) });
});
