// The values of the flags that command.ts declares, once they are parsed.
import type { SyncKind } from "../../configsync/names.ts";
import type { GroupStatusMode } from "../../resourcegroup/write-policy.ts";
import type { Address } from "../../service/metrics/server.ts";
import type { ClusterFlags, HealthFlags } from "../flags.ts";

/** The flags that select which syncs this process handles. */
export interface ScopeFlags {
  readonly syncName?: string;
  readonly syncNamespace?: string;
  readonly syncKind?: SyncKind;
  readonly namespace?: string;
  readonly selector?: string;
  readonly trustNamespace?: string[];
}

export interface RunFlags extends ClusterFlags, HealthFlags, ScopeFlags {
  readonly namespaceLimit: number;
  readonly maxConcurrentReconciles: number;
  readonly groupStatus: GroupStatusMode;
  readonly notify?: string;
  readonly leaderElect?: boolean;
  readonly leaderElectNamespace?: string;
  readonly metricsAddress?: Address;
  readonly logLevel: string;
}
