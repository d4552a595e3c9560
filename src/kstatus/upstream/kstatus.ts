// A port of `status.Compute` in sigs.k8s.io/cli-utils. Where that returns an error, this throws.
import { asObject, type JsonObject } from "../../util/json.ts";
import { conditionField, describe } from "../conditions.ts";
import { notObserved } from "../generation.ts";
import { sharedCurrent } from "../results.ts";
import type { Result } from "../verdict.ts";
import { strictConditions, strictInteger, strictObject, strictString } from "./fields.ts";
import { EXISTS, KINDS } from "./kinds.ts";
import { failedBy, inProgress, type ObjectFields } from "./object-fields.ts";

const READY = sharedCurrent("kstatus", "ready", conditionField("Ready"));

/** Computes the status of an object that is not being deleted. `key` is its `kindKey`. */
export function kstatus(object: JsonObject, key: string, now: number): Result {
  const metadata = asObject(strictObject(object.metadata, "metadata"));
  const status = asObject(strictObject(object.status, "status"));
  strictString(metadata.deletionTimestamp, "metadata.deletionTimestamp");

  const generation = strictInteger(metadata.generation, "metadata.generation");
  if (generation !== undefined) {
    const observed = strictInteger(status.observedGeneration, "status.observedGeneration") ?? generation;
    if (observed !== generation) return notObserved("kstatus", generation, "status.observedGeneration");
  }

  const conditions = strictConditions(object);
  for (const condition of conditions) {
    if (condition.status !== "True") continue;
    if (condition.type === "Reconciling") return inProgress(describe(condition), conditionField(condition.type));
    if (condition.type === "Stalled") return failedBy(condition);
  }
  return (KINDS.get(key) ?? byReadyCondition)({ metadata, spec: asObject(object.spec), status, conditions, now });
}

function byReadyCondition({ conditions }: ObjectFields): Result {
  const ready = conditions.find(({ type, status }) => type === "Ready" && /^(True|False|Unknown)$/.test(status));
  if (!ready) return EXISTS;
  return ready.status === "True" ? READY : inProgress(describe(ready), conditionField("Ready"));
}
