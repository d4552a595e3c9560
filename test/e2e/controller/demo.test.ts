import { existsSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { Child, runCli } from "../../support/index.ts";

function startDemo(...flags: string[]) {
  const demo = new Child(process.execPath, ["--import", "tsx", "demo/main.ts", ...flags]);
  onTestFinished(async () => void (await demo.stop()));
  return demo;
}

test("the demo shows each commit's ending, and with --keep stays up until it is interrupted", async () => {
  const demo = startDemo("--keep");
  const [, kubeconfig] = await demo.waitForOutput(/export KUBECONFIG=(\S+)/, 240_000);
  const commits = demo.stdout.split(/^Commit /m).slice(1);
  const endings = commits.map((text) => [...text.matchAll(/Stabilizing=\w+ +(\w+)/g)].at(-1)[1]);
  expect(endings).toEqual(["Succeeded", "Failed", "Blocked", "Succeeded"]);
  expect(commits[1]).toContain("CrashLoopBackOff");
  expect(await runCli(["status", "--check", "--kubeconfig", kubeconfig])).toMatchObject({ code: 0 });

  expect(await demo.stop("SIGINT")).toMatchObject({ code: 0 });
  expect(existsSync(kubeconfig)).toBe(false);
});

test("the demo refuses an unknown flag in one line", async () => {
  const { code, stderr } = await startDemo("--kepe").waitForExit();
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(/^demo: .*--kepe.*\n$/) });
});
