import { InvalidArgumentError, Option, type Command } from "commander";
import type { SyncKind } from "../../configsync/names.ts";
import type { Address } from "../../service/metrics/server.ts";
import { addClusterFlags, addHealthFlags, namespaceName, positiveInteger, trustedNamespace } from "../flags.ts";
import { oneFile } from "../notify/command.ts";
import type { RunFlags } from "./flags.ts";

export function addRun(program: Command): void {
  const command = program.command("run").description("Publish the Stabilizing condition, and the status of groups");
  addHealthFlags(addClusterFlags(command))
    .option("--sync-name <name>", "sidecar mode: this sync alone (default: SYNC_NAME)")
    .option("--sync-namespace <name>", "its namespace (default: by SCOPE, or config-management-system)", namespaceName)
    .option("--sync-kind <kind>", "RootSync or RepoSync (default: by SCOPE, or by the namespace)", syncKind)
    .option("--namespace <name>", "only the syncs and groups in this namespace", namespaceName)
    .option("--selector <labels>", "only the syncs whose labels match, as one shard of a fleet")
    .option(
      "--trust-namespace <name>",
      "let this namespace's groups see other namespaces (repeatable), or *",
      trustedNamespace,
    )
    .option(
      "--namespace-limit <n>",
      "most entries that one namespace's groups may list, with their subgroups",
      positiveInteger,
      100_000,
    )
    .option("--max-concurrent-reconciles <n>", "passes in flight at once", positiveInteger, 16)
    .addOption(
      new Option("--group-status <mode>", "when to write groups' status")
        .choices(["auto", "always", "never"])
        .default("auto"),
    )
    .option("--notify <file>", "send commit statuses, chat messages and webhooks as this file says", oneFile)
    .option("--leader-elect", "write only while holding a Lease, so that replicas can stand by")
    .option("--leader-elect-namespace <name>", "the Lease's (default: the pod's or the context's)", namespaceName)
    .option("--metrics-address <host:port>", "serve /metrics, /healthz and /readyz (default: off)", address)
    .addOption(
      new Option("--log-level <level>", "least level to log")
        .choices(["debug", "info", "warn", "error"])
        .default("info"),
    )
    .action(async (flags: RunFlags) => (await import("./run.ts")).run(flags));
}

function syncKind(text: string): SyncKind {
  const kind = (["RootSync", "RepoSync"] as const).find((name) => name.toLowerCase() === text.toLowerCase());
  if (!kind) throw new InvalidArgumentError("Expected RootSync or RepoSync.");
  return kind;
}

function address(text: string): Address {
  const [, bracketed, plain, port] = /^(?:\[([\da-fA-F:.]+)\]|([\w.-]*)):(\d{1,5})$/.exec(text) ?? [];
  if (port === undefined || Number(port) > 65_535) {
    throw new InvalidArgumentError("Expected HOST:PORT, such as 127.0.0.1:8080, or :8080 for every interface.");
  }
  return { host: bracketed ?? plain ?? "", port: Number(port) };
}
