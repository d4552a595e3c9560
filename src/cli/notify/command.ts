import { InvalidArgumentError, type Command } from "commander";
import type { NotifyTestFlags } from "./flags.ts";

const EXAMPLES = `
Examples:
  stabilizer notify test --notify notify.yaml --dry-run
  stabilizer notify test --notify notify.yaml shop-channel
  stabilizer notify test --notify notify.yaml marks \\
    --repository https://github.com/acme/sandbox --commit "$(git rev-parse HEAD)"

Without --repository and --commit, a git host only has its login checked.

Exit codes: 0 every destination took it, 1 one did not.`;

export function addNotify(program: Command): void {
  program
    .command("notify")
    .description("Try out a notification file")
    .command("test")
    .description("Send a sample failure to each destination, and print its answer")
    .argument("[name]", "only this destination")
    .requiredOption("--notify <file>", "the notification file", oneFile)
    .option("--dry-run", "print the requests without their secrets, and send nothing")
    .option("--repository <url>", "with --commit: the repository of the sample")
    .option("--commit <hash>", "the commit that git hosts give a failed sample status")
    .addHelpText("after", EXAMPLES)
    .action(async (name: string | undefined, flags: NotifyTestFlags) =>
      (await import("./send-sample.ts")).sendSample(name, flags),
    );
}

/** A second file would silently replace the first. */
export function oneFile(path: string, earlier: string | undefined): string {
  if (earlier !== undefined) throw new InvalidArgumentError("Give one file, which may have several documents.");
  if (path === "") throw new InvalidArgumentError("Expected the path of a file.");
  return path;
}
