// The patches that `crds extend` makes to the CRDs. They only add to a schema, so stored objects lose no fields.
import { fieldSchema, isKeyedByType } from "../../kube/schema.ts";
import { UserError } from "../../util/errors.ts";
import { asObject, asObjects, asString, isObject, type JsonObject } from "../../util/json.ts";
import type { Edit } from "./edit.ts";

const GENERATION = { type: "integer", format: "int64" };

const OBSERVERS = {
  reconciler: { ...GENERATION, description: "The generation for which the reconciler has written its actuations." },
  resourceGroupController: { ...GENERATION, description: "The generation that the status controller has judged." },
};

const COLUMNS = Object.entries({ Stabilizing: "status", StabilizingReason: "reason", StabilizingCommit: "commit" }).map(
  ([name, field]) => ({ name, type: "string", jsonPath: `.status.conditions[?(@.type=="Stabilizing")].${field}` }),
);

/** Returns a field's schema in the CRD version being extended. Throws if the field is not declared. */
type Find = (...path: string[]) => JsonObject;

/** Changes one CRD version in place, and yields a description of each addition. */
type Extender = (find: Find, version: JsonObject) => Iterable<string>;

export function groupExtension(crd: JsonObject): Edit | undefined {
  return extension(crd, function* (find) {
    const description = "The generation that each writer of this status has seen.";
    declare(find("status"), "observedGenerations", { type: "object", description });
    for (const [name, schema] of Object.entries(OBSERVERS)) {
      if (declare(find("status", "observedGenerations"), name, schema)) yield "status.observedGenerations";
    }
  });
}

export function syncExtension(crd: JsonObject): Edit | undefined {
  return extension(crd, function* (find, version) {
    const conditions = find("status", "conditions");
    const description = "The generation of the sync that this condition describes.";
    if (declare(asObject(conditions.items), "observedGeneration", { ...GENERATION, description })) {
      yield "observedGeneration on conditions";
    }
    if (!isKeyedByType(conditions)) {
      Object.assign(conditions, { "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"] });
      yield "conditions keyed by type";
    }
    const columns = asObjects(version.additionalPrinterColumns);
    const missing = COLUMNS.filter(({ name }) => !columns.some((column) => column.name === name));
    if (missing.length > 0) {
      version.additionalPrinterColumns = [...columns, ...missing];
      yield "Stabilizing columns";
    }
  });
}

/** Extends every version, since the API server would prune the new fields on a write to a version that lacks them. */
function extension(original: JsonObject, extend: Extender): Edit | undefined {
  const crd = structuredClone(original);
  const versions = asObjects(asObject(crd.spec).versions);
  const parts = versions.flatMap((version) => {
    const name = asString(version.name);
    const find: Find = (...path) => {
      const schema = fieldSchema(crd, name, ...path);
      if (schema && (schema.type === "object" || isObject(schema.items))) return schema;
      throw new UserError(
        `version ${name} of the CRD ${asString(asObject(crd.metadata).name)} has no schema for ${path.join(".")}; install Config Sync's own CRD`,
      );
    };
    return [...extend(find, version)];
  });
  return parts.length > 0 ? { patch: { spec: { versions } }, parts: [...new Set(parts)] } : undefined;
}

/** Adds a property, unless the schema has one of that name. */
function declare(parent: JsonObject, name: string, schema: JsonObject): boolean {
  if (name in asObject(parent.properties)) return false;
  parent.properties = { ...asObject(parent.properties), [name]: schema };
  return true;
}
