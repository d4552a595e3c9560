import { APPLIER } from "../../configsync/names.ts";
import type { Member } from "../../inventory/snapshot.ts";
import { latestTime, managersOf } from "../../kube/managed-fields.ts";
import { asObject, asObjects, asTime, type JsonObject } from "../../util/json.ts";

/** What `status` and `wait` keep of an object besides its status. */
export interface ExtraFields {
  readonly labels: Readonly<JsonObject>;
  /** Whether its conditions show that it was unhealthy before Config Sync last changed it. */
  readonly unhealthyBeforeApply: boolean;
}

/** The status of each common condition that means unhealthy. */
const UNHEALTHY_WHEN = new Map<unknown, string>([
  ["Ready", "False"],
  ["Available", "False"],
  ["Progressing", "False"],
  ["Failed", "True"],
  ["Stalled", "True"],
  ["Degraded", "True"],
]);

export function extractExtraFields(object: JsonObject): ExtraFields {
  const times = asObjects(asObject(object.status).conditions)
    .filter(({ type, status }) => UNHEALTHY_WHEN.has(type) && UNHEALTHY_WHEN.get(type) === status)
    // Outside Deployments, Progressing=False mostly means at rest.
    .filter(({ type }) => type !== "Progressing" || object.kind === "Deployment")
    .map(({ lastTransitionTime }) => asTime(lastTransitionTime) ?? Infinity);
  // Each commit changes the token, and a re-sync changes nothing, so this is when the present commit was applied.
  const appliedAt =
    times.length > 0 ? latestTime(managersOf(object).filter(({ name }) => name === APPLIER)) : undefined;
  return {
    labels: asObject(asObject(object.metadata).labels),
    unhealthyBeforeApply: appliedAt !== undefined && times.some((time) => time < appliedAt),
  };
}

/** Undefined for an object that has never been seen. */
export function extraFieldsOf({ objectStatus }: Pick<Member, "objectStatus">): ExtraFields | undefined {
  return objectStatus?.extra as ExtraFields | undefined;
}
