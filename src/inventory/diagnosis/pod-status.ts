// The digest that is kept of a Pod: whether it is up or stuck, and why. The Pod itself is dropped.
import { conditionsOf, findCondition } from "../../kstatus/conditions.ts";
import { maxOf } from "../../util/collections.ts";
import { asObject, asObjects, asString, asTime, endOfSecond, type JsonObject } from "../../util/json.ts";
import { causeOf, type Cause } from "./cause.ts";
import { containersOf, crashLoopingBy, crashOf, isCrashLooping, type Container } from "./containers.ts";
import { kubeletSkewOf, startedBy } from "./kubelet-clock.ts";
import { pullErrorOf, pullFailureOf } from "./pull-errors.ts";

export interface PodStatus {
  readonly name: string;
  readonly uid: string;
  readonly labels: Readonly<JsonObject>;
  /** The uid of its controller, or empty. */
  readonly owner: string;
  readonly createdAt: number;
  /** How far its node's clock is ahead of the API server's. The times here are all by the server's. */
  readonly clockSkew: number;
  /** `ended` is terminating, evicted or finished. `lost` is on a node that has stopped reporting, or being disrupted. */
  readonly state: "unscheduled" | "scheduled" | "lost" | "ended";
  readonly ready: boolean;
  readonly hasReadinessProbe: boolean;
  /** The restarts of the containers that have yet to complete. */
  readonly restarts: number;
  /** When the latest of those restarts was. */
  readonly restartedAt: number;
  /** Since when all of its containers have been running, if they are. */
  readonly runningSince: number | undefined;
  /** A crash loop is still given here once the Pod is ready again, since it is over only when the Pod stays up. */
  readonly stuck: Stuck | undefined;
  /** Why it is not ready. For a Pod that is ready, its last crash. */
  readonly cause: Cause | undefined;
  /** The last error in pulling an image, while that image is still not there. */
  readonly pull: { readonly image: string; readonly error: string; readonly backingOff: boolean } | undefined;
  /** What only its Events can tell, if anything. */
  readonly needsEvents: "pull" | "setup" | "probe" | undefined;
}

/** A problem that will not go away unless something else changes. */
export interface Stuck {
  readonly type: "crashLoop" | "imageAbsent" | "imageRefused" | "configMissing" | "volumeMissing";
  /** False while a crash-looping container is running, since this run may be the one that lasts. */
  readonly down: boolean;
  /** A time by which the kubelet had begun its latest attempt. */
  readonly attemptedAt: number;
  /** For a crash loop, the container's own timestamp of that. It is the earlier of the two if the watch was late. */
  readonly startedAt?: number;
  /** A time by which it was stuck, according to the Pod's own timestamps. */
  readonly recordedAt: number;
  readonly missing?: { readonly kind: "ConfigMap" | "Secret"; readonly name: string };
}

/** How a version of a Pod was received. */
export interface Receipt {
  readonly now: number;
  /** A watch event is dated by our own clock. In a list, only the Pod's timestamps say when something happened. */
  readonly byWatch: boolean;
}

/** How long a Pod with no readiness probe must run before it is up. */
export const RUN_WITHOUT_PROBE = 10_000;
/** The longest that a Pod which has crashed must run before it is up. */
export const LONGEST_RUN_AFTER_CRASH = 60_000;

const PULL_FAILURES = new Set(["ErrImagePull", "ImagePullBackOff"]);
const IMAGE_ABSENT = new Set(["InvalidImageName", "ErrImageNeverPull"]);
const ROUTINE = new Set(["", "ContainerCreating", "PodInitializing", "CrashLoopBackOff", "RunContainerError"]);

/** From when a Pod counts as up: 0 if being ready is enough, and Infinity while it is not ready. */
export function upAt({ ready, hasReadinessProbe, restarts, runningSince }: PodStatus, runAfterCrash: number): number {
  if (!ready || runningSince === undefined) return Infinity;
  const run = Math.max(hasReadinessProbe ? 0 : RUN_WITHOUT_PROBE, restarts > 0 ? runAfterCrash : 0);
  return run > 0 ? runningSince + run : 0;
}

/** `previous` is the digest of an earlier version of the same Pod. */
export function podStatusOf(pod: JsonObject, previous: PodStatus | undefined, receipt: Receipt): PodStatus {
  const metadata = asObject(pod.metadata);
  const containers = containersOf(pod).filter(({ completed }) => !completed);
  const ready = findCondition(pod, "Ready")?.status === "True";
  const createdAt = asTime(metadata.creationTimestamp) ?? 0;
  const restarts = containers.reduce((sum, { restartCount }) => sum + restartCount, 0);
  const sameRun = previous?.restarts === restarts ? previous : undefined;
  const skew = kubeletSkewOf(pod, containers) ?? previous?.clockSkew ?? 0;
  const latestStart = maxOf(containers.map(({ startedAt }) => (startedAt ? startedAt - skew : -Infinity)));
  const dated = (time: number): number =>
    receipt.byWatch || latestStart < 0 ? receipt.now : Math.min(time, receipt.now);
  const startedAt = dated(endOfSecond(latestStart));
  const running = ready || (containers.length > 0 && containers.every((container) => container.running));
  const base: PodStatus = {
    name: asString(metadata.name),
    uid: asString(metadata.uid),
    labels: asObject(metadata.labels),
    owner: controllerOf(pod),
    createdAt,
    clockSkew: skew,
    state: stateOf(pod),
    ready,
    hasReadinessProbe: hasReadinessProbe(asObject(pod.spec)),
    restarts,
    restartedAt: sameRun?.restartedAt ?? Math.max(startedAt, Math.min(endOfSecond(createdAt), receipt.now)),
    runningSince: running ? (sameRun?.runningSince ?? dated(startedBy(pod, latestStart))) : undefined,
    stuck: undefined,
    cause: undefined,
    pull: undefined,
    needsEvents: undefined,
  };
  if (metadata.deletionTimestamp) return base;
  const problem = problemOf({ pod, base, containers, previous, receipt });
  // The status of a Pod on a lost node is the last one that its kubelet wrote, and says nothing about now.
  return base.state === "scheduled" ? { ...base, ...problem } : { ...base, cause: problem.cause };
}

export function controllerOf({ metadata }: JsonObject): string {
  return asString(asObjects(asObject(metadata).ownerReferences).find(({ controller }) => controller === true)?.uid);
}

export function hasReadinessProbe(podSpec: Readonly<JsonObject>): boolean {
  return asObjects(podSpec.containers).some(({ readinessProbe }) => readinessProbe !== undefined);
}

/** The ConfigMap or Secret that a kubelet's message says is missing, or lacks a key. */
export function missingConfigOf(message: string): Stuck["missing"] {
  const [, kind, name] =
    /\b(configmap|secret)s? "([^"]{1,253})" not found/i.exec(message) ??
    /couldn't find key \S+ in (ConfigMap|Secret) [^/\s]+\/(\S{1,253})/.exec(message) ??
    /references non-existent (config|secret) key()/.exec(message) ??
    [];
  if (kind === undefined || name === undefined) return undefined;
  return { kind: kind.toLowerCase() === "secret" ? "Secret" : "ConfigMap", name };
}

function stateOf(pod: JsonObject): PodStatus["state"] {
  const { phase, reason, containerStatuses, initContainerStatuses } = asObject(pod.status);
  if (asObject(pod.metadata).deletionTimestamp || phase === "Succeeded" || phase === "Failed") return "ended";
  const ready = findCondition(pod, "Ready");
  const unreachable = phase === "Unknown" || reason === "NodeLost" || ready?.status === "Unknown";
  const disrupted = findCondition(pod, "DisruptionTarget")?.status === "True";
  if (unreachable || disrupted || ready?.reason === "NodeNotReady") return "lost";
  const scheduled = findCondition(pod, "PodScheduled")?.status === "True";
  return scheduled || asObject(pod.spec).nodeName || containerStatuses || initContainerStatuses
    ? "scheduled"
    : "unscheduled";
}

type Problem = Partial<Pick<PodStatus, "stuck" | "cause" | "pull" | "needsEvents">>;

interface ProblemInput {
  readonly pod: JsonObject;
  readonly base: PodStatus;
  readonly containers: readonly Container[];
  readonly previous: PodStatus | undefined;
  readonly receipt: Receipt;
}

function problemOf(input: ProblemInput): Problem {
  const { pod, base, containers } = input;
  const object = { kind: "Pod", name: base.name } as const;
  const { phase, reason, message } = asObject(pod.status);
  if (phase === "Succeeded") return {};
  // An evicted Pod's containers were killed, and their exit codes would mislead.
  if (phase === "Failed" && reason) return { cause: causeOf(asString(reason), asString(message), object) };

  // A container that is ready matters only in a Pod that is, where it may be between two crashes.
  const suspects = containers.filter(({ ready }) => base.ready || !ready);
  const problems = suspects.flatMap(
    (container) => startProblem(container, input) ?? crashProblem(container, input) ?? [],
  );
  const worst = problems.find(({ stuck }) => stuck?.down) ?? problems.find(({ stuck }) => stuck) ?? problems[0];
  if (worst || base.ready) return worst ?? {};

  const scheduled = findCondition(pod, "PodScheduled");
  if (scheduled?.status === "False") {
    // What follows the first sentence is about preemption, and changes with the rest of the cluster.
    const detail = scheduled.message.replace(/\.? (?:no new claims to deallocate, )?preemption: .*$/s, "");
    return { cause: causeOf(scheduled.reason || "Unschedulable", detail, object) };
  }
  const started = containersOf(pod).some(({ running, completed }) => running || completed);
  const unmet = findCondition(pod, started ? "ContainersReady" : "PodReadyToStartContainers")?.status !== "True";
  return unmet ? { needsEvents: started ? "probe" : "setup" } : {};
}

/** Why a container cannot be created. */
function startProblem({ image, waiting }: Container, input: ProblemInput): Problem | undefined {
  const { pod, base, previous, receipt } = input;
  const { reason, message } = waiting;
  if (ROUTINE.has(reason)) return undefined;
  const object = { kind: "Pod", name: base.name } as const;
  const changes = conditionsOf(pod).map(({ lastTransitionTime }) => asTime(lastTransitionTime) ?? 0);
  const recordedAt = Math.min(endOfSecond(Math.max(base.createdAt, maxOf(changes) - base.clockSkew)), receipt.now);
  if (!PULL_FAILURES.has(reason)) {
    const missing = reason === "CreateContainerConfigError" ? missingConfigOf(message) : undefined;
    const type = missing ? "configMissing" : IMAGE_ABSENT.has(reason) ? "imageAbsent" : undefined;
    return {
      cause: causeOf(reason, message, object),
      stuck: type && { type, down: true, attemptedAt: recordedAt, recordedAt, missing },
    };
  }

  const earlier = previous?.pull?.image === image ? previous : undefined;
  const stated = pullErrorOf(message);
  const pull = { image, error: stated || (earlier?.pull?.error ?? ""), backingOff: reason === "ImagePullBackOff" };
  const { cause, stuck: type } = pullFailureOf(image, pull.error, object);
  const retried = !pull.backingOff && earlier?.pull?.backingOff === true;
  const attemptedAt = retried ? receipt.now : (earlier?.stuck?.attemptedAt ?? recordedAt);
  const stuck = type && { type, down: true, attemptedAt, recordedAt };
  // A list may have missed a later ErrImagePull, which a watch would have shown.
  const needsEvents = pull.error === "" || (stated === "" && !receipt.byWatch) ? "pull" : undefined;
  return { cause, stuck, pull, needsEvents };
}

function crashProblem(container: Container, { pod, base, receipt }: ProblemInput): Problem | undefined {
  const { running, startedAt = Infinity, down } = container;
  // A Pod that was still ready this long into its run has been up since the crash, and is now merely unready.
  const unreadySince = asTime(conditionsOf(pod).find(({ type }) => type === "Ready")?.lastTransitionTime) ?? 0;
  if (running && !base.ready && unreadySince - startedAt >= LONGEST_RUN_AFTER_CRASH) return undefined;

  const cause = crashOf(container, asObject(pod.spec).restartPolicy !== "Never", { kind: "Pod", name: base.name });
  if (!cause || !isCrashLooping(container)) return cause && { cause };
  const recorded = Math.max(
    (crashLoopingBy(container, RUN_WITHOUT_PROBE) ?? Infinity) - base.clockSkew,
    base.createdAt,
  );
  const recordedAt = Math.min(endOfSecond(recorded), receipt.now);
  const attemptedAt = base.restartedAt;
  // A container that could not be started has 1970 as its start.
  const times = {
    attemptedAt,
    recordedAt,
    startedAt: startedAt ? Math.min(startedAt - base.clockSkew, attemptedAt) : attemptedAt,
  };
  return { cause, stuck: { type: "crashLoop", down, ...times } };
}
