// The values of the flags that command.ts declares, once they are parsed.
import type { ClusterFlags } from "../flags.ts";

export interface ExtendFlags extends ClusterFlags {
  readonly dryRun?: boolean;
}

export interface CleanFlags extends ExtendFlags {
  readonly namespace?: string;
  readonly history?: boolean;
}

export interface ServiceAccount {
  readonly namespace: string;
  readonly name: string;
}

export interface RbacFlags extends ClusterFlags {
  readonly serviceAccount: ServiceAccount;
  readonly trustNamespace?: string[];
  readonly extras: boolean;
}
