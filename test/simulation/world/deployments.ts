import { timestamp, type Json } from "../cluster/kinds.ts";
import type { Store, Version } from "../cluster/store.ts";
import { serverNow } from "../virtual-time.ts";
import type { Agenda } from "./agenda.ts";
import { REVISION, TEMPLATE_HASH, type Phase } from "./catalog.ts";
import { COMPLETE, dated, progressOf, TIMED_OUT, UPDATED } from "./conditions.ts";
import { replicaSetOf, templateHash } from "./fates.ts";
import { ownedBy, ownerOf, ownerReferences, refOf } from "./owners.ts";

const sum = (sets: Json[], count: (set: Json) => number) => sets.reduce((total, set) => total + count(set), 0);
const wanted = (set: Json): number => set.spec.replicas;
const created = (set: Json): number => set.status?.replicas ?? 0;
const ready = (set: Json): number => set.status?.readyReplicas ?? 0;
const revisionOf = (set: Json) => Number(set.metadata.annotations[REVISION]);

/** The Deployment controller. Its rolling update has a surge of one Pod, and lets none be unavailable. */
export class DeploymentController {
  readonly #store: Store;
  readonly #agenda: Agenda;
  readonly #staleFor: number;
  readonly #enqueue;
  /** When each Deployment that is rolling out will exceed its progress deadline. */
  readonly deadlines = new Map<string, number>();

  constructor(store: Store, agenda: Agenda, staleFor: number) {
    this.#store = store;
    this.#agenda = agenda;
    this.#staleFor = staleFor;
    this.#enqueue = agenda.queue((name) => this.#sync(name));
  }

  changed({ ref, object, type }: Version) {
    if (ref.kind === "ReplicaSet") this.#enqueue(ownerOf(object).name, 10);
    else if (type === "DELETED") this.#agenda.later(100, () => this.#collect(object));
    else if (object.status?.observedGeneration !== object.metadata.generation) this.#enqueue(ref.name, 40);
  }

  #collect(deployment: Json) {
    for (const set of ownedBy(this.#store, deployment, "ReplicaSet")) this.#store.delete(refOf(set));
  }

  #sync(name: string) {
    const store = this.#store;
    const deployment = store.get({ kind: "Deployment", name });
    if (!deployment) return void this.deadlines.delete(name);
    const { metadata, spec, status } = deployment;
    const sets = ownedBy(store, deployment, "ReplicaSet");
    const hash = templateHash(spec.edition);
    const old = sets.filter((set) => set.metadata.labels[TEMPLATE_HASH] !== hash);
    const found = sets.find((set) => !old.includes(set));
    const revision = String(Math.max(0, ...old.map(revisionOf)) + 1);
    const isNew = !found || revisionOf(found) < Number(revision);

    // After a revert or a fix, the first status for the new generation still says that the deadline is exceeded.
    const stale = isNew && progressOf(deployment) === TIMED_OUT && status.observedGeneration !== metadata.generation;
    if (stale) {
      store.setStatus(refOf(deployment), { ...status, observedGeneration: metadata.generation });
      return this.#enqueue(name, this.#staleFor);
    }
    // A revert takes up the template's old ReplicaSet again, under a new revision.
    const current = isNew ? this.#promote(deployment, found, revision) : found;
    this.#scale(spec.replicas, current, old);
    this.#report(store.get(refOf(deployment)), current, old, isNew);
  }

  #promote(deployment: Json, found: Json, revision: string): Json {
    const { spec } = deployment;
    const labels = { ...spec.template.metadata.labels, [TEMPLATE_HASH]: templateHash(spec.edition) };
    const ref = { ...refOf(deployment), kind: "ReplicaSet", name: replicaSetOf(deployment) };
    const template = { ...spec.template, metadata: { labels } };
    this.#store.put(ref, {
      metadata: { labels, annotations: { [REVISION]: revision }, ownerReferences: ownerReferences(deployment) },
      spec: found?.spec ?? { replicas: 0, selector: { matchLabels: labels }, template, fate: spec.fate },
    });
    this.#store.annotate(refOf(deployment), { [REVISION]: revision });
    return this.#store.get(ref);
  }

  #scale(replicas: number, current: Json, old: Json[]) {
    const resize = (set: Json, to: number) => this.#store.put(refOf(set), { spec: { ...set.spec, replicas: to } });
    const total = wanted(current) + sum(old, wanted);
    const room = Math.min(replicas + 1 - total, replicas - wanted(current));
    if (room > 0) return resize(current, wanted(current) + room);

    // Old Pods that are not ready go first, and the others only as new ones take their place.
    const available = (set: Json) => Math.min(ready(set), wanted(set));
    if (total - replicas - (wanted(current) - available(current)) <= 0) return;
    const next = old.find((set) => available(set) < wanted(set)) ?? old.find((set) => wanted(set) > 0);
    if (next) resize(next, wanted(next) - 1);
  }

  #report(deployment: Json, current: Json, old: Json[], isNew: boolean) {
    const { metadata, spec, status: before = {} } = deployment;
    const all = [current, ...old];
    const [replicas, updatedReplicas, readyReplicas] = [sum(all, created), created(current), sum(all, ready)];
    const complete = [replicas, updatedReplicas, readyReplicas].every((count) => count === spec.replicas);
    const completed = !isNew && progressOf(deployment) === COMPLETE && replicas === updatedReplicas;
    const progressed =
      isNew ||
      updatedReplicas > before.updatedReplicas ||
      replicas - updatedReplicas < before.replicas - before.updatedReplicas ||
      readyReplicas > before.readyReplicas;

    let reason = progressOf(deployment);
    if (complete || completed) reason = COMPLETE;
    else if (progressed) reason = UPDATED;
    else if (serverNow() >= (this.deadlines.get(metadata.name) ?? Infinity)) reason = TIMED_OUT;

    let progressing = dated(deployment, "Progressing", reason !== TIMED_OUT, reason);
    if (reason !== UPDATED) this.deadlines.delete(metadata.name);
    else if (progressed) {
      progressing = { ...progressing, lastUpdateTime: timestamp() };
      this.#startDeadline(metadata.name, spec.progressDeadlineSeconds * 1000);
    }
    const isAvailable = readyReplicas >= spec.replicas;
    const availability = isAvailable ? "MinimumReplicasAvailable" : "MinimumReplicasUnavailable";
    const phase: Phase = reason === TIMED_OUT ? "Failed" : complete ? "Current" : "InProgress";
    this.#store.setStatus(refOf(deployment), {
      ...{ replicas, updatedReplicas, readyReplicas, availableReplicas: readyReplicas },
      observedGeneration: metadata.generation,
      conditions: [dated(deployment, "Available", isAvailable, availability), progressing],
      model: { phase },
    });
  }

  #startDeadline(name: string, time: number) {
    const due = serverNow() + time;
    this.deadlines.set(name, due);
    setTimeout(() => this.deadlines.get(name) === due && this.#enqueue(name, 10), time);
  }
}
