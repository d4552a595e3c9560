#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { messageOf } from "../util/errors.ts";
import { oneLine } from "../util/text.ts";
import { addAdmin } from "./admin/command.ts";
import { addCompletion } from "./completion/command.ts";
import { addExplain } from "./explain/command.ts";
import { addHistory } from "./history/command.ts";
import { addNotify } from "./notify/command.ts";
import { addRun } from "./run/command.ts";
import { addStatus } from "./status/command.ts";
import { addUi } from "./ui/command.ts";
import { addWait } from "./wait/command.ts";

declare const STABILIZER_VERSION: string;

const program = new Command("stabilizer")
  .description("Tells whether a Config Sync commit came up healthy, and if not, what is in the way.")
  .version(STABILIZER_VERSION)
  .configureOutput({ outputError: (text, write) => write(`${oneLine(text)}\n`) })
  .exitOverride();

// Each command declares its flags here and loads its code only when it runs, which keeps start-up short.
for (const add of [addStatus, addWait, addHistory, addUi, addRun, addNotify, addExplain, addAdmin, addCompletion])
  add(program);

for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    // Ignore a closed pipe, as with `| head`: the command still finishes, with its usual exit code.
    if (error.code !== "EPIPE") process.exit(1);
  });
}

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode);
  process.stderr.write(`error: ${oneLine(messageOf(error))}\n`, () => process.exit(1));
}
