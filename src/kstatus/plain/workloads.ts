import { asObject, asString } from "../../util/json.ts";
import { plural } from "../../util/text.ts";
import { conditionField, describe } from "../conditions.ts";
import { sharedCurrent } from "../judgements.ts";
import type { Judgement } from "../verdict.ts";
import { integer, strictInteger } from "./fields.ts";
import { failed, inProgress, type Subject } from "./subject.ts";

const ALL_READY = sharedCurrent("kstatus", "all replicas are ready", "status.readyReplicas");
const ALL_NODES_READY = sharedCurrent("kstatus", "ready on every node", "status.numberReady");
const ON_DELETE = sharedCurrent("kstatus", "Pods are updated only when deleted", "spec.updateStrategy.type");

/** The value of `progressDeadlineSeconds` that turns the deadline, and so the Progressing condition, off. */
const NO_DEADLINE = 2 ** 31 - 1;

function fewer({ status }: Subject, field: string, wanted: number, word: string): Judgement | undefined {
  const count = integer(status[field]);
  return count < wanted ? inProgress(`${count}/${wanted} ${word}`, `status.${field}`) : undefined;
}

function surplus({ status }: Subject, wanted: number): Judgement | undefined {
  const extra = integer(status.replicas) - wanted;
  return extra > 0 ? inProgress(`${plural(extra, "old replica")} still to stop`, "status.replicas") : undefined;
}

export function deployment(subject: Subject): Judgement {
  const { spec, status, conditions } = subject;
  const progress = conditions.filter(({ type }) => type === "Progressing");
  const exceeded = progress.find(({ reason }) => reason === "ProgressDeadlineExceeded");
  if (exceeded) {
    return failed(exceeded.reason, "progress deadline exceeded", conditionField("Progressing"), exceeded.message);
  }
  const wanted = integer(spec.replicas, 1);
  const short =
    fewer(subject, "readyReplicas", wanted, "ready") ??
    fewer(subject, "replicas", wanted, "created") ??
    fewer(subject, "updatedReplicas", wanted, "updated") ??
    surplus(subject, wanted) ??
    fewer(subject, "availableReplicas", integer(status.updatedReplicas), "available");
  if (short) return short;

  const rolledOut =
    integer(spec.progressDeadlineSeconds, NO_DEADLINE) === NO_DEADLINE ||
    progress.some(({ status, reason }) => status === "True" && reason === "NewReplicaSetAvailable");
  if (!rolledOut) return inProgress("the new ReplicaSet is not available yet", conditionField("Progressing"));
  const available = conditions.some(({ type, status }) => type === "Available" && status === "True");
  return available ? ALL_READY : inProgress("not available yet", conditionField("Available"));
}

export function statefulSet(subject: Subject): Judgement {
  const { spec, status } = subject;
  const strategy = asObject(spec.updateStrategy);
  if (strategy.type === "OnDelete") return ON_DELETE;

  const wanted = integer(spec.replicas, 1);
  const short =
    fewer(subject, "readyReplicas", wanted, "ready") ??
    fewer(subject, "replicas", wanted, "created") ??
    surplus(subject, wanted);
  if (short) return short;

  // Replicas below a partition stay at the old revision on purpose.
  const partition = integer(asObject(strategy.rollingUpdate).partition, -1);
  if (partition !== -1) return fewer(subject, "updatedReplicas", wanted - partition, "updated") ?? ALL_READY;
  if (asString(status.currentRevision) !== asString(status.updateRevision)) {
    return inProgress(`${integer(status.updatedReplicas)}/${wanted} updated`, "status.updateRevision");
  }
  return fewer(subject, "currentReplicas", wanted, "at the current revision") ?? ALL_READY;
}

export function replicaSet(subject: Subject): Judgement {
  const failure = subject.conditions.find(({ type, status }) => type === "ReplicaFailure" && status === "True");
  if (failure) return inProgress(describe(failure), conditionField(failure.type));
  const wanted = integer(subject.spec.replicas, 1);
  return (
    fewer(subject, "readyReplicas", wanted, "ready") ??
    fewer(subject, "availableReplicas", wanted, "available") ??
    fewer(subject, "fullyLabeledReplicas", wanted, "labelled") ??
    surplus(subject, wanted) ??
    ALL_READY
  );
}

export function daemonSet(subject: Subject): Judgement {
  const { metadata, status } = subject;
  // A new DaemonSet's counts are all zero, which would read as complete.
  if (metadata.generation === undefined) return inProgress("it has no generation", "metadata.generation");
  if (strictInteger(status.observedGeneration, "status.observedGeneration") === undefined) {
    return inProgress("not observed by its controller yet", "status.observedGeneration");
  }
  const wanted = integer(status.desiredNumberScheduled, -1);
  if (wanted === -1) return inProgress("its nodes are not counted yet", "status.desiredNumberScheduled");
  return (
    fewer(subject, "numberReady", wanted, "ready") ??
    fewer(subject, "currentNumberScheduled", wanted, "scheduled") ??
    fewer(subject, "updatedNumberScheduled", wanted, "updated") ??
    fewer(subject, "numberAvailable", wanted, "available") ??
    ALL_NODES_READY
  );
}
