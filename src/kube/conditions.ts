import { asString, type JsonObject } from "../util/json.ts";

/** What a CRD allows in a status that we write. */
export interface StatusSchema {
  /** Whether `conditions` is a list keyed by `type`. Otherwise it is atomic. */
  readonly keyed: boolean;
  /** Whether the CRD declares our field for the generation: a condition's `observedGeneration` on a sync, or a group's `observedGenerations`. */
  readonly recordsGeneration: boolean;
}

/** The schema of Config Sync's unmodified CRDs. A patch made for it is also safe on extended CRDs. */
export const STOCK_SCHEMA: StatusSchema = { keyed: false, recordsGeneration: false };

/**
 * The conditions to put in a server-side apply patch so that the stored list becomes `all`.
 *
 * An atomic list is replaced whole, so all are sent. For a keyed list, only `ourTypes` are sent. That must include
 * every condition in which we own a field, as after a whole-list patch that raced with a CRD change, because the server
 * removes fields that their manager stops sending.
 */
export function conditionsToSend(
  all: readonly JsonObject[],
  schema: StatusSchema,
  ourTypes: readonly string[],
): JsonObject[] {
  // A partial list is safe only in a patch that also has the generation field. If the CRD has been reverted to stock,
  // the server then rejects the undeclared field instead of replacing the atomic list with just our entries.
  const onlyOurs = schema.keyed && schema.recordsGeneration;
  return all.filter(({ type }) => !onlyOurs || ourTypes.includes(asString(type)));
}
