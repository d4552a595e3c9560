// `npm run bench`. docs/performance.md has the method and the figures.
import { accessSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { Command, Option } from "commander";
import { duration, positiveInteger } from "../src/cli/flags.ts";
import { messageOf } from "../src/util/errors.ts";
import { bareNodeMiB } from "./commands.ts";
import { NEIGHBOURS } from "./neighbours.ts";
import { isolate, PEER_BIN } from "./peer.ts";
import { report } from "./report.ts";
import { runWorkload, WORKLOADS, type Results } from "./run.ts";
import { targetsOf } from "./targets.ts";
import { BASELINE_BIN } from "./verdicts.ts";

const SHORT = WORKLOADS.filter((name) => name !== "leak");

const program = new Command("npm run bench --")
  .description("Measures the built controller on a real control plane, beside stock if PEER_BIN names its folder.")
  .addOption(new Option("--workload <name...>", "what to run").choices(WORKLOADS).default(SHORT, "all but leak"))
  .option("--samples <n>", "the fewest changes to time on each workload", positiveInteger, 30)
  .option("--runs <n>", "how often `verdicts` plays each commit that mends a failure", positiveInteger, 50)
  .addOption(
    new Option("--leak-for <duration>", "length of the leak run").argParser(duration).default(1_800_000, "30m"),
  )
  .addOption(new Option("--neighbours <name...>", "which of `neighbours` to run").choices(Object.keys(NEIGHBOURS)))
  .option("--no-history", "leave out the RolloutHistory CRD, so that the controller keeps no history")
  .option("--json <file>", "also write the results there")
  .parse();
const flags = program.opts<{
  workload: typeof WORKLOADS;
  samples: number;
  runs: number;
  leakFor: number;
  neighbours?: string[];
  history?: boolean;
  json?: string;
}>();

/** Fails now rather than after the first workload. */
async function prepare(): Promise<void> {
  if (process.platform !== "linux") throw new Error("the benchmark reads /proc, so run it on Linux");
  // Either would slow or swell bare Node, and so flatter every ratio to it.
  for (const name of ["NODE_OPTIONS", "NODE_EXTRA_CA_CERTS"]) delete process.env[name];
  if (flags.json) writeFileSync(flags.json, "", { flag: "a" });
  if (BASELINE_BIN) accessSync(BASELINE_BIN);
  if (!PEER_BIN) return console.error("PEER_BIN is not set, so nothing is compared with stock.");
  await isolate();
}

try {
  await prepare();
  const crds = process.env.STABILIZER_TEST_CRDS || "own";
  const machine = { cpu: cpus()[0]?.model, cores: availableParallelism(), node: process.versions.node, crds };
  const results: Results = { machine, bareNodeMiB: await bareNodeMiB(), workloads: {} };
  for (const name of flags.workload) {
    const progress = (text: string): void =>
      console.error(`${(performance.now() / 1000).toFixed(0).padStart(5)}s  ${name}: ${text}`);
    progress("starting");
    try {
      const { samples, runs, neighbours, history } = flags;
      await runWorkload(name, results, {
        samples,
        runs,
        neighbours,
        history,
        leakMinutes: flags.leakFor / 60_000,
        progress,
      });
    } catch (error) {
      progress(`failed: ${messageOf(error)}`);
      process.exitCode = 1;
    }
    // After each workload, so that a run that is cut short keeps what it has.
    const record = { ...results, targets: targetsOf(results) };
    if (flags.json) writeFileSync(flags.json, `${JSON.stringify(record, null, 2)}\n`);
  }
  process.stdout.write(await report(results, targetsOf(results)), () => process.exit());
} catch (error) {
  program.error(`error: ${messageOf(error)}`);
}
