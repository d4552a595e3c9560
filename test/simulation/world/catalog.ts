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
export const INVENTORY_ID = "config-management-system_root-sync";

export type Phase = "Current" | "InProgress" | "Failed";
export type Health = Phase | "Terminating" | "NotFound";

/** The status that a workload's controller writes. `phase` is the model's own note, which no health rule reads. */
export function statusFor(kind: string, phase: Phase, observedGeneration: number): Json {
  const is = (type: string, holds: boolean, reason: string) => ({ type, status: holds ? "True" : "False", reason });
  const [current, failed] = [phase === "Current", phase === "Failed"];
  if (kind === "Widget") {
    const conditions = [is("Reconciling", !current && !failed, "Work"), is("Stalled", failed, "Work")];
    return { observedGeneration, conditions: [...conditions, is("Ready", current, "Work")], model: { phase } };
  }
  const ready = current ? 2 : 1;
  const reason = failed ? "ProgressDeadlineExceeded" : current ? "NewReplicaSetAvailable" : "ReplicaSetUpdated";
  return {
    ...{ observedGeneration, replicas: 2, updatedReplicas: 2, readyReplicas: ready, availableReplicas: ready },
    conditions: [is("Available", true, "MinimumReplicasAvailable"), is("Progressing", !failed, reason)],
    model: { phase },
  };
}

/** How an object truly is. */
export function healthOf(object: Json): Health {
  if (!object) return "NotFound";
  if (object.metadata.deletionTimestamp) return "Terminating";
  if (object.kind === "ConfigMap") return "Current";
  return object.status?.observedGeneration === object.metadata.generation ? object.status.model.phase : "InProgress";
}
