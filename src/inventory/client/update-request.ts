// Validates and copies a caller's arguments. A call makes several writes, so anything that the server would reject
// in a later write is rejected here, before the first.
import { describeReference, faultOf, referenceKey, type ObjectReference } from "../../configsync/reference.ts";
import { SHARDS_ANNOTATION } from "../../configsync/shards.ts";
import { isDNS1123Subdomain, isQualifiedName, isValidLabelValue } from "../../kube/validation.ts";
import { UserError } from "../../util/errors.ts";
import { asObject, asString, isObject, type JsonObject } from "../../util/json.ts";
import { oneLine, truncate } from "../../util/text.ts";
import type { InventoryObject } from "./types.ts";

export interface GroupName {
  readonly namespace: string;
  readonly name: string;
}

/** The caller's report on one object. */
export interface ObjectReport
  extends Required<Pick<InventoryObject, "strategy" | "actuation">>, Pick<InventoryObject, "reconcile" | "status"> {
  readonly reference: ObjectReference;
}

export type StringMap = Readonly<Record<string, string>>;

/** The validated arguments of one `apply` or `applyWithPrune` call. */
export interface UpdateRequest extends GroupName {
  readonly commit: string;
  /** By `referenceKey`, in the caller's order. */
  readonly reports: ReadonlyMap<string, ObjectReport>;
  readonly prune: boolean;
  readonly labels?: StringMap;
  readonly annotations?: StringMap;
}

const CHOICES = {
  strategy: ["Apply", "Delete"],
  actuation: ["Pending", "Succeeded", "Skipped", "Failed"],
  reconcile: ["Pending", "Succeeded", "Skipped", "Failed", "Timeout"],
  status: ["Current", "InProgress", "Failed", "Terminating", "NotFound", "Unknown"],
};

function quote(value: unknown): string {
  return truncate(oneLine(typeof value === "string" ? JSON.stringify(value) : String(value)), 100);
}

export function checkGroupName(input: unknown): GroupName {
  const { namespace, name } = asObject(input);
  const group = { namespace: asString(namespace), name: asString(name) };
  if (!group.namespace || !isDNS1123Subdomain(group.name) || faultOf({ group: "", kind: "ResourceGroup", ...group })) {
    throw new UserError(
      `an inventory needs a namespace and a name in lower-case letters, digits and hyphens; got ${quote(namespace)} and ${quote(name)}`,
    );
  }
  return group;
}

export function checkOptions(options: unknown): { shard: boolean } {
  const { shard = false } = asObject(options);
  if (!isObject(options))
    throw new UserError(`the options must be an object, such as { shard: true }; got ${quote(options)}`);
  if (typeof shard !== "boolean") throw new UserError(`shard must be true or false; got ${quote(shard)}`);
  return { shard };
}

export function checkUpdate(group: GroupName, update: unknown, prune: boolean): UpdateRequest {
  const { commit, objects, labels, annotations } = asObject(update);
  if (typeof commit !== "string" || !/^\S+$/.test(commit)) {
    throw new UserError(`commit must name the revision being applied, with no white space; got ${quote(commit)}`);
  }
  if (!Array.isArray(objects)) throw new UserError("objects must be an array; pass [] for none");

  const reports = new Map<string, ObjectReport>();
  for (const [index, object] of objects.entries()) {
    const report = checkObject(object, index);
    const key = referenceKey(report.reference);
    if (reports.has(key)) throw refusal(index, report.reference, "it is a duplicate; list each object once");
    reports.set(key, report);
  }
  return {
    ...group,
    commit,
    reports,
    prune,
    labels: checkMap("label", labels),
    annotations: checkMap("annotation", annotations),
  };
}

export function referenceOf({ group, kind, namespace, name }: JsonObject | ObjectReference): ObjectReference {
  return { group: asString(group), kind: asString(kind), namespace: asString(namespace), name: asString(name) };
}

/** A stored object in the form in which a caller may report it again. A value that it could not report is left out. */
export function inventoryObjectOf(reference: ObjectReference, entry: JsonObject = {}): InventoryObject {
  const known = Object.entries(CHOICES).filter(([field, choices]) => choices.includes(asString(entry[field])));
  return { ...reference, ...Object.fromEntries(known.map(([field]) => [field, entry[field]])) };
}

function refusal(index: number, reference: ObjectReference, cause: string): UserError {
  return new UserError(`objects[${index}], ${quote(describeReference(reference))}, is refused: ${cause}`);
}

function checkObject(object: unknown, index: number): ObjectReport {
  if (!isObject(object)) {
    throw new UserError(`objects[${index}] must be {group, kind, namespace, name}; got ${quote(object)}`);
  }
  const reference = referenceOf(object);
  for (const field of Object.keys(reference)) {
    if (typeof (object[field] ?? "") !== "string") throw refusal(index, reference, `its ${field} is not a string`);
  }
  // Left unchecked, `apiVersion: "apps/v1"` would quietly name a kind of the core group.
  if (object.group === undefined && asString(object.apiVersion).includes("/")) {
    throw refusal(index, reference, "it has an apiVersion but no group (give the group without a version)");
  }
  const fault = faultOf(reference);
  if (fault) throw refusal(index, reference, fault);
  for (const [field, choices] of Object.entries(CHOICES)) {
    const value = object[field];
    if (value !== undefined && !choices.includes(asString(value))) {
      throw refusal(index, reference, `its ${field} must be one of ${choices.join(", ")}; got ${quote(value)}`);
    }
  }
  const { strategy = "Apply", actuation = "Pending", reconcile, status } = object as Partial<InventoryObject>;
  return { reference, strategy, actuation, reconcile, status };
}

function checkMap(noun: "label" | "annotation", map: unknown): StringMap | undefined {
  if (map === undefined) return undefined;
  if (!isObject(map) || map instanceof Map) throw new UserError(`${noun}s must be a plain object of strings`);
  for (const [key, value] of Object.entries(map)) {
    const subject = `the ${noun} ${quote(key)}`;
    if (!isQualifiedName(noun === "label" ? key : key.toLowerCase())) {
      throw new UserError(`${subject} has a malformed key; write it as name or example.com/name`);
    }
    if (key === SHARDS_ANNOTATION) throw new UserError(`${subject} is the client's own; leave it out`);
    if (typeof value !== "string") throw new UserError(`${subject} must be a string; got ${quote(value)}`);
    if (noun === "label" && !isValidLabelValue(value)) {
      throw new UserError(`${subject} must be at most 63 letters, digits, "-", "_" and "."; got ${quote(value)}`);
    }
  }
  return { ...map } as StringMap;
}
