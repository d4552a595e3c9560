import { Option, type Command } from "commander";
import type { GroupStatusMode } from "../../resourcegroup/writer.ts";
import { addClusterFlags, addJudgingFlags, namespaceName, positiveInteger, repeatable } from "../flags.ts";
import type { ClusterFlags, JudgingFlags } from "../flags.ts";

export interface RunFlags extends ClusterFlags, JudgingFlags {
  readonly namespace?: string;
  readonly trustNamespace?: string[];
  readonly maxConcurrentReconciles: number;
  readonly groupStatus: GroupStatusMode;
  readonly logLevel: string;
}

export function addRun(program: Command): void {
  const command = program.command("run").description("Publish the Stabilizing condition, and the status of groups");
  addJudgingFlags(addClusterFlags(command))
    .option("--namespace <name>", "only the syncs and groups in this namespace", namespaceName)
    .option(
      "--trust-namespace <name>",
      "let this namespace's groups see other namespaces (repeatable), or *",
      repeatable,
    )
    .option("--max-concurrent-reconciles <n>", "passes in flight at once", positiveInteger, 16)
    .addOption(
      new Option("--group-status <mode>", "when to write groups' status")
        .choices(["auto", "always", "never"])
        .default("auto"),
    )
    .addOption(
      new Option("--log-level <level>", "least level to log")
        .choices(["debug", "info", "warn", "error"])
        .default("info"),
    )
    .action(async (flags: RunFlags) => (await import("./run.ts")).run(flags));
}
