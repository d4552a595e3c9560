// Finds causes that appear only in Events, never in a status. The API server keeps an Event for an hour, even after the
// problem is fixed, so an Event is used only while the Pods' state still agrees with it.
import { findCondition } from "../../kstatus/conditions.ts";
import { asObject, asObjects, asString, asTime, type JsonObject } from "../../util/json.ts";
import { createdAt, creationFailure, isUnready } from "./diagnose.ts";

/** In the order in which they can occur while a Pod starts. */
const SETUP_FAILURES = ["FailedAttachVolume", "FailedMount", "FailedCreatePodSandBox"];
/** Twice the interval at which the kubelet's rate limiter lets a Pod's Events through, once its burst is used up. */
const LONGEST_REPEAT = 600_000;

/** The oldest Pod that is not ready. */
export function stuckPod(pods: readonly JsonObject[]): JsonObject | undefined {
  const name = ({ metadata }: JsonObject): string => asString(asObject(metadata).name);
  return pods
    .filter((pod) => isUnready(pod) && !asObject(pod.metadata).deletionTimestamp)
    .sort((a, b) => createdAt(a) - createdAt(b) || (name(a) < name(b) ? -1 : 1))[0];
}

/** Why a Pod is not ready, from its Warning Events. For a Pod whose status shows no cause. */
export function diagnosePodEvents(pod: JsonObject, events: readonly JsonObject[]): string | undefined {
  const status = asObject(pod.status);
  const containers = [...asObjects(status.initContainerStatuses), ...asObjects(status.containerStatuses)];
  if (containers.every(({ state }) => asObject(state).waiting)) return setupFailure(pod, events);
  if (findCondition(pod, "ContainersReady")?.status === "True") return undefined;
  // The rest of the message is the probe's output, which changes, and may hold anything.
  const probe = /^(Readiness|Startup) probe failed/.exec(asString(latest(events, "Unhealthy")?.message));
  return probe ? `Unhealthy: ${probe[0]}` : undefined;
}

function setupFailure(pod: JsonObject, events: readonly JsonObject[]): string | undefined {
  if (findCondition(pod, "PodReadyToStartContainers")?.status === "True") return undefined;
  // The kubelet follows each specific error with a generic timeout, so prefer the specific one.
  const precise = events.filter(({ message }) => !asString(message).includes("timed out waiting for the condition"));
  const event = SETUP_FAILURES.map((reason) => recurring(precise, reason) ?? recurring(events, reason)).find(Boolean);
  if (!event) return undefined;
  const detail = asString(event.message)
    .replace(/^MountVolume\.SetUp failed for (volume "[^"]*") :/, "$1:")
    // Remove the sandbox ID, which changes with each attempt.
    .replace(/^\(combined from similar events\): | "[0-9a-f]{64}"/g, "");
  return `${asString(event.reason)}: ${detail}`;
}

/** Why a StatefulSet, DaemonSet or Job cannot create Pods, unless it has created one since. */
export function diagnoseOwnerEvents(pods: readonly JsonObject[], events: readonly JsonObject[]): string | undefined {
  const event = latest(events, "FailedCreate");
  if (!event || pods.some((pod) => createdAt(pod) > lastSeen(event))) return undefined;
  return `FailedCreate: ${creationFailure(asString(event.message))}`;
}

/** Picks among the recent Events by message, not by time, so that the cause is stable when several alternate. */
function recurring(events: readonly JsonObject[], reason: string): JsonObject | undefined {
  const newest = latest(events, reason);
  return events
    .filter((event) => newest && event.reason === reason && lastSeen(newest) - lastSeen(event) <= LONGEST_REPEAT)
    .sort((a, b) => (asString(a.message) < asString(b.message) ? -1 : 1))[0];
}

function latest(events: readonly JsonObject[], reason: string): JsonObject | undefined {
  return events.filter((event) => event.reason === reason).sort((a, b) => lastSeen(b) - lastSeen(a))[0];
}

function lastSeen(event: JsonObject): number {
  return asTime(asObject(event.series).lastObservedTime ?? event.lastTimestamp) ?? createdAt(event);
}
