// Pods as a kubelet reports them, for the tests of pure rules.
import { podStatusOf } from "../../src/inventory/diagnosis/pod-status.ts";
import { timestamp } from "../../src/util/json.ts";
import { NOW } from "./fixtures.ts";

export const waiting = (reason: string, message = "") => ({ waiting: { reason, message } });
export const terminated = (exitCode: number, reason = "Error", more = {}) => ({
  terminated: { exitCode, reason, ...more },
});
export const running = (startedAt = NOW) => ({ running: { startedAt: timestamp(startedAt) } });

export const container = (state, more: any = {}) => ({ name: "app", image: "app:2", state, restartCount: 0, ...more });

/** A scheduled Pod with one container and a readiness probe. */
export function podWith(containerStatus?, { name = "web-1", createdAt = NOW, metadata, spec, status }: any = {}) {
  const conditions = [{ type: "Ready", status: containerStatus?.ready ? "True" : "False" }];
  return {
    metadata: { name, uid: name, creationTimestamp: timestamp(createdAt), ...metadata },
    spec: { nodeName: "node", containers: [{ name: "app", readinessProbe: {} }], ...spec },
    status: { conditions, containerStatuses: containerStatus && [containerStatus], ...status },
  };
}

export const digest = (pod, previous?, now = NOW, byWatch = true) => podStatusOf(pod, previous, { now, byWatch });

export const NO_PROBE = { spec: { containers: [{ name: "app" }] } };

/** Container statuses. A crash is dated `at`. */
export const STATES = {
  starting: () => container(running()),
  ready: (restartCount = 0) =>
    container(running(), { ready: true, restartCount, lastState: restartCount ? terminated(1) : {} }),
  restarted: (restartCount = 2) => container(running(), { restartCount, lastState: terminated(1) }),
  crashed: (restartCount = 1, at = NOW) =>
    container(waiting("CrashLoopBackOff"), {
      restartCount,
      lastState: terminated(1, "Error", { startedAt: timestamp(at), finishedAt: timestamp(at) }),
    }),
  absent: () => container(waiting("ErrImagePull", "app:2: not found")),
  refused: () => container(waiting("ErrImagePull", "pull access denied")),
  rateLimited: () => container(waiting("ErrImagePull", "429 Too Many Requests")),
  noSecret: () => container(waiting("CreateContainerConfigError", 'secret "token" not found')),
};
