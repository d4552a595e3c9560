import { asArray, asObject, asString, isObject, type JsonObject } from "../../util/json.ts";
import type { Result, Status } from "../verdict.ts";
import { byNamedCounts } from "./by-counts.ts";
import { signal, worst } from "./signal.ts";
import { isPassing, meaningOf, wordsOf, type Meaning } from "./words.ts";

/** A field that holds the state of the whole object. */
const MAIN = /^((current|overall|health) )?(phase|state|status|health)$/;
/** One that may hold the state of a part or a step, such as `updateStatus`. */
const PART = /\b(phase|stage|state|status|health|progress|result|sync|operation|compliant|compliance)$/;
/** One that holds a wish or a memory, or the state of a side task. */
const NOT_NOW =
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
/** Steps on the way, which prove nothing when they are done. */
const STEPS = ["created", "deployed", "installed", "provisioned", "initialized"];
const ERRORS = /^((last|reconcile|sync|validation) )?(err|errors?|failure|problems)( (msg|messages?|reason))?$/;

const STATUSES: Readonly<Record<Meaning, Status>> = {
  failed: "Failed",
  unwell: "InProgress",
  busy: "InProgress",
  paused: "Current",
  good: "Current",
};

/** What the object's own phase, state or health says, and its flags such as `ready`. */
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
 * What the states of its parts and its error texts say. This is weaker evidence, which never makes an object Failed.
 * Where the object has `vouched` for itself, only a part that has failed counts.
 */
export function byOtherFields(status: Readonly<JsonObject>, vouched: boolean): Result | undefined {
  const parts = stateWords(status, (name) => PART.test(name) && !MAIN.test(name) && isAboutNow(name));
  const step = STEPS.find((name) => flagOf(status[name]) === false);
  const unfinished = step ? signal("InProgress", explained(`${step} is false`, status), `status.${step}`) : undefined;
  const found = worst([...parts, byErrorTexts(status), unfinished, byNamedCounts(status)]);
  if (found?.status === "Failed") return { ...found, status: "InProgress" };
  return vouched ? undefined : found;
}

/** A field that is there to hold an error, or a short reason or message that tells of one. */
export function byErrorTexts(status: Readonly<JsonObject>): Result | undefined {
  for (const [name, value] of Object.entries(status)) {
    const text = textOf(value);
    // "0 errors" tells of none.
    const tells = (name === "reason" || name === "message") && !/\d/.test(text) && meaningOf(text) === "failed";
    if (tells || (text !== "" && ERRORS.test(wordsOf(name)))) return signal("InProgress", text, `status.${name}`);
  }
  return undefined;
}

export function isAboutNow(words: string): boolean {
  return !NOT_NOW.test(words);
}

function flagOf(value: unknown): boolean | undefined {
  if (typeof value === "boolean") return value;
  return /^(true|false)$/i.test(asString(value)) ? /^t/i.test(asString(value)) : undefined;
}

function stateWords(status: Readonly<JsonObject>, wanted: (name: string) => boolean): (Result | undefined)[] {
  return Object.entries(status).flatMap(([name, value]) => {
    if (!wanted(wordsOf(name))) return [];
    if (!isObject(value)) return [byWord(name, value, status)];
    const inner = Object.entries(value).filter(([key]) => PART.test(wordsOf(key)) && isAboutNow(wordsOf(key)));
    return inner.map(([key, word]) => byWord(`${name}.${key}`, word, value));
  });
}

function byWord(name: string, value: unknown, holder: Readonly<JsonObject>): Result | undefined {
  const word = asString(value);
  const meaning =
    meaningOf(word) ??
    (/^(\w+\.)?(phase|stage|state|status)$|^currentState$/.test(name) && isPassing(word) ? "busy" : undefined);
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
