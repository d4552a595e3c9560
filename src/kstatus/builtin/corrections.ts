// Where kstatus misjudges one of Kubernetes' own kinds. Each correction sees kstatus's verdict, and may replace it.
import { asArray, asNumber, asObject, asString, type JsonObject } from "../../util/json.ts";
import { conditionField, conditionsOf, describe, findCondition, readCondition } from "../conditions.ts";
import type { GroupKind } from "../identity.ts";
import { resultOf, sharedCurrent } from "../results.ts";
import { JOB_RUNNING } from "../upstream/kinds.ts";
import type { Result } from "../verdict.ts";
import { autoscaler } from "./autoscaler.ts";

type Correction = (object: JsonObject, plain: Result) => Result | undefined;

const JOB_SUSPENDED = sharedCurrent("bundled", "suspended", "spec.suspend");
const HAS_ADDRESS = sharedCurrent("bundled", "it has an address", "status.loadBalancer.ingress");
const AVAILABLE = sharedCurrent("bundled", "available", conditionField("Available"));
const AWAITS_CONSUMER = sharedCurrent("bundled", "it binds when a Pod first uses it", "spec.storageClassName");
const ON_DELETE = sharedCurrent("bundled", "ready; Pods are updated only when deleted", "spec.updateStrategy.type");

/** Whether this is a Job that has completed, and that its TTL will remove. */
export function isExpiring(object: JsonObject, { group, kind }: GroupKind): boolean {
  if (group !== "batch" || kind !== "Job") return false;
  const complete = findCondition(object, "Complete")?.status === "True";
  return complete && asNumber(asObject(object.spec).ttlSecondsAfterFinished) !== undefined;
}

function job(object: JsonObject, plain: Result): Result | undefined {
  const spec = asObject(object.spec);
  if (plain !== JOB_RUNNING && plain.status !== "InProgress") return undefined;

  // The controller has given up, and adds Failed when the last Pod has stopped.
  const doomed = findCondition(object, "FailureTarget");
  if (doomed?.status === "True") return resultOf("Failed", "bundled", describe(doomed), conditionField(doomed.type));
  if (spec.suspend === true) return JOB_SUSPENDED;
  if (plain !== JOB_RUNNING) return undefined;
  const succeeded = asNumber(asObject(object.status).succeeded) ?? 0;
  const wanted = asNumber(spec.completions) ?? asNumber(spec.parallelism) ?? 1;
  return resultOf("InProgress", "bundled", `${succeeded}/${wanted} completed`, conditionField("Complete"));
}

function failedInPhase(phase: string, object: JsonObject): Result | undefined {
  const status = asObject(object.status);
  if (status.phase !== phase) return undefined;
  const detail = [status.reason, status.message].map(asString).filter(Boolean).join(": ");
  return resultOf("Failed", "bundled", detail || `phase is ${phase}`, "status.phase");
}

function loadBalancer(object: JsonObject, plain: Result): Result | undefined {
  if (plain.status !== "Current") return undefined;
  if (asArray(asObject(asObject(object.status).loadBalancer).ingress).length > 0) return HAS_ADDRESS;
  return resultOf("InProgress", "bundled", "it has no address yet", HAS_ADDRESS.field);
}

function apiService(object: JsonObject): Result {
  const available = findCondition(object, "Available");
  if (available?.status === "True") return AVAILABLE;
  return resultOf("InProgress", "bundled", available ? describe(available) : "not available yet", AVAILABLE.field);
}

function claim(object: JsonObject, plain: Result): Result | undefined {
  const spec = asObject(object.spec);
  const annotations = asObject(asObject(object.metadata).annotations);
  const storageClass = asString(annotations["volume.beta.kubernetes.io/storage-class"] ?? spec.storageClassName);
  // Once the scheduler has picked a node, the consumer has come and the claim waits for its provisioner.
  const unclaimed = !spec.volumeName && !annotations["volume.kubernetes.io/selected-node"];
  if ((asObject(object.status).phase ?? "Pending") !== "Pending") return failedInPhase("Lost", object);
  return storageClass && unclaimed ? { ...plain, ifFirstConsumer: { storageClass, result: AWAITS_CONSUMER } } : plain;
}

/** For a ReplicationController and an OnDelete StatefulSet, kstatus does not count at all. */
function readyReplicas(object: JsonObject, plain: Result): Result | undefined {
  const wanted = asNumber(asObject(object.spec).replicas) ?? 1;
  const ready = asNumber(asObject(object.status).readyReplicas) ?? 0;
  if (plain.status !== "Current" || ready >= wanted) return undefined;
  return resultOf("InProgress", "bundled", `${ready}/${wanted} ready`, "status.readyReplicas");
}

/** kstatus waits for an update that, under OnDelete, nothing will start. */
function daemonSet(object: JsonObject, plain: Result): Result | undefined {
  const onDelete = asObject(asObject(object.spec).updateStrategy).type === "OnDelete";
  return onDelete && plain.field === "status.updatedNumberScheduled" ? ON_DELETE : undefined;
}

/** A budget that allows no disruption is doing its job, unless that is because its Pods cannot be counted. */
function disruptionBudget(object: JsonObject): Result | undefined {
  const broken = conditionsOf(object).find(({ reason }) => reason === "SyncFailed");
  return (
    broken && resultOf("InProgress", "bundled", describe(readCondition(broken)), conditionField("DisruptionAllowed"))
  );
}

const CORRECTIONS: ReadonlyMap<string, Correction> = new Map<string, Correction>([
  ["PersistentVolume", (object) => failedInPhase("Failed", object)],
  ["PersistentVolumeClaim", claim],
  ["Pod", (object) => failedInPhase("Failed", object)],
  ["ReplicationController", readyReplicas],
  ["Service", (object, plain) => (asObject(object.spec).type === "LoadBalancer" ? loadBalancer(object, plain) : plain)],
  ["apiregistration.k8s.io/APIService", apiService],
  ["apps/DaemonSet", daemonSet],
  ["apps/StatefulSet", readyReplicas],
  ["autoscaling/HorizontalPodAutoscaler", autoscaler],
  ["batch/Job", job],
  ["extensions/Ingress", loadBalancer],
  ["networking.k8s.io/Ingress", loadBalancer],
  ["policy/PodDisruptionBudget", disruptionBudget],
]);

export function correct(object: JsonObject, key: string, plain: Result): Result {
  if (plain.field === "status.observedGeneration") return plain;
  return CORRECTIONS.get(key)?.(object, plain) ?? plain;
}
