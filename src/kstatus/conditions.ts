import { asObject, asObjects, asString, type JsonObject } from "../util/json.ts";

export interface Condition {
  readonly type: string;
  readonly status: string;
  readonly reason: string;
  readonly message: string;
}

/** An object's `status.conditions`, as they are written. */
export function conditionsOf(object: JsonObject): JsonObject[] {
  return asObjects(asObject(object.status).conditions);
}

/** Reads a condition leniently: some operators write its status as a boolean, or in lower case. */
export function readCondition({ type, status, reason, message }: JsonObject): Condition {
  const word = typeof status === "boolean" ? String(status) : asString(status);
  return {
    type: asString(type),
    status: word.charAt(0).toUpperCase() + word.slice(1).toLowerCase(),
    reason: asString(reason),
    message: asString(message),
  };
}

export function findCondition(object: JsonObject, type: string): Condition | undefined {
  const found = conditionsOf(object).find((condition) => condition.type === type);
  return found && readCondition(found);
}

/** `Reason: message`, or the condition's type and status where it gives neither. */
export function describe({ type, status, reason, message }: Condition): string {
  if (message === "") return `${type}${status && ` is ${status}`}${reason && reason !== type ? `: ${reason}` : ""}`;
  return reason === "" || message.startsWith(reason) ? message : `${reason}: ${message}`;
}

export function conditionField(type: string): string {
  return `status.conditions[${type}]`;
}
