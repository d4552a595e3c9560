// What the tree keeps of a workload or a Pod that another object owns, and which kinds own which.
import type { ObjectReference } from "../../configsync/reference.ts";
import { podStatusOf, type PodStatus, type Receipt } from "../../inventory/diagnosis/pod-status.ts";
import { replicaSetSummaryOf } from "../../inventory/diagnosis/workload-pods.ts";
import type { StatusOptions } from "../../inventory/status-watcher/status-watcher.ts";
import { compute } from "../../kstatus/compute.ts";
import { groupKindOf, isBuiltInGroup, kindKey, type GroupKind } from "../../kstatus/identity.ts";
import { identityOf, JOBS, PODS, REPLICA_SETS, withType, WORKLOADS, type Resource } from "../../kube/resource.ts";
import { formatCause } from "../../stabilizing/message.ts";
import { asObject, asObjects, asString, type JsonObject } from "../../util/json.ts";
import { plural } from "../../util/text.ts";

export interface Dependent extends ObjectReference {
  readonly uid: string;
  /** By `ownerKeyOf`. */
  readonly owners: readonly string[];
  readonly status: string;
  readonly message: string;
  readonly label?: string;
  /** True for a ReplicaSet that has been scaled to zero. */
  readonly retired?: boolean;
  readonly pod?: PodStatus;
}

const OWNED_BY_CUSTOM_RESOURCES = [...WORKLOADS, REPLICA_SETS, JOBS, PODS];
const OWNED_KINDS = new Map([
  ["apps/Deployment", [REPLICA_SETS]],
  ["argoproj.io/Rollout", [REPLICA_SETS]],
  ["batch/CronJob", [JOBS]],
  ...["apps/ReplicaSet", "apps/StatefulSet", "apps/DaemonSet", "batch/Job", "ReplicationController"].map(
    (kind): [string, Resource[]] => [kind, [PODS]],
  ),
]);

/** The kinds that are looked for under an object. No kind leads back to itself, so the tree always ends. */
export function kindsOwnedBy(type: GroupKind): readonly Resource[] {
  return OWNED_KINDS.get(kindKey(type)) ?? (isBuiltInGroup(type.group) ? [] : OWNED_BY_CUSTOM_RESOURCES);
}

/** An inventory has no uids, so an owner is known by its name. */
export function ownerKeyOf(owner: GroupKind & { readonly name: string }): string {
  return `${kindKey(owner)}/${owner.name}`;
}

/** Undefined for an object that has no owner. */
export function dependentOf(
  object: JsonObject,
  resource: Resource,
  previous: Dependent | undefined,
  receipt: Receipt,
  options: StatusOptions,
): Dependent | undefined {
  const references = asObjects(asObject(object.metadata).ownerReferences);
  if (references.length === 0) return undefined;
  const owners = references.map((owner) => ownerKeyOf({ ...groupKindOf(owner), name: asString(owner.name) }));
  const { group, kind } = resource;
  const { namespace, name, uid } = identityOf(object);
  const { status, message } = compute(withType(object, resource), { ...options, now: receipt.now });
  const dependent = { group, kind, namespace, name, uid, owners, status, message };

  if (resource === PODS) {
    const pod = podStatusOf(object, previous?.pod, receipt);
    const label = pod.restarts > 0 ? plural(pod.restarts, "restart") : undefined;
    return {
      ...dependent,
      pod,
      label,
      message: pod.cause ? formatCause({ ...pod.cause, object: undefined }) : message,
    };
  }
  if (resource !== REPLICA_SETS) return dependent;
  const { revision, failure } = replicaSetSummaryOf(object);
  return {
    ...dependent,
    message: failure ? formatCause({ ...failure, object: undefined }) : message,
    label: revision ? `revision ${revision}` : undefined,
    retired: asObject(object.spec).replicas === 0,
  };
}
