import type { JsonObject } from "../../util/json.ts";
import { conditionField, describe, type Condition } from "../conditions.ts";
import { brief, judgement } from "../judgements.ts";
import type { Judgement } from "../verdict.ts";

/** An object, opened for the function that judges its kind. */
export interface Subject {
  readonly metadata: Readonly<JsonObject>;
  readonly spec: Readonly<JsonObject>;
  readonly status: Readonly<JsonObject>;
  readonly conditions: readonly Condition[];
  readonly now: number;
}

export function inProgress(message: string, field: string): Judgement {
  return judgement("InProgress", "kstatus", message, field);
}

/** A failure, with the `Stalled` condition that kstatus reports for it. */
export function failed(reason: string, message: string, field: string, detail = message): Judgement {
  return {
    ...judgement("Failed", "kstatus", message, field),
    conditions: [{ type: "Stalled", status: "True", reason: brief(reason), message: brief(detail) }],
  };
}

export function failedBy(condition: Condition): Judgement {
  return failed(condition.reason, describe(condition), conditionField(condition.type), condition.message);
}
