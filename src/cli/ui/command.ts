import { InvalidArgumentError, type Command } from "commander";
import {
  addReadingFlags,
  addScopeFlags,
  contextTimeoutOption,
  healthFlagsGiven,
  selectorOption,
} from "../reading-flags.ts";
import type { UiFlags } from "./flags.ts";

const EXAMPLES = `
Examples:
  stabilizer ui
  stabilizer ui --contexts 'prod-*' --problems
  stabilizer ui --namespace shop --port 8080 --no-open

The first line of stdout is the page's URL. It holds a token, so treat it as a
password. The page's JSON is internal: programs should read status -o json.`;

export function addUi(program: Command): void {
  const command = addScopeFlags(program.command("ui"))
    .description("Show the fleet, each sync and its history in a browser, as they change")
    .addOption(selectorOption("only the syncs with these labels"))
    .option("--problems", "start with the syncs that have Succeeded hidden")
    .option("--port <number>", "the port on 127.0.0.1 (default: any free one)", portNumber)
    .option("--no-open", "only print the URL, and open no browser")
    .addOption(contextTimeoutOption());
  addReadingFlags(command)
    .addHelpText("after", EXAMPLES)
    .action(async (name: string | undefined, flags: UiFlags) =>
      (await import("./ui.ts")).ui(name, flags, healthFlagsGiven(command)),
    );
}

function portNumber(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("Expected a port from 0 to 65535.");
}
