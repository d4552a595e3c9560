import { timestamp, type Json } from "../cluster/kinds.ts";
import type { Store, Version } from "../cluster/store.ts";
import type { Agenda } from "./agenda.ts";
import { ownedBy, ownerOf, ownerReferences, refOf } from "./owners.ts";
import { stateOf } from "./pod-status.ts";

const isReady = (pod: Json): boolean => stateOf(pod).ready;

/** The ReplicaSet controller, and the garbage collection of Pods. */
export class ReplicaSetController {
  readonly #store: Store;
  readonly #enqueue;
  #created = 0;

  constructor(store: Store, agenda: Agenda) {
    this.#store = store;
    this.#enqueue = agenda.queue((name) => this.#sync(name));
  }

  changed({ ref, object, type }: Version) {
    if (ref.kind === "Pod") this.#enqueue(ownerOf(object).name, 10);
    else if (type === "DELETED") ownedBy(this.#store, object, "Pod").forEach((pod) => this.#terminate(pod));
    else if (object.status?.observedGeneration !== object.metadata.generation) this.#enqueue(ref.name, 10);
  }

  #terminate(pod: Json) {
    this.#store.put(refOf(pod), { metadata: { deletionTimestamp: timestamp() } });
  }

  #sync(name: string) {
    const store = this.#store;
    const replicaSet = store.get({ kind: "ReplicaSet", name });
    if (!replicaSet) return;
    const { metadata, spec } = replicaSet;
    // Pods that are not ready are the first to go.
    const pods = ownedBy(store, replicaSet, "Pod").sort((a, b) => Number(isReady(b)) - Number(isReady(a)));
    pods.splice(spec.replicas).forEach((pod) => this.#terminate(pod));
    for (let count = pods.length; count < spec.replicas; count++) {
      const ref = { group: "", kind: "Pod", namespace: metadata.namespace, name: `${name}-${++this.#created}` };
      store.put(ref, {
        metadata: { labels: metadata.labels, ownerReferences: ownerReferences(replicaSet) },
        spec: { ...spec.template.spec, fate: spec.fate, ordinal: count },
      });
    }
    const ready = pods.filter(isReady).length;
    store.setStatus(refOf(replicaSet), {
      observedGeneration: metadata.generation,
      replicas: spec.replicas,
      fullyLabeledReplicas: spec.replicas,
      readyReplicas: ready,
      availableReplicas: ready,
    });
  }
}
