// A custom resource's status may be missing or outdated without saying so. Time is then the only evidence.
import { asObject, asObjects, asTime, isObject, type JsonObject } from "../util/json.ts";
import { asGeneration, generationOf } from "./generation.ts";
import { resultOf, until } from "./results.ts";
import type { Result } from "./verdict.ts";

/** How long an operator gets to answer a new object or a new spec. */
const WINDOW = 30_000;
/** A server's time that is further than this from ours, for a change that we have just seen, is not trusted. */
const SKEW = 5_000;

/** What is kept of the previous version. */
class PreviousVersion {
  readonly generation: number;
  /** Changes whenever the status is written. */
  readonly statusHash: number;
  /** When the spec changed, while the status has not been written since. */
  readonly changedAt: number | undefined;

  constructor(generation: number, statusHash: number, changedAt: number | undefined) {
    this.generation = generation;
    this.statusHash = statusHash;
    this.changedAt = changedAt;
  }
}

export function hasStatus({ status }: JsonObject): boolean {
  return isObject(status) ? Object.keys(status).length > 0 : status !== undefined && status !== null;
}

/** Whether a status has made room for conditions and holds none, which promises them as a schema would. */
export function awaitsConditions(object: JsonObject): boolean {
  const { conditions, parents, ancestors } = asObject(object.status);
  return [conditions, parents, ancestors].some((list) => Array.isArray(list) && list.length === 0);
}

/** For an object that lacks the status that it promises: InProgress while it is new, and `assumed` after that. */
export function awaitFirstStatus(object: JsonObject, assumed: Result, now: number): Result {
  const waiting = resultOf("InProgress", "convention", "its operator has reported nothing yet", "status");
  // Only an object from a file has no creation time, and its wait has not begun.
  const created = asTime(asObject(object.metadata).creationTimestamp);
  return created === undefined ? waiting : until(created + WINDOW, now, waiting, assumed);
}

/** Holds back a Current or Failed that may describe the previous spec, until the status is written or time passes. */
export function awaitFreshStatus(object: JsonObject, verdict: Result, now: number, previous: unknown): Result {
  const generation = generationOf(object);
  if (generation === undefined || namesGeneration(object.status)) return verdict;

  const previousVersion = remember(object, generation, now, previous instanceof PreviousVersion ? previous : undefined);
  const settled = { ...verdict, previousVersion };
  const decisive = verdict.status === "Current" || verdict.status === "Failed";
  if (!decisive || previousVersion.changedAt === undefined || !hasStatus(object)) return settled;
  const basis = verdict.basis === "bundled" ? "bundled" : "convention";
  const waiting = resultOf("InProgress", basis, "its status is older than its spec", "metadata.generation");
  return until(previousVersion.changedAt + WINDOW, now, { ...waiting, previousVersion }, settled);
}

function remember(
  object: JsonObject,
  generation: number,
  now: number,
  previous: PreviousVersion | undefined,
): PreviousVersion {
  const { specAt, statusAt } = lastWrites(object);
  const statusHash = hash(JSON.stringify([statusAt, object.status]));
  const written = statusHash !== previous?.statusHash;
  const since = (changedAt: number | undefined): PreviousVersion =>
    new PreviousVersion(generation, statusHash, changedAt);

  // Times are in whole seconds. At first sight a tie cannot be ordered, and waiting is the safe side.
  if (!previous) return since(generation > 1 && specAt >= statusAt && specAt > 0 ? Math.min(specAt, now) : undefined);
  if (generation === previous.generation) return written ? since(undefined) : previous;
  // Both changed: versions were missed, or the kind has no status subresource and counts a status as a generation.
  if (written && (statusAt === 0 || specAt <= statusAt)) return since(undefined);
  return since(Math.abs(now - specAt) <= SKEW ? specAt : now);
}

/** When `managedFields` last saw a write to the spec and to the status, or 0. */
function lastWrites({ metadata }: JsonObject): { specAt: number; statusAt: number } {
  const times = { specAt: 0, statusAt: 0 };
  for (const { subresource, fieldsV1, time } of asObjects(asObject(metadata).managedFields)) {
    const fields = Object.keys(asObject(fieldsV1));
    const at = asTime(time) ?? 0;
    if (subresource === "status" || fields.includes("f:status")) times.statusAt = Math.max(times.statusAt, at);
    else if (fields.some((field) => field !== "f:metadata")) times.specAt = Math.max(times.specAt, at);
  }
  return times;
}

/** Whether a status says which generation it describes: itself, in its conditions, or in those of its parents. */
function namesGeneration(status: unknown): boolean {
  const { observedGeneration, conditions, parents, ancestors, bindings } = asObject(status);
  if (asGeneration(observedGeneration)) return true;
  // Other conditions may come from a second controller, or be written only when they change.
  const ready = asObjects(conditions).filter(({ type }) => type === "Ready");
  return [ready.length > 0 ? ready : conditions, parents, ancestors, bindings].flatMap(asObjects).some(namesGeneration);
}

/** FNV-1a. */
function hash(text: string): number {
  let value = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) value = Math.imul(value ^ text.charCodeAt(index), 0x01000193);
  return value;
}
