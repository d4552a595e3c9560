import { timestamp, type Json, type Ref } from "../cluster/kinds.ts";
import type { Store, Version } from "../cluster/store.ts";
import { jitter, type Random } from "../virtual-time.ts";
import { statusFor, type Phase } from "./catalog.ts";

/** How long a rollout takes, and how it ends. One that is stuck does not. */
const ROLLOUTS: Record<string, [number, Phase] | undefined> = {
  healthy: [300, "Current"],
  flaky: [300, "Current"],
  slow: [8000, "Current"],
  failing: [2000, "Failed"],
};

/** The controllers of Deployments and Widgets, and whatever else befalls an object. */
export class Workloads {
  readonly #store: Store;
  readonly #random: Random;
  readonly #finalizer: number;
  /** The object and spec that each workload's controller last acted on. */
  readonly #rolling = new Map<string, string>();
  /** When the last thing that is under way will have happened. */
  busyUntil = 0;

  constructor(store: Store, random: Random, finalizer: number) {
    this.#store = store;
    this.#random = random;
    this.#finalizer = finalizer;
    store.listeners.add((version) => this.#changed(version));
  }

  delete(ref: Ref) {
    const object = this.#store.get(ref);
    if (!object || object.metadata.deletionTimestamp) return;
    if (ref.kind !== "Widget" || this.#finalizer === 0) return this.#store.delete(ref);
    this.#store.put(ref, { metadata: { deletionTimestamp: timestamp() } });
    if (this.#finalizer < 60_000) this.#later(this.#finalizer, () => this.#store.delete(ref));
  }

  disturb(ref: Ref, to: Phase | "deleted" | "recreated") {
    const object = this.#store.get(ref);
    if (to === "deleted") return this.delete(ref);
    if (to === "recreated") {
      const last = this.#store.versions(ref).at(-1)?.object;
      this.#store.delete(ref);
      if (last) this.#store.put(ref, { metadata: { annotations: last.metadata.annotations }, spec: last.spec });
    } else if (object?.status) {
      this.#store.setStatus(ref, statusFor(ref.kind, to, object.status.observedGeneration));
    }
  }

  #later(delay: number, action: () => void) {
    const time = jitter(delay, this.#random);
    this.busyUntil = Math.max(this.busyUntil, Date.now() + time);
    setTimeout(action, time);
  }

  #changed({ ref, object, type }: Version) {
    const unobserved = object.status?.observedGeneration !== object.metadata.generation;
    if ((ref.kind === "Deployment" || ref.kind === "Widget") && type !== "DELETED" && unobserved) {
      this.#later(40, () => this.#observe(ref));
    }
  }

  #observe(ref: Ref) {
    const identify = (object: Json) => `${object?.metadata.uid} ${object?.spec.edition}`;
    const object = this.#store.get(ref);
    if (!object) return;
    const isNew = this.#rolling.get(ref.name) !== identify(object);
    this.#rolling.set(ref.name, identify(object));
    const phase = isNew ? "InProgress" : object.status.model.phase;
    this.#store.setStatus(ref, statusFor(ref.kind, phase, object.metadata.generation));
    const rollout = ROLLOUTS[object.spec.fate];
    if (!isNew || !rollout) return;
    this.#later(rollout[0], () => {
      const now = this.#store.get(ref);
      if (identify(now) !== identify(object)) return;
      this.#store.setStatus(ref, statusFor(ref.kind, rollout[1], now.status.observedGeneration));
    });
  }
}
