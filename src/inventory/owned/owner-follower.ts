import { referenceKey } from "../../configsync/reference.ts";
import type { Clock } from "../../util/clock.ts";
import { getOrCreate } from "../../util/collections.ts";
import { ResettableTimer } from "../../util/timers.ts";
import type { PodWatcher } from "../pods/pod-watcher.ts";
import { CacheEntry } from "../status-watcher/cache-entry.ts";
import type { ObjectStatus } from "../status-watcher/object-status.ts";
import type { Dependent, Owned, OwnedScope, OwnedWorkload } from "./dependent.ts";
import type { OwnerGraph } from "./owner-graph.ts";

export interface OwnerContext {
  readonly clock: Clock;
  readonly pods: PodWatcher;
  /** Whom to call when the Pods of a dependent have changed, by its cache entry. */
  readonly podListeners: WeakMap<CacheEntry, () => void>;
  /** Is called when `owned` has been replaced. */
  readonly changed: () => void;
  /** Is called once it no longer listens to its graphs. */
  readonly stopped: () => void;
}

const LOADING: Owned = Object.freeze({ state: "loading", readAt: -Infinity, workloads: [], tasks: [] });

/** Follows the workloads and Pods that one custom resource owns, and the Pods of those workloads. */
export class OwnerFollower {
  readonly uid: string;
  owned = LOADING;

  readonly #context: OwnerContext;
  readonly #graphs: readonly OwnerGraph[];
  readonly #stopListening: readonly (() => void)[];
  readonly #timer: ResettableTimer;
  /** No inventory holds these entries. They let the `PodWatcher` treat a dependent like any other workload. */
  readonly #entries = new Map<string, CacheEntry>();
  #scope: OwnedScope;
  #wantedAfter = -Infinity;

  constructor(context: OwnerContext, uid: string, graphs: readonly OwnerGraph[], scope: OwnedScope) {
    this.uid = uid;
    this.#context = context;
    this.#graphs = graphs;
    this.#scope = scope;
    this.#timer = new ResettableTimer(() => this.#refresh(), context.clock, { yields: true });
    this.#stopListening = graphs.map((graph) => graph.listen(uid, this.#refreshSoon));
    this.#refreshSoon();
  }

  /** Takes a new scope, and makes sure that `owned` comes to reflect all that the server had stored at `time`. */
  update(scope: OwnedScope, time: number): void {
    if (scope.since !== this.#scope.since || String(scope.carried) !== String(this.#scope.carried)) {
      this.#scope = scope;
      // What is known may lack some of the new scope.
      this.owned = { ...this.owned, readAt: -Infinity };
      this.#refreshSoon();
    }
    if (time <= this.#wantedAfter) return;
    this.#wantedAfter = time;
    for (const graph of this.#graphs) graph.ensureReadAfter(time);
    for (const entry of this.#entries.values()) this.#context.pods.ensureReadAfter(entry, time);
  }

  stop(): void {
    this.#timer.cancel();
    for (const stop of this.#stopListening) stop();
    for (const entry of this.#entries.values()) this.#context.pods.drop(entry);
    this.#context.stopped();
  }

  readonly #refreshSoon = (): void => this.#timer.setNoLaterThan(this.#context.clock.now());

  #refresh(): void {
    const { since, carried } = this.#scope;
    const named = new Set(carried);
    const dependents = this.#graphs
      .flatMap((graph) => graph.dependentsOf(this.uid))
      .filter((dependent) => dependent.changedAt >= since || named.has(referenceKey(dependent)));
    const workloads = dependents.flatMap((each) => (each.status && this.#withPods(each, each.status)) ?? []);
    const followed = new Set(workloads.map(({ uid }) => uid));
    for (const [uid, entry] of this.#entries) {
      if (followed.has(uid)) continue;
      this.#context.pods.drop(entry);
      this.#entries.delete(uid);
    }

    const states = this.#graphs.map(({ state }) => state);
    // A kind that is found later, between an owner and its workloads, takes back nothing that is known.
    if (this.owned.state === "loading" && states.includes("loading")) return;
    this.owned = {
      state: states.every((state) => state === "forbidden") ? "forbidden" : "ready",
      readAt: Math.min(...this.#graphs.map(({ readAt }) => readAt)),
      workloads,
      tasks: dependents.filter(({ task }) => task),
    };
    this.#context.changed();
  }

  #withPods(dependent: Dependent, status: ObjectStatus): OwnedWorkload | undefined {
    const { pods, podListeners, clock } = this.#context;
    const entry = getOrCreate(this.#entries, dependent.uid, () => new CacheEntry(dependent.namespace, dependent.name));
    if (entry.last !== status) {
      podListeners.set(entry, this.#refreshSoon);
      pods.follow(entry, status);
      entry.set(status);
      // A workload that is Current may have Pods that are not up yet, so they are read in any case.
      if (!entry.pods || entry.pods.state === "loading") pods.ensureReadAfter(entry, clock.now());
    }
    return entry.pods && { ...dependent, status, pods: entry.pods };
  }
}
