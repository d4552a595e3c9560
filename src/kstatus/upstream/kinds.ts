import { asString } from "../../util/json.ts";
import { conditionField, describe } from "../conditions.ts";
import { sharedCurrent } from "../results.ts";
import type { Result } from "../verdict.ts";
import { failed, failedBy, inProgress, type ObjectFields } from "./object-fields.ts";
import { pod } from "./pod.ts";
import { daemonSet, deployment, replicaSet, statefulSet } from "./workloads.ts";

export const EXISTS = sharedCurrent("kstatus", "exists");
const JOB_COMPLETE = sharedCurrent("kstatus", "completed", conditionField("Complete"));
export const JOB_RUNNING = sharedCurrent("kstatus", "started", "status.startTime");
const JOB_SUSPENDED = sharedCurrent("kstatus", "suspended", conditionField("Suspended"));
const BOUND = sharedCurrent("kstatus", "bound", "status.phase");
const ESTABLISHED = sharedCurrent("kstatus", "established", conditionField("Established"));

function job({ spec, status, conditions }: ObjectFields): Result {
  for (const condition of conditions) {
    if (condition.status !== "True") continue;
    if (condition.type === "Complete") return JOB_COMPLETE;
    if (condition.type === "Failed") return failed("JobFailed", describe(condition), conditionField("Failed"));
    if (condition.type === "Suspended" && spec.suspend === true) return JOB_SUSPENDED;
  }
  return asString(status.startTime) === "" ? inProgress("not started yet", "status.startTime") : JOB_RUNNING;
}

function service({ spec }: ObjectFields): Result {
  const waiting = spec.type === "LoadBalancer" && asString(spec.clusterIP) === "";
  return waiting ? inProgress("it has no cluster IP yet", "spec.clusterIP") : EXISTS;
}

function claim({ status }: ObjectFields): Result {
  return status.phase === "Bound" ? BOUND : inProgress("not bound yet", "status.phase");
}

function definition({ conditions }: ObjectFields): Result {
  for (const condition of conditions) {
    const { type, status, reason } = condition;
    if (type === "NamesAccepted" && status === "False") return failedBy(condition);
    if (type !== "Established") continue;
    if (status === "True") return ESTABLISHED;
    if (status === "False" && reason !== "Installing") return failedBy(condition);
  }
  return inProgress("not established yet", conditionField("Established"));
}

/** The kinds for which cli-utils has a function of their own, in `kstatus/status/core.go`. */
export const KINDS: ReadonlyMap<string, (fields: ObjectFields) => Result> = new Map([
  ["ConfigMap", () => EXISTS],
  ["PersistentVolumeClaim", claim],
  ["Pod", pod],
  ["Secret", () => EXISTS],
  ["Service", service],
  ["apiextensions.k8s.io/CustomResourceDefinition", definition],
  ["apps/DaemonSet", daemonSet],
  ["apps/Deployment", deployment],
  ["apps/ReplicaSet", replicaSet],
  ["apps/StatefulSet", statefulSet],
  ["batch/CronJob", () => EXISTS],
  ["batch/Job", job],
  ["extensions/DaemonSet", daemonSet],
  ["extensions/Deployment", deployment],
  ["extensions/ReplicaSet", replicaSet],
  ["policy/PodDisruptionBudget", () => EXISTS],
]);
