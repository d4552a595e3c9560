import { map, mergeMap, Subject, Subscription, take, timer, type Observable } from "rxjs";
import type { Group } from "../inventory/group.ts";
import type { GroupView, ViewListener } from "../inventory/group-view.ts";
import { GROUPS } from "../inventory/names.ts";
import type { RuleSet } from "../kstatus/rules/rule-set.ts";
import type { Api } from "../kube/api.ts";
import type { Mirror, Named } from "../kube/mirror.ts";
import { keyOf } from "../kube/resource.ts";
import type { Sight } from "../kube/sight.ts";
import { GroupWriter, type GroupStatusMode } from "../resourcegroup/writer.ts";
import type { Sync } from "../stabilizing/sync.ts";
import type { Timing } from "../stabilizing/timing.ts";
import { SyncTracker } from "../stabilizing/tracker.ts";
import { ConditionWriter } from "../stabilizing/writer.ts";
import type { JsonObject } from "../util/json.ts";
import { TimeSlices } from "../util/time-slices.ts";
import type { Activity } from "./activity.ts";
import { Engine, type EngineOptions } from "./engine.ts";
import { KeyedQueue } from "./keyed-queue.ts";
import { Registry, type RegistryOptions } from "./registry.ts";
import { Schemas } from "./schemas.ts";
import { StatusJob, type JobContext } from "./status-job.ts";

export interface ControllerOptions extends RegistryOptions, EngineOptions {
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
  readonly writer: ConditionWriter;
  readonly job: StatusJob<Sync>;
}

interface GroupEntry {
  readonly view: GroupView;
  readonly listener: ViewListener;
  readonly job: StatusJob<Group>;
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
  readonly #registry: Registry;
  readonly #engine: Engine;
  readonly #context: JobContext;
  readonly #activity = new Subject<Activity>();
  readonly #subscriptions = new Subscription();
  readonly #syncs = new Map<string, SyncEntry>();
  readonly #groups = new Map<string, GroupEntry>();
  /** The groups whose sync a sidecar keeps. */
  readonly #deferred = new Set<string>();
  #permit: AbortController | undefined;
  #started = false;

  constructor(api: Api, options: ControllerOptions) {
    const { log } = options;
    const waiting = new Set<string>();
    this.#options = options;
    this.#registry = new Registry(api, options);
    this.#engine = new Engine(api, this.#registry, options);
    const resources = [...this.#registry.syncs.values()].map(({ resource }) => resource);
    this.#context = {
      api,
      log,
      waiting,
      queue: new KeyedQueue(options.concurrency, () => waiting.size === 0 && log.debug({}, "idle")),
      schemas: new Schemas(api, options.groupStatus === "never" ? resources : [...resources, GROUPS], log),
      writePermit: () => this.#permit?.signal,
      report: (activity) => this.#activity.next(activity),
    };
  }

  get activity(): Observable<Activity> {
    return this.#activity;
  }

  get queue(): Pick<KeyedQueue, "depth" | "running"> {
    return this.#context.queue;
  }

  /** Whether the first lists are in: of syncs, of groups, and of every kind that has not failed to give one. */
  get listed(): boolean {
    return this.#started && ![...this.#engine.objects.sights()].some(({ state }) => state === "starting");
  }

  *trackers(): Generator<SyncTracker> {
    for (const { tracker } of this.#syncs.values()) yield tracker;
  }

  /** The groups in this controller's scope, whether or not it writes their status. */
  *views(): Generator<GroupView> {
    for (const { view } of this.#groups.values()) yield view;
  }

  sights(): Sight[] {
    const schemas = this.#context.schemas.sight();
    return [...this.#registry.sights(), ...(schemas ? [schemas] : []), ...this.#engine.objects.sights()];
  }

  /** Resolves when syncs and groups have been listed. Rejects, unless `persistent`, if they cannot be. */
  async start(): Promise<void> {
    const { schemas } = this.#context;
    await this.#registry.start();
    await schemas.start();
    if (this.#subscriptions.closed) return;
    for (const mirror of this.#registry.syncs.values()) {
      this.#subscriptions.add(mirror.changes.subscribe((named) => this.#syncChanged(mirror, named)));
      this.#subscriptions.add(mirror.health.subscribe((failure) => failure ?? this.#wakeSyncs()));
    }
    const groups = this.#registry.groups.main;
    this.#subscriptions.add(groups.changes.subscribe((named) => this.#groupChanged(named)));
    const relists = schemas.changes.pipe(
      mergeMap((resource) =>
        timer(0, OLD_SCHEMA_LINGERS).pipe(
          take(2),
          map(() => resource),
        ),
      ),
    );
    const mirrors = [groups, ...this.#registry.syncs.values()];
    this.#subscriptions.add(
      relists.subscribe((changed) => mirrors.find(({ resource }) => resource === changed)?.start()),
    );
    await this.#engine.objects.gather(() => this.#openAll());
    this.#started = true;
  }

  startWriting(): void {
    this.#permit ??= new AbortController();
    for (const { writer } of this.#syncs.values()) writer.forget();
    this.#wakeAll();
  }

  /** No write starts after this call. Those in flight are given up with `abort`, and otherwise awaited. */
  async stopWriting(abort = false): Promise<void> {
    if (abort) this.#permit?.abort();
    this.#permit = undefined;
    await this.#context.queue.drain();
  }

  setRules(rules: RuleSet): void {
    this.#engine.objects.setRules(rules);
  }

  /** Ends every watch and timer. Call `stopWriting` first to let the writes in flight finish. */
  stop(): void {
    this.#permit?.abort();
    this.#permit = undefined;
    this.#subscriptions.unsubscribe();
    for (const key of this.#syncs.keys()) this.#closeSync(key);
    for (const key of this.#groups.keys()) this.#closeGroup(key);
    this.#registry.stop();
    this.#context.schemas.stop();
    this.#activity.complete();
  }

  /** Opens the syncs and groups of the first lists, in slices, since each of their objects needs a slot. */
  async #openAll(): Promise<void> {
    const slices = new TimeSlices();
    const openEach = async (all: Iterable<Named>, open: (named: Named) => void): Promise<void> => {
      for (const named of [...all]) {
        while (slices.spent()) await slices.next;
        if (!this.#subscriptions.closed) open(named);
      }
    };
    for (const mirror of this.#registry.syncs.values()) {
      await openEach(mirror.values(), (named) => this.#syncChanged(mirror, named));
    }
    await openEach(this.#registry.groups.main.values(), (named) => this.#groupChanged(named));
  }

  #wakeSyncs(): void {
    for (const { job } of this.#syncs.values()) job.wake();
  }

  #wakeAll(): void {
    this.#wakeSyncs();
    for (const { job } of this.#groups.values()) job.wake();
  }

  #syncChanged(mirror: Mirror<Sync>, { namespace, name }: Named): void {
    const named = { namespace, name };
    const key = `${mirror.resource.kind}/${keyOf(named)}`;
    const sync = mirror.get(named);
    const entry = this.#syncs.get(key);
    if (entry && entry.uid !== sync?.uid) this.#closeSync(key);
    if (sync && !this.#syncs.has(key)) this.#syncs.set(key, this.#openSync(mirror, named, sync.uid));
    const current = this.#syncs.get(key);
    // A standby learns what stands from the leader's writes, which are no edits.
    if (!this.#permit) current?.writer.forget();
    current?.job.wake();
    // A sync decides whether its group falls to this shard, and whether a sidecar keeps it.
    const deferring = sync !== undefined && current?.writer.defersTo(sync) === true;
    if (current !== entry || deferring !== this.#deferred.has(keyOf(named))) {
      if (deferring) this.#deferred.add(keyOf(named));
      else this.#deferred.delete(keyOf(named));
      this.#groupChanged(named);
      this.#groups.get(keyOf(named))?.job.wake(GROUP_DELAY);
    }
  }

  #openSync(mirror: Mirror<Sync>, named: Named, uid: string): SyncEntry {
    const { log, sidecar } = this.#options;
    const tracker = new SyncTracker(this.#engine.retain(named), mirror, this.#options, () => job.wake());
    const writer = new ConditionWriter(tracker, sidecar, log, Date.now());
    const written = (before: Sync, after: Sync): void => {
      const { reason, commit } = after.stabilizing ?? {};
      const changed = reason !== before.stabilizing?.reason || commit !== before.stabilizing?.commit;
      if (changed) log.info({ kind: after.kind, ...named, reason, commit }, "condition changed");
      this.#activity.next({ type: "published", before, after });
    };
    const job = new StatusJob(this.#context, { named, mirror, writer, written, priority: 1 });
    return { uid, tracker, writer, job };
  }

  #closeSync(key: string): void {
    const entry = this.#syncs.get(key);
    if (!entry) return;
    this.#syncs.delete(key);
    entry.job.close();
    entry.tracker.close();
    this.#engine.release(entry.tracker.view);
  }

  #groupChanged({ namespace, name }: Named): void {
    const named = { namespace, name };
    const group = this.#registry.groups.main.get(named);
    if (!group || !this.#isOurs(group)) this.#closeGroup(keyOf(named));
    else if (!this.#groups.has(keyOf(named))) this.#groups.set(keyOf(named), this.#openGroup(named));
  }

  #isOurs(group: Group): boolean {
    const { selectsLabels, groupStatus } = this.#options;
    if ([...this.#registry.syncs.values()].some((mirror) => mirror.get(group))) return true;
    if (groupStatus === "never") return false;
    // A managed group's sync is another shard's.
    return !selectsLabels || (!group.managed && selectsLabels(group.labels));
  }

  #openGroup(named: Named): GroupEntry {
    const view = this.#engine.retain(named);
    const writer = new GroupWriter(view, this.#options.groupStatus);
    const enabled = (): boolean => this.#permit !== undefined && !this.#deferred.has(keyOf(named));
    const job = new StatusJob(this.#context, {
      named,
      mirror: this.#registry.groups.main,
      writer,
      enabled,
      priority: 0,
    });
    const listener: ViewListener = {
      groupUpdated: () => job.wake(GROUP_DELAY),
      memberUpdated: (_, changed) => (changed || writer.awaitsReads) && job.wake(GROUP_DELAY),
    };
    view.listeners.add(listener);
    job.wake(GROUP_DELAY);
    return { view, listener, job };
  }

  #closeGroup(key: string): void {
    const entry = this.#groups.get(key);
    if (!entry) return;
    this.#groups.delete(key);
    entry.job.close();
    entry.view.listeners.delete(entry.listener);
    this.#engine.release(entry.view);
  }
}
