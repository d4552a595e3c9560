import type { Store, Version } from "../cluster/store.ts";
import type { Setting } from "../history.ts";
import type { Random } from "../virtual-time.ts";
import type { Agenda } from "./agenda.ts";
import { healthOf, REFS } from "./catalog.ts";
import { neededBy } from "./fates.ts";
import { PodWorker, type Node } from "./pod-worker.ts";

/** How long a Pod takes to stop. */
const TERMINATION = 1000;

/** Runs a worker for each Pod, and removes the Pods that are terminating. */
export class Kubelet implements Node {
  readonly store: Store;
  readonly setting: Setting;
  readonly random: Random;
  tired = false;
  readonly #agenda: Agenda;
  readonly #workers = new Map<string, PodWorker>();

  constructor(store: Store, agenda: Agenda, setting: Setting, random: Random) {
    this.store = store;
    this.setting = setting;
    this.random = random;
    this.#agenda = agenda;
  }

  /** The workers of one Deployment's Pods or of all, oldest first. */
  workers(deployment?: string): PodWorker[] {
    return [...this.#workers.values()].filter((worker) => (deployment ?? worker.deployment) === worker.deployment);
  }

  flickers(deployment: string): boolean {
    return this.workers(deployment).some((worker) => worker.flickers);
  }

  isServed(deployment: string): boolean {
    const needed = neededBy(deployment);
    return healthOf(this.store.get(REFS[needed])) === "Current" && !this.flickers(needed);
  }

  changed({ ref, object, type }: Version) {
    if (type === "ADDED") this.#workers.set(ref.name, new PodWorker(this, object));
    if (type !== "MODIFIED" || !object.metadata.deletionTimestamp) return;
    this.#workers.get(ref.name)!.stop();
    this.#workers.delete(ref.name);
    this.#agenda.later(TERMINATION, () => this.store.delete(ref));
  }
}
