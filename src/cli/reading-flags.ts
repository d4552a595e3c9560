// Flags that `status`, `wait` and `history` share. This file is loaded for `--help`, so it imports nothing heavy.
import { InvalidArgumentError, Option, type Command } from "commander";
import { isLooseDNS1123Subdomain } from "../kube/validation.ts";
import {
  addClusterFlags,
  addHealthFlags,
  durationOption,
  namespaceName,
  type ClusterFlags,
  type HealthFlags,
} from "./flags.ts";

export interface ReadingFlags extends ClusterFlags, HealthFlags {
  readonly contexts?: string[];
  readonly selector?: string;
  readonly live?: boolean;
  /** How many lines of each crashed container's log to show. */
  readonly logs?: number;
}

const DEFAULT_LOG_LINES = 20;
const MAX_LOG_LINES = 1000;

/** Adds `--logs[=N]`. Commander would take the next argument as its value, and that may be the name of a sync. */
export function addLogsFlag(command: Command): void {
  const option = new Option(
    "--logs [N]",
    `show the last N lines of a crashed container's log (N is ${DEFAULT_LOG_LINES} if left out)`,
  );
  option.flags = "--logs[=N]";
  const parseOptions = command.addOption(option.argParser(logLines)).parseOptions.bind(command);
  const withValue = (argument: string, index: number, all: readonly string[]): string => {
    if (argument !== "--logs") return argument;
    const next = all[index + 1] ?? "";
    // Taken for a name, the number would have `wait` look for that sync until the timeout.
    if (/^\d+$/.test(next)) command.error(`error: write --logs=${next}; if ${next} is a sync's name, put it first`);
    return `--logs=${DEFAULT_LOG_LINES}`;
  };
  command.parseOptions = (args) => parseOptions(args.map(withValue));
}

function logLines(text: string): number {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= MAX_LOG_LINES) return Number(text);
  throw new InvalidArgumentError(`Expected a number of lines from 1 to ${MAX_LOG_LINES}.`);
}

/** The optional name, and the flags that choose among syncs as it does. */
export function addScopeFlags(command: Command): Command {
  return command
    .argument("[name]", "only the syncs with this name", syncName)
    .option("-n, --namespace <name>", "only the syncs in this namespace", namespaceName)
    .option("--name <name>", "the same as the argument", syncName);
}

export function contextTimeoutOption(): Option {
  return durationOption("--timeout", "how long each context may take; 0 is no limit", "15s");
}

export function outputOption(...more: string[]): Option {
  const formats = ["text", "wide", ...more, "json", "yaml"];
  return new Option("-o, --output <format>", "output format").choices(formats).default("text");
}

/** Given twice, both selectors must match. An unset variable must never come to mean "every sync". */
export function selectorOption(description: string): Option {
  return new Option("-l, --selector <labels>", description).argParser((text: string, earlier?: string) => {
    if (!text.trim()) throw new InvalidArgumentError("Expected a label selector, such as team=shop.");
    return earlier ? `${earlier},${text}` : text;
  });
}

export function addContextFlags(command: Command): Command {
  const contexts = new Option(
    "--contexts <names>",
    "several contexts or globs such as 'prod-*', separated by commas, or all",
  );
  return addClusterFlags(command.optionsGroup("Cluster:")).addOption(
    contexts.argParser(contextNames).conflicts("context"),
  );
}

export function addReadingFlags(command: Command): Command {
  addContextFlags(command)
    .optionsGroup("Judging live, where no condition is published:")
    .option("--live", "judge the objects here, even if a condition is published");
  return addHealthFlags(command);
}

/** The health flags given on the command line. They have no effect on a condition that is already published. */
export function healthFlagsGiven(command: Command): string[] {
  const healthOptions = addHealthFlags(command.createCommand()).options;
  return healthOptions.flatMap(
    (option) => (command.getOptionValueSource(option.attributeName()) === "cli" && option.long) || [],
  );
}

export function syncName(text: string): string {
  if (isLooseDNS1123Subdomain(text)) return text;
  throw new InvalidArgumentError(
    "Expected the name of a sync, such as root-sync; give its namespace with --namespace.",
  );
}

function contextNames(text: string, earlier: readonly string[] = []): string[] {
  const names = text.split(",").flatMap((name) => name.trim() || []);
  if (names.length === 0) throw new InvalidArgumentError("Expected names of contexts, or all.");
  return [...new Set([...earlier, ...names])];
}
