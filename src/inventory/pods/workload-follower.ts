import { hasCode } from "../../kube/errors.ts";
import { parseLabelSelector } from "../../kube/label-selector.ts";
import { Backoff, DELAYS } from "../../util/backoff.ts";
import type { Clock } from "../../util/clock.ts";
import { maxOf } from "../../util/collections.ts";
import { ResettableTimer } from "../../util/timers.ts";
import { creationFailureOf, withEvents, type EventSummary } from "../diagnosis/events.ts";
import { LONGEST_RUN_AFTER_CRASH, upAt, type PodStatus } from "../diagnosis/pod-status.ts";
import {
  currentReplicaSet,
  podsOfRevision,
  worstCause,
  type ReplicaSetSummary,
  type WorkloadPods,
} from "../diagnosis/workload-pods.ts";
import type { Workload } from "../diagnosis/workload.ts";
import type { Lookups } from "./lookups.ts";
import type { PodInformers, PodSubscription } from "./pod-informers.ts";

export interface FollowerContext {
  readonly clock: Clock;
  readonly informers: PodInformers;
  readonly lookups: Lookups;
}

/** Kinds that have no ReplicaFailure condition, and report a failure to create a Pod only in an Event. */
const WITHOUT_REPLICA_FAILURE = new Set(["StatefulSet", "DaemonSet", "Job"]);
/** After this many failed lookups in a row, a Deployment's Pods count as unavailable. */
const ATTEMPTS = 3;

/** The result of the last lookup of ReplicaSets or of Events, and when it was started. */
interface Found<T> {
  readonly value: T;
  readonly at: number;
}

interface FollowResult {
  readonly pods: WorkloadPods;
  readonly done: boolean;
}

const UNAVAILABLE: WorkloadPods = { state: "unavailable", readAt: -Infinity, pods: [], cause: undefined };

/** Follows the Pods of one workload, until the workload is Current and they are all up. */
export class WorkloadFollower {
  readonly #context: FollowerContext;
  /** `done` means that there is nothing left to follow, and the follower has stopped. */
  readonly #publish: (pods: WorkloadPods, done: boolean) => void;
  readonly #timer: ResettableTimer;
  readonly #repeats = new Backoff(DELAYS.causeLookup);
  readonly #retries = new Backoff();
  #workload: Workload;
  /** Since when the workload has been Current, if it is. */
  #currentSince: number | undefined;
  /** Nothing is reported until there has been a read since this time. */
  #startedAt: number;
  /** Reads that started before this time are to be made again. */
  #wantedAfter = -Infinity;
  #subscription: PodSubscription | undefined;
  #replicaSet: Found<ReplicaSetSummary | undefined> | undefined;
  #events: Found<ReadonlyMap<string, readonly EventSummary[]>> | undefined;
  #lookupFailure: "forbidden" | "unavailable" | undefined;
  #lookup: { readonly urgent: boolean } | undefined;
  #repeatAt = 0;
  #retryAt = 0;
  #reported = false;
  #stopped = false;

  /** It makes no request before `startAt`, unless a read is asked for. */
  constructor(
    context: FollowerContext,
    workload: Workload,
    startAt: number,
    publish: (pods: WorkloadPods, done: boolean) => void,
  ) {
    this.#context = context;
    this.#workload = workload;
    this.#publish = publish;
    this.#startedAt = startAt;
    this.#timer = new ResettableTimer(() => this.#refresh(), context.clock, { yields: true });
    this.#timer.set(startAt);
  }

  /** Whether it has begun to read. */
  get started(): boolean {
    return this.#context.clock.now() >= this.#startedAt;
  }

  /** Takes a new version of the workload, of the same revision. The result is published on a later turn. */
  update(workload: Workload, current: boolean): void {
    this.#workload = workload;
    this.#currentSince = current ? (this.#currentSince ?? this.#context.clock.now()) : undefined;
    this.#timer.setNoLaterThan(this.#startedAt);
  }

  /** Makes sure that what is published reflects all that the server had stored at `time`. */
  ensureReadAfter(time: number): void {
    if (time <= this.#wantedAfter && this.started) return;
    this.#wantedAfter = Math.max(this.#wantedAfter, time);
    this.#startedAt = Math.min(this.#startedAt, this.#context.clock.now());
    this.#timer.setNoLaterThan(this.#startedAt);
  }

  stop(): void {
    this.#stopped = true;
    this.#timer.cancel();
    this.#subscription?.close();
    this.#subscription = undefined;
  }

  /** If Pods cannot be made sense of, that must concern only their workload, which is then judged without them. */
  #refresh(): void {
    if (this.#stopped) return;
    let result: FollowResult;
    try {
      result = this.#follow();
    } catch {
      result = { pods: UNAVAILABLE, done: this.#currentSince !== undefined };
    }
    if (result.done) this.stop();
    this.#publish(result.pods, result.done);
  }

  /** Works out what is known, and asks for what is not. */
  #follow(): FollowResult {
    const now = this.#context.clock.now();
    const owned = this.#ownedPods().map((pod) => withEvents(pod, this.#events?.value.get(pod.uid) ?? []));
    const pods = podsOfRevision(this.#workload, owned);
    const live = pods.filter(({ state }) => state !== "ended");
    const unready = pods.filter(({ ready }) => !ready);
    const cause =
      this.#replicaSet?.value?.failure ??
      worstCause(unready) ??
      creationFailureOf(owned, this.#events?.value.get(this.#workload.uid) ?? []);

    // Watches lag independently, so the Pods may not show yet what made their workload Current.
    const readyPods = owned.filter(({ ready, state }) => ready && state !== "ended").length;
    const caughtUp = readyPods > 0 && readyPods >= this.#workload.readyPods && live.every(({ ready }) => ready);
    const currentAt = caughtUp ? -Infinity : (this.#currentSince ?? -Infinity);
    const doneAt = this.#currentSince === undefined ? Infinity : Math.max(currentAt, maxOf(live.map(settledAt)));
    this.#wantedAfter = Math.max(this.#wantedAfter, doneAt <= now ? doneAt : currentAt);

    const eventUids = this.#eventUids(owned, live);
    const readAt = this.#readAt(eventUids);
    this.#subscription?.informer.ensureReadAfter(this.#wantedAfter);
    const nextLookupAt = this.#lookUp(
      eventUids,
      live.length < 1 || live.every(({ ready }) => ready) || !!this.#replicaSet?.value?.failure,
      now,
    );

    const failure = this.#failure();
    this.#reported ||= readAt >= this.#startedAt;
    const state = failure ?? (!this.#reported ? "loading" : readAt < currentAt ? "behind" : "ready");
    const done = this.#currentSince !== undefined && (failure !== undefined || (state === "ready" && readAt >= doneAt));
    if (!done) this.#timer.set(Math.min(nextLookupAt, doneAt > now ? doneAt : Infinity));
    const known = state === "ready" || state === "behind";
    return {
      pods: { state, readAt, pods: known ? pods : [], cause: known ? cause : this.#replicaSet?.value?.failure },
      done,
    };
  }

  /** The Pods of every revision, or for a Deployment those of its current ReplicaSet. It starts to watch them. */
  #ownedPods(): PodStatus[] {
    const { kind, uid, revision, selector } = this.#workload;
    const key = kind === "Deployment" ? this.#replicaSet?.value?.uid : kind === "Rollout" ? revision : uid;
    if (key === undefined || revision === undefined) return [];
    if (!this.#subscription) {
      this.#subscription = this.#context.informers.subscribe(this.#workload, () => this.#podsChanged());
      this.#wantedAfter = Math.max(this.#wantedAfter, this.#startedAt);
    }
    this.#subscription.listenTo(key);
    const pods = this.#subscription.informer.byKey(key);
    // Two Rollouts with the same template have the same hash.
    return kind === "Rollout" ? pods.filter(({ labels }) => matches(selector, labels)) : pods;
  }

  /** A list is used at once, so that no watch is opened if it shows that there is nothing to follow. */
  #podsChanged(): void {
    if (this.#currentSince === undefined) this.#timer.setNoLaterThan(this.#context.clock.now());
    else this.#refresh();
  }

  /** The objects whose Events could tell more than their status does. */
  #eventUids(owned: readonly PodStatus[], live: readonly PodStatus[]): string[] {
    if (this.#currentSince !== undefined || this.#subscription?.informer.state !== "ready") return [];
    const uids = owned.filter(({ needsEvents }) => needsEvents).map(({ uid }) => uid);
    const mayLackPods = WITHOUT_REPLICA_FAILURE.has(this.#workload.kind) && live.every(({ ready }) => ready);
    return mayLackPods ? [...uids, this.#workload.uid] : uids;
  }

  #needsReplicaSet(): boolean {
    return this.#workload.kind === "Deployment" && this.#workload.revision !== undefined && !this.#replicaSet?.value;
  }

  /** When the oldest of the reads that the result rests on was started. */
  #readAt(eventUids: readonly string[]): number {
    if (this.#needsReplicaSet()) return this.#replicaSet?.at ?? -Infinity;
    const podsAt = this.#subscription?.readAt ?? this.#context.clock.now();
    return eventUids.length > 0 ? Math.min(podsAt, this.#events?.at ?? -Infinity) : podsAt;
  }

  #failure(): "forbidden" | "unavailable" | undefined {
    const state = this.#subscription?.informer.state;
    if (state === "forbidden" || state === "unavailable") return state;
    return this.#needsReplicaSet() ? this.#lookupFailure : undefined;
  }

  /** Starts the lookups that are due, and says when the next one will be. ReplicaSets and Events are not watched. */
  #lookUp(eventUids: readonly string[], mayLackPods: boolean, now: number): number {
    const after = Math.max(this.#wantedAfter, this.#startedAt);
    const isOld = (found: Found<unknown> | undefined): boolean => (found?.at ?? -Infinity) < after;
    const urgent = this.#needsReplicaSet() ? isOld(this.#replicaSet) : eventUids.length > 0 && isOld(this.#events);
    const { kind, revision } = this.#workload;
    const replicaSet =
      this.#needsReplicaSet() ||
      (kind === "Deployment" && revision !== undefined && mayLackPods && this.#currentSince === undefined);
    if (!replicaSet && eventUids.length === 0) return Infinity;
    if (this.#lookup && (this.#lookup.urgent || !urgent)) return Infinity;

    // A Pod that has not been looked up yet does not wait for a back-off that other Pods have run up.
    if (eventUids.some((uid) => this.#events?.value.has(uid) === false) && this.#repeats.failures > 1) {
      this.#repeats.reset();
      this.#repeatAt = now + this.#repeats.next();
    }
    const dueAt = Math.max(urgent ? now : this.#repeatAt, this.#retryAt);
    if (now < dueAt) return dueAt;
    void this.#runLookup(replicaSet, eventUids, urgent);
    return Infinity;
  }

  async #runLookup(replicaSet: boolean, eventUids: readonly string[], urgent: boolean): Promise<void> {
    const { lookups } = this.#context;
    const workload = this.#workload;
    const lookup = (this.#lookup = { urgent });
    const at = this.#context.clock.now();
    const [replicaSets, events] = await Promise.allSettled([
      replicaSet ? lookups.replicaSets(workload, urgent) : undefined,
      eventUids.length > 0 ? lookups.events(workload.namespace, eventUids, urgent) : undefined,
    ]);
    if (this.#lookup !== lookup) return;
    this.#lookup = undefined;
    this.#repeatAt = this.#context.clock.now() + this.#repeats.next();

    // Events are best effort. Those that were found before are kept through a failure.
    if (eventUids.length > 0)
      this.#events = { at, value: (events.status === "fulfilled" ? events.value : this.#events?.value) ?? new Map() };
    if (replicaSets.status === "rejected") this.#replicaSetsFailed(replicaSets.reason);
    else if (replicaSets.value) {
      this.#replicaSet = { at, value: currentReplicaSet(workload, replicaSets.value) };
      this.#lookupFailure = undefined;
      this.#retries.reset();
    }
    this.#refresh();
  }

  #replicaSetsFailed(error: unknown): void {
    this.#retryAt = this.#context.clock.now() + this.#retries.next();
    if (hasCode(error, 403)) this.#lookupFailure = "forbidden";
    else if (this.#retries.failures >= ATTEMPTS) this.#lookupFailure = "unavailable";
  }
}

/** From when a Pod of a Current workload needs no more watching, whatever the settings of the syncs that list it. */
function settledAt(pod: PodStatus): number {
  const readyIsEnough = pod.hasReadinessProbe && pod.restarts === 0 && !pod.cause?.crashedContainer;
  return readyIsEnough ? 0 : upAt(pod, LONGEST_RUN_AFTER_CRASH);
}

function matches(selector: string, labels: PodStatus["labels"]): boolean {
  try {
    return parseLabelSelector(selector).matches(labels);
  } catch {
    // Nothing validates a custom resource's selector, and one that is malformed selects nothing.
    return false;
  }
}
