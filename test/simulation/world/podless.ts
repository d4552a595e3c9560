import type { Json, Ref } from "../cluster/kinds.ts";
import type { Store } from "../cluster/store.ts";
import type { Fate } from "../history.ts";
import type { Agenda } from "./agenda.ts";
import type { Phase } from "./catalog.ts";
import { COMPLETE, dated, progressOf, TIMED_OUT, UPDATED } from "./conditions.ts";
import { BEHAVIOURS } from "./fates.ts";

const identify = (object: Json) => `${object?.metadata.uid} ${object?.spec.edition}`;

/** `model.phase` is the model's own note, which no health rule reads. */
function statusFor(object: Json, phase: Phase, observedGeneration: number, completed: boolean): Json {
  const [current, failed] = [phase === "Current", phase === "Failed"];
  if (object.kind === "Widget") {
    const states = { Reconciling: !current && !failed, Stalled: failed, Ready: current };
    const conditions = Object.entries(states).map(([type, holds]) => dated(object, type, holds, "Work"));
    return { observedGeneration, conditions, model: { phase } };
  }
  const { replicas } = object.spec;
  const ready = current ? replicas : replicas - 1;
  const reason = current || completed ? COMPLETE : failed ? TIMED_OUT : UPDATED;
  return {
    ...{ observedGeneration, replicas, updatedReplicas: replicas, readyReplicas: ready, availableReplicas: ready },
    conditions: [
      dated(object, "Available", true, "MinimumReplicasAvailable"),
      dated(object, "Progressing", reason !== TIMED_OUT, reason),
    ],
    model: { phase: failed && completed ? "InProgress" : phase },
  };
}

/** The controller of Widgets, and of the Deployments whose Pods are not modelled. It writes only their status. */
export class PodlessController {
  readonly #store: Store;
  readonly #agenda: Agenda;
  readonly #staleFor: number;
  /** The object and spec that it last acted on, by name. */
  readonly #rolling = new Map<string, string>();

  constructor(store: Store, agenda: Agenda, staleFor: number) {
    this.#store = store;
    this.#agenda = agenda;
    this.#staleFor = staleFor;
  }

  /** A Deployment that has completed never exceeds its progress deadline again. */
  setPhase(ref: Ref, phase: Phase) {
    const object = this.#store.get(ref);
    if (!object?.status) return;
    const completed = progressOf(object) === COMPLETE;
    this.#store.setStatus(ref, statusFor(object, phase, object.status.observedGeneration, completed));
  }

  observe(ref: Ref) {
    const object = this.#store.get(ref);
    if (!object) return;
    const { metadata, spec, status } = object;
    const isNew = this.#rolling.get(ref.name) !== identify(object);
    this.#rolling.set(ref.name, identify(object));
    // The last spec's failure stays for a moment, under the new generation.
    const stale = isNew && status?.model.phase === "Failed";
    if (!isNew || stale) this.#store.setStatus(ref, { ...status, observedGeneration: metadata.generation });
    else this.#store.setStatus(ref, statusFor(object, "InProgress", metadata.generation, false));
    if (!isNew) return;

    const move = (phase: Phase) => identify(this.#store.get(ref)) === identify(object) && this.setPhase(ref, phase);
    const { rollout } = BEHAVIOURS[spec.fate as Fate];
    const roll = () => rollout && this.#agenda.later(rollout[0], () => move(rollout[1]));
    if (!stale) return roll();
    this.#agenda.later(this.#staleFor, () => {
      move("InProgress");
      roll();
    });
  }
}
