import { asObjects, isObject, type JsonObject } from "../../util/json.ts";
import { conditionField, conditionsOf, describe, readCondition } from "../conditions.ts";
import { asGeneration, checkObserved, generationOf } from "../generation.ts";
import { liveEntries } from "../parents.ts";
import { sharedCurrent } from "../results.ts";
import { failedBy, inProgress } from "../upstream/object-fields.ts";
import type { Result } from "../verdict.ts";
import { byConditions } from "./by-conditions.ts";
import { byCounts } from "./by-counts.ts";
import { byMainFields, byOtherFields } from "./by-fields.ts";
import { byParts } from "./by-parts.ts";
import { signal, worst } from "./signal.ts";

const READY = sharedCurrent("convention", "ready", conditionField("Ready"));
const OBSERVED = sharedCurrent("convention", "its operator has seen this spec", "status.observedGeneration");

/** Lists with a set of conditions for each gateway, router or workload that the object is attached to. */
const PARENT_LISTS = ["parents", "ancestors", "ingress", "bindings"];

/** Reads a custom resource's status by what operators commonly publish. Undefined if it holds none of that. */
export function byConvention(object: JsonObject): Result | undefined {
  if (!isObject(object.status)) return undefined;
  const { status } = object;
  const standard = checkObserved(object, "kstatus") ?? byStandardConditions(object);
  if (standard) return standard;

  const generation = generationOf(object);
  const conditions = byConditions(conditionsOf(object), generation, "status.conditions");
  // If the conditions are for an older generation, so is the rest of the status.
  if (conditions?.field?.endsWith(".observedGeneration")) return conditions;
  const parents = PARENT_LISTS.flatMap((name) => byParents(status[name], generation, name));
  const main = worst([conditions, ...parents, byMainFields(status), byCounts(object)]);
  if (main && main.status !== "Current") return main;

  const observed = generation !== undefined && asGeneration(status.observedGeneration) === generation;
  const healthy = main?.field === READY.field ? READY : main;
  const other = byOtherFields(status, main !== undefined);
  if (other && other.status !== "Current") return other;
  return byParts(status, main !== undefined) ?? other ?? healthy ?? (observed ? OBSERVED : undefined);
}

function byParents(list: unknown, generation: number | undefined, name: string): (Result | undefined)[] {
  return liveEntries(list, generation).map(([index, entry]) => {
    const path = `status.${name}[${index}].conditions`;
    const verdict = byConditions(asObjects(entry.conditions), generation, path);
    // In the Gateway API, a controller that publishes conditions must say whether it accepts the object.
    if (verdict || !entry.controllerName || !entry.conditions) return verdict;
    return signal("InProgress", "not accepted yet", path);
  });
}

/** kstatus defines Reconciling and Stalled, so they are read exactly as it reads them. */
function byStandardConditions(object: JsonObject): Result | undefined {
  const condition = conditionsOf(object)
    .map(readCondition)
    .find(({ type, status }) => status === "True" && (type === "Reconciling" || type === "Stalled"));
  if (!condition) return undefined;
  return condition.type === "Stalled"
    ? failedBy(condition)
    : inProgress(describe(condition), conditionField(condition.type));
}
