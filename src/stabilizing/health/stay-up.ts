// Before a rollout first succeeds, the Pods whose template it changed must stay up, and not merely be ready for a moment.
import type { Cause } from "../../inventory/diagnosis/cause.ts";
import { LONGEST_RUN_AFTER_CRASH, RUN_WITHOUT_PROBE, type PodStatus } from "../../inventory/diagnosis/pod-status.ts";
import { worstCause } from "../../inventory/diagnosis/workload-pods.ts";
import type { ChangeHistory } from "../../inventory/status-watcher/change-history.ts";
import { formatDuration } from "../../util/duration.ts";
import { upUnder } from "./fail-clock.ts";

/** Why a workload that is Current by its own status is not up yet. */
export interface NotUp {
  readonly message: string;
  readonly cause: Cause | undefined;
  /** When all of its Pods will be up, if they keep running. */
  readonly upAt: number;
}

/** Undefined if every Pod was up at `readAt`, the start of their last consistent read. */
export function notUp(pods: readonly PodStatus[], readAt: number, failAfter: number): NotUp | undefined {
  const waiting = pods.filter((pod) => pod.state === "scheduled" && upUnder(failAfter, pod) > readAt);
  if (waiting.length === 0) return undefined;
  const upAt = waiting.reduce((last, pod) => Math.max(last, upUnder(failAfter, pod)), 0);
  return { message: messageFor(waiting, failAfter), cause: worstCause(waiting), upAt };
}

function messageFor(pods: readonly PodStatus[], failAfter: number): string {
  if (pods.some(({ restarts, cause }) => restarts > 0 || cause?.crashedContainer)) {
    return `a Pod has crashed, and must run for ${formatDuration(Math.min(failAfter, LONGEST_RUN_AFTER_CRASH))}`;
  }
  const unprobed = pods.some(({ hasReadinessProbe }) => !hasReadinessProbe);
  return unprobed
    ? `a Pod with no readiness probe must run for ${formatDuration(RUN_WITHOUT_PROBE)}`
    : "a Pod is not ready";
}

/** Whether a workload that was Current when we first looked had been so for as long as any Pod must run. */
export function hadSettled({ appliedAt, statusWrittenAt, firstSeenAt, sawCreation }: ChangeHistory): boolean {
  return !sawCreation && firstSeenAt - Math.max(appliedAt, statusWrittenAt) > LONGEST_RUN_AFTER_CRASH;
}
