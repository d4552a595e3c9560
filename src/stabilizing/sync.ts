import { FIELD_MANAGER, type SyncKind } from "../configsync/names.ts";
import { parseSyncResource, type SyncResource } from "../configsync/sync.ts";
import { conditionTypesOf, managersOf, ownsCondition } from "../kube/managed-fields.ts";
import { asObject, asString, type JsonObject } from "../util/json.ts";
import { readCondition, STABILIZING, type Stabilizing } from "./condition.ts";
import { TIMING_ANNOTATIONS, type Timing } from "./timing.ts";

/** A RootSync or a RepoSync, with this project's condition and annotations. */
export interface Sync extends SyncResource {
  readonly stabilizing: Stabilizing | undefined;
  /** The annotations that override the flags of `Timing`, unparsed. */
  readonly timing: Readonly<Partial<Record<keyof Timing, string>>>;
  /** The types of the conditions in which our field manager owns a field. */
  readonly ownedConditions: readonly string[];
  /** Whether our field manager owns what the condition says. In the version that changed it, that rules out an edit. */
  readonly conditionIsManaged: boolean;
}

export function parseSync(kind: SyncKind, object: JsonObject): Sync {
  const managers = managersOf(object);
  const resource = parseSyncResource(kind, object, managers);
  const annotations = asObject(asObject(object.metadata).annotations);
  const timing = Object.entries(TIMING_ANNOTATIONS).filter(([, annotation]) => annotation in annotations);
  const stabilizing = readCondition(resource.conditions);
  const fields = ["reason", "message", ...(stabilizing?.commit ? ["commit"] : [])];
  return {
    stabilizing,
    conditionIsManaged: ownsCondition(managers, FIELD_MANAGER, STABILIZING, fields),
    timing: Object.fromEntries(timing.map(([setting, annotation]) => [setting, asString(annotations[annotation])])),
    ownedConditions: conditionTypesOf(managers, FIELD_MANAGER),
    ...resource,
  };
}
