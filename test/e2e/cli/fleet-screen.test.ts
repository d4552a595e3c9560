// Twelve contexts of 40 syncs in a real terminal. One cluster is down, and one has three failing syncs.
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { ApiProxy, freePort, optionalProgram, ROOT_NAMESPACE, sha, type ControlPlane } from "../../support/index.ts";
import { Tmux } from "../../support/tmux.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { tenant } from "./fleet.ts";

const program = await optionalProgram("tmux");
const [healthy, troubled] = [useControlPlane({ audit: false }), useControlPlane({ audit: false })];
const FAILING = [7, 21, 38];
const TOTALS = "1 of 12 contexts unreachable; 440 syncs: 3 Failed, 437 Succeeded";
let files: string[];

async function populate(plane: ControlPlane, failing: number[]) {
  await tenant(plane, "Succeeded", { namespace: ROOT_NAMESPACE });
  for (let n = 1; n < 40; n++) {
    await tenant(plane, failing.includes(n) ? "Failed" : "Succeeded", { namespace: await plane.namespace("team") });
  }
}

beforeAll(async () => {
  await Promise.all([populate(healthy, []), populate(troubled, FAILING)]);
  // The worst come last in the kubeconfig, where the long form would leave them off the screen.
  const fine = Array.from({ length: 10 }, (_, n) => healthy.kubeconfig({ context: `prod-us-${n}` }));
  const down = healthy.kubeconfig({ context: "prod-asia", server: `https://127.0.0.1:${await freePort()}` });
  files = [...fine, troubled.kubeconfig({ context: "prod-eu" }), down];
});

async function terminal(columns: number, rows: number, kubeconfigs = files) {
  const tmux = await Tmux.start(program!, { columns, rows, env: { KUBECONFIG: kubeconfigs.join(":") } });
  onTestFinished(() => tmux.stop());
  return tmux;
}

function expectUnderstood(screen: string) {
  const text = screen.replace(/\s+/g, " ");
  const failures = FAILING.map(
    (n) =>
      `prod-eu team-${n}/repo-sync ${sha(1).slice(0, 7)} Failed \\d+[sm] 3/4 Deployment team-${n}/web: no Pod has been ` +
      "up for 1m; .{20,34} container app stopped with exit code 3",
  );
  expect(text).toMatch(/prod-asia - - Unreachable - - cannot reach the API server .* prod-eu /);
  for (const failure of failures) expect(text).toMatch(new RegExp(failure));
  expect(text).toContain(TOTALS);
}

describe.runIf(program).each([
  [80, 24],
  [200, 50],
])("at %i×%i", (columns, rows) => {
  test("-o table ends on the worst rows and the totals, and has a row for each sync", async () => {
    const tmux = await terminal(columns, rows);
    await tmux.type("stabilizer status --contexts 'prod-*' -o table --timeout 80s; echo exit $?", "Enter");
    expectUnderstood(await tmux.until(/^exit 1$/m));
    const all = (await tmux.screen(true)).split("\n");
    expect(all.filter((line) => /^prod-\S+ .* Succeeded /.test(line))).toHaveLength(437);
    expect(all[all.findIndex((line) => line.startsWith("CONTEXT")) + 1]).toMatch(/^prod-asia /);
  });

  test.each(["", "-o table", "-o table --problems"])("--poll %s keeps them in view", async (flags) => {
    const tmux = await terminal(columns, rows);
    await tmux.type(`stabilizer status --contexts all --timeout 80s --poll ${flags}`, "Enter");
    expectUnderstood(await tmux.until(new RegExp(TOTALS)));
    expect(await tmux.screen(true)).toMatch(/^CONTEXT/);
  });
});

describe.runIf(program)("in a terminal", () => {
  test("--poll follows the window's size at once, down to one line", async () => {
    const tmux = await terminal(80, 24);
    await tmux.type("stabilizer status --contexts all --timeout 80s --poll 1h -o table --problems", "Enter");
    await tmux.until(new RegExp(TOTALS));
    await tmux.resize(40, 8);
    await tmux.until(
      /^prod-asia +- +Unreachable\n(prod-eu +team\S+ +Failed\n){3}1 of 12 contexts unreachable; 440 syncs:\n/m,
    );
    await tmux.resize(70, 1);
    expect(await tmux.until(/^1 of 12/)).toBe(TOTALS);
  });

  test("--poll says which context has not answered, and stops showing the verdicts of one that goes down", async () => {
    const proxy = await ApiProxy.start(troubled);
    onTestFinished(() => proxy.stop());
    const release = proxy.hold(() => true);
    const tmux = await terminal(80, 24, [files[0]!, troubled.kubeconfig({ context: "slow", server: proxy.server })]);
    await tmux.type("stabilizer status --contexts all --timeout 80s --poll", "Enter");
    await tmux.until(/^slow .* Connecting[^]*1 of 2 contexts still connecting; 40 syncs: 40 Succeeded/m);
    release();
    await tmux.until(/80 syncs in 2 contexts: 3 Failed, 77 Succeeded/);
    const comeUp = proxy.goDown();
    await tmux.until(/^slow .* Unreachable[^]*1 of 2 contexts unreachable; 40 syncs: 40 Succeeded/m);
    comeUp();
    await tmux.until(/80 syncs in 2 contexts: 3 Failed, 77 Succeeded/);
  });

  test("hints name the table and the other contexts, and only when they help", async () => {
    const tmux = await terminal(80, 24);
    const hints = async (flags: string, end: string) => {
      await tmux.type(`clear; stabilizer status --timeout 80s ${flags}; echo ${end}$?`, "Enter");
      return (await tmux.until(new RegExp(`^${end}0$`, "m"))).match(/^hint: .*/gm);
    };
    const [others, table] = [
      "hint: only context prod-us-0 was read; --contexts all reads all 12",
      "hint: -o table gives one row for each sync, and --problems hides healthy ones",
    ];
    expect(await hints("", "a")).toEqual([others, table]);
    expect(await hints("--context prod-eu", "b")).toEqual([table]);
    expect(await hints("-n team-1", "c")).toEqual([others]);
    expect(await hints("-n team-1 2>&1 | cat", "d")).toBeNull();
  });

  test("wait --all shows the totals and the worst syncs while it waits", async () => {
    const tmux = await terminal(80, 24);
    await tmux.type(`stabilizer wait --all --context prod-eu --keep-waiting --commit ${sha(1)}`, "Enter");
    const screen = await tmux.until(/^40 syncs: 3 Failed, 37 Succeeded \[\w+\]$/m);
    expect(screen.match(/^\w+: RepoSync \S+/gm)).toEqual(
      expect.arrayContaining(FAILING.map((n) => `Failed: RepoSync team-${n}/repo-sync`)),
    );
    expect(screen).not.toContain("Succeeded:");
  });
});
