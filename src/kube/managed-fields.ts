import { maxOf } from "../util/collections.ts";
import { asObject, asObjects, asString, asTime, isObject, type JsonObject } from "../util/json.ts";

/** One entry of `metadata.managedFields`. */
export interface Manager {
  readonly name: string;
  readonly subresource: string;
  /** When it last changed a field, in whole seconds. */
  readonly time: number | undefined;
  readonly fields: Readonly<JsonObject>;
}

export function managersOf(object: JsonObject): Manager[] {
  return asObjects(asObject(object.metadata).managedFields).map((entry) => ({
    name: asString(entry.manager),
    subresource: asString(entry.subresource),
    time: asTime(entry.time),
    fields: asObject(entry.fieldsV1),
  }));
}

export function latestTime(managers: readonly Manager[]): number | undefined {
  const times = managers.flatMap(({ time }) => time ?? []);
  return times.length > 0 ? maxOf(times) : undefined;
}

/** The fields of `status` that a manager owns, in the `fieldsV1` format. */
export function statusFieldsOf(managers: readonly Manager[], name: string): Readonly<JsonObject> {
  return asObject(managers.find((entry) => entry.name === name && entry.subresource === "status")?.fields["f:status"]);
}

/** The types of the conditions in which a manager owns something. Empty while the list is atomic. */
export function conditionTypesOf(managers: readonly Manager[], name: string): string[] {
  const keys = Object.keys(asObject(statusFieldsOf(managers, name)["f:conditions"]));
  return keys.filter((key) => key.startsWith("k:")).map((key) => asString(asObject(JSON.parse(key.slice(2))).type));
}

/** Whether a manager owns these fields of one condition, or the whole list while it is atomic. */
export function ownsCondition(managers: readonly Manager[], name: string, type: string, fields: string[]): boolean {
  const conditions = statusFieldsOf(managers, name)["f:conditions"];
  if (!isObject(conditions)) return false;
  const owned = asObject(conditions[`k:${JSON.stringify({ type })}`]);
  return Object.keys(conditions).length === 0 || fields.every((field) => `f:${field}` in owned);
}
