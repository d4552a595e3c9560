import { SYSTEM_NAMESPACE, type SyncKind } from "../../configsync/names.ts";
import { confinedTo, tenancy, UNRESTRICTED } from "../../inventory/access.ts";
import { parseLabelSelector } from "../../kube/label-selector.ts";
import { isDNS1123Label, isLooseDNS1123Subdomain } from "../../kube/validation.ts";
import type { ControllerOptions } from "../../service/controller.ts";
import { UserError } from "../../util/errors.ts";
import type { ScopeFlags } from "./flags.ts";

export type RunScope = Pick<
  ControllerOptions,
  "sidecar" | "kind" | "namespace" | "name" | "selector" | "selectsLabels" | "access" | "confined" | "persistent"
>;

/** What Config Sync's reconciler has in `SCOPE` when it serves a RootSync. */
const ROOT_SCOPE = ":root";

/** Chooses sidecar or standalone mode, and which syncs to handle. Flags override environment variables. */
export function scopeOf(flags: ScopeFlags, env: NodeJS.ProcessEnv): RunScope {
  const name = flags.syncName ?? (env.SYNC_NAME || undefined);
  if (name !== undefined) return sidecarScope(name, flags, env.SCOPE ?? "");
  if (flags.syncNamespace || flags.syncKind || env.SCOPE) {
    const given = flags.syncNamespace ? "--sync-namespace" : flags.syncKind ? "--sync-kind" : "SCOPE";
    throw new UserError(`${given} asks for sidecar mode, but no sync is named; pass --sync-name or set SYNC_NAME`);
  }
  const selector = parseLabelSelector(flags.selector ?? "");
  return {
    sidecar: false,
    namespace: flags.namespace,
    ...(selector.text && { selector: selector.text, selectsLabels: selector.matches }),
    access: tenancy(flags.trustNamespace ?? []),
    confined: false,
  };
}

function sidecarScope(name: string, flags: ScopeFlags, scope: string): RunScope {
  const standalone = { namespace: flags.namespace, selector: flags.selector, "trust-namespace": flags.trustNamespace };
  const [conflicting] = Object.entries(standalone).find(([, value]) => value !== undefined) ?? [];
  if (conflicting) {
    throw new UserError(
      `--${conflicting} is for standalone mode, and --sync-name or SYNC_NAME asks for a sidecar; drop one`,
    );
  }
  if (!isLooseDNS1123Subdomain(name)) {
    throw new UserError(`"${name}" cannot be the name of a sync; check --sync-name and SYNC_NAME`);
  }
  const { kind, namespace } = kindAndNamespace(flags, scope);
  const confined = kind === "RepoSync";
  const access = confined ? confinedTo(namespace) : UNRESTRICTED;
  // A sidecar that exits makes its reconciler's Pod unready, so it retries every API failure instead.
  return { sidecar: true, persistent: true, kind, namespace, name, confined, access };
}

function kindAndNamespace(
  { syncKind, syncNamespace }: ScopeFlags,
  scope: string,
): { kind: SyncKind; namespace: string } {
  const scoped = scope === ROOT_SCOPE || scope === "" ? undefined : scope;
  const namespace = syncNamespace ?? scoped;
  if (namespace !== undefined && !isDNS1123Label(namespace)) {
    throw new UserError(`SCOPE is "${scope}"; set it to ${ROOT_SCOPE} or to the RepoSync's namespace`);
  }
  const kind = syncKind ?? ((namespace ?? SYSTEM_NAMESPACE) === SYSTEM_NAMESPACE ? "RootSync" : "RepoSync");
  if (kind === "RepoSync" && !namespace) throw new UserError("a RepoSync needs its namespace; pass --sync-namespace");
  return { kind, namespace: namespace ?? SYSTEM_NAMESPACE };
}
