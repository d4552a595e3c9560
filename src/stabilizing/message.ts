// The condition's message: its formatter, and its only parser. Config Sync's CRDs have no field for anything more
// structured, so whoever has only the published condition must read the details back from this text.
import { describeReference, type ObjectReference } from "../configsync/reference.ts";
import type { Cause } from "../inventory/diagnosis/cause.ts";
import { NOT_FOUND_MESSAGE } from "../kstatus/results.ts";
import { abridge, truncate } from "../util/text.ts";
import { STALLED } from "./apply-progress.ts";
import { isAbout, type Stabilizing } from "./condition.ts";
import { FAILURES, isObstacle, PHASES, type Counts, type ObjectPhase } from "./object-phase.ts";
import type { ObjectProblem, SyncStatus } from "./status.ts";
import { formatTrailer, type Trailer } from "./trailer.ts";

const MESSAGE_LIMIT = 1024;
const OBJECTS_NAMED = 5;
/** How many problems are given with a message, for the history. Finding them again would mean sorting them again. */
const PROBLEMS_GIVEN = 20;
const NOTE_LIMIT = 600;
const OBJECT_LIMIT = 400;
const KINDS_LIMIT = 200;
const ASSUMED_KINDS = "assumed kinds: ";

/** How the text about an object starts if its clock has run out, and if it has a fresh chance. A restart reads both. */
export const NO_POD_UP = "no Pod has been up for";
export const INHERITED = "inherited a failure from before this commit, and may yet recover";

const WORDS: Readonly<Partial<Record<ObjectPhase, string>>> = {
  applyFailed: "not applied",
  skipped: "skipped",
  failed: "failed",
  missing: "missing",
  progressing: "in progress",
  unknown: "unknown",
  pending: "pending",
};

export interface FormattedMessage {
  readonly message: string;
  /** Its start: the counts and the notes. Undefined if the previous condition's message was kept. */
  readonly headline: string | undefined;
  /** The worst problems, of which it names the first few. Undefined if the previous condition's message was kept. */
  readonly problems?: readonly ObjectProblem[];
  /** False while an object has not been read, or the cause of a named one is being looked up. */
  readonly complete: boolean;
}

/** The counts, then the notes, then as many of the worst objects as fit, then the trailer. */
export function formatMessage(
  status: SyncStatus,
  previous: Stabilizing | undefined,
  sidecar = false,
): FormattedMessage {
  // The trailer's `inherited` is only a hint for a restart, so it changes only together with something else.
  if (previous && status.inherited !== (previous.trailer.inherited === true) && !previous.summary.includes(INHERITED)) {
    const unchanged = compose({ ...status, inherited: !status.inherited }, previous, sidecar);
    if (unchanged.message === previous.message && isAbout(previous, status.rollout)) return unchanged;
  }
  // Version 0.1.0 did not name the assumed kinds, and adding them is not worth a write.
  if (previous && status.assumedKinds.length > 0 && !previous.summary.includes(ASSUMED_KINDS)) {
    const unchanged = compose({ ...status, assumedKinds: [] }, previous, sidecar);
    const same = previous.reason === status.reason && isAbout(previous, status.rollout);
    if (unchanged.message === previous.message && same) return unchanged;
  }
  return compose(status, previous, sidecar);
}

function compose(status: SyncStatus, previous: Stabilizing | undefined, sidecar: boolean): FormattedMessage {
  const trailer = formatTrailer(trailerOf(status, sidecar));
  if (previous && keepsMessage(status, previous, trailer)) {
    return { message: previous.message, headline: undefined, complete: true };
  }

  const { counts, note = "", annotationErrors } = status;
  const room = MESSAGE_LIMIT - trailer.length;
  const parts = [
    counts && formatCounts(counts),
    ...[note, ...annotationErrors].map(formatNote),
    formatAssumedKinds(status.assumedKinds),
  ];
  const headline = truncate(parts.filter(Boolean).join("; "), room);
  const problems = status.problems(PROBLEMS_GIVEN);
  const named = problems.slice(0, OBJECTS_NAMED);
  let text = headline;
  for (const problem of named) {
    const line = `${describeReference(problem.object)}: ${formatProblem(problem)}`;
    const longer = `${text}. ${abridge(line, OBJECT_LIMIT)}`;
    if (longer.length > room) break;
    text = longer;
  }
  const unread = counts !== undefined && counts.loading + counts.watchFailing > 0;
  const complete = !unread && !named.some(({ causePending }) => causePending);
  return { message: text + trailer, headline, problems, complete };
}

/** What is printed of a cause. One that is read back from a history may name any kind. */
export interface CauseText extends Pick<Cause, "reason" | "message"> {
  readonly object?: { readonly kind: string; readonly name: string };
}

/** `1/2 ready; pod web-1 OOMKilled`. */
export function formatProblem({
  status,
  message,
  cause,
}: Pick<ObjectProblem, "status" | "message"> & { readonly cause: CauseText | undefined }): string {
  return [message, cause && formatCause(cause)].filter(Boolean).join("; ") || (status ?? "");
}

/** `pod web-1 OOMKilled: container app ran out of memory (exit code 137)`. */
export function formatCause({ object, reason, message }: CauseText): string {
  return `${object ? `${object.kind.toLowerCase()} ${object.name} ` : ""}${reason}${message && `: ${message}`}`;
}

/** The reverse of `formatProblem`. A cause that names no Pod or ReplicaSet cannot be told from the message, and stays in it. */
export function parseProblem(text: string): Pick<ObjectProblem, "message" | "cause"> {
  const match = /(?:^|; )(pod|replicaset) ([a-z0-9.-]+) (\w+)(?:: (.*))?$/.exec(text);
  if (!match) return { message: text, cause: undefined };
  const [, kind, name = "", reason = "", message = ""] = match;
  const object = { kind: kind === "pod" ? "Pod" : "ReplicaSet", name } as const;
  return { message: text.slice(0, match.index), cause: { reason, message, object } };
}

/** Whether the text about an object gives one of its Pods as the cause. */
export function namesPod(text: string): boolean {
  return text.includes("; pod ");
}

/** What follows the text about a custom resource, if that text is about a workload or the Pods that it owns. */
export function formatDependent(dependent: ObjectReference): string {
  return dependent.kind === "Pod"
    ? `, among its Pods in ${dependent.namespace}`
    : `, in its ${describeReference(dependent)}`;
}

/** The workload or Pod that the text about a custom resource is about, if it names one. */
export function parseDependent(text: string): ObjectReference | undefined {
  const [, kind, namespace, name] =
    /, in its (Deployment|StatefulSet|DaemonSet) ([a-z0-9-]+)\/([a-z0-9.-]+)(?:;|$)/.exec(text) ??
    /, among its (Pod)s in ([a-z0-9-]+); pod ([a-z0-9.-]+) /.exec(text) ??
    [];
  return kind && namespace && name ? { group: kind === "Pod" ? "" : "apps", kind, namespace, name } : undefined;
}

/** The container whose crash the text about an object gives as its cause. */
export function parseCrash(
  text: string,
  object: ObjectReference,
): { namespace: string; pod: string; container: string } | undefined {
  const [, pod, container] =
    /; (?:pod ([a-z0-9.-]+) )?(?:CrashLoopBackOff|OOMKilled|Error): (?:init )?container ([a-z0-9-]+) /.exec(text) ?? [];
  if (!container || (!pod && object.kind !== "Pod")) return undefined;
  return { namespace: (parseDependent(text) ?? object).namespace, pod: pod ?? object.name, container };
}

function trailerOf({ rollout, deadline, inherited }: SyncStatus, sidecar: boolean): Trailer {
  const trailer = { generation: rollout.generation, sameCommit: rollout.reapplying, inherited, sidecar };
  if (!deadline) return trailer;
  const { since } = deadline;
  const oldest = deadline.longestInProgress();
  return {
    ...trailer,
    since,
    spec: oldest?.spec,
    specSince: oldest && oldest.since < since ? oldest.since : undefined,
  };
}

function keepsMessage({ rollout, held, blocker }: SyncStatus, previous: Stabilizing, trailer: string): boolean {
  if (!isAbout(previous, rollout)) return false;
  if (held) return true;
  // Each retry of a failed apply resets the actuations and so the counts. That is not worth a write until the error changes.
  const sameError = blocker !== undefined && previous.summary.includes(formatNote(blocker));
  return previous.reason === "Blocked" && sameError && previous.message.endsWith(trailer);
}

/** `41/45 ready (2 assumed), 1 failed, 3 in progress`. */
function formatCounts(counts: Counts): string {
  const total = PHASES.reduce((sum, phase) => sum + counts[phase], 0) - counts.pruned - counts.uncounted;
  const assumed = counts.assumed > 0 ? ` (${counts.assumed} assumed)` : "";
  const obstacles = PHASES.filter((phase) => isObstacle(phase) && counts[phase] > 0);
  return [
    `${counts.ready + counts.assumed}/${total} ready${assumed}`,
    ...obstacles.map((phase) => `${counts[phase]} ${WORDS[phase]}`),
  ].join(", ");
}

/** `assumed kinds: Cache.example.com, Queue.example.com and 3 more`. */
function formatAssumedKinds(kinds: readonly string[]): string {
  let length = 0;
  const named = kinds.filter((kind) => (length += kind.length + 2) <= KINDS_LIMIT);
  const more = kinds.length > named.length ? ` and ${kinds.length - named.length} more` : "";
  return named.length > 0 ? ASSUMED_KINDS + named.join(", ") + more : "";
}

/** What a headline says is assumed. Undefined if nothing is. It may name only some of the kinds, or none. */
export function parseAssumedKinds(headline: string): string[] | undefined {
  if (!/^\d+\/\d+ ready \(\d+ assumed\)/.test(headline)) return undefined;
  const [, kinds = ""] = /; assumed kinds: ([^;]+?)(?: and \d+ more)?$/.exec(headline) ?? [];
  return kinds.split(", ").filter(Boolean);
}

function formatNote(note: string): string {
  return abridge(note, NOTE_LIMIT);
}

export interface ParsedSummary {
  /** The counts and the notes. */
  readonly headline: string;
  /** Undefined if it has no counts. */
  readonly readiness: { readonly ready: number; readonly total: number } | undefined;
  /** How many objects it counts as failed. */
  readonly failed: number;
  /** How many it counts as failed, missing, skipped or not applied. They are named before the others. */
  readonly failures: number;
  /** The text about each object that it names, worst first, under the name that `describeReference` gives. */
  readonly causes: ReadonlyMap<string, string>;
}

/**
 * Parses a message from which the trailer has been split. An error's text can look like the name of an object, so
 * only the names of the inventory's `objects` are recognised.
 */
export function parseSummary(summary: string, objects: readonly ObjectReference[]): ParsedSummary {
  const candidates = [...summary.matchAll(/\. ([\w-]+ \S+): /g)];
  const known = new Set(candidates.length > 0 ? objects.map(describeReference) : []);
  const marks = candidates.filter(([, name = ""]) => known.has(name));
  const causes = marks.map(({ 0: mark, 1: name = "", index }, i): [string, string] => [
    name,
    summary.slice(index + mark.length, marks[i + 1]?.index),
  ]);
  const [, ready, total] = /^(\d+)\/(\d+) ready/.exec(summary) ?? [];
  const countOf = (phase: ObjectPhase): number =>
    Number(new RegExp(`^\\d+/\\d+ ready[^.;]*?, (\\d+) ${WORDS[phase]}`).exec(summary)?.[1] ?? 0);
  return {
    headline: summary.slice(0, marks[0]?.index),
    readiness: ready === undefined ? undefined : { ready: Number(ready), total: Number(total) },
    failed: countOf("failed"),
    failures: FAILURES.reduce((sum, phase) => sum + countOf(phase), 0),
    causes: new Map(causes),
  };
}

export interface Gist extends Pick<ParsedSummary, "readiness"> {
  /** The notes, which include the error that blocks a commit. Empty if there are none. */
  readonly notes: string;
  /** The worst object and the text about it. Undefined if the message names none. */
  readonly worstObject: string | undefined;
}

/**
 * Parses a message without its inventory. An error's text can then be taken for the name of an object, so the result is
 * only for showing to a person.
 */
export function parseGist(summary: string): Gist {
  const { readiness } = parseSummary(summary, []);
  const namesObjects = readiness !== undefined && readiness.ready < readiness.total;
  const [headline = "", worstObject] = namesObjects
    ? summary.split(/\. (?=[A-Z][A-Za-z\d-]* [a-z\d]\S*: )/, 2)
    : [summary];
  const parts = headline.split("; ").slice(readiness ? 1 : 0);
  return { readiness, notes: parts.filter((part) => !part.startsWith(ASSUMED_KINDS)).join("; "), worstObject };
}

/** Whether a message says that the sync is Stalled. Such a message has no counts, so it starts with the blocker. */
export function reportsStall(summary: string): boolean {
  return summary.startsWith(STALLED);
}

/** Whether the text about an object says no more than its status does. */
export function restatesStatus(status: string, text: string): boolean {
  return status === "NotFound" && text === NOT_FOUND_MESSAGE;
}
