import type { JsonObject } from "../../util/json.ts";
import { conditionField, describe, type Condition } from "../conditions.ts";
import { brief, resultOf } from "../results.ts";
import type { Result } from "../verdict.ts";

/** The parts of an object that the per-kind status functions read. */
export interface ObjectFields {
  readonly metadata: Readonly<JsonObject>;
  readonly spec: Readonly<JsonObject>;
  readonly status: Readonly<JsonObject>;
  readonly conditions: readonly Condition[];
  readonly now: number;
}

export function inProgress(message: string, field: string): Result {
  return resultOf("InProgress", "kstatus", message, field);
}

/** A failure, with the `Stalled` condition that kstatus reports for it. */
export function failed(reason: string, message: string, field: string, detail = message): Result {
  return {
    ...resultOf("Failed", "kstatus", message, field),
    conditions: [{ type: "Stalled", status: "True", reason: brief(reason), message: brief(detail) }],
  };
}

export function failedBy(condition: Condition): Result {
  return failed(condition.reason, describe(condition), conditionField(condition.type), condition.message);
}
