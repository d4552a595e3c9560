import { symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { BINARY, Child, findProgram, setHealth, sha, temporaryFolder } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { scene } from "./scene.ts";

const plane = useControlPlane();

const COLUMNS = 44;
const CSI = "\x1b[";

/** Runs a command on a pseudo-terminal, whose output comes back as stdout. */
function onTerminal(args: string[], env: NodeJS.ProcessEnv = {}) {
  const quoted = [process.execPath, BINARY, ...args].map((word) => `'${word.replaceAll("'", "'\\''")}'`);
  const command = `stty cols ${COLUMNS} rows 24; exec ${quoted.join(" ")}`;
  const child = new Child("script", ["--quiet", "--return", "--command", command, "/dev/null"], {
    env: { SHELL: "/bin/sh", TERM: "xterm", NO_COLOR: undefined, GITHUB_STEP_SUMMARY: undefined, ...env },
  });
  onTestFinished(() => void child.stop());
  return child;
}

/** What is left on the screen, once each block that was drawn over is gone. */
function screenAfter(output: string): string[] {
  const lines: string[] = [];
  for (const piece of output.split(CSI + "J")) {
    const [, text = piece, up = 0] = /^([^]*)\r.\[(\d+)A$/.exec(piece) ?? [];
    lines.push(...stripVTControlCharacters(text).split("\r\n").slice(0, -1));
    lines.length -= Number(up);
  }
  return lines;
}

const tooWide = (output: string) =>
  stripVTControlCharacters(output)
    .split(/[\r\n]/)
    .filter(({ length }) => length > COLUMNS);

// These flags of `script` are util-linux's.
const onLinux = test.runIf(process.platform === "linux");

onLinux("status fits a narrow terminal, in colour unless NO_COLOR is set", async () => {
  const { reconciler, web, where } = await scene(plane, "live");
  await reconciler.commit(sha(1), [web], { ready: false });
  await setHealth(plane.api, web, "failed");
  const status = async (env = {}) =>
    (await onTerminal(["status", "--timeout", "80s", ...where], env).waitForExit()).stdout;
  const coloured = await status();
  expect(coloured).toContain(`${CSI}31mFailed`);
  expect(coloured).toContain("actuation Succeeded");
  expect(tooWide(coloured)).toEqual([]);
  const plain = await status({ NO_COLOR: "1" });
  expect(plain).toContain("Failed");
  expect(plain).not.toContain(CSI);
});

onLinux("wait draws its progress in place, and leaves only the ending", async () => {
  const { reconciler, web, where } = await scene(plane, "live");
  await reconciler.commit(sha(1), [web], { ready: false });
  const waiting = onTerminal(["wait", "repo-sync", "--commit", sha(1), ...where], { NO_COLOR: "1" });
  await waiting.waitForOutput(/0\/1 ready, 1 in progress\s+Deployment \S+\s+1\/2 ready/);
  await setHealth(plane.api, web, "ready");
  const { code, stdout } = await waiting.waitForExit();
  expect(screenAfter(stdout).join(" ")).toMatch(/^Succeeded: RepoSync \S+ at \w+, after \w+, judged live +1\/1 ready$/);
  expect(tooWide(stdout)).toEqual([]);
  expect(stdout).not.toMatch(/\[\d+m/);
  expect(code).toBe(0);
});

test("kubectl runs it as a plugin", async () => {
  const { reconciler, where } = await scene(plane, "live");
  await reconciler.commit(sha(1), []);
  const folder = temporaryFolder();
  symlinkSync(BINARY, join(folder, "kubectl-stabilizer"));
  const PATH = [folder, dirname(process.execPath)].join(delimiter);
  // Some builds of kubectl ask the server for its version first, and without KUBECONFIG would ask the user's own.
  const env = { PATH, KUBECONFIG: plane.kubeconfig(), GITHUB_STEP_SUMMARY: undefined };
  const kubectl = await findProgram("kubectl");
  for (const command of ["status", "wait"]) {
    const args = ["stabilizer", command, "repo-sync", "--timeout", "80s", ...where];
    const result = await new Child(kubectl, args, { env }).waitForExit();
    expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining("Succeeded") });
  }
});
