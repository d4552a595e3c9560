import { map, mergeMap, Subject, Subscription, take, timer, type Observable } from "rxjs";
import type { Group } from "../configsync/group.ts";
import type { Inventory, ViewListener } from "../inventory/inventory.ts";
import { GROUPS } from "../configsync/names.ts";
import type { RuleSet } from "../kstatus/rules/rule-set.ts";
import type { Api } from "../kube/api.ts";
import type { Informer, NamespacedName } from "../kube/cache/informer.ts";
import { keyOf } from "../kube/resource.ts";
import type { WatchHealth } from "../kube/cache/watch-health.ts";
import { GroupWritePolicy, type GroupStatusMode } from "../resourcegroup/write-policy.ts";
import type { Sync } from "../stabilizing/sync.ts";
import type { Timing } from "../stabilizing/timing.ts";
import { SyncTracker } from "../stabilizing/tracker.ts";
import { ConditionWritePolicy } from "../stabilizing/write-policy.ts";
import type { JsonObject } from "../util/json.ts";
import { TimeSlices } from "../util/time-slices.ts";
import type { Activity } from "./activity.ts";
import { Engine, type EngineOptions } from "../engine/engine.ts";
import { WorkQueue } from "../kube/runtime/workqueue.ts";
import { SyncInformers, type SyncInformerOptions } from "../engine/sync-informers.ts";
import { Schemas } from "./schemas.ts";
import { StatusReconciler, type ReconcilerContext } from "./reconciler.ts";

export interface ControllerOptions extends SyncInformerOptions, EngineOptions {
  readonly concurrency: number;
  readonly groupStatus: GroupStatusMode;
  readonly timing: Timing;
  readonly sidecar: boolean;
  /** With `selector`: whether a group that no reconciler manages falls to this shard, by its own labels. */
  readonly selectsLabels?: (labels: Readonly<JsonObject>) => boolean;
}

interface SyncEntry {
  readonly uid: string;
  readonly tracker: SyncTracker;
  readonly policy: ConditionWritePolicy;
  readonly reconciler: StatusReconciler<Sync>;
}

interface GroupEntry {
  readonly inventory: Inventory;
  readonly listener: ViewListener;
  readonly reconciler: StatusReconciler<Group>;
}

/** A group's pass starts this much later than its sync's, so that the small, urgent write never waits for the large. */
const GROUP_DELAY = 25;
/**
 * For 5 s after a CRD changes, a watch that was open goes on pruning objects by the old schema, and no later event
 * makes up for it. So its kind is listed again at once, and once more in case the server was slower to learn than we.
 */
const OLD_SCHEMA_LINGERS = 6500;

/** Keeps the status of every sync and group in a scope. It watches and decides from `start`, and writes only when let. */
export class Controller {
  readonly #options: ControllerOptions;
  readonly #informers: SyncInformers;
  readonly #engine: Engine;
  readonly #context: ReconcilerContext;
  readonly #activity = new Subject<Activity>();
  readonly #subscriptions = new Subscription();
  readonly #syncs = new Map<string, SyncEntry>();
  readonly #groups = new Map<string, GroupEntry>();
  /** The groups whose sync a sidecar keeps. */
  readonly #deferred = new Set<string>();
  #leadership: AbortController | undefined;
  #started = false;

  constructor(api: Api, options: ControllerOptions) {
    const { log } = options;
    const waiting = new Set<string>();
    this.#options = options;
    this.#informers = new SyncInformers(api, options);
    this.#engine = new Engine(api, this.#informers, options);
    const resources = [...this.#informers.syncs.values()].map(({ resource }) => resource);
    this.#context = {
      api,
      log,
      waiting,
      queue: new WorkQueue(options.concurrency, () => waiting.size === 0 && log.debug({}, "idle")),
      schemas: new Schemas(api, options.groupStatus === "never" ? resources : [...resources, GROUPS], log),
      leadershipSignal: () => this.#leadership?.signal,
      report: (activity) => this.#activity.next(activity),
    };
  }

  get activity(): Observable<Activity> {
    return this.#activity;
  }

  get queue(): Pick<WorkQueue, "depth" | "running"> {
    return this.#context.queue;
  }

  /** Whether the first lists are in: of syncs, of groups, and of every kind that has not failed to give one. */
  get listed(): boolean {
    return this.#started && ![...this.#engine.objects.watches()].some(({ state }) => state === "starting");
  }

  *trackers(): Generator<SyncTracker> {
    for (const { tracker } of this.#syncs.values()) yield tracker;
  }

  /** The groups in this controller's scope, whether or not it writes their status. */
  *inventories(): Generator<Inventory> {
    for (const { inventory } of this.#groups.values()) yield inventory;
  }

  watches(): WatchHealth[] {
    const schemas = this.#context.schemas.health();
    return [...this.#informers.watches(), ...(schemas ? [schemas] : []), ...this.#engine.objects.watches()];
  }

  /** Resolves when syncs and groups have been listed. Rejects, unless `persistent`, if they cannot be. */
  async start(): Promise<void> {
    const { schemas } = this.#context;
    await this.#informers.start();
    await schemas.start();
    if (this.#subscriptions.closed) return;
    for (const informer of this.#informers.syncs.values()) {
      this.#subscriptions.add(informer.changes$.subscribe((named) => this.#syncChanged(informer, named)));
      this.#subscriptions.add(informer.health$.subscribe((failure) => failure ?? this.#wakeSyncs()));
    }
    const groups = this.#informers.groups.main;
    this.#subscriptions.add(groups.changes$.subscribe((named) => this.#groupChanged(named)));
    const relists = schemas.changes$.pipe(
      mergeMap((resource) =>
        timer(0, OLD_SCHEMA_LINGERS).pipe(
          take(2),
          map(() => resource),
        ),
      ),
    );
    const informers = [groups, ...this.#informers.syncs.values()];
    this.#subscriptions.add(
      relists.subscribe((changed) => informers.find(({ resource }) => resource === changed)?.start()),
    );
    await this.#engine.objects.gather(() => this.#openAll());
    this.#started = true;
  }

  startWriting(): void {
    this.#leadership ??= new AbortController();
    for (const { policy } of this.#syncs.values()) policy.trustStored();
    this.#wakeAll();
  }

  /** No write starts after this call. Those in flight are given up with `abort`, and otherwise awaited. */
  async stopWriting(abort = false): Promise<void> {
    if (abort) this.#leadership?.abort();
    this.#leadership = undefined;
    await this.#context.queue.drain();
  }

  setRules(rules: RuleSet): void {
    this.#engine.objects.setRules(rules);
  }

  /** Ends every watch and timer. Call `stopWriting` first to let the writes in flight finish. */
  stop(): void {
    this.#leadership?.abort();
    this.#leadership = undefined;
    this.#subscriptions.unsubscribe();
    for (const key of this.#syncs.keys()) this.#closeSync(key);
    for (const key of this.#groups.keys()) this.#closeGroup(key);
    this.#informers.stop();
    this.#context.schemas.stop();
    this.#activity.complete();
  }

  /** Opens the syncs and groups of the first lists, in slices, since each of their objects needs a slot. */
  async #openAll(): Promise<void> {
    const slices = new TimeSlices();
    const openEach = async (all: Iterable<NamespacedName>, open: (named: NamespacedName) => void): Promise<void> => {
      for (const named of [...all]) {
        while (slices.spent()) await slices.next;
        if (!this.#subscriptions.closed) open(named);
      }
    };
    for (const informer of this.#informers.syncs.values()) {
      await openEach(informer.values(), (named) => this.#syncChanged(informer, named));
    }
    await openEach(this.#informers.groups.main.values(), (named) => this.#groupChanged(named));
  }

  #wakeSyncs(): void {
    for (const { reconciler } of this.#syncs.values()) reconciler.enqueue();
  }

  #wakeAll(): void {
    this.#wakeSyncs();
    for (const { reconciler } of this.#groups.values()) reconciler.enqueue();
  }

  #syncChanged(informer: Informer<Sync>, { namespace, name }: NamespacedName): void {
    const named = { namespace, name };
    const key = `${informer.resource.kind}/${keyOf(named)}`;
    const sync = informer.get(named);
    const entry = this.#syncs.get(key);
    if (entry && entry.uid !== sync?.uid) this.#closeSync(key);
    if (sync && !this.#syncs.has(key)) this.#syncs.set(key, this.#openSync(informer, named, sync.uid));
    const current = this.#syncs.get(key);
    // A standby learns what stands from the leader's writes, which are no edits.
    if (!this.#leadership) current?.policy.trustStored();
    current?.reconciler.enqueue();
    // A sync decides whether its group falls to this shard, and whether a sidecar keeps it.
    const deferring = sync !== undefined && current?.policy.defersTo(sync) === true;
    if (current !== entry || deferring !== this.#deferred.has(keyOf(named))) {
      if (deferring) this.#deferred.add(keyOf(named));
      else this.#deferred.delete(keyOf(named));
      this.#groupChanged(named);
      this.#groups.get(keyOf(named))?.reconciler.enqueue(GROUP_DELAY);
    }
  }

  #openSync(informer: Informer<Sync>, named: NamespacedName, uid: string): SyncEntry {
    const { log, sidecar } = this.#options;
    const tracker = new SyncTracker(this.#engine.retain(named), informer, this.#options, () => reconciler.enqueue());
    const policy = new ConditionWritePolicy(tracker, sidecar, log, Date.now());
    const written = (before: Sync, after: Sync): void => {
      const { reason, commit } = after.stabilizing ?? {};
      const changed = reason !== before.stabilizing?.reason || commit !== before.stabilizing?.commit;
      if (changed) log.info({ kind: after.kind, ...named, reason, commit }, "condition changed");
      this.#activity.next({ type: "published", before, after });
    };
    const reconciler = new StatusReconciler(this.#context, { named, informer, policy, written, priority: 1 });
    return { uid, tracker, policy, reconciler };
  }

  #closeSync(key: string): void {
    const entry = this.#syncs.get(key);
    if (!entry) return;
    this.#syncs.delete(key);
    entry.reconciler.close();
    entry.tracker.close();
    this.#engine.release(entry.tracker.inventory);
  }

  #groupChanged({ namespace, name }: NamespacedName): void {
    const named = { namespace, name };
    const group = this.#informers.groups.main.get(named);
    if (!group || !this.#isOurs(group)) this.#closeGroup(keyOf(named));
    else if (!this.#groups.has(keyOf(named))) this.#groups.set(keyOf(named), this.#openGroup(named));
  }

  #isOurs(group: Group): boolean {
    const { selectsLabels, groupStatus } = this.#options;
    if ([...this.#informers.syncs.values()].some((informer) => informer.get(group))) return true;
    if (groupStatus === "never") return false;
    // A managed group's sync is another shard's.
    return !selectsLabels || (!group.managed && selectsLabels(group.labels));
  }

  #openGroup(named: NamespacedName): GroupEntry {
    const inventory = this.#engine.retain(named);
    const policy = new GroupWritePolicy(inventory, this.#options.groupStatus);
    const enabled = (): boolean => this.#leadership !== undefined && !this.#deferred.has(keyOf(named));
    const reconciler = new StatusReconciler(this.#context, {
      named,
      informer: this.#informers.groups.main,
      policy,
      enabled,
      priority: 0,
    });
    const listener: ViewListener = {
      groupUpdated: () => reconciler.enqueue(GROUP_DELAY),
      memberUpdated: (_, changed) => (changed || policy.awaitsReads) && reconciler.enqueue(GROUP_DELAY),
    };
    inventory.listeners.add(listener);
    reconciler.enqueue(GROUP_DELAY);
    return { inventory, listener, reconciler };
  }

  #closeGroup(key: string): void {
    const entry = this.#groups.get(key);
    if (!entry) return;
    this.#groups.delete(key);
    entry.reconciler.close();
    entry.inventory.listeners.delete(entry.listener);
    this.#engine.release(entry.inventory);
  }
}
