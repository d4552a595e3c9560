// What the kubelet writes about a Pod with one container.
import { timestamp, type Json } from "../cluster/kinds.ts";
import { skews } from "../virtual-time.ts";
import { dated } from "./conditions.ts";

/** The model's own note on a Pod, which no health rule reads. */
export interface PodState {
  readonly ready: boolean;
  readonly crashes: number;
  /** When the container last started, in milliseconds. */
  readonly startedAt?: number;
  readonly running: boolean;
  /** What the container cannot start without. */
  readonly lacks?: "image" | "settings";
}

export const stateOf = (pod: Json): PodState => pod.status?.model ?? { ready: false, crashes: 0, running: false };
export const hasProbe = (pod: Json): boolean => pod.spec.containers[0].readinessProbe !== undefined;

export interface Container {
  readonly state: Json;
  readonly lastState?: Json;
  readonly restartCount: number;
}

export function podStatus(pod: Json, container: Container, model: PodState): Json {
  const { name, image } = pod.spec.containers[0];
  const unready = model.ready ? undefined : "ContainersNotReady";
  const hasSandbox = container.state.waiting?.reason !== "ContainerCreating";
  return {
    phase: model.startedAt === undefined ? "Pending" : "Running",
    startTime: pod.status?.startTime ?? timestamp(skews.kubelet),
    conditions: [
      dated(pod, "PodReadyToStartContainers", hasSandbox),
      dated(pod, "Initialized", true),
      dated(pod, "Ready", model.ready, unready),
      dated(pod, "ContainersReady", model.ready, unready),
      dated(pod, "PodScheduled", true),
    ],
    containerStatuses: [{ name, image, ready: model.ready, started: model.running, lastState: {}, ...container }],
    model,
  };
}

export function unschedulable(pod: Json): Json {
  const condition = dated(pod, "PodScheduled", false, "Unschedulable");
  return { phase: "Pending", conditions: [{ ...condition, message: "0/1 nodes are available: 1 Insufficient cpu." }] };
}

export function pullError(image: string, cause: "absent" | "rate-limited"): string {
  const [code, detail] =
    cause === "absent" ? ["NotFound", `${image}: not found`] : ["Unknown", "429 Too Many Requests: toomanyrequests"];
  return `rpc error: code = ${code} desc = failed to pull and unpack image "${image}": ${detail}`;
}
