// The names by which Config Sync, kpt and this project know things on a cluster.
import type { Resource } from "../kube/resource.ts";

export const SYSTEM_NAMESPACE = "config-management-system";
/** Our own field manager. */
export const FIELD_MANAGER = "configsync.gke.io/stabilizing-controller";
/** The field manager of Config Sync's reconciler, for the objects that it applies and for a sync's status. */
export const APPLIER = "configsync.gke.io";
/** The field manager of Config Sync's own ResourceGroup controller. */
export const STOCK_CONTROLLER = "configsync.gke.io/resource-group-controller";

export const MANAGED_BY = "app.kubernetes.io/managed-by";
export const MANAGED_BY_CONFIG_SYNC = "configmanagement.gke.io";
export const INVENTORY_ID = "cli-utils.sigs.k8s.io/inventory-id";

export const SOURCE_COMMIT = "configsync.gke.io/source-commit";
export const STATUS_MODE = "configsync.gke.io/status";
export const TOKEN = "configmanagement.gke.io/token";
export const OWNING_INVENTORY = "config.k8s.io/owning-inventory";
export const MUTATION = "client.lifecycle.config.k8s.io/mutation";

export const GROUPS: Resource = {
  group: "kpt.dev",
  version: "v1alpha1",
  kind: "ResourceGroup",
  plural: "resourcegroups",
  namespaced: true,
};

export type SyncKind = "RootSync" | "RepoSync";

const SYNC_API = { group: "configsync.gke.io", version: "v1beta1", namespaced: true };

export const SYNCS: Readonly<Record<SyncKind, Resource>> = {
  RootSync: { ...SYNC_API, kind: "RootSync", plural: "rootsyncs" },
  RepoSync: { ...SYNC_API, kind: "RepoSync", plural: "reposyncs" },
};

/** The kind of sync that Config Sync accepts in a namespace. */
export function kindIn(namespace: string): SyncKind {
  return namespace === SYSTEM_NAMESPACE ? "RootSync" : "RepoSync";
}

/** Overrides `--fail-after`, on a sync or on one of its workloads. */
export const FAIL_AFTER_ANNOTATION = "config-sync-stabilizer/fail-after";
