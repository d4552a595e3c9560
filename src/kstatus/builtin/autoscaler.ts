import { asObject, asObjects, asString, type JsonObject } from "../../util/json.ts";
import { conditionField, conditionsOf, describe, readCondition } from "../conditions.ts";
import { resultOf, sharedCurrent } from "../results.ts";
import type { Result } from "../verdict.ts";

const WORKING = sharedCurrent("bundled", "able to scale", conditionField("AbleToScale"));

/** Its target is at zero replicas on purpose, or it waits between two steps. */
const AT_REST = /^(ScalingDisabled|Backoff)/;
/** Only a change of spec mends these. A missing target or metric is normal for a new workload's first minute. */
const MISCONFIGURED = /^(InvalidSelector|AmbiguousSelector|InvalidMetricSourceType)$/;

export function autoscaler(object: JsonObject): Result {
  const conditions = [...conditionsOf(object), ...annotatedConditions(object)].map(readCondition);
  const broken = conditions.find(
    ({ type, status, reason }) =>
      (type === "AbleToScale" || type === "ScalingActive") && status === "False" && !AT_REST.test(reason),
  );
  if (!broken) {
    // The controller sets AbleToScale first, on every pass.
    const evaluated = conditions.some(({ type }) => type === "AbleToScale");
    return evaluated ? WORKING : resultOf("InProgress", "bundled", "not evaluated yet", WORKING.field);
  }
  const status = MISCONFIGURED.test(broken.reason) ? "Failed" : "InProgress";
  return resultOf(status, "bundled", describe(broken), conditionField(broken.type));
}

/** `autoscaling/v1` has no field for conditions, and serves them in an annotation. */
function annotatedConditions({ metadata }: JsonObject): JsonObject[] {
  const text = asString(asObject(asObject(metadata).annotations)["autoscaling.alpha.kubernetes.io/conditions"]);
  try {
    return text === "" ? [] : asObjects(JSON.parse(text));
  } catch {
    return [];
  }
}
