import { fork } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { bundledRulesPlugin } from "../../scripts/bundled-rules.js";
import { removeFolder, temporaryFolder } from "../support/process.ts";
import { add, emptySurvey, type Survey } from "./search.ts";

const BATCH = 100;

export interface Plan {
  readonly from: number;
  readonly histories: number;
  readonly workers: number;
  readonly sharded?: boolean;
}

/** Plays histories in worker processes. They run a bundle, which is faster than the same code behind a loader. */
export async function surveyInWorkers(plan: Plan, progress?: (total: Survey, part: Survey) => void): Promise<Survey> {
  const [folder, total, end] = [temporaryFolder(), emptySurvey(), plan.from + plan.histories];
  const outfile = `${folder}/worker.cjs`;
  let next = plan.from;

  const work = async () => {
    const worker = fork(outfile, { execArgv: ["--max-semi-space-size=64"] });
    const died = new AbortController();
    worker.on("exit", () => died.abort());
    while (next < end) {
      const [first, count] = [next, Math.min(BATCH, end - next)];
      next += count;
      worker.send({ first, count, sharded: plan.sharded });
      const [part] = await once(worker, "message", { signal: died.signal }).catch(() => {
        next = end;
        throw new Error(`a worker died among the ${count} seeds from ${first}`);
      });
      add(total, part);
      progress?.(total, part);
    }
    worker.disconnect();
  };

  try {
    const entryPoints = [fileURLToPath(new URL("worker.ts", import.meta.url))];
    await build({ entryPoints, outfile, bundle: true, platform: "node", plugins: [bundledRulesPlugin] });
    await Promise.all(Array.from({ length: Math.min(plan.workers, Math.ceil(plan.histories / BATCH)) }, work));
    return total;
  } finally {
    removeFolder(folder);
  }
}
