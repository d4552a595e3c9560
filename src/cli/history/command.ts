import { InvalidArgumentError, Option, type Command } from "commander";
import { parseDuration } from "../../util/duration.ts";
import { addContextFlags, addScopeFlags, contextTimeoutOption, outputOption } from "../reading-flags.ts";
import { revision } from "../wait/command.ts";
import type { HistoryFlags } from "./flags.ts";

const EXAMPLES = `
Examples:
  stabilizer history
  stabilizer history repo-sync -n shop --commit 242b572
  git diff "$(stabilizer history root-sync --last-good)" HEAD
  stabilizer history --stats --since 30d

Exit codes: 0 everything was read, 1 something was not, 4 --last-good or
--commit found nothing.`;

const DAY = 86_400_000;

export function addHistory(program: Command): void {
  const command = addScopeFlags(program.command("history"))
    .description("Show each sync's past rollouts, newest first")
    .addOption(
      new Option("--commit <rev>", "one commit in full: its timeline, changes, problems and deliveries")
        .argParser(commitOrRef)
        .conflicts(["stats", "since"]),
    )
    .addOption(
      new Option("--last-good", "print only the last good commit").conflicts(["commit", "stats", "since", "output"]),
    )
    .option("--stats", "how often rollouts come and fail, and how long they take")
    .option("--since <duration>", "only what began this recently, such as 12h or 30d (default: all)", period)
    .addOption(contextTimeoutOption())
    .addOption(outputOption());
  addContextFlags(command)
    .addHelpText("after", EXAMPLES)
    .action(async (name: string | undefined, flags: HistoryFlags) =>
      (await import("./history.ts")).history(name, flags),
    );
}

/** What `wait --commit` takes, or an expression for git such as `HEAD~2`. */
function commitOrRef(text: string): string {
  return /^\w[\w./-]*[~^][\d~^]*$/.test(text) ? text : revision(text);
}

/** A duration as Go writes it, which may start with a number of days. */
function period(text: string): number {
  const [, days = "0", rest = ""] = /^(?:(\d{1,5})d)?(.*)$/.exec(text) ?? [];
  const total = Number(days) * DAY + (rest === "" ? 0 : (parseDuration(rest) ?? NaN));
  if (total > 0) return total;
  throw new InvalidArgumentError("Expected a period such as 30d, 12h or 1d12h.");
}
