// Runs the steps of a GitHub workflow as a runner does: their scripts in bash, with its variables and its files.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { parse } from "yaml";
import { copyOfCheckout } from "../../support/checkout.ts";
import { Child, temporaryFolder } from "../../support/index.ts";
import { env as gitEnv } from "../cli/repository.ts";
import { read } from "./overlays.ts";

export const ACTION = parse(read("action.yml"));
/** The first use of the Action fetches the development dependencies and builds. */
export const INSTALL_TIME = 900_000;

let actionPath: string | undefined;

export interface StepResult {
  code: number | null;
  log: string;
  outputs: Record<string, string>;
}

/** Fills in expressions such as `${{ inputs.name }}`. One that the context lacks is an error. */
export function evaluate(values: object = {}, context: object): Record<string, string> {
  const valueOf = (_: string, path: string) => {
    const value = path.split(".").reduce((part: any, key) => part?.[key], context);
    if (value === undefined) throw new Error(`no value for ${path}`);
    return value;
  };
  return Object.fromEntries(
    Object.entries(values).map(([name, text]) => [name, String(text).replace(/\$\{\{ (.+?) \}\}/g, valueOf)]),
  );
}

export class Job {
  readonly temp = temporaryFolder();
  readonly #cwd: string;
  readonly #sha: string;
  readonly #env: NodeJS.ProcessEnv;
  readonly #pathFile = join(temporaryFolder(), "path");

  constructor({ cwd = temporaryFolder(), sha = "", env = {} }) {
    [this.#cwd, this.#sha, this.#env] = [cwd, sha, env];
    writeFileSync(this.#pathFile, "");
  }

  async run(script: string, env: NodeJS.ProcessEnv = {}): Promise<StepResult> {
    const output = join(temporaryFolder(), "output");
    writeFileSync(output, "");
    const added = readFileSync(this.#pathFile, "utf8").split("\n").filter(Boolean);
    const runner = {
      ...{ GITHUB_ACTIONS: "true", GITHUB_OUTPUT: output, GITHUB_PATH: this.#pathFile, RUNNER_TEMP: this.temp },
      ...{ GITHUB_STEP_SUMMARY: undefined, KUBERNETES_SERVICE_HOST: undefined, npm_config_prefer_offline: "true" },
      KUBECONFIG: join(this.temp, "no-kubeconfig"),
      PATH: [...added, dirname(process.execPath), process.env.PATH].join(delimiter),
    };
    const { code, stdout, stderr } = await new Child(
      "bash",
      ["--noprofile", "--norc", "-eo", "pipefail", "-c", script],
      {
        cwd: this.#cwd,
        env: { ...gitEnv, ...runner, ...this.#env, ...env },
      },
    ).waitForExit(INSTALL_TIME);
    const pairs = readFileSync(output, "utf8").matchAll(/^([^=\n]+)=(.*)$/gm);
    return {
      code,
      log: stdout + stderr,
      outputs: Object.fromEntries([...pairs].map(([, name, value]) => [name, value])),
    };
  }

  /** Runs each step of action.yml, from a copy of the repository as GitHub downloads it. */
  async useAction(given: Record<string, string> = {}): Promise<StepResult> {
    if (!actionPath) {
      // As on a runner with a space in its work folder's name.
      mkdirSync((actionPath = join(temporaryFolder(), "the action")));
      copyOfCheckout(actionPath);
    }
    const unknown = Object.keys(given).filter((name) => !ACTION.inputs[name]);
    if (unknown.length > 0) throw new Error(`the Action has no input ${unknown}`);
    const defaults = Object.entries<any>(ACTION.inputs).map(([name, input]) => [name, input.default ?? ""]);
    const inputs = { ...evaluate(Object.fromEntries(defaults), { github: { sha: this.#sha } }), ...given };

    const steps: Record<string, StepResult> = {};
    let last!: StepResult;
    for (const step of ACTION.runs.steps) {
      const { run } = evaluate({ run: step.run }, { inputs });
      last = await this.run(run!, { GITHUB_ACTION_PATH: actionPath, ...evaluate(step.env, { inputs }) });
      steps[step.id] = last;
      if (last.code !== 0) break;
    }
    const written = Object.keys(steps.wait?.outputs ?? {});
    const outputs = Object.entries<any>(ACTION.outputs).map(([name, { value }]) => [name, value]);
    return { ...last, outputs: written.length > 0 ? evaluate(Object.fromEntries(outputs), { steps }) : {} };
  }
}
