import { asString, type JsonObject } from "../util/json.ts";

/** What a CRD allows in a status that we write. */
export interface StatusSchema {
  /** Whether `conditions` is a list keyed by `type`. Otherwise it is atomic. */
  readonly keyed: boolean;
  /** Whether the CRD declares our field for the generation: a condition's `observedGeneration` on a sync, or a group's `observedGenerations`. */
  readonly recordsGeneration: boolean;
}

/** Config Sync's own CRDs. A patch made for them is safe on any other. */
export const STOCK_SCHEMA: StatusSchema = { keyed: false, recordsGeneration: false };

/**
 * The conditions that a patch must hold for the list to end up as `all`.
 *
 * An atomic list is replaced whole. On a keyed list we send our own, and any other entry in which we own a field (as
 * after a whole-list patch that crossed a change of schema), since the server removes what we stop sending.
 */
export function conditionsToSend(
  all: readonly JsonObject[],
  schema: StatusSchema,
  ourTypes: readonly string[],
): JsonObject[] {
  // A keyed patch is sent only with the generation field in it. If the stock CRD has come back unnoticed, the server
  // refuses that undeclared field, rather than replace an atomic list with our entries alone.
  const alone = schema.keyed && schema.recordsGeneration;
  return all.filter(({ type }) => !alone || ourTypes.includes(asString(type)));
}
