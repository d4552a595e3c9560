// Flags that `status` and `wait` share. This file is loaded for `--help`, so it imports nothing heavy.
import { InvalidArgumentError, Option, type Command } from "commander";
import { isLooseDNS1123Subdomain } from "../kube/validation.ts";
import { addClusterFlags, addHealthFlags, type ClusterFlags, type HealthFlags } from "./flags.ts";

export interface ReadingFlags extends ClusterFlags, HealthFlags {
  readonly contexts?: string[];
  readonly live?: boolean;
}

export function addReadingFlags(command: Command): Command {
  const contexts = new Option("--contexts <names>", "several contexts, separated by commas, or all");
  addClusterFlags(command.optionsGroup("Cluster:")).addOption(contexts.argParser(contextNames).conflicts("context"));
  command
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
