// What is kept of a _dependent_: an object whose owner references may lead up to a custom resource of an inventory.
import type { ObjectReference } from "../../configsync/reference.ts";
import { groupKindOf, isBuiltInGroup, kindKey, type GroupKind } from "../../kstatus/identity.ts";
import { latestTime, managersOf } from "../../kube/managed-fields.ts";
import { identityOf, withType, type Resource } from "../../kube/resource.ts";
import { asObject, asObjects, asString, asTime, type JsonObject } from "../../util/json.ts";
import { podStatusOf, type Receipt } from "../diagnosis/pod-status.ts";
import type { WorkloadPods } from "../diagnosis/workload-pods.ts";
import { statusWrittenAtOf } from "../status-watcher/change-history.ts";
import { observe, type ObjectStatus } from "../status-watcher/object-status.ts";

export interface Owner extends GroupKind {
  readonly uid: string;
}

export interface Dependent extends ObjectReference {
  readonly uid: string;
  /** Only custom resources and Jobs. The Pods of any other owner are found through that workload. */
  readonly owners: readonly Owner[];
  readonly createdAt: number;
  /** The timestamp of the last write to its spec. For a Pod, that of its creation. */
  readonly changedAt: number;
  /** A time by which its status had last been written, or 0. */
  readonly statusWrittenAt: number;
  /** Set for a Deployment, StatefulSet or DaemonSet, and for a Pod that is meant to keep running. */
  readonly status?: ObjectStatus;
  /** Set for a Pod that runs to completion. `unwell` is one that has crashed, is stuck, or is on a lost node. */
  readonly task?: "running" | "unwell" | "ended";
}

export interface OwnedWorkload extends Dependent {
  readonly status: ObjectStatus;
  readonly pods: WorkloadPods;
}

/** Which dependents of a custom resource to follow. */
export interface OwnedScope {
  /** Those that were created or changed in this second or later. */
  readonly since: number;
  /** And these older ones, by `referenceKey`. */
  readonly carried: readonly string[];
}

/** What is known about the dependents of one custom resource that are in its scope. */
export interface Owned {
  /** `forbidden` means that no kind of workload can be read. */
  readonly state: "loading" | "ready" | "forbidden";
  /** When their last consistent read started. Their Pods have their own. */
  readonly readAt: number;
  readonly workloads: readonly OwnedWorkload[];
  readonly tasks: readonly Dependent[];
}

/** Whether the first read of the dependents, or of the Pods of one of them, has yet to return. */
export function isLoading({ state, workloads }: Owned): boolean {
  return state === "loading" || workloads.some(({ pods }) => pods.state === "loading");
}

const MAX_OWNERS = 8;

/** For an object that only links others to their owner. Undefined if it has no owner that matters. */
export function linkOf(object: JsonObject, { group, kind }: Resource, now: number): Dependent | undefined {
  const metadata = asObject(object.metadata);
  const owners = asObjects(metadata.ownerReferences)
    .slice(0, MAX_OWNERS)
    .map((reference) => ({ ...groupKindOf(reference), uid: asString(reference.uid) }))
    .filter((owner) => !isBuiltInGroup(owner.group) || isJob(owner));
  // What is being deleted is an old revision, and so is all that it owns.
  if (owners.length === 0 || metadata.deletionTimestamp) return undefined;

  const { namespace, name, uid } = identityOf(object);
  const managers = managersOf(object);
  const createdAt = asTime(metadata.creationTimestamp) ?? 0;
  const specAt = latestTime(managers.filter(({ subresource, fields }) => subresource === "" && "f:spec" in fields));
  return {
    ...{ group, kind, namespace, name, uid, owners, createdAt },
    changedAt: kind === "Pod" ? createdAt : Math.max(createdAt, specAt ?? 0),
    statusWrittenAt: statusWrittenAtOf(managers, now),
  };
}

/** For a workload or a Pod. `previous` is what was kept of an earlier version of it. */
export function dependentOf(
  object: JsonObject,
  resource: Resource,
  previous: Dependent | undefined,
  receipt: Receipt,
): Dependent | undefined {
  const link = linkOf(object, resource, receipt.now);
  if (!link) return undefined;
  if (resource.kind === "Pod") {
    const { state, stuck, restarts } = podStatusOf(object, undefined, receipt);
    const task = state === "ended" ? state : state === "lost" || stuck || restarts > 0 ? "unwell" : "running";
    if ((asObject(object.spec).restartPolicy ?? "Always") !== "Always") return { ...link, task };
    if (state === "ended") return undefined;
  }
  const status = observe(withType(object, resource), previous?.status, { now: receipt.now });
  return status.workload && status.result.basis !== "ignored" ? { ...link, status } : undefined;
}

function isJob(type: GroupKind): boolean {
  return kindKey(type) === "batch/Job";
}
