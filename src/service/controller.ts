import { filter, mergeMap, Subject, Subscription, take, timer, type Observable } from "rxjs";
import { GROUPS } from "../configsync/names.ts";
import { Engine, type EngineOptions, type Transition } from "../engine/engine.ts";
import { SyncInformers, type SyncInformerOptions } from "../engine/sync-informers.ts";
import type { Inventory } from "../inventory/inventory.ts";
import type { RuleSet } from "../kstatus/rules/rule-set.ts";
import type { Api } from "../kube/api.ts";
import type { WatchHealth } from "../kube/cache/watch-health.ts";
import { WorkQueue } from "../kube/runtime/workqueue.ts";
import { Barrier } from "./barrier.ts";
import { ConditionController, type SentEvent } from "./condition-controller.ts";
import { GroupController, type GroupControllerOptions } from "./group-controller.ts";
import type { ReconcilerContext, ReconcileRecord } from "./reconciler.ts";
import { Schemas } from "./schemas.ts";

export interface ControllerOptions extends SyncInformerOptions, EngineOptions, GroupControllerOptions {
  readonly concurrency: number;
  readonly sidecar: boolean;
}

/**
 * For 5 s after a CRD changes, a watch that was open goes on pruning objects by the old schema, and no later event
 * makes up for it. So its kind is listed again at once, and again after this long in case the server learnt it late.
 */
const SECOND_RELIST_AFTER = 6500;

/** After a start, later work stops waiting once no condition, or no group, has been dealt with for this long. */
const PATIENCE = { conditions: 1000, groups: 3000 };

/** Keeps the status of every sync and group in a scope. It evaluates from `start` on, and writes only while it leads. */
export class Controller {
  readonly engine: Engine;
  readonly #context: ReconcilerContext;
  readonly #conditions: ConditionController;
  readonly #groups: GroupController;
  readonly #reconciles = new Subject<ReconcileRecord>();
  readonly #subscriptions = new Subscription();
  #leadership: AbortController | undefined;
  #started = false;

  constructor(api: Api, options: ControllerOptions) {
    const { log, concurrency, namespace } = options;
    const waiting = new Set<string>();
    const logIfIdle = (): void => {
      if (waiting.size === 0 && this.engine.upToDate) log.debug({}, "idle");
    };
    const informers = new SyncInformers(api, options);
    const resources = [...informers.syncs.values()].map(({ resource }) => resource);
    this.engine = new Engine(api, informers, options);
    this.#context = {
      api,
      log,
      waiting,
      // A controller for one namespace need not keep places free for others.
      queue: new WorkQueue(concurrency, logIfIdle, namespace ? concurrency : undefined),
      schemas: new Schemas(api, options.groupStatus === "never" ? resources : [...resources, GROUPS], log),
      leadershipSignal: () => this.#leadership?.signal,
      firstConditions: new Barrier(PATIENCE.conditions),
      firstGroups: new Barrier(PATIENCE.groups),
      reconciles: this.#reconciles,
    };
    this.#conditions = new ConditionController(this.engine, this.#context, options.sidecar);
    this.#groups = new GroupController(this.engine, this.#context, options, (session) =>
      this.#conditions.defersToSidecar(session),
    );
  }

  /** Each reconcile of a sync or a group, when it has ended. */
  get reconciles$(): Observable<ReconcileRecord> {
    return this.#reconciles;
  }

  /** The engine's transitions that this process wrote, so that each is counted and announced by one replica. */
  get ownTransitions$(): Observable<Transition> {
    return this.#conditions.ownTransitions$;
  }

  /** Each condition, just before its patch is sent. A subscriber delays the patch, so it must do next to nothing. */
  get sent$(): Observable<SentEvent> {
    return this.#conditions.sent$;
  }

  get queue(): Pick<WorkQueue, "depth" | "running"> {
    return this.#context.queue;
  }

  /** Whether the first lists have arrived: of syncs, of groups, and of every kind whose list has not failed. */
  get hasSynced(): boolean {
    return this.#started && ![...this.engine.inventories.objects.watches()].some(({ state }) => state === "starting");
  }

  inventories(): Inventory[] {
    return this.#groups.inventories();
  }

  watches(): WatchHealth[] {
    const schemas = this.#context.schemas.health();
    return [...this.engine.watches(), ...(schemas ? [schemas] : [])];
  }

  /** Resolves when syncs and groups have been listed. Rejects, unless `persistent`, if they cannot be. */
  async start(): Promise<void> {
    const { schemas } = this.#context;
    const { informers } = this.engine;
    await informers.start();
    await schemas.start();
    if (this.#subscriptions.closed) return;
    const relists$ = schemas.changes$.pipe(
      mergeMap((resource) =>
        timer(0, SECOND_RELIST_AFTER).pipe(
          take(2),
          mergeMap(() => [...informers.all(), ...informers.groups.main.shardInformers()]),
          filter((informer) => informer.resource === resource),
        ),
      ),
    );
    this.#subscriptions.add(relists$.subscribe((informer) => informer.start()));
    await this.engine.start();
    this.#started = true;
  }

  /**
   * Conditions go first, since pipelines wait for them, and the API server is what limits a start. Groups follow, and
   * then whatever waits for `firstConditions` or `firstStatuses`.
   */
  startWriting(): void {
    const { firstConditions, firstGroups } = this.#context;
    const leadership = (this.#leadership ??= new AbortController());
    firstConditions.close();
    firstGroups.close();
    void firstConditions.opened?.then(() => leadership === this.#leadership && this.#groups.takeOver());
    this.#conditions.takeOver();
  }

  /** Resolves when the conditions that were due at the start have been written. Undefined once they have been. */
  get firstConditions(): Promise<void> | undefined {
    return this.#context.firstConditions.opened;
  }

  /** The same, for the conditions and the groups. */
  get firstStatuses(): Promise<void> | undefined {
    return this.#context.firstGroups.opened;
  }

  /** No write starts after this call. Those in flight are cancelled with `abort`, and otherwise awaited. */
  async stopWriting(abort = false): Promise<void> {
    if (abort) this.#leadership?.abort();
    this.#resign();
    await this.#context.queue.drain();
  }

  setRules(rules: RuleSet): void {
    this.engine.inventories.objects.setRules(rules);
  }

  /** Ends every watch and timer. Call `stopWriting` first to let the writes in flight finish. */
  stop(): void {
    this.#leadership?.abort();
    this.#resign();
    this.#subscriptions.unsubscribe();
    this.#conditions.stop();
    this.#groups.stop();
    this.engine.stop();
    this.#context.schemas.stop();
    this.#reconciles.complete();
  }

  #resign(): void {
    this.#leadership = undefined;
    this.#context.firstConditions.open();
    this.#context.firstGroups.open();
  }
}
