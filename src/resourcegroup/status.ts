import { isDeepStrictEqual } from "node:util";
import type { Group, InventoryEntry } from "../configsync/group.ts";
import { describeReference, referenceKey } from "../configsync/reference.ts";
import type { ObjectStatus } from "../inventory/status-watcher/object-status.ts";
import type { Status } from "../kstatus/verdict.ts";
import { conditionsToSend, type StatusSchema } from "../kube/conditions.ts";
import { keyOf } from "../kube/resource.ts";
import { groupBy } from "../util/collections.ts";
import { asArray, asObject, asObjects, asString, type JsonObject } from "../util/json.ts";
import { abridge, oneLine, truncate } from "../util/text.ts";
import { entryFor, timed, unobservable, type Detail } from "./entry.ts";

/** An object of the group or of a subgroup. Without a status, its stored entry is kept. */
export interface EntryInput {
  readonly item: InventoryEntry;
  readonly branch: string | undefined;
  readonly objectStatus: ObjectStatus | undefined;
}

/** What is left out, step by step, of a status that would not fit in etcd. */
export const SHEDDING: readonly (Detail & { readonly entries: boolean; readonly note: string })[] = [
  { entries: true, conditions: true, sourceHash: true, note: "" },
  { entries: true, conditions: false, sourceHash: true, note: "the objects' conditions are" },
  { entries: true, conditions: false, sourceHash: false, note: "the objects' conditions and source hashes are" },
  { entries: false, conditions: false, sourceHash: false, note: "the objects' verdicts are" },
];

const OUR_CONDITIONS = ["Reconciling", "Stalled"];
const FINISHED = { status: "False", reason: "FinishReconciling", message: "finish reconciling" };
/** Worst first. */
const SEVERITY: readonly Status[] = ["Failed", "InProgress", "Unknown", "Current"];

/** The status to apply to a group, or undefined if the stored one means the same. */
export function groupPatch(
  group: Group,
  inputs: readonly EntryInput[],
  schema: StatusSchema,
  shed: number,
  now: number,
): JsonObject | undefined {
  const stored = group.status;
  const detail = SHEDDING[shed] ?? { entries: false, conditions: false, sourceHash: false, note: "" };
  const own = inputs.filter(({ branch }) => branch === undefined);
  const entries = own.map(({ item, objectStatus }) => {
    const { group: apiGroup, kind, namespace, name, resourceStatus } = item;
    if (objectStatus) return entryFor(item, objectStatus, group.inventoryId, detail, now);
    return resourceStatus ?? { group: apiGroup, kind, namespace, name, status: "Unknown" };
  });
  const subgroupStatuses = subgroupEntries(group, inputs, now);
  const failed = [
    ...own.filter((_, index) => entries[index]?.status === "Failed").map(({ item }) => referenceKey(item)),
    ...subgroupStatuses
      .filter(({ status }) => status === "Failed")
      .map((entry) => `kpt.dev/ResourceGroup/${keyOfEntry(entry)}`),
  ];
  const conditions = conditionsOf(asObjects(stored.conditions), failed, detail.note, now);

  // The last step keeps the entries that hold the reconciler's fields, with no status that could go stale.
  const written = detail.entries
    ? entries
    : entries.map((entry) => (holdsActuation(entry) ? { ...entry, status: "Unknown" } : undefined));
  // We may drop the entry of an object that the spec does not list only if it holds none of the reconciler's fields.
  const orphanedStatuses = group.orphanedStatuses.filter(holdsActuation);
  const generations = asObject(stored.observedGenerations);
  // Stock Config Sync drops `observedGenerations` with each of its writes, so its absence is then no reason to write.
  const stockWrites = group.managed && generations.reconciler === undefined;
  const recorded = generations.resourceGroupController ?? (stockWrites ? group.generation : undefined);
  // On a keyed list no patch of ours can move another writer's entry, so its position is no reason to write.
  const toSend = (all: JsonObject[]): JsonObject[] =>
    conditionsToSend(all, schema, [...OUR_CONDITIONS, ...group.ownedConditions]);
  const same =
    stored.observedGeneration === group.generation &&
    (!schema.recordsGeneration || recorded === group.generation) &&
    orphanedStatuses.length === group.orphanedStatuses.length &&
    isDeepStrictEqual(toSend(conditions), toSend(asObjects(stored.conditions))) &&
    isDeepStrictEqual(subgroupStatuses, asArray(stored.subgroupStatuses)) &&
    own.every(({ item }, index) => isDeepStrictEqual(written[index], item.resourceStatus));
  if (same) return undefined;

  return {
    observedGeneration: group.generation,
    ...(schema.recordsGeneration && { observedGenerations: { resourceGroupController: group.generation } }),
    conditions: toSend(conditions),
    ...listField(group, "resourceStatuses", [...written.filter(Boolean), ...orphanedStatuses]),
    ...listField(group, "subgroupStatuses", subgroupStatuses),
  };
}

/** The status to apply to a group whose status is disabled, or undefined if nothing of ours is left in it. */
export function clearingPatch(group: Group): JsonObject | undefined {
  const stored = group.status;
  const conditions = asObjects(stored.conditions);
  const others = conditions.filter(({ type }) => !OUR_CONDITIONS.includes(asString(type)));
  const entries = asArray(stored.resourceStatuses).length + asArray(stored.subgroupStatuses).length;
  if (entries === 0 && others.length === conditions.length) return undefined;
  return {
    // The stock reconciler also uses this field to say that it has written the status, so its value is kept.
    ...(group.ownedFields.includes("observedGeneration") && { observedGeneration: stored.observedGeneration }),
    ...listField(group, "conditions", others),
    ...listField(group, "resourceStatuses", []),
    ...listField(group, "subgroupStatuses", []),
  };
}

/** An empty list is left out, unless that would leave another manager's stored entries in place. */
function listField({ status }: Group, field: string, list: readonly unknown[]): JsonObject {
  return list.length > 0 || asArray(status[field]).length > 0 ? { [field]: list } : {};
}

function holdsActuation({ strategy, actuation }: JsonObject): boolean {
  return Boolean(strategy ?? actuation);
}

function keyOfEntry({ namespace, name }: JsonObject): string {
  return keyOf({ namespace: asString(namespace), name: asString(name) });
}

/** Ours first, since the CRD's printer columns find them by position. */
function conditionsOf(stored: JsonObject[], failed: string[], shed: string, now: number): JsonObject[] {
  const note = shed && `; ${shed} left out, since the status would be too large for etcd`;
  const reconciling = { ...FINISHED, type: "Reconciling", message: FINISHED.message + note };
  const message = truncate(oneLine(`The following components failed:${failed.sort().join(", ")}`), 1024);
  const stalled = {
    ...(failed.length > 0 ? { status: "True", reason: "ComponentFailed", message } : FINISHED),
    type: "Stalled",
  };
  const others = stored.filter(({ type }) => !OUR_CONDITIONS.includes(asString(type)));
  return [timed(reconciling, stored, now), timed(stalled, stored, now), ...others];
}

/** A subgroup's status is the worst status of the objects in it. */
function subgroupEntries(group: Group, inputs: readonly EntryInput[], now: number): JsonObject[] {
  const branches = groupBy(
    inputs.filter(({ branch }) => branch !== undefined),
    ({ branch }) => branch,
  );
  const stored = new Map(asObjects(group.status.subgroupStatuses).map((entry) => [keyOfEntry(entry), entry]));
  return group.subgroups.map((named) => {
    const before = stored.get(keyOf(named));
    const contents = branches.get(keyOf(named)) ?? [];
    if (contents[0]?.objectStatus?.result.status === "NotFound") return { ...named, status: "NotFound" };
    if (contents.some(({ objectStatus }) => !objectStatus)) return before ?? { ...named, status: "Unknown" };

    const status =
      SEVERITY.find((severity) => contents.some((input) => contributionOf(input) === severity)) ?? "Unknown";
    const conditions = (["Failed", "Unknown"] as const).flatMap((severity) => {
      const example = contents.find((input) => contributionOf(input) === severity);
      if (!example) return [];
      const message = abridge(`${describeReference(example.item)}: ${example.objectStatus?.result.message ?? ""}`, 512);
      const stalled = { type: "Stalled", status: "True", reason: "ComponentFailed", message };
      return [timed(severity === "Failed" ? stalled : unobservable(message), asObjects(before?.conditions), now)];
    });
    return { ...named, status, ...(conditions.length > 0 && { conditions }) };
  });
}

/** What one object makes of the status of the subgroup that it is in. */
export function contributionOf({ item, objectStatus }: EntryInput): Status {
  const status = objectStatus?.result.status ?? "Unknown";
  if (item.actuation === "Pending") return "InProgress";
  if (item.actuation === "Failed") return "Failed";
  if (item.strategy !== "Delete") return SEVERITY.includes(status) ? status : "Failed";
  if (status === "NotFound" || item.actuation === "Skipped") return "Current";
  return status === "Terminating" ? "InProgress" : status === "Unknown" ? status : "Failed";
}
