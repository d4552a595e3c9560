import { asNumber, asString, asTime, type JsonObject } from "../util/json.ts";
import { splitTrailer, type Trailer } from "./trailer.ts";

export const STABILIZING = "Stabilizing";

/** Each reason, with the status that goes with it. */
export const STATUS_OF = {
  Blocked: "False",
  Failed: "False",
  TimedOut: "False",
  Pending: "False",
  InProgress: "True",
  Unobservable: "Unknown",
  Succeeded: "False",
} as const;

export type Reason = keyof typeof STATUS_OF;

/** A Stabilizing condition as it is stored. Someone may have edited it, so its reason may be any text. */
export interface Stabilizing {
  readonly status: string;
  readonly reason: string;
  readonly commit: string;
  readonly message: string;
  /** The message without its trailer. */
  readonly summary: string;
  readonly trailer: Trailer;
  /** The sync's generation that it is about, if it says. */
  readonly generation: number | undefined;
  readonly observedGeneration: number | undefined;
  readonly lastUpdateTime: number | undefined;
  readonly lastTransitionTime: number | undefined;
}

export function readCondition(conditions: readonly JsonObject[]): Stabilizing | undefined {
  const entry = conditions.find(({ type }) => type === STABILIZING);
  if (!entry) return undefined;
  const message = asString(entry.message);
  const { summary, trailer } = splitTrailer(message);
  const observedGeneration = asNumber(entry.observedGeneration);
  return {
    status: asString(entry.status),
    reason: asString(entry.reason),
    commit: asString(entry.commit),
    message,
    summary,
    trailer,
    generation: observedGeneration ?? trailer.generation,
    observedGeneration,
    lastUpdateTime: asTime(entry.lastUpdateTime),
    lastTransitionTime: asTime(entry.lastTransitionTime),
  };
}

/** Whether two versions of the condition say the same. Their timestamps are not compared. */
export function isSameCondition(a: Stabilizing | undefined, b: Stabilizing | undefined): boolean {
  return (["status", "reason", "commit", "message"] as const).every((field) => a?.[field] === b?.[field]);
}

/** Whether a condition is about this rollout. If it names no generation, only the commit is compared. */
export function isAbout(
  condition: Stabilizing,
  rollout: { readonly commit: string; readonly generation: number },
): boolean {
  return condition.commit === rollout.commit && (condition.generation ?? rollout.generation) === rollout.generation;
}
