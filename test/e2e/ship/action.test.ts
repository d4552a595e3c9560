// The GitHub Action's own steps, and the workflows that the docs build on it, against a real API server.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { CHECKOUT } from "../../support/checkout.ts";
import { Reconciler, runCli, sha, temporaryFolder } from "../../support/index.ts";
import { tenant } from "../cli/fleet.ts";
import { git, repository } from "../cli/repository.ts";
import { stage, useHistoryPlane } from "../history/scene.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { EXAMPLES } from "./overlays.ts";
import { ACTION, evaluate, INSTALL_TIME, Job, type StepResult } from "./runner.ts";

const plane = useHistoryPlane();
const production = useControlPlane();

beforeAll(async () => void (await new Job({}).useAction()), INSTALL_TIME);

test("with no inputs it waits for the pushed commit on root-sync, and leaves the command on PATH", async () => {
  await tenant(plane, "Succeeded", { namespace: "config-management-system" });
  const job = new Job({ sha: sha(1), env: { KUBECONFIG: plane.kubeconfig() } });
  expect(await job.useAction()).toEqual({
    code: 0,
    log: expect.stringContaining("Succeeded: RootSync config-management-system/root-sync"),
    outputs: { reason: "Succeeded", commit: sha(1), "last-good": sha(1) },
  });
  expect(await job.run("stabilizer --version")).toMatchObject({ code: 0, log: (await runCli(["--version"])).stdout });
});

test("a failure fails the step, names the last good commit, and leaves no kubeconfig behind", async () => {
  const { namespace, play } = await stage(plane);
  await play("Succeeded", "Failed");
  const job = new Job({ sha: sha(2) });
  expect(await job.useAction({ namespace, kubeconfig: readFileSync(plane.kubeconfig(), "utf8") })).toEqual({
    code: 2,
    log: expect.stringContaining(`::error title=Failed%3A Deployment ${namespace}/web::`),
    outputs: { reason: "Failed", commit: sha(2), "last-good": sha(1) },
  });
  expect(readdirSync(job.temp).filter((name) => name.startsWith("kubeconfig"))).toEqual([]);
});

test("an empty commit, or a switch that is neither true nor false, is an error", async () => {
  const { namespace } = await tenant(plane, "Succeeded");
  const job = new Job({ sha: sha(1), env: { KUBECONFIG: plane.kubeconfig() } });
  expect(await job.useAction({ namespace, commit: "" })).toMatchObject({
    code: 1,
    log: expect.stringMatching(/--commit/),
  });
  expect(await job.useAction({ namespace, live: "yes" })).toMatchObject({
    code: 1,
    log: "::error::the input live must be true or false\n",
  });
});

test("every input reaches the command as a flag that it has, in one argument, and no shell reads it", async () => {
  const [cwd, bin] = [temporaryFolder(), temporaryFolder()];
  const text = "--x $(touch ran) `touch ran` \"; touch ran; ' * \\";
  const switches = Object.keys(ACTION.inputs).filter((name) => ACTION.inputs[name].default === "false");
  const inputs = Object.fromEntries(
    Object.keys(ACTION.inputs).map((name) => [name, switches.includes(name) ? "true" : text]),
  );
  const job = new Job({ cwd });
  expect(await job.useAction(inputs)).toMatchObject({ code: 1, log: expect.stringMatching(/^error: option '--/) });

  writeFileSync(join(bin, "stabilizer"), "#!/bin/sh\nprintf '%s\\n' \"$@\"\n", { mode: 0o755 });
  const step = ACTION.runs.steps.at(-1);
  const env = evaluate(step.env, { inputs: { ...inputs, only: "a b\r\n\n  \nc\n" } });
  const { log } = await job.run(`PATH='${bin}':$PATH; ${step.run}`, { ...env, GITHUB_ACTION_PATH: CHECKOUT });
  const args = log.trimEnd().split("\n");
  const others = Object.keys(inputs).filter((name) => !["name", "only"].includes(name));
  expect(args.slice(-2)).toEqual(["--", text]);
  const expected = others.map((name) => (switches.includes(name) ? `--${name}` : `--${name}=${text}`));
  const flags = args.slice(1, -2).filter((arg) => !arg.startsWith("--outputs="));
  expect(flags.sort()).toEqual([...expected, "--only=a b", "--only=c"].sort());
  const help = (await runCli(["wait", "--help"])).stdout;
  for (const name of others) expect(help).toMatch(new RegExp(`^  (-\\w, )?--${name}[ []`, "m"));
  expect(existsSync(join(cwd, "ran"))).toBe(false);
});

describe("the workflows of the docs", () => {
  /** Runs the jobs in order until one fails, and gives the last step's result. */
  async function runWorkflow(file: string, origin: string, pushed: string, kubeconfig: string): Promise<StepResult> {
    const { jobs } = parse(EXAMPLES[`.github/workflows/${file}`]!.replace("soak: 5m", "soak: 1s"));
    const context = { secrets: { KUBECONFIG: kubeconfig }, needs: {} as any, steps: {} as any };
    let last!: StepResult;
    for (const [name, { steps, outputs }] of Object.entries<any>(jobs)) {
      const cwd = temporaryFolder();
      const job = new Job({ cwd, sha: pushed });
      for (const step of steps) {
        if (step.uses?.startsWith("actions/checkout")) {
          git(cwd, "init");
          git(cwd, "remote", "add", "origin", `file://${origin}`);
          git(cwd, "fetch", "origin", ...(step.with?.["fetch-depth"] === 0 ? [] : ["--depth=1", pushed]));
          git(cwd, "checkout", pushed);
          continue;
        }
        last = await (step.uses
          ? job.useAction(evaluate(step.with, context))
          : job.run(step.run, evaluate(step.env, context)));
        if (last.code !== 0) return last;
        context.steps[step.id] = last;
      }
      context.needs[name] = { outputs: evaluate(outputs, context) };
    }
    return last;
  }

  /** One kubeconfig, as a secret holds it. */
  function fleetKubeconfig() {
    const files = [plane.kubeconfig({ context: "canary" }), production.kubeconfig({ context: "prod-eu" })];
    const [canary, prod] = files.map((file) => JSON.parse(readFileSync(file, "utf8")));
    for (const part of ["clusters", "users", "contexts"]) canary[part].push(...prod[part]);
    return JSON.stringify(canary);
  }

  async function syncOf(cluster: typeof plane, origin: string) {
    const sync = { spec: { git: { repo: `file://${origin}` } } };
    return Reconciler.create(cluster.api, { namespace: await cluster.namespace(), sync });
  }

  test("came-up.yml waits for the syncs of its own repository, and no others", async () => {
    const { origin, ours, commit } = repository();
    await tenant(plane, "Failed");
    await (await syncOf(plane, origin)).commit(ours, []);
    await (await syncOf(plane, origin)).commit(commit("later"), []);
    expect(await runWorkflow("came-up.yml", origin, ours, fleetKubeconfig())).toMatchObject({
      code: 0,
      log: expect.stringContaining("Succeeded: 2 syncs"),
    });
  });

  test("promote.yml promotes the commit that was judged, and never moves production back or deletes it", async () => {
    const { origin, parent, ours, commit } = repository();
    git(origin, "branch", "production", parent);
    const [judged] = [commit("judged"), commit("tip")];
    const [canary, prod] = [await syncOf(plane, origin), await syncOf(production, origin)];
    const promote = () => runWorkflow("promote.yml", origin, ours, fleetKubeconfig());
    const promoted = () => git(origin, "rev-parse", "production");

    await Promise.all([canary.commit(judged!, []), prod.commit(judged!, [])]);
    expect(await promote()).toMatchObject({ code: 0, outputs: { commit: judged } });
    expect(promoted()).toBe(judged);

    await canary.commit(ours, []);
    expect(await promote()).toMatchObject({ code: 0 });
    expect(promoted()).toBe(judged);

    await (await syncOf(plane, origin)).commit(judged!, []);
    expect(await promote()).toMatchObject({ code: 1, log: expect.stringContaining("judged at different commits") });
    expect(promoted()).toBe(judged);
  });
});
