import { InvalidArgumentError, Option, type Command } from "commander";
import { isLooseDNS1123Subdomain } from "../../kube/validation.ts";
import { addClusterFlags, namespaceName, trustedNamespace } from "../flags.ts";
import type { CleanFlags, ExtendFlags, RbacFlags, ServiceAccount } from "./flags.ts";

const SHIPPED_ACCOUNT = "config-sync-stabilizer:config-sync-stabilizer";

export function addAdmin(program: Command): void {
  const crds = program.command("crds").description("Manage Config Sync's CRDs");
  addClusterFlags(crds.command("extend"))
    .description("Add the optional fields and columns to the installed CRDs; safe to repeat")
    .option("--dry-run", "print what would change, and write nothing")
    .addHelpText("after", examples("crds extend --dry-run", "crds extend --context prod"))
    .action(async (flags: ExtendFlags) => (await import("./extend.ts")).extend(flags));

  addClusterFlags(program.command("rbac"))
    .description("Print the narrowest read roles for the inventories now in the cluster")
    .addOption(
      new Option("--service-account <namespace:name>", "whom the roles are bound to")
        .argParser(serviceAccount)
        .default(serviceAccount(SHIPPED_ACCOUNT), SHIPPED_ACCOUNT),
    )
    .option(
      "--trust-namespace <namespace>",
      "as for run: its groups may list anything (repeatable, or *)",
      trustedNamespace,
    )
    .option("--no-extras", "leave out the Pods, ReplicaSets, Events and StorageClasses that explain a verdict")
    .addHelpText("after", examples("rbac | kubectl apply -f -", "rbac --trust-namespace platform > roles.yaml"))
    .action(async (flags: RbacFlags) => (await import("./rbac.ts")).rbac(flags));

  addClusterFlags(program.command("clean"))
    .description("Remove this controller's conditions and verdicts, once it has been stopped")
    .option("-n, --namespace <namespace>", "this namespace alone (default: all)", namespaceName)
    .option("--history", "delete each sync's RolloutHistory too")
    .option("--dry-run", "print what would be removed, and write nothing")
    .addHelpText("after", examples("clean --dry-run", "clean --namespace shop"))
    .action(async (flags: CleanFlags) => (await import("./clean.ts")).clean(flags));
}

function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  stabilizer ${line}`).join("\n")}`;
}

function serviceAccount(text: string): ServiceAccount {
  const [, namespace, name = ""] = /^([^:/]+)[:/](.+)$/.exec(text) ?? [];
  if (!namespace || !isLooseDNS1123Subdomain(name)) {
    throw new InvalidArgumentError("Expected NAMESPACE:NAME, such as monitoring:stabilizer.");
  }
  return { namespace: namespaceName(namespace), name };
}
