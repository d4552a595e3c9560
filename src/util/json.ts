// Accessors for unvalidated JSON. A value of the wrong type is treated as absent.

export type JsonObject = Record<string, unknown>;

const EMPTY: Readonly<JsonObject> = Object.freeze({});

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function asObject(value: unknown): Readonly<JsonObject> {
  return isObject(value) ? value : EMPTY;
}

export function asArray(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

/** The elements of an array that are objects. */
export function asObjects(value: unknown): JsonObject[] {
  return asArray(value).filter(isObject);
}

export function asString(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export function asNumber(value: unknown): number | undefined {
  return typeof value === "number" ? value : undefined;
}

/** An RFC 3339 time, in milliseconds since the epoch. */
export function asTime(value: unknown): number | undefined {
  const time = Date.parse(asString(value));
  return Number.isNaN(time) ? undefined : time;
}

/** The earliest moment that a timestamp can stand for. */
export function startOfSecond(time: number): number {
  return Math.floor(time / 1000) * 1000;
}

/** The latest moment that a timestamp can stand for, since Kubernetes cuts off the fraction of a second. */
export function endOfSecond(time: number): number {
  return startOfSecond(time) + 999;
}

/** A time as Kubernetes writes it: RFC 3339, in whole seconds. */
export function timestamp(time: number): string {
  return `${new Date(time).toISOString().slice(0, 19)}Z`;
}
