// A Pod's phase and conditions, from its containers.
import { timestamp } from "./clock.ts";
import type { Container } from "./container.ts";

export type Phase = "Pending" | "Running" | "Succeeded" | "Failed";

/** Whether the containers after this one may start. */
export const isInitialized = (container: Container) =>
  container.role === "init" ? container.exitCode === 0 : container.started;

export function phaseOf(containers: Container[], stopped: boolean): Phase {
  const main = containers.filter(({ role }) => role === "main");
  if (containers.some(({ role, finished, exitCode }) => role === "init" && finished && exitCode !== 0)) return "Failed";
  if (stopped || main.every(({ finished }) => finished)) {
    return main.every(({ exitCode }) => exitCode === 0) ? "Succeeded" : "Failed";
  }
  // A Pod whose containers crash-loop is Running. One whose init container does is Pending.
  return main.every(({ hasRun }) => hasRun) ? "Running" : "Pending";
}

export class PodStatus {
  readonly #startTime = timestamp();
  readonly #transitions = new Map<string, { holds: boolean; time: string }>();

  of(containers: Container[], phase: Phase, hasSandbox: boolean): object {
    const init = containers.filter(({ role }) => role !== "main");
    const main = containers.filter(({ role }) => role === "main");
    const incomplete = main.some(({ hasRun }) => hasRun) ? [] : init.filter((container) => !isInitialized(container));
    const unready = containers.filter(({ role, ready }) => role !== "init" && !ready);
    const listing = (reason: string, adjective: string, listed: Container[]) =>
      listed.length > 0
        ? { reason, message: `containers with ${adjective} status: [${listed.map(({ spec }) => spec.name).join(" ")}]` }
        : undefined;
    const ended = { Succeeded: { reason: "PodCompleted" }, Failed: { reason: "PodFailed" } }[phase as string];
    const notReady = ended ?? listing("ContainersNotReady", "unready", unready);
    return {
      phase,
      startTime: this.#startTime,
      conditions: [
        this.#condition("PodReadyToStartContainers", hasSandbox && !ended ? undefined : {}),
        this.#condition("Initialized", listing("ContainersNotInitialized", "incomplete", incomplete)),
        this.#condition("Ready", notReady),
        this.#condition("ContainersReady", notReady),
      ],
      initContainerStatuses: init.length > 0 ? init.map((container) => container.status()) : undefined,
      containerStatuses: main.map((container) => container.status()),
    };
  }

  /** True unless there is an objection. A null removes the field in the patch. */
  #condition(type: string, objection: { reason?: string; message?: string } | undefined) {
    const holds = !objection;
    if (this.#transitions.get(type)?.holds !== holds) this.#transitions.set(type, { holds, time: timestamp() });
    const lastTransitionTime = this.#transitions.get(type)!.time;
    return { type, status: holds ? "True" : "False", reason: null, message: null, ...objection, lastTransitionTime };
  }
}
