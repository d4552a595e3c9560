import { asObject, asString } from "../../util/json.ts";
import { plural } from "../../util/text.ts";
import { conditionField, describe } from "../conditions.ts";
import { sharedCurrent } from "../results.ts";
import type { Result } from "../verdict.ts";
import { integer, strictInteger } from "./fields.ts";
import { failed, inProgress, type ObjectFields } from "./object-fields.ts";

const ALL_READY = sharedCurrent("kstatus", "all replicas are ready", "status.readyReplicas");
const ALL_NODES_READY = sharedCurrent("kstatus", "ready on every node", "status.numberReady");
const ON_DELETE = sharedCurrent("kstatus", "Pods are updated only when deleted", "spec.updateStrategy.type");

/** The value of `progressDeadlineSeconds` that turns the deadline, and so the Progressing condition, off. */
const NO_DEADLINE = 2 ** 31 - 1;

function fewer({ status }: ObjectFields, field: string, wanted: number, word: string): Result | undefined {
  const count = integer(status[field]);
  return count < wanted ? inProgress(`${count}/${wanted} ${word}`, `status.${field}`) : undefined;
}

function surplus({ status }: ObjectFields, wanted: number): Result | undefined {
  const extra = integer(status.replicas) - wanted;
  return extra > 0 ? inProgress(`${plural(extra, "old replica")} still to stop`, "status.replicas") : undefined;
}

export function deployment(fields: ObjectFields): Result {
  const { spec, status, conditions } = fields;
  const progress = conditions.filter(({ type }) => type === "Progressing");
  const exceeded = progress.find(({ reason }) => reason === "ProgressDeadlineExceeded");
  if (exceeded) {
    return failed(exceeded.reason, "progress deadline exceeded", conditionField("Progressing"), exceeded.message);
  }
  const wanted = integer(spec.replicas, 1);
  const short =
    fewer(fields, "readyReplicas", wanted, "ready") ??
    fewer(fields, "replicas", wanted, "created") ??
    fewer(fields, "updatedReplicas", wanted, "updated") ??
    surplus(fields, wanted) ??
    fewer(fields, "availableReplicas", integer(status.updatedReplicas), "available");
  if (short) return short;

  const rolledOut =
    integer(spec.progressDeadlineSeconds, NO_DEADLINE) === NO_DEADLINE ||
    progress.some(({ status, reason }) => status === "True" && reason === "NewReplicaSetAvailable");
  if (!rolledOut) return inProgress("the new ReplicaSet is not available yet", conditionField("Progressing"));
  const available = conditions.some(({ type, status }) => type === "Available" && status === "True");
  return available ? ALL_READY : inProgress("not available yet", conditionField("Available"));
}

export function statefulSet(fields: ObjectFields): Result {
  const { spec, status } = fields;
  const strategy = asObject(spec.updateStrategy);
  if (strategy.type === "OnDelete") return ON_DELETE;

  const wanted = integer(spec.replicas, 1);
  const short =
    fewer(fields, "readyReplicas", wanted, "ready") ??
    fewer(fields, "replicas", wanted, "created") ??
    surplus(fields, wanted);
  if (short) return short;

  // Replicas below a partition stay at the old revision on purpose.
  const partition = integer(asObject(strategy.rollingUpdate).partition, -1);
  if (partition !== -1) return fewer(fields, "updatedReplicas", wanted - partition, "updated") ?? ALL_READY;
  if (asString(status.currentRevision) !== asString(status.updateRevision)) {
    return inProgress(`${integer(status.updatedReplicas)}/${wanted} updated`, "status.updateRevision");
  }
  return fewer(fields, "currentReplicas", wanted, "at the current revision") ?? ALL_READY;
}

export function replicaSet(fields: ObjectFields): Result {
  const failure = fields.conditions.find(({ type, status }) => type === "ReplicaFailure" && status === "True");
  if (failure) return inProgress(describe(failure), conditionField(failure.type));
  const wanted = integer(fields.spec.replicas, 1);
  return (
    fewer(fields, "readyReplicas", wanted, "ready") ??
    fewer(fields, "availableReplicas", wanted, "available") ??
    fewer(fields, "fullyLabeledReplicas", wanted, "labelled") ??
    surplus(fields, wanted) ??
    ALL_READY
  );
}

export function daemonSet(fields: ObjectFields): Result {
  const { metadata, status } = fields;
  // A new DaemonSet's counts are all zero, which would read as complete.
  if (metadata.generation === undefined) return inProgress("it has no generation", "metadata.generation");
  if (strictInteger(status.observedGeneration, "status.observedGeneration") === undefined) {
    return inProgress("not observed by its controller yet", "status.observedGeneration");
  }
  const wanted = integer(status.desiredNumberScheduled, -1);
  if (wanted === -1) return inProgress("its nodes are not counted yet", "status.desiredNumberScheduled");
  return (
    fewer(fields, "numberReady", wanted, "ready") ??
    fewer(fields, "currentNumberScheduled", wanted, "scheduled") ??
    fewer(fields, "updatedNumberScheduled", wanted, "updated") ??
    fewer(fields, "numberAvailable", wanted, "available") ??
    ALL_NODES_READY
  );
}
