// The format of a RolloutHistory, and its only parser. Every name here is stored, and most are printed as JSON too.
// The parser keeps the fields that it does not know, so that a later version's survive our writes.
import type { ObjectReference } from "../configsync/reference.ts";
import type { CauseText } from "../stabilizing/message.ts";
import { asArray, asNumber, asObjects, asString, isObject, type JsonObject } from "../util/json.ts";

export const SUPERSEDED = "Superseded";

export interface History {
  /** Newest first. */
  readonly rollouts: readonly Rollout[];
  /** The first failure since the sync was last Succeeded. It is stored because that rollout may have been dropped. */
  readonly failingSince?: { readonly time: string; readonly commit: string };
  /** The sync's `resourceVersion` at the last condition that was recorded, so that none is recorded twice. */
  readonly observedResourceVersion: string;
  /** As it is stored. `notify/outbox.ts` has its format, and is loaded only where it is needed. */
  readonly notifications?: Readonly<JsonObject>;
}

export interface Rollout {
  /** Counts the sync's rollouts from 1, and so shows where some have been dropped. */
  readonly number: number;
  /** Empty if the source could not be fetched. */
  readonly commit: string;
  readonly generation: number;
  readonly startedAt: string;
  /** Its first ending, or Superseded. Undefined while it has neither. */
  readonly outcome?: string;
  /** The reason of its last transition. */
  readonly reason: string;
  /** Each change of reason, oldest first. */
  readonly transitions: readonly Transition[];
  readonly omittedTransitions?: number;
  /** The moment that `problems` are from. */
  readonly worst?: { readonly reason: string; readonly time: string };
  readonly problems: readonly Problem[];
  readonly omittedProblems?: number;
  readonly changes: Changes;
}

export interface Transition {
  readonly time: string;
  readonly reason: string;
  readonly message?: string;
  /** Set if no controller was watching for some of the time before it. */
  readonly gap?: Gap;
}

/** `from` is the last transition before it, and is undefined if the record has none. */
export interface Gap {
  readonly from?: string;
  readonly to: string;
}

/** An object that was in the way. An error of the source, or of the apply as a whole, is a problem of the sync itself. */
export interface Problem extends ObjectReference {
  readonly message: string;
  /** What its Pods or Events said. */
  readonly cause?: CauseText;
  /** False if it was only late, or could not be read. */
  readonly failed: boolean;
  /** Whether it was failing before this rollout. */
  readonly inherited: boolean;
}

export const CHANGE_LISTS = ["changed", "added", "pruned"] as const;

export type ChangeList = (typeof CHANGE_LISTS)[number];

export interface Changes extends Readonly<Record<ChangeList, readonly ChangedObject[]>> {
  /** The lists that may lack something, because it was not seen. */
  readonly unknown: readonly string[];
  /** How many objects were left out of each list for lack of room. */
  readonly omitted?: Readonly<Partial<Record<ChangeList, number>>>;
  /** The commit whose inventory `added` and `pruned` are relative to. */
  readonly comparedWith?: string;
}

export interface ChangedObject extends ObjectReference {
  readonly images?: readonly ImageChange[];
}

/** A container that was added has no `before`, and one that was removed has no `after`. */
export interface ImageChange {
  readonly container: string;
  readonly before?: string;
  readonly after?: string;
}

export const EMPTY_HISTORY: History = { rollouts: [], observedResourceVersion: "" };

export const UNKNOWN_CHANGES: Changes = { changed: [], added: [], pruned: [], unknown: CHANGE_LISTS };

/** Whether a reason means that somebody has to act. */
export function isFailure(reason: string | undefined): boolean {
  return reason === "Failed" || reason === "Blocked" || reason === "TimedOut";
}

export function isEnding(reason: string | undefined): boolean {
  return reason === "Succeeded" || isFailure(reason);
}

export function lastGoodOf(rollouts: readonly Rollout[]): Rollout | undefined {
  return rollouts.find(({ reason, commit }) => reason === "Succeeded" && commit !== "");
}

/** More entries than this in any list can only be an edit, and are not read. */
const LONGEST_LIST = 1000;

/** Never throws. A field of the wrong type is treated as absent. */
export function parseHistory(object: JsonObject): History {
  return {
    rollouts: listOf(object.rollouts, parseRollout),
    failingSince: optional(object.failingSince, (json) => withStrings(json, "time", "commit")),
    observedResourceVersion: asString(object.observedResourceVersion),
    notifications: optional(object.notifications, (json) => json),
  };
}

function parseRollout(json: JsonObject): Rollout {
  return {
    ...withStrings(json, "commit", "startedAt", "reason"),
    number: countOf(json.number) ?? 0,
    generation: countOf(json.generation) ?? 0,
    outcome: asString(json.outcome) || undefined,
    transitions: listOf(json.transitions, parseTransition),
    omittedTransitions: countOf(json.omittedTransitions),
    worst: optional(json.worst, (worst) => withStrings(worst, "reason", "time")),
    problems: listOf(json.problems, parseProblem),
    omittedProblems: countOf(json.omittedProblems),
    changes: optional(json.changes, parseChanges) ?? UNKNOWN_CHANGES,
  };
}

function parseTransition(json: JsonObject): Transition {
  return {
    ...withStrings(json, "time", "reason"),
    message: asString(json.message) || undefined,
    gap: optional(json.gap, (gap) => ({ ...withStrings(gap, "to"), from: asString(gap.from) || undefined })),
  };
}

export function parseProblem(json: JsonObject): Problem {
  return {
    ...withStrings(json, "group", "kind", "namespace", "name", "message"),
    cause: optional(json.cause, (cause) => ({
      ...withStrings(cause, "reason", "message"),
      object: optional(cause.object, (object) => withStrings(object, "kind", "name")),
    })),
    failed: json.failed === true,
    inherited: json.inherited === true,
  };
}

export function parseChanges(json: JsonObject): Changes {
  return {
    ...json,
    changed: listOf(json.changed, parseChangedObject),
    added: listOf(json.added, parseChangedObject),
    pruned: listOf(json.pruned, parseChangedObject),
    unknown: asArray(json.unknown).slice(0, LONGEST_LIST).map(asString),
    omitted: optional(json.omitted, (omitted) => ({
      ...omitted,
      ...Object.fromEntries(CHANGE_LISTS.map((list) => [list, countOf(omitted[list])])),
    })),
    comparedWith: asString(json.comparedWith) || undefined,
  };
}

function parseChangedObject(json: JsonObject): ChangedObject {
  const images = listOf(json.images, (image) => ({
    ...withStrings(image, "container"),
    before: asString(image.before) || undefined,
    after: asString(image.after) || undefined,
  }));
  return { ...withStrings(json, "group", "kind", "namespace", "name"), images: images.length > 0 ? images : undefined };
}

/** A copy in which each of these fields is a string. */
export function withStrings<Field extends string>(json: JsonObject, ...fields: Field[]): Record<Field, string> {
  const strings = Object.fromEntries(fields.map((field) => [field, asString(json[field])]));
  return { ...json, ...strings } as Record<Field, string>;
}

export function listOf<T>(value: unknown, parse: (json: JsonObject) => T): T[] {
  return asObjects(asArray(value).slice(0, LONGEST_LIST)).map(parse);
}

export function optional<T>(value: unknown, parse: (json: JsonObject) => T): T | undefined {
  return isObject(value) ? parse(value) : undefined;
}

export function countOf(value: unknown): number | undefined {
  const number = asNumber(value);
  return number !== undefined && Number.isSafeInteger(number) && number >= 0 ? number : undefined;
}
