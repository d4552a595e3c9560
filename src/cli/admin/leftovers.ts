// The patches with which `clean` removes the controller's status fields from a sync or a ResourceGroup.
import { isDeepStrictEqual } from "node:util";
import { FIELD_MANAGER, STOCK_CONTROLLER } from "../../configsync/names.ts";
import { latestTime, managersOf, type Manager } from "../../kube/managed-fields.ts";
import { asObject, asObjects, asString, type JsonObject } from "../../util/json.ts";
import type { Edit } from "./edit.ts";

/** The merge-patch value that removes conditions of the given types. Undefined if there are none to remove. */
function without(conditions: unknown, ...types: string[]): JsonObject[] | null | undefined {
  const all = asObjects(conditions);
  const kept = all.filter(({ type }) => !types.includes(asString(type)));
  return kept.length === all.length ? undefined : orNull(kept);
}

function orNull(list: JsonObject[]): JsonObject[] | null {
  return list.length > 0 ? list : null;
}

export function syncLeftovers(sync: JsonObject): Edit | undefined {
  const conditions = without(asObject(sync.status).conditions, "Stabilizing");
  return conditions === undefined
    ? undefined
    : { patch: { status: { conditions } }, parts: ["the Stabilizing condition"] };
}

/** Config Sync's own ResourceGroup controller writes the same fields, so only `managedFields` shows which are ours. */
export function groupLeftovers(group: JsonObject): Edit | undefined {
  const writers = managersOf(group);
  if (lastWrite(writers, FIELD_MANAGER) <= lastWrite(writers, STOCK_CONTROLLER)) return undefined;
  const ownersOf = (field: string): unknown[] =>
    writers.filter(({ fields }) => `f:${field}` in asObject(fields["f:status"])).map(({ name }) => name);

  const status = asObject(group.status);
  const stored = asObjects(status.resourceStatuses);
  const lastWrittenByUs = ownersOf("resourceStatuses").join() === FIELD_MANAGER;
  const entries = stored.flatMap((entry) => withoutVerdict(entry, lastWrittenByUs));
  const hasOurGeneration = "resourceGroupController" in asObject(status.observedGenerations);
  const changes = Object.entries({
    conditions: without(status.conditions, "Reconciling", "Stalled"),
    resourceStatuses: isDeepStrictEqual(entries, stored) ? undefined : orNull(entries),
    subgroupStatuses: status.subgroupStatuses ? null : undefined,
    observedGenerations: hasOurGeneration ? { resourceGroupController: null } : undefined,
  }).filter(([field, value]) => value !== undefined && !ownersOf(field).includes(STOCK_CONTROLLER));

  if (changes.length === 0) return undefined;
  const parts = changes.map(([field]) => (field === "conditions" ? "conditions" : "verdicts"));
  return { patch: { status: Object.fromEntries(changes) }, parts: [...new Set(parts)] };
}

function lastWrite(writers: readonly Manager[], name: string): number {
  return latestTime(writers.filter((writer) => writer.name === name)) ?? -Infinity;
}

/**
 * Removes our fields from an entry of `resourceStatuses`. Only a status controller writes `sourceHash` and
 * `conditions`. The reconciler writes `status` too, so that is reset only if we were the last to write the list.
 * `reconcile` may be the reconciler's even then, so it is kept.
 */
function withoutVerdict(entry: JsonObject, lastWrittenByUs: boolean): JsonObject[] {
  const { sourceHash, conditions, ...rest } = entry;
  if (!lastWrittenByUs) return [rest];
  return rest.strategy || rest.actuation || rest.reconcile ? [{ ...rest, status: "Unknown" }] : [];
}
