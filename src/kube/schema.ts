import { asArray, asObject, asObjects, type JsonObject } from "../util/json.ts";
import type { Resource } from "./resource.ts";

/** `reposyncs.configsync.gke.io`, or `pods` for a resource of the core group. */
export function crdNameOf({ plural, group }: Resource): string {
  return group ? `${plural}.${group}` : plural;
}

/** One entry of a CRD's `spec.versions`. */
export function versionOf(crd: JsonObject, version: string): JsonObject | undefined {
  return asObjects(asObject(crd.spec).versions).find(({ name }) => name === version);
}

/** The schema of a field in one CRD version, or undefined if it is not declared. The path descends into list items. */
export function fieldSchema(crd: JsonObject, version: string, ...path: string[]): JsonObject | undefined {
  let schema: unknown = asObject(versionOf(crd, version)?.schema).openAPIV3Schema;
  for (const field of path) {
    const parent = asObject(schema);
    schema = asObject(asObject(parent.items ?? parent).properties)[field];
  }
  return schema === undefined ? undefined : asObject(schema);
}

/** Whether server-side apply merges a list's entries by `type`, rather than replacing it whole. */
export function isKeyedByType(list: JsonObject | undefined): boolean {
  return list?.["x-kubernetes-list-type"] === "map" && asArray(list["x-kubernetes-list-map-keys"]).join() === "type";
}
