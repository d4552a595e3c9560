import { messageOf } from "../util/errors.ts";
import { asObject, asString, type JsonObject } from "../util/json.ts";
import { groupKindOf, kindKey } from "./identity.ts";
import { judgement, sharedCurrent } from "./judgements.ts";
import { kstatus } from "./plain/kstatus.ts";
import type { RuleSet } from "./rules/rule-set.ts";
import type { Judgement } from "./verdict.ts";

export interface JudgeOptions {
  /** Milliseconds since the epoch. */
  readonly now: number;
  /** Leave out the bundled rules and the conventions. */
  readonly kstatusOnly?: boolean;
  readonly rules?: RuleSet;
  /** Whether the kind's CRD declares a status. Undefined where that is not known, as offline. */
  readonly promisesStatus?: boolean;
  /** `Judgement.memory` of the previous version of the object with this uid. */
  readonly memory?: unknown;
}

const IGNORE = "config-sync-stabilizer/ignore";
const IGNORED = sharedCurrent("ignored", "ignored by its annotation", `metadata.annotations[${IGNORE}]`);
const TERMINATING = Object.freeze(judgement("Terminating", "kstatus", "being deleted", "metadata.deletionTimestamp"));

/** Judges one object, whose `managedFields` should be left in. Never throws: what cannot be judged is Unknown. */
export function judge(object: JsonObject, options: JudgeOptions): Judgement {
  try {
    return decide(object, options);
  } catch (error) {
    return judgement("Unknown", "kstatus", `cannot be judged: ${messageOf(error)}`);
  }
}

function decide(object: JsonObject, options: JudgeOptions): Judgement {
  const metadata = asObject(object.metadata);
  if (asObject(metadata.annotations)[IGNORE] === "true") return IGNORED;
  if (asString(metadata.deletionTimestamp) !== "") return TERMINATING;

  const type = groupKindOf(object);
  return options.rules?.judge(type.group, type.kind, object) ?? kstatus(object, kindKey(type), options.now);
}
