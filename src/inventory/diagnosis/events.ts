// Finds what appears only in Events, never in a status. The API server keeps an Event for an hour, even after the
// problem is fixed, so an Event is used only while the Pod's state still agrees with it.
import { asObject, asString, asTime, endOfSecond, type JsonObject } from "../../util/json.ts";
import { truncate } from "../../util/text.ts";
import { causeOf, creationFailure, type Cause } from "./cause.ts";
import { kubeletWriteOf } from "./kubelet-clock.ts";
import { missingConfigOf, type PodStatus } from "./pod-status.ts";
import { pullErrorOf, pullFailureOf } from "./pull-errors.ts";

/** What is kept of an Event. */
export interface EventSummary {
  /** The uid of the object that it is about. */
  readonly uid: string;
  readonly reason: string;
  readonly message: string;
  readonly lastSeen: number;
}

/** In the order in which they can occur while a Pod starts. */
const SETUP_FAILURES = ["FailedAttachVolume", "FailedMount", "FailedCreatePodSandBox"];
/** The kubelet reaches these steps only once every volume is mounted and the sandbox is there. */
const AFTER_SETUP = ["Pulling", "Pulled", "Created", "Started"];
/** Twice the interval at which the kubelet's rate limiter lets a Pod's Events through, once its burst is used up. */
const LONGEST_REPEAT = 600_000;

export function eventSummaryOf(event: JsonObject): EventSummary {
  const time =
    asObject(event.series).lastObservedTime ?? event.lastTimestamp ?? asObject(event.metadata).creationTimestamp;
  return {
    uid: asString(asObject(event.involvedObject).uid),
    reason: asString(event.reason),
    message: truncate(asString(event.message), 2000),
    // The node's clock may be wrong.
    lastSeen: kubeletWriteOf(event) ?? asTime(time) ?? 0,
  };
}

/** A Pod's status, with what its Events add. */
export function withEvents(pod: PodStatus, events: readonly EventSummary[]): PodStatus {
  if (pod.needsEvents === undefined) return pod;
  const find = { pull: pullFailure, setup: setupFailure, probe: probeFailure }[pod.needsEvents];
  return { ...pod, ...find(pod, events) };
}

type Finding = Partial<Pick<PodStatus, "cause" | "stuck">> | undefined;

function pullFailure({ name, pull }: PodStatus, events: readonly EventSummary[]): Finding {
  const image = pull?.image ?? "";
  const failures = events.filter(({ message }) => message.startsWith(`Failed to pull image "${image}"`));
  const event = latest(failures, "Failed");
  if (!event) return undefined;
  const { cause, stuck: type } = pullFailureOf(image, pullErrorOf(event.message), { kind: "Pod", name });
  const recordedAt = endOfSecond(event.lastSeen);
  return { cause, stuck: type && { type, down: true, attemptedAt: event.lastSeen, recordedAt } };
}

function setupFailure({ name, createdAt }: PodStatus, events: readonly EventSummary[]): Finding {
  const passedAt = Math.max(...AFTER_SETUP.map((reason) => latest(events, reason)?.lastSeen ?? -1));
  const current = events.filter(({ lastSeen }) => lastSeen > passedAt);
  // The kubelet follows each specific error with a generic timeout, so prefer the specific one.
  const precise = current.filter(({ message }) => !message.includes("timed out waiting for the condition"));
  const event = SETUP_FAILURES.map((reason) => recurring(precise, reason) ?? recurring(current, reason)).find(Boolean);
  if (!event) return undefined;
  const detail = event.message
    .replace(/^MountVolume\.SetUp failed for (volume "[^"]*") :/, "$1:")
    // Remove the sandbox ID, which changes with each attempt.
    .replace(/^\(combined from similar events\): | "[0-9a-f]{64}"/g, "");
  const cause = causeOf(event.reason, detail, { kind: "Pod", name });
  const missing = event.reason === "FailedMount" ? missingConfigOf(event.message) : undefined;
  const times = { attemptedAt: event.lastSeen, recordedAt: endOfSecond(createdAt) };
  return { cause, stuck: missing && { type: "volumeMissing", down: true, missing, ...times } };
}

function probeFailure({ name }: PodStatus, events: readonly EventSummary[]): Finding {
  // The rest of the message is the probe's output, which changes, and may hold anything.
  const probe = /^(Readiness|Startup) probe failed/.exec(latest(events, "Unhealthy")?.message ?? "");
  return probe ? { cause: causeOf("Unhealthy", probe[0], { kind: "Pod", name }) } : undefined;
}

/** Why a StatefulSet, DaemonSet or Job cannot create Pods, unless it has created one since. */
export function creationFailureOf(pods: readonly PodStatus[], events: readonly EventSummary[]): Cause | undefined {
  const event = latest(events, "FailedCreate");
  if (!event || pods.some(({ createdAt }) => createdAt > event.lastSeen)) return undefined;
  return causeOf(event.reason, creationFailure(event.message));
}

/** Picks among the recent Events by message, not by time, so that the cause is stable when several alternate. */
function recurring(events: readonly EventSummary[], reason: string): EventSummary | undefined {
  const newest = latest(events, reason);
  return events
    .filter((event) => newest && event.reason === reason && newest.lastSeen - event.lastSeen <= LONGEST_REPEAT)
    .sort((a, b) => (a.message < b.message ? -1 : 1))[0];
}

function latest(events: readonly EventSummary[], reason: string): EventSummary | undefined {
  return events.filter((event) => event.reason === reason).sort((a, b) => b.lastSeen - a.lastSeen)[0];
}
