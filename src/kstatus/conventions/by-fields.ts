import { asArray, asObject, asString, isObject, type JsonObject } from "../../util/json.ts";
import type { Result, Status } from "../verdict.ts";
import { byNamedCounts } from "./by-counts.ts";
import { signal, worst } from "./signal.ts";
import { isTransitional, meaningOf, wordsOf, type Meaning } from "./words.ts";

/** A field that holds the state of the whole object. */
const MAIN = /^((current|overall|health) )?(phase|state|status|health)$/;
/** A field that may hold the state of one part or step, such as `updateStatus`. */
const PART = /\b(phase|stage|state|status|health|progress|result|sync|operation|compliant|compliance)$/;
/** A field that holds a desired or a past state, or the state of a side task such as a backup. */
const NOT_CURRENT_STATE =
  /^(spec|config)$|\b(desired|target|expected|previous|prev|next|history|backups?|last(?! (operation|reconcil\w+|sync|update)))\b/;

const FLAGS = [
  "ready",
  "isReady",
  "healthy",
  "available",
  "readyToUse",
  "synced",
  "reconciled",
  "valid",
  "applied",
  "pass",
  "passed",
  "success",
];
const BAD_FLAGS = ["failed", "degraded", "error", "reconciling"];
/** Flags for intermediate steps: false means InProgress, but true does not mean healthy. */
const STEPS = ["created", "deployed", "installed", "provisioned", "initialized"];
const ERRORS = /^((last|reconcile|sync|validation) )?(err|errors?|failure|problems)( (msg|messages?|reason))?$/;

const STATUSES: Readonly<Record<Meaning, Status>> = {
  failed: "Failed",
  unwell: "InProgress",
  busy: "InProgress",
  paused: "Current",
  good: "Current",
};

/** Evaluates the object's top-level phase, state or health, and flags such as `ready`. */
export function byMainFields(status: Readonly<JsonObject>): Result | undefined {
  const words = stateWords(status, (name) => MAIN.test(name));
  const flags = [...FLAGS, ...BAD_FLAGS].map((name) => {
    const value = flagOf(status[name]);
    if (value === undefined || (!value && BAD_FLAGS.includes(name))) return undefined;
    const healthy = value && FLAGS.includes(name);
    return signal(healthy ? "Current" : "InProgress", explained(`${name} is ${value}`, status), `status.${name}`);
  });
  return worst([...words, ...flags]);
}

/**
 * Evaluates the state fields of an object's parts, and its error fields. These are weaker evidence, so the result is
 * never Failed. If the object `reportsHealthy` overall, only a failed part counts.
 */
export function byOtherFields(status: Readonly<JsonObject>, reportsHealthy: boolean): Result | undefined {
  const parts = stateWords(status, (name) => PART.test(name) && !MAIN.test(name) && isCurrentState(name));
  const step = STEPS.find((name) => flagOf(status[name]) === false);
  const unfinished = step ? signal("InProgress", explained(`${step} is false`, status), `status.${step}`) : undefined;
  const found = worst([...parts, byErrorTexts(status), unfinished, byNamedCounts(status)]);
  if (found?.status === "Failed") return { ...found, status: "InProgress" };
  return reportsHealthy ? undefined : found;
}

/** InProgress if an error field is set, or a short reason or message reports a failure. */
export function byErrorTexts(status: Readonly<JsonObject>): Result | undefined {
  for (const [name, value] of Object.entries(status)) {
    const text = textOf(value);
    // Skip text with a number in it, such as "0 errors".
    const reportsFailure =
      (name === "reason" || name === "message") && !/\d/.test(text) && meaningOf(text) === "failed";
    if (reportsFailure || (text !== "" && ERRORS.test(wordsOf(name))))
      return signal("InProgress", text, `status.${name}`);
  }
  return undefined;
}

export function isCurrentState(words: string): boolean {
  return !NOT_CURRENT_STATE.test(words);
}

function flagOf(value: unknown): boolean | undefined {
  if (typeof value === "boolean") return value;
  return /^(true|false)$/i.test(asString(value)) ? /^t/i.test(asString(value)) : undefined;
}

function stateWords(status: Readonly<JsonObject>, wanted: (name: string) => boolean): (Result | undefined)[] {
  return Object.entries(status).flatMap(([name, value]) => {
    if (!wanted(wordsOf(name))) return [];
    if (!isObject(value)) return [byWord(name, value, status)];
    const inner = Object.entries(value).filter(([key]) => PART.test(wordsOf(key)) && isCurrentState(wordsOf(key)));
    return inner.map(([key, word]) => byWord(`${name}.${key}`, word, value));
  });
}

function byWord(name: string, value: unknown, holder: Readonly<JsonObject>): Result | undefined {
  const word = asString(value);
  const meaning =
    meaningOf(word) ??
    (/^(\w+\.)?(phase|stage|state|status)$|^currentState$/.test(name) && isTransitional(word) ? "busy" : undefined);
  if (!meaning) return undefined;
  const status = STATUSES[meaning];
  const text = `${name} is ${word}`;
  return signal(status, status === "Current" ? text : explained(text, holder), `status.${name}`);
}

function explained(text: string, holder: Readonly<JsonObject>): string {
  const names = ["message", "errorMessage", "failureMessage", "error", "reason", "description"];
  const detail = names.map((name) => textOf(holder[name])).find(Boolean);
  return detail ? `${text}: ${detail}` : text;
}

/** The text of an error that is a string, an object with a message, or a list of either. */
function textOf(value: unknown): string {
  const error = asArray(value)[0] ?? value;
  return asString(error) || asString(asObject(error).message);
}
