// Tells apart the programs that write a ResourceGroup's status, in each version of Config Sync.
import type { Manager } from "../kube/managed-fields.ts";
import { asNumber, asObject, asObjects, type JsonObject } from "../util/json.ts";
import { FIELD_MANAGER, STOCK_CONTROLLER } from "./names.ts";

/**
 * Whether a field manager is Config Sync's ResourceGroup controller. Up to 1.18 it names none, so the API server uses
 * the name of its binary: `resource-group`, or `manager` up to 1.16. Many controllers are called `manager`, so that one
 * counts only while it owns the conditions, which the stock controller rewrites in every pass.
 */
export function isStockController({ name, fields }: Manager): boolean {
  if (name === "manager") return "f:conditions" in asObject(fields["f:status"]);
  return name === STOCK_CONTROLLER || name === "resource-group";
}

const RECONCILER_FIELDS = ["f:resourceStatuses", "f:observedGeneration", "f:observedGenerations"];

/** Whether a field manager applies objects. One that only adds a condition to the status does not. */
export function isReconciler(manager: Manager): boolean {
  if (manager.subresource !== "status" || manager.name === FIELD_MANAGER || isStockController(manager)) return false;
  const status = asObject(manager.fields["f:status"]);
  return RECONCILER_FIELDS.some((field) => field in status);
}

const IDENTITY = ["name", "namespace", "kind", "group"];

/**
 * Whether the reconciler has written the status that goes with a group's spec.
 *
 * Up to Config Sync 1.20 it records the generation from before its own update of the spec, and none at all for an empty
 * inventory. The generation is then the same before and after it writes the status, so the entries have to tell: only
 * afterwards do they list the spec's objects in the spec's order.
 */
export function hasReconcilerObserved(generation: number, spec: JsonObject, status: JsonObject): boolean {
  const { reconciler } = asObject(status.observedGenerations);
  if (reconciler === generation || status.observedGeneration === generation) return true;
  if (reconciler !== undefined || spec.subgroups !== undefined) return false;

  const [resources, entries] = [asObjects(spec.resources), asObjects(status.resourceStatuses)];
  if (resources.length !== entries.length) return false;
  if (resources.length === 0) return generation === 1 || status.observedGeneration !== undefined;
  return (
    (asNumber(status.observedGeneration) ?? 0) === generation - 1 &&
    entries.every((entry, i) => entry.actuation && IDENTITY.every((field) => entry[field] === resources[i]?.[field]))
  );
}
