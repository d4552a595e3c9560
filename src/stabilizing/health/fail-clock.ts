// The clock of `--fail-after`: since when a workload has had a stuck Pod and none that is up, and when that is a failure.
import { LONGEST_RUN_AFTER_CRASH, upAt, type PodStatus, type Stuck } from "../../inventory/diagnosis/pod-status.ts";
import type { WorkloadPods } from "../../inventory/diagnosis/workload-pods.ts";
import type { HoldsView } from "./holds.ts";

export interface FailClock {
  readonly revision: string | undefined;
  readonly since: number;
  /** Whether it has run out. The workload then stays Failed through its Pods' restarts, whatever holds begin. */
  readonly failed: boolean;
}

export type StuckPod = PodStatus & { readonly stuck: Stuck };

/** What a workload's Pods come to at one moment. */
export interface PodTally {
  /** Those that are stuck, and are not up. */
  readonly stuck: readonly StuckPod[];
  /** Whether some Pod is stuck, and no stuck one is in the middle of an attempt that may last. */
  readonly down: boolean;
  readonly allStuck: boolean;
  /** When the first of them is up, if it keeps running. */
  readonly firstUpAt: number;
}

/** The kubelet's longest back-offs, with a margin: for mounting a volume, and for pulling an image. */
const LONGEST_BACKOFF: Readonly<Partial<Record<Stuck["type"], number>>> = {
  volumeMissing: 125_000,
  imageRefused: 305_000,
};

/** From when a Pod is up. With `failAfter` 0, being ready is enough. */
export function upUnder(failAfter: number, pod: PodStatus): number {
  if (failAfter === 0) return pod.ready ? 0 : Infinity;
  return upAt(pod, Math.min(failAfter, LONGEST_RUN_AFTER_CRASH));
}

/** Undefined unless the Pods have been read. */
export function tallyOf(pods: WorkloadPods | undefined, failAfter: number, now: number): PodTally | undefined {
  if (pods?.state !== "ready" && pods?.state !== "behind") return undefined;
  const scheduled = pods.pods.filter(({ state }) => state === "scheduled");
  const stuck = scheduled.filter(
    (pod): pod is StuckPod =>
      pod.stuck !== undefined && (upUnder(failAfter, pod) > now || upUnder(failAfter, pod) > pods.readAt),
  );
  return {
    stuck,
    down: stuck.length > 0 && stuck.every((pod) => pod.stuck.down),
    allStuck: stuck.length === scheduled.length,
    firstUpAt: pods.pods.reduce(
      (first, pod) => (pod.state === "ended" ? first : Math.min(first, upUnder(failAfter, pod))),
      Infinity,
    ),
  };
}

export interface ClockInput {
  readonly revision: string | undefined;
  readonly pods: WorkloadPods | undefined;
  readonly tally: PodTally | undefined;
  /** Whether a clock that starts now is dated by the Pods' own timestamps. */
  readonly backdate: boolean;
  readonly now: number;
}

/** Starts the clock, keeps it or stops it. A Pod that has run long enough stops it once a fresh read agrees. */
export function runClock(before: FailClock | undefined, input: ClockInput): FailClock | undefined {
  const { revision, pods, tally, backdate, now } = input;
  const running = before?.revision === revision ? before : undefined;
  if (!pods || !tally) return running?.failed && pods && pods.state !== "forbidden" ? running : undefined;
  if (tally.stuck.length === 0) return undefined;
  if (tally.firstUpAt <= now && (!running || tally.firstUpAt <= pods.readAt)) return undefined;
  const recordedAt = tally.stuck.reduce((latest, { stuck }) => Math.max(latest, stuck.recordedAt), 0);
  return running ?? { revision, since: backdate ? Math.min(recordedAt, now) : now, failed: false };
}

export interface WaitInput {
  readonly stuck: readonly StuckPod[];
  readonly namespace: string;
  readonly holds: HoldsView;
}

/** When stuck Pods have had `duration` from `since`, not counting any time before a hold ended, and have been tried again. */
export function waitEndsAt({ stuck, namespace, holds }: WaitInput, since: number, duration: number): number {
  // Nothing in a commit can put an image into a registry.
  if (stuck.some((pod) => pod.stuck.type === "imageAbsent")) return since + duration;
  if (stuck.some(({ stuck: { missing } }) => missing && holds.awaits({ group: "", namespace, ...missing })))
    return Infinity;
  const triedAgainAt = stuck.reduce((first, pod) => Math.min(first, triedSince(holds.mendedAt, pod)), Infinity);
  return Math.max(Math.max(since, holds.endedAt) + duration, holds.arrivingUntil, triedAgainAt);
}

/** By when the kubelet has made an attempt that began after `time`. A crash loop has to show one. */
function triedSince(time: number, { stuck, createdAt }: StuckPod): number {
  if (stuck.attemptedAt >= time) return 0;
  if (stuck.type === "crashLoop") return Infinity;
  // A back-off that doubles is never much longer than the Pod has been failing.
  return time + Math.min(LONGEST_BACKOFF[stuck.type] ?? 0, time - createdAt);
}
