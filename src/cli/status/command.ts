import { Option, type Command } from "commander";
import { duration } from "../flags.ts";
import {
  addLogsFlag,
  addReadingFlags,
  addScopeFlags,
  contextTimeoutOption,
  healthFlagsGiven,
  outputOption,
  selectorOption,
} from "../reading-flags.ts";
import type { StatusFlags } from "./flags.ts";

const EXAMPLES = `
Examples:
  stabilizer status
  stabilizer status repo-sync --namespace shop --resources
  stabilizer status --contexts 'prod-*' -o table --problems
  stabilizer status --contexts all --check -o json
  stabilizer status --poll

Exit codes: 0 everything was read, 1 something was not. With --check also
2 Failed or TimedOut, 3 Blocked, 4 still under way.`;

export function addStatus(program: Command): void {
  const command = addScopeFlags(program.command("status"))
    .description("Show each sync, whether its commit came up, and what is in the way")
    .addOption(selectorOption("only the syncs with these labels"))
    .option("--problems", "leave out the syncs that have Succeeded")
    .option("--resources", "list every object, and not only those in the way")
    // nomos spells its switches as Go does.
    .addOption(new Option("--resources=true").implies({ resources: true }).hideHelp())
    .addOption(new Option("--resources=false").hideHelp())
    .addOption(
      new Option("--poll [interval]", "keep watching, and redraw at most this often")
        .preset("1s")
        .argParser(duration)
        .conflicts(["check", "logs"]),
    )
    .addOption(contextTimeoutOption())
    .option("--check", "exit by the worst sync, as wait does")
    .addOption(outputOption("table"));
  addLogsFlag(command);
  addReadingFlags(command)
    .addHelpText("after", EXAMPLES)
    .action(async (name: string | undefined, flags: StatusFlags) =>
      (await import("./status.ts")).status(name, flags, healthFlagsGiven(command)),
    );
}
