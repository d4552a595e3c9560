import { InvalidArgumentError, Option, type Command } from "commander";
import { SYSTEM_NAMESPACE } from "../../configsync/names.ts";
import { durationOption, namespaceName, repeatable } from "../flags.ts";
import { addLogsFlag, addReadingFlags, healthFlagsGiven, selectorOption, syncName } from "../reading-flags.ts";
import { awaitsAll, type WaitFlags } from "./flags.ts";

const EXAMPLES = `
Examples:
  stabilizer wait --commit "$(git rev-parse HEAD)"
  stabilizer wait -n shop --commit 242b572 --timeout 20m --logs
  stabilizer wait --commit "$CI_COMMIT_SHA" --repo . --junit report.xml
  stabilizer wait --commit "$GITHUB_SHA" --or-later --only shop
  stabilizer wait --commit "$GITHUB_SHA" --contexts prod-eu,prod-us

Exit codes:
  0  Succeeded            3  Blocked
  1  could not run        4  no answer before --timeout
  2  Failed or TimedOut   5  the sync moved on to another commit`;

/** Each of these must match something in the inventory, so it is about one sync. */
const PARTS = ["only", "ignore"];

export function addWait(program: Command): void {
  const command = program
    .command("wait")
    .description("Wait until a commit has come up, and exit by the result")
    .argument(
      "[name]",
      "the sync or kpt group; if the default is absent, the namespace's only sync",
      syncName,
      "root-sync",
    )
    .option(
      "-n, --namespace <name>",
      "its namespace; if it is not in the default, the context's",
      namespaceName,
      SYSTEM_NAMESPACE,
    )
    .addOption(new Option("--all", "every sync, in all namespaces unless one is given").conflicts(PARTS))
    .addOption(selectorOption("every sync with these labels").conflicts(PARTS))
    .addOption(
      new Option("--repo <url>", "every sync that reads this repository, or with . the checkout's (repeatable)")
        .argParser((url: string, earlier?: string[]) => repeatable(nonEmpty(url), earlier))
        .conflicts(PARTS),
    )
    .option("--commit <rev>", "whole, or 7 or more hex digits (default: the sync's newest)", revision)
    .option("--or-later", "a descendant counts too, by the git checkout in this folder")
    .addOption(
      new Option("--recorded", "answer from the history for a commit that has been replaced").conflicts([
        "only",
        "ignore",
        "live",
        "soak",
      ]),
    )
    .option("--only <part>", "judge only a namespace, Kind/name or label selector (repeatable)", repeatable)
    .option("--ignore <part>", "judge all but a namespace, Kind/name or label selector (repeatable)", repeatable)
    .addOption(durationOption("--blocked-for", "how long Blocked must last before exit 3", "1m"))
    .option("--keep-waiting", "sit out Failed, TimedOut and Blocked")
    .addOption(durationOption("--timeout", "how long to wait; 0 is no limit", "15m"))
    .addOption(new Option("-o, --output <format>", "output format").choices(["text", "json"]).default("text"))
    .option("--junit <file>", "also write a JUnit report, with a test for each sync", nonEmpty)
    .option("--outputs <file>", "append reason, commit and last-good to a file, as name=value", nonEmpty);
  addLogsFlag(command);
  addReadingFlags(command)
    .addHelpText("after", EXAMPLES)
    .action(async (name: string, flags: WaitFlags) => {
      const given = {
        name: command.args.length > 0 ? name : undefined,
        namespace: command.getOptionValueSource("namespace") === "cli" ? flags.namespace : undefined,
      };
      // It runs for minutes on a small CI runner, and is mostly idle.
      if (awaitsAll(flags)) (await import("../footprint.ts")).favourMemory(false);
      await (await import("./wait.ts")).wait(given, flags, healthFlagsGiven(command));
    });
}

function nonEmpty(text: string): string {
  if (text.trim()) return text;
  throw new InvalidArgumentError("Expected a value, and got an empty one.");
}

/** A git hash, an image's digest or a chart's version. An unset variable must never come to mean "the newest". */
export function revision(input: string): string {
  const text = input.trim().replace(/^sha256:/, "");
  if (!/^[\w.+/-]{1,256}$/.test(text)) {
    throw new InvalidArgumentError("Expected a commit hash, an image's digest or one version of a chart.");
  }
  if (!/^[0-9a-f]+$/i.test(text)) return text;
  // A short number may be a chart's version.
  if (text.length < 7 && /\D/.test(text)) throw new InvalidArgumentError("Expected 7 or more hex digits.");
  return text.toLowerCase();
}
