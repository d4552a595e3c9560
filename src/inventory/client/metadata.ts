import { INVENTORY_ID, MANAGED_BY, MANAGED_BY_CONFIG_SYNC, SOURCE_COMMIT } from "../../configsync/names.ts";
import { managersOf } from "../../kube/managed-fields.ts";
import { isValidLabelValue } from "../../kube/validation.ts";
import { UserError } from "../../util/errors.ts";
import { asObject, asString, type JsonObject } from "../../util/json.ts";
import type { StringMap, UpdateRequest } from "./update-request.ts";

export const CLIENT_MANAGER = "configsync.gke.io/inventory-client";

/** A change to a group's labels or annotations. */
export interface MapChange {
  /** The whole map after the change. */
  readonly result: StringMap;
  /** The merge patch that produces `result`. Undefined if nothing changes. */
  readonly patch?: Record<string, string | null>;
}

export function labelsFor(metadata: JsonObject, request: UpdateRequest): MapChange {
  // Objects refer to this id in their owning-inventory annotation, so an existing id must be kept.
  const id =
    request.labels?.[INVENTORY_ID] ||
    asString(asObject(metadata.labels)[INVENTORY_ID]) ||
    `${request.namespace}_${request.name}`;
  if (!isValidLabelValue(id)) {
    throw new UserError(
      `the inventory id ${id} is longer than a label's 63 characters; shorten the name, or pass the label ${INVENTORY_ID}`,
    );
  }
  return change(metadata, "labels", request.labels, { [MANAGED_BY]: MANAGED_BY_CONFIG_SYNC, [INVENTORY_ID]: id });
}

/** Keys to set, and with `undefined`, keys to remove. */
type Fixed = Readonly<Record<string, string | undefined>>;

export function annotationsFor(metadata: JsonObject, request: UpdateRequest, fixed?: Fixed): MapChange {
  return change(metadata, "annotations", request.annotations, { [SOURCE_COMMIT]: request.commit, ...fixed });
}

/** With `given`, the keys of earlier calls are removed. */
export function change(metadata: JsonObject, field: string, given: StringMap | undefined, fixed: Fixed): MapChange {
  const stored = new Map(Object.entries(asObject(metadata[field]) as StringMap));
  const result = new Map(stored);
  if (given) for (const key of keysOwnedOnlyByUs(metadata, field)) result.delete(key);
  for (const [key, value] of Object.entries({ ...given, ...fixed })) {
    if (value === undefined) result.delete(key);
    else result.set(key, value);
  }

  const changed = [...stored.keys(), ...result.keys()].filter((key) => stored.get(key) !== result.get(key));
  const patch = Object.fromEntries(changed.map((key) => [key, result.get(key) ?? null]));
  return { result: Object.fromEntries(result), patch: changed.length > 0 ? patch : undefined };
}

/** The keys that only this client owns, according to `managedFields`. */
function keysOwnedOnlyByUs(metadata: JsonObject, field: string): string[] {
  const keys = (ours: boolean): string[] =>
    managersOf({ metadata })
      .filter(({ name }) => (name === CLIENT_MANAGER) === ours)
      .flatMap(({ fields }) => Object.keys(asObject(asObject(fields["f:metadata"])[`f:${field}`])))
      .flatMap((key) => (key.startsWith("f:") ? key.slice(2) : []));
  const theirs = new Set(keys(false));
  return keys(true).filter((key) => !theirs.has(key));
}
