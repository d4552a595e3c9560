// Writes the status that a workload's controller or the kubelet would, at the object's present generation.
import type { Api, KubeObject, Ref } from "./api.ts";
import { now } from "./objects.ts";

export type Health = "ready" | "progressing" | "failed";

const condition = (type: string, holds: boolean, reason?: string) => ({
  type,
  status: holds ? "True" : "False",
  reason,
  lastTransitionTime: now(),
});

function replicaCounts({ metadata, spec }: KubeObject, health: Health) {
  const ready = health === "ready" ? spec.replicas : Math.max(spec.replicas - 1, 0);
  const counts = { replicas: spec.replicas, updatedReplicas: spec.replicas };
  return { observedGeneration: metadata.generation, ...counts, readyReplicas: ready, availableReplicas: ready };
}

const PROGRESS = {
  ready: "NewReplicaSetAvailable",
  progressing: "ReplicaSetUpdated",
  failed: "ProgressDeadlineExceeded",
};

const STATUSES: Record<string, (object: KubeObject, health: Health) => object> = {
  Deployment: (object, health) => ({
    ...replicaCounts(object, health),
    conditions: [
      condition("Available", health === "ready"),
      condition("Progressing", health !== "failed", PROGRESS[health]),
    ],
  }),
  // A StatefulSet has no way to say that it failed.
  StatefulSet: (object, health) => {
    const revision = `${object.metadata.name}-1`;
    const revisions = { currentReplicas: object.spec.replicas, currentRevision: revision, updateRevision: revision };
    return { ...replicaCounts(object, health), ...revisions, collisionCount: object.status.collisionCount };
  },
  Job: ({ status }, health) => {
    const startTime = status?.startTime ?? now();
    if (health === "progressing") return { startTime, active: 1 };
    if (health === "failed") {
      const conditions = ["FailureTarget", "Failed"].map((type) => condition(type, true, "BackoffLimitExceeded"));
      return { startTime, failed: 1, conditions };
    }
    const conditions = ["SuccessCriteriaMet", "Complete"].map((type) => condition(type, true, "CompletionsReached"));
    return { startTime, completionTime: status?.completionTime ?? now(), succeeded: 1, conditions };
  },
  Pod: ({ spec }, health) => {
    const ready = health === "ready";
    const state = ready ? { running: { startedAt: now() } } : { waiting: { reason: "ContainerCreating" } };
    const crash = {
      state: { waiting: { reason: "CrashLoopBackOff", message: "back-off 20s restarting failed container" } },
      lastState: { terminated: { exitCode: 3, reason: "Error" } },
      restartCount: 4,
    };
    const containerStatuses = spec.containers.map(({ name, image }: any) => ({
      ...{ name, image, imageID: "", ready, restartCount: 0, state },
      ...(health === "failed" ? crash : {}),
    }));
    const conditions = [condition("PodScheduled", true), condition("Ready", ready)];
    return { phase: health === "progressing" ? "Pending" : "Running", conditions, containerStatuses };
  },
};

export const isWorkload = ({ kind }: Ref) => kind in STATUSES;

/** For a Deployment, StatefulSet, Job or Pod. A failed Deployment is past its deadline; a failed Pod crash-loops. */
export function setHealth(api: Api, workload: Ref, health: Health): Promise<KubeObject> {
  return api.setStatus(workload, (object) => STATUSES[workload.kind]!(object, health), "kube-controller-manager");
}
