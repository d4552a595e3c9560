import type { JsonObject } from "../../util/json.ts";
import type { Result } from "../verdict.ts";

/** The user's rules, compiled. An interface, so that code which only applies rules never loads the CEL library. */
export interface RuleSet {
  /** Whether a rule covers this kind. If so, a metadata-only watch is not enough, even for a kind with no status. */
  has(group: string, kind: string): boolean;
  /** The verdict of the rule for this kind, if there is one. */
  compute(group: string, kind: string, object: JsonObject): Result | undefined;
}
