// cli-utils fails on a wrong type in some fields and ignores it in others. Matching its results needs both.
import { isObject, type JsonObject } from "../../util/json.ts";
import type { Condition } from "../conditions.ts";

function wrongType(field: string, expected: string): Error {
  return new Error(`${field} is not ${expected}`);
}

/** A mapping that may be null or absent. */
export function strictObject(value: unknown, field: string): JsonObject | undefined {
  if (value === undefined || value === null) return undefined;
  if (!isObject(value)) throw wrongType(field, "a mapping");
  return value;
}

/** A list that may be absent, but not null. */
export function strictList(value: unknown, field: string): readonly unknown[] {
  if (value === undefined) return [];
  if (!Array.isArray(value)) throw wrongType(field, "a list");
  return value;
}

/** A string that may be absent, but not null. */
export function strictString(value: unknown, field: string): string {
  if (value === undefined) return "";
  if (typeof value !== "string") throw wrongType(field, "a string");
  return value;
}

/** An integer that may be absent, but not null. */
export function strictInteger(value: unknown, field: string): number | undefined {
  if (value === undefined) return undefined;
  if (!isInteger(value)) throw wrongType(field, "an integer");
  return value;
}

export function integer(value: unknown, fallback = 0): number {
  return isInteger(value) ? value : fallback;
}

function isInteger(value: unknown): value is number {
  return Number.isInteger(value) && Math.abs(value as number) < 2 ** 63;
}

export function strictConditions(object: JsonObject): Condition[] {
  const list = strictList(strictObject(object.status, "status")?.conditions ?? undefined, "status.conditions");
  return list.map((entry) => {
    const { type, status, reason, message } = strictObject(entry, "an entry of status.conditions") ?? {};
    return {
      type: strictString(type ?? undefined, "a condition's type"),
      status: strictString(status ?? undefined, "a condition's status"),
      reason: strictString(reason ?? undefined, "a condition's reason"),
      message: strictString(message ?? undefined, "a condition's message"),
    };
  });
}
