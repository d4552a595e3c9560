import { asArray, asObject, asObjects, type JsonObject } from "../util/json.ts";
import type { Resource } from "./resource.ts";

export function crdNameOf({ plural, group }: Resource): string {
  return `${plural}.${group}`;
}

/** The schema of a field in one CRD version, or undefined if it is not declared. The path descends into list items. */
export function fieldSchema(crd: JsonObject, version: string, ...path: string[]): JsonObject | undefined {
  const served = asObjects(asObject(crd.spec).versions).find(({ name }) => name === version);
  let schema: unknown = asObject(served?.schema).openAPIV3Schema;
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
