import { groupKindOf, kindKey } from "../../kstatus/identity.ts";
import { isLooseDNS1123Subdomain, isLooseLabelValue, isLooseQualifiedName } from "../../kube/validation.ts";
import { asArray, asObject, asObjects, asString, type JsonObject } from "../../util/json.ts";

const KINDS = {
  Pod: "Pod",
  ReplicationController: "ReplicationController",
  "apps/DaemonSet": "DaemonSet",
  "apps/Deployment": "Deployment",
  "apps/ReplicaSet": "ReplicaSet",
  "apps/StatefulSet": "StatefulSet",
  "batch/Job": "Job",
} as const;

/** The data needed to find the Pods of a workload's current revision. Callers compare it by deep equality. */
export interface Workload {
  readonly kind: (typeof KINDS)[keyof typeof KINDS];
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
  /** A label selector for its Pods. Empty for a Pod, which is found by name. */
  readonly selector: string;
  /** A Deployment's revision number. Empty for other kinds, whose selector already names the revision. */
  readonly revision: string;
}

export const REVISION = "deployment.kubernetes.io/revision";

/** Undefined for an object that has no Pods, or whose current revision is not known yet. */
export function workloadOf(object: JsonObject): Workload | undefined {
  const key = kindKey(groupKindOf(object));
  if (!Object.hasOwn(KINDS, key)) return undefined;
  const kind = KINDS[key as keyof typeof KINDS];
  const metadata = asObject(object.metadata);
  const status = asObject(object.status);
  const annotations = asObject(metadata.annotations);
  const identity = {
    namespace: asString(metadata.namespace),
    name: asString(metadata.name),
    uid: asString(metadata.uid),
  };
  if (!isLooseDNS1123Subdomain(identity.namespace) || !isLooseDNS1123Subdomain(identity.name)) return undefined;
  if (kind === "Pod") return { kind, ...identity, selector: "", revision: "" };

  // Until its controller has seen a new spec, the revision on an object is still the old one.
  const hasRevisions = kind === "Deployment" || kind === "StatefulSet" || kind === "DaemonSet";
  if (hasRevisions && (status.observedGeneration ?? metadata.generation) !== metadata.generation) return undefined;

  const { selector } = asObject(object.spec);
  const criteria = termsOf(kind === "ReplicationController" ? { matchLabels: selector } : asObject(selector));
  if (criteria.length === 0) return undefined;
  const templateGeneration = annotations["deprecated.daemonset.template.generation"];
  if (kind === "StatefulSet" && status.updateRevision)
    criteria.push(equals("controller-revision-hash", status.updateRevision));
  if (kind === "DaemonSet" && templateGeneration) criteria.push(equals("pod-template-generation", templateGeneration));
  if (criteria.includes(undefined)) return undefined;
  const revision = kind === "Deployment" ? asString(annotations[REVISION]) : "";
  return { kind, ...identity, selector: criteria.join(","), revision };
}

/** A `key=value` selector term. Undefined if either part is not valid in a label, and so could alter the selector. */
export function equals(key: string, value: unknown): string | undefined {
  return isLooseQualifiedName(key) && isLabelValue(value) ? `${key}=${value}` : undefined;
}

function isLabelValue(value: unknown): value is string {
  return typeof value === "string" && isLooseLabelValue(value);
}

function termsOf({ matchLabels, matchExpressions }: Readonly<JsonObject>): (string | undefined)[] {
  const labels = Object.entries(asObject(matchLabels)).map(([key, value]) => equals(key, value));
  return [...labels, ...asObjects(matchExpressions).map(requirement)];
}

function requirement(expression: JsonObject): string | undefined {
  const key = asString(expression.key);
  const values = asArray(expression.values);
  if (!isLooseQualifiedName(key) || !values.every(isLabelValue)) return undefined;
  switch (expression.operator) {
    case "In":
      return `${key} in (${values.join(",")})`;
    case "NotIn":
      return `${key} notin (${values.join(",")})`;
    case "Exists":
      return key;
    case "DoesNotExist":
      return `!${key}`;
    default:
      return undefined;
  }
}
