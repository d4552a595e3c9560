import { asObject, asString, type JsonObject } from "../util/json.ts";

/** A kind and its REST resource, like apimachinery's `RESTMapping`. */
export interface Resource {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
}

export function apiVersionOf({ group, version }: Pick<Resource, "group" | "version">): string {
  return group ? `${group}/${version}` : version;
}

/** A copy of an item of a list, with the apiVersion and kind that such an item may lack. */
export function withType(item: JsonObject, resource: Resource): JsonObject {
  return { ...item, apiVersion: apiVersionOf(resource), kind: resource.kind };
}

/** Escapes one path segment. Names come from users' objects, so they must not allow path traversal. */
export function segment(text: string): string {
  return text === "." || text === ".." ? text.replaceAll(".", "%252E") : encodeURIComponent(text);
}

export function groupVersionPath(group: string, version: string): string {
  return group ? `/apis/${segment(group)}/${segment(version)}` : `/api/${segment(version)}`;
}

/** The path of a collection, of one object in it, or of that object's subresource. */
export function pathOf(resource: Resource, namespace?: string, name?: string, subresource?: string): string {
  const scope = resource.namespaced && namespace ? ["namespaces", namespace] : [];
  const parts = [...scope, resource.plural, name, subresource].filter((part) => part !== undefined);
  return `${groupVersionPath(resource.group, resource.version)}/${parts.map(segment).join("/")}`;
}

/** A field selector for one name. */
export function nameSelector(name: string): string {
  return fieldSelector({ "metadata.name": name });
}

/** Selects the objects that have all of these values. */
export function fieldSelector(fields: Readonly<Record<string, string>>): string {
  const terms = Object.entries(fields).map(([field, value]) => `${field}=${value.replace(/[\\,=]/g, "\\$&")}`);
  return terms.join(",");
}

/** The key of an object within its kind. */
export function keyOf({ namespace, name }: { readonly namespace: string; readonly name: string }): string {
  return `${namespace}/${name}`;
}

export interface Identity {
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
  readonly resourceVersion: string;
}

export type NamespacedName = Pick<Identity, "namespace" | "name">;

export function identityOf(object: JsonObject): Identity {
  const metadata = asObject(object.metadata);
  return {
    namespace: asString(metadata.namespace),
    name: asString(metadata.name),
    uid: asString(metadata.uid),
    resourceVersion: asString(metadata.resourceVersion),
  };
}

/** The Accept header for metadata only, with whole objects as the fallback for a server that lacks support. */
export function acceptMetadata(as: "PartialObjectMetadata" | "PartialObjectMetadataList"): string {
  return `application/json;as=${as};g=meta.k8s.io;v=v1,application/json`;
}

export const PODS: Resource = { group: "", version: "v1", kind: "Pod", plural: "pods", namespaced: true };

export const EVENTS: Resource = { group: "", version: "v1", kind: "Event", plural: "events", namespaced: true };

export const REPLICA_SETS: Resource = workloadResource("apps", "ReplicaSet");

export const JOBS: Resource = workloadResource("batch", "Job");

/** The kinds that roll out a new revision of their Pods. */
export const WORKLOADS: readonly Resource[] = ["Deployment", "StatefulSet", "DaemonSet"].map((kind) =>
  workloadResource("apps", kind),
);

function workloadResource(group: "apps" | "batch", kind: string): Resource {
  return { group, version: "v1", kind, plural: `${kind.toLowerCase()}s`, namespaced: true };
}

export const CRDS: Resource = {
  group: "apiextensions.k8s.io",
  version: "v1",
  kind: "CustomResourceDefinition",
  plural: "customresourcedefinitions",
  namespaced: false,
};
