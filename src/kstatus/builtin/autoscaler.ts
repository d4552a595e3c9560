import { asObject, asObjects, asString, type JsonObject } from "../../util/json.ts";
import { conditionField, conditionsOf, describe, readCondition } from "../conditions.ts";
import { resultOf, sharedCurrent } from "../results.ts";
import type { Result } from "../verdict.ts";

const WORKING = sharedCurrent("bundled", "able to scale", conditionField("AbleToScale"));

/** Reasons that are not problems: the target was scaled to zero on purpose, or the HPA is in a scaling cooldown. */
const HARMLESS = /^(ScalingDisabled|Backoff)/;
/** Reasons that only a spec change fixes. A missing target or metric is normal in a new workload's first minute. */
const MISCONFIGURED = /^(InvalidSelector|AmbiguousSelector|InvalidMetricSourceType)$/;

export function autoscaler(object: JsonObject): Result {
  const conditions = [...conditionsOf(object), ...annotatedConditions(object)].map(readCondition);
  const broken = conditions.find(
    ({ type, status, reason }) =>
      (type === "AbleToScale" || type === "ScalingActive") && status === "False" && !HARMLESS.test(reason),
  );
  if (!broken) {
    // The HPA controller sets AbleToScale first in every reconcile.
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
