// Finds why a Pod or ReplicaSet is unhealthy from its status. Every change of message causes a status write, so a cause
// has no counts or times, and stays the same while a container starts, fails and backs off.
import { findCondition } from "../../kstatus/conditions.ts";
import { asNumber, asObject, asObjects, asString, asTime, type JsonObject } from "../../util/json.ts";

export interface Diagnosis {
  /** The diagnosis with the lowest rank is reported. */
  readonly rank: number;
  readonly text: string;
}

const RANK = { cannotStart: 0, crashes: 1, unschedulable: 2, ended: 3 };

const PULL_FAILURES = new Set(["ErrImagePull", "ImagePullBackOff"]);
const ROUTINE_WAITING_REASONS = new Set([
  "",
  "ContainerCreating",
  "PodInitializing",
  "CrashLoopBackOff",
  "RunContainerError",
]);

/** Maps the registries' various pull errors to one message for each cause. */
const PULL_CAUSES: readonly (readonly [RegExp, string])[] = [
  [/no match for platform|no matching manifest/i, "has no build for the node's platform"],
  [/toomanyrequests|too many requests|rate limit/i, "is rate-limited by its registry"],
  [/denied|unauthorized|forbidden|authoriz|authenticat/i, "was refused by its registry"],
  [/not ?found|manifest unknown|name unknown/i, "not found"],
  [/no such host|timeout|connection refused|unreachable|x509/i, "is on a registry that cannot be reached"],
];

/** The lowest-ranked cause among Pods, as `pod NAME REASON: detail`. Ties go to the oldest Pod. */
export function diagnosePods(pods: readonly JsonObject[]): string | undefined {
  const found = pods.flatMap((pod) => {
    const metadata = asObject(pod.metadata);
    const diagnosis = metadata.deletionTimestamp ? undefined : diagnosePod(pod);
    return diagnosis ? [{ ...diagnosis, created: createdAt(pod), name: asString(metadata.name) }] : [];
  });
  const [worst] = found.sort((a, b) => a.rank - b.rank || a.created - b.created || (a.name < b.name ? -1 : 1));
  return worst && `pod ${worst.name} ${worst.text}`;
}

export function createdAt({ metadata }: JsonObject): number {
  return asTime(asObject(metadata).creationTimestamp) ?? 0;
}

export function isUnready(pod: JsonObject): boolean {
  return asObject(pod.status).phase !== "Succeeded" && findCondition(pod, "Ready")?.status !== "True";
}

export function diagnosePod(pod: JsonObject): Diagnosis | undefined {
  if (!isUnready(pod)) return undefined;
  const status = asObject(pod.status);
  // An evicted Pod's containers were killed, and their exit codes would mislead.
  if (status.phase === "Failed" && status.reason) {
    return { rank: RANK.ended, text: withDetail(asString(status.reason), asString(status.message)) };
  }
  for (const init of [true, false]) {
    for (const container of asObjects(init ? status.initContainerStatuses : status.containerStatuses)) {
      const diagnosis = diagnoseContainer(pod, container, init);
      if (diagnosis) return diagnosis;
    }
  }
  const scheduled = findCondition(pod, "PodScheduled");
  if (scheduled?.status !== "False") return undefined;
  // What follows the first sentence is about preemption, and changes with the rest of the cluster.
  const detail = scheduled.message.replace(/\.? (?:no new claims to deallocate, )?preemption: .*$/s, "");
  return { rank: RANK.unschedulable, text: withDetail(scheduled.reason || "Unschedulable", detail) };
}

function diagnoseContainer(pod: JsonObject, container: JsonObject, init: boolean): Diagnosis | undefined {
  if (container.ready === true) return undefined;
  const state = asObject(container.state);
  const waiting = asObject(state.waiting);
  const reason = asString(waiting.reason);
  const message = asString(waiting.message);
  if (PULL_FAILURES.has(reason)) {
    return { rank: RANK.cannotStart, text: `ImagePullBackOff: ${asString(container.image)} ${pullFailure(message)}` };
  }
  if (!ROUTINE_WAITING_REASONS.has(reason)) return { rank: RANK.cannotStart, text: withDetail(reason, message) };

  const who = `${init ? "init container" : "container"} ${asString(container.name)}`;
  const ended = asObject(state.terminated ?? asObject(container.lastState).terminated);
  const code = asNumber(ended.exitCode);
  if (code === undefined) {
    if (reason !== "CrashLoopBackOff" && reason !== "RunContainerError") return undefined;
    return { rank: RANK.crashes, text: `CrashLoopBackOff: ${who} keeps stopping` };
  }
  // Exit code 0 is a failure only for a container that is meant to keep running.
  const restartPolicy = asString(asObject(pod.spec).restartPolicy) || "Always";
  if (code === 0 && reason !== "CrashLoopBackOff" && (init || restartPolicy !== "Always")) return undefined;
  const text =
    ended.reason === "OOMKilled"
      ? `OOMKilled: ${who} ran out of memory (exit code ${code})`
      : `${restartPolicy === "Never" ? "Error" : "CrashLoopBackOff"}: ${who} stopped with exit code ${code}`;
  return { rank: RANK.crashes, text };
}

function pullFailure(message: string): string {
  const detail = message.replace(/^Back-off pulling image "[^"]*"(: ErrImagePull)?(: )?/, "");
  // Ignore the quoted image name, which could itself match a pattern.
  const known = PULL_CAUSES.find(([pattern]) => pattern.test(detail.replace(/"[^"]*"/g, "")));
  return known?.[1] ?? withDetail("cannot be pulled", detail);
}

/** Why a ReplicaSet cannot create Pods: a quota, an admission policy, a missing service account. */
export function diagnoseReplicaSet(replicaSet: JsonObject): string | undefined {
  const failure = findCondition(replicaSet, "ReplicaFailure");
  if (failure?.status !== "True") return undefined;
  return withDetail(failure.reason || "ReplicaFailure", creationFailure(failure.message));
}

/** Removes the parts of the message that change between attempts: the Pod's name and the quota's current usage. */
export function creationFailure(message: string): string {
  return message.replace(/^.*?pods "[^"]*" is forbidden: /, "").replace(/, used: .*?(?=, limited: )/, "");
}

function withDetail(reason: string, detail: string): string {
  return detail === "" ? reason : `${reason}: ${detail}`;
}
