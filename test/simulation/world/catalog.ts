import type { Json, Ref } from "../cluster/kinds.ts";

/** The objects that a commit may hold, in the order in which they are applied. `flags` ignores mutation. */
export const NAMES = ["web", "settings", "db", "flags", "worker", "api"] as const;
export type Name = (typeof NAMES)[number];

const ref = (group: string, kind: string, name: Name): Ref => ({ group, kind, namespace: "shop", name });

export const REFS: Record<Name, Ref> = {
  web: ref("apps", "Deployment", "web"),
  settings: ref("", "ConfigMap", "settings"),
  db: ref("example.com", "Widget", "db"),
  flags: ref("", "ConfigMap", "flags"),
  worker: ref("apps", "Deployment", "worker"),
  api: ref("apps", "Deployment", "api"),
};

export const TOKEN = "configmanagement.gke.io/token";
export const SOURCE_COMMIT = "configsync.gke.io/source-commit";
export const REVISION = "deployment.kubernetes.io/revision";
export const TEMPLATE_HASH = "pod-template-hash";
export const INVENTORY_ID = "config-management-system_root-sync";

export type Phase = "Current" | "InProgress" | "Failed";
export type Health = Phase | "Terminating" | "NotFound";

/** How an object truly is by its own status, whatever its Pods do. */
export function healthOf(object: Json): Health {
  if (!object) return "NotFound";
  if (object.metadata.deletionTimestamp) return "Terminating";
  if (object.kind === "ConfigMap") return "Current";
  return object.status?.observedGeneration === object.metadata.generation ? object.status.model.phase : "InProgress";
}
