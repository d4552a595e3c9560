// Tab, pressed in real shells.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { optionalProgram, runCli, temporaryFolder } from "../../support/index.ts";
import { Tmux } from "../../support/tmux.ts";

const [tmux, zsh, bashCompletion] = await Promise.all(
  ["tmux", "zsh", "bash-completion"].map((name) => optionalProgram(name)),
);

const SHELLS = {
  bash: bashCompletion && { shell: ["bash", "--norc", "--noprofile"], setup: `source '${bashCompletion}'` },
  zsh: zsh && { shell: [zsh, "-f"], setup: "autoload -U compinit; compinit -u -D" },
};
const ARN = "arn:aws:eks:eu-west-1:1:cluster/shop";

function kubeconfig(folder: string, file: string, names: string[]) {
  const contexts = names.map((name) => ({ name, context: { cluster: "none", user: "none" } }));
  writeFileSync(join(folder, file), JSON.stringify({ apiVersion: "v1", kind: "Config", contexts }));
  return join(folder, file);
}

describe.each(Object.entries(SHELLS))("in %s", (name, found) => {
  test.runIf(tmux && found)("Tab completes commands, flags, their values, contexts and files", async () => {
    const { shell, setup } = found as Exclude<typeof found, string | undefined>;
    const cwd = temporaryFolder();
    const KUBECONFIG = kubeconfig(cwd, "config", ["canary", "prod-eu", ARN, "c$(touch ran)", "c`touch ran`"]);
    kubeconfig(cwd, "second.json", ["staging"]);
    const terminal = await Tmux.start(tmux!, { columns: 160, rows: 40, shell, cwd, env: { KUBECONFIG } });
    onTestFinished(() => terminal.stop());
    const load = `source <(stabilizer completion ${name})`;
    await terminal.type(`${setup}; clear; ${load}; ${load}; echo ready $?`, "Enter");
    expect(await terminal.until(/^ready \d+\n\$$/m)).toBe("ready 0\n$");

    for (const [typed, completed] of [
      ["wa", "wait"],
      ["wait --jun", "wait --junit"],
      ["status -o ta", "status -o table"],
      ["status --context c", "status --context canary"],
      ["status --context=pr", "status --context=prod-eu"],
      ["status --contexts canary,pr", "status --contexts canary,prod-eu"],
      ["wait --context arn:aws:e", `wait --context ${ARN}`],
      ["wait --context=ar", `wait --context=${ARN}`],
      ["wait --context=arn:aws:", `wait --context=${ARN}`],
      ["wait --kubeconfig sec", "wait --kubeconfig second.json"],
      ["wait --kubeconfig second.json --context s", "wait --kubeconfig second.json --context staging"],
      ["completion z", "completion zsh"],
    ]) {
      await terminal.type(`stabilizer ${typed}`, "Tab");
      await terminal.until(new RegExp(`^\\$ stabilizer ${completed}$`, "m"));
      await terminal.type("", "C-u", "C-l");
      await terminal.until(/^\$$/);
    }
    expect(existsSync(join(cwd, "ran"))).toBe(false);
  });
});

test("a shell that is not supported is refused, and a broken kubeconfig offers no context", async () => {
  expect(await runCli(["completion", "csh"])).toMatchObject({ code: 1, stderr: expect.stringMatching(/bash, zsh/) });
  const broken = join(temporaryFolder(), "config");
  writeFileSync(broken, "{");
  const words = ["status", "--kubeconfig", broken, "--context", ""];
  expect(await runCli(["complete", "--", ...words])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^:\d+\n$/),
    stderr: "",
  });
});
