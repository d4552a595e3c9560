// Runs an exec plugin. client-node's runner is not used, because it gives a plugin neither stderr nor the terminal.
import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { accessSync, constants, statSync } from "node:fs";
import type { Socket } from "node:net";
import { delimiter, isAbsolute, join } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { isatty } from "node:tty";
import { messageOf } from "../../../util/errors.ts";
import { asObject } from "../../../util/json.ts";
import { showLoginOutput } from "../../../util/logins.ts";
import { sleep } from "../../../util/timers.ts";
import { PromptError } from "../credentials.ts";
import type { Plugin } from "./exec-credential.ts";

const [STDIN, STDERR] = [0, 2];
/** How much of the end of a failed plugin's stderr goes into the error. */
const REASON_LIMIT = 400;
/** How long that is waited for. A program that the plugin started, such as a browser, may keep stderr open. */
const REASON_TIMEOUT = 200;
/** Where nobody is watching, a plugin that takes this long is named, since everything else is waiting for it. */
const SLOW = 60_000;

/** Settles when the last plugin that asked for the terminal has finished with it. */
let terminalIsFree: Promise<unknown> = Promise.resolve();

/** Whether the plugin gets our stdin. */
export function isInteractive({ command, interactiveMode }: Plugin): boolean {
  if (interactiveMode === "Always" && !isatty(STDIN)) {
    throw new PromptError(`the exec plugin ${command} has interactiveMode Always, but stdin is not a terminal`);
  }
  return interactiveMode !== "Never" && isatty(STDIN);
}

/** Runs the plugin for as long as it takes, and parses its stdout. Plugins that can prompt a person take turns. */
export function runPlugin<T>(
  plugin: Plugin,
  interactive: boolean,
  execInfo: string,
  parse: (output: string) => Promise<T>,
): Promise<T> {
  const run = (): Promise<T> => outputOf(plugin, interactive, execInfo).then(parse);
  if (!interactive && !isatty(STDERR)) return run();
  const result = terminalIsFree.then(run).catch((error: unknown) => {
    throw new PromptError(messageOf(error), { cause: error });
  });
  terminalIsFree = result.catch(() => {});
  return result;
}

async function outputOf(plugin: Plugin, interactive: boolean, execInfo: string): Promise<string> {
  const { command, args, env, installHint } = plugin;
  const child = spawn(findOnPath(command), args, {
    env: { ...process.env, ...env, KUBERNETES_EXEC_INFO: execInfo },
    stdio: [interactive ? "inherit" : "ignore", "pipe", isatty(STDERR) ? "inherit" : "pipe"],
  });
  const reason = relayStderr(child);
  const stop = (): void => void child.kill();
  process.on("exit", stop);
  const slow = child.stderr
    ? setTimeout(showLoginOutput, SLOW, `still waiting for the exec plugin ${command}\n`)
    : undefined;
  const [output] = await Promise.all([text(child.stdout as Readable), once(child, "exit")])
    .catch((error: unknown) => {
      const fault =
        asObject(error).code === "ENOENT" ? `is not installed. ${installHint}` : `cannot be run: ${messageOf(error)}`;
      throw new Error(`the exec plugin ${command} ${fault}`, { cause: error });
    })
    .finally(() => {
      process.off("exit", stop);
      clearTimeout(slow);
    });
  if (child.exitCode === 0) return output;
  const ending = child.signalCode ? `was ended by ${child.signalCode}` : `failed with exit code ${child.exitCode}`;
  throw new Error([`the exec plugin ${command} ${ending}`, await reason()].filter(Boolean).join(": "));
}

/** Passes on a piped stderr as it comes. The result gives its end, for an error that a log or a report keeps. */
function relayStderr({ stderr }: ChildProcess): () => Promise<string> {
  if (!stderr) return () => Promise.resolve("");
  const closed = new AbortController();
  let tail = "";
  (stderr as Socket).unref();
  stderr.setEncoding("utf8").on("close", () => closed.abort());
  stderr.on("data", (piece: string) => {
    showLoginOutput(piece);
    tail = (tail + piece).slice(-REASON_LIMIT);
  });
  return () => sleep(REASON_TIMEOUT, closed.signal).then(() => tail.trim());
}

/** kubectl looks on its own PATH, and Node on the one that the kubeconfig may set for the plugin. Both are tried. */
function findOnPath(command: string): string {
  if (isAbsolute(command)) return command;
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  return folders.map((folder) => join(folder, command)).find(isProgram) ?? command;
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
