import { timestamp, WIDGETS, type Ref } from "../cluster/kinds.ts";
import type { Store, Version } from "../cluster/store.ts";
import { NEVER, type Disturbance, type Setting } from "../history.ts";
import type { Random } from "../virtual-time.ts";
import { serverNow } from "../virtual-time.ts";
import { Agenda } from "./agenda.ts";
import { healthOf, REFS, REVISION } from "./catalog.ts";
import { DeploymentController } from "./deployments.ts";
import { Kubelet } from "./kubelet.ts";
import { PodlessController } from "./podless.ts";
import { ReplicaSetController } from "./replica-sets.ts";

/** Kubernetes' controllers and the kubelet, and whatever else befalls an object. */
export class Workloads {
  readonly kubelet: Kubelet;
  readonly #store: Store;
  readonly #setting: Setting;
  readonly #agenda: Agenda;
  readonly #podless: PodlessController;
  readonly #deployments: DeploymentController;
  readonly #replicaSets: ReplicaSetController;

  constructor(store: Store, random: Random, setting: Setting) {
    this.#store = store;
    this.#setting = setting;
    this.#agenda = new Agenda(random);
    this.#podless = new PodlessController(store, this.#agenda, setting.staleFor);
    this.#deployments = new DeploymentController(store, this.#agenda, setting.staleFor);
    this.#replicaSets = new ReplicaSetController(store, this.#agenda);
    this.kubelet = new Kubelet(store, this.#agenda, setting, random);
    store.listeners.add((version) => this.#changed(version));
  }

  /** Whether anything more will happen, apart from Pods that fail again as they have before. */
  get busy(): boolean {
    // A Pod that is ready for a moment counts as progress, so its Deployment's deadline may start over for ever.
    const nearDeadline = [...this.#deployments.deadlines].some(
      ([name, due]) => due < serverNow() + NEVER / 2 && !this.kubelet.flickers(name),
    );
    return this.#agenda.busy || nearDeadline || this.kubelet.workers().some((worker) => worker.busy);
  }

  /** Takes away the CRD of Widgets, until `worker` has come up. */
  leaveCrdToOperator() {
    const store = this.#store;
    const { spec } = store.get(WIDGETS);
    store.delete(WIDGETS);
    const install = () => {
      if (healthOf(store.get(REFS.worker)) !== "Current") return;
      store.listeners.delete(install);
      this.#agenda.later(this.#setting.crdAfter, () => store.put(WIDGETS, { spec }));
    };
    store.listeners.add(install);
  }

  delete(ref: Ref) {
    const { finalizer } = this.#setting;
    const object = this.#store.get(ref);
    if (!object || object.metadata.deletionTimestamp) return;
    if (ref.kind !== "Widget" || finalizer === 0) return this.#store.delete(ref);
    this.#store.put(ref, { metadata: { deletionTimestamp: timestamp() } });
    if (finalizer < 60_000) this.#agenda.later(finalizer, () => this.#store.delete(ref));
  }

  disturb(ref: Ref, to: Disturbance) {
    if (to === "deleted") return this.delete(ref);
    if (to === "recreated") return this.#recreate(ref);
    if (!this.#hasPods(ref)) return this.#podless.setPhase(ref, to === "one Pod crashes" ? "InProgress" : to);
    const workers = this.kubelet.workers(ref.name);
    if (to === "Current" || to === "Failed") {
      for (const worker of workers) worker.afflict(to === "Failed" ? "crashes" : undefined);
    } else {
      workers.at(-1)?.afflict(to === "InProgress" ? "unready" : "crashes");
    }
  }

  #recreate(ref: Ref) {
    const last = this.#store.versions(ref).at(-1)?.object;
    this.#store.delete(ref);
    if (!last) return;
    const annotations = { ...last.metadata.annotations, [REVISION]: undefined };
    const managedFields = [{ manager: "kubectl", operation: "Update", time: timestamp(), fieldsV1: { "f:spec": {} } }];
    this.#store.put(ref, { metadata: { annotations, managedFields }, spec: last.spec });
  }

  #hasPods({ kind, name }: Ref): boolean {
    const { pods } = this.#setting;
    return kind === "Deployment" && (pods === "all" || pods === name);
  }

  #changed(version: Version) {
    const { ref, object, type } = version;
    if (ref.kind === "Pod") this.kubelet.changed(version);
    if (ref.kind === "Pod" || ref.kind === "ReplicaSet") this.#replicaSets.changed(version);
    if (ref.kind === "ReplicaSet" || this.#hasPods(ref)) return this.#deployments.changed(version);
    const unobserved = object.status?.observedGeneration !== object.metadata.generation;
    if ((ref.kind === "Deployment" || ref.kind === "Widget") && type !== "DELETED" && unobserved) {
      this.#agenda.later(40, () => this.#podless.observe(ref));
    }
  }
}
