import { conditionOf, timestamp, type Json } from "../cluster/kinds.ts";
import { skews } from "../virtual-time.ts";

/** A workload's condition as its controller sets it: the times stay until the status or the reason changes. */
export function dated(object: Json, type: string, holds: boolean, reason?: string): Json {
  const old = conditionOf(object, type);
  const status = holds ? "True" : "False";
  if (old?.status === status && old.reason === reason) return old;
  const skew = object.kind === "Pod" && type !== "PodScheduled" ? skews.kubelet : 0;
  const lastTransitionTime = old?.status === status ? old.lastTransitionTime : timestamp(skew);
  const lastUpdateTime = object.kind === "Deployment" ? timestamp() : undefined;
  return { type, status, reason, lastTransitionTime, lastUpdateTime };
}

/** The reasons of a Deployment's Progressing condition. */
export const COMPLETE = "NewReplicaSetAvailable";
export const UPDATED = "ReplicaSetUpdated";
export const TIMED_OUT = "ProgressDeadlineExceeded";

export const progressOf = (deployment: Json): string | undefined => conditionOf(deployment, "Progressing")?.reason;
