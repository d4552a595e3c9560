import { InvalidArgumentError, Option, type Command } from "commander";
import { SYSTEM_NAMESPACE } from "../../configsync/names.ts";
import { durationOption, namespaceName, repeatable } from "../flags.ts";
import { addLogsFlag, addReadingFlags, healthFlagsGiven, syncName } from "../reading-flags.ts";
import type { WaitFlags } from "./flags.ts";

const EXAMPLES = `
Examples:
  stabilizer wait --commit "$(git rev-parse HEAD)"
  stabilizer wait repo-sync -n shop --commit 242b572 --timeout 20m --logs
  stabilizer wait --commit "$GITHUB_SHA" --or-later --only shop
  stabilizer wait --commit "$GITHUB_SHA" --contexts prod-eu,prod-us

Exit codes:
  0  Succeeded            3  Blocked
  1  could not run        4  no answer before --timeout
  2  Failed or TimedOut   5  the sync moved on to another commit`;

export function addWait(program: Command): void {
  const command = program
    .command("wait")
    .description("Wait until a commit has come up, and exit by the result")
    .argument("[name]", "the sync, or a kpt group", syncName, "root-sync")
    .option("-n, --namespace <name>", "its namespace", namespaceName, SYSTEM_NAMESPACE)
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
    .addOption(new Option("-o, --output <format>", "output format").choices(["text", "json"]).default("text"));
  addLogsFlag(command);
  addReadingFlags(command)
    .addHelpText("after", EXAMPLES)
    .action(async (name: string, flags: WaitFlags) =>
      (await import("./wait.ts")).wait(name, flags, healthFlagsGiven(command)),
    );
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
