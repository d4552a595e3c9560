import { filter, merge, mergeMap, Subject, Subscription, tap, type Observable } from "rxjs";
import { Inventories, type InventoriesOptions, type InventoryChange } from "../inventory/inventories.ts";
import type { Inventory } from "../inventory/inventory.ts";
import type { Api } from "../kube/api.ts";
import type { WatchHealth } from "../kube/cache/watch-health.ts";
import type { NamespacedName } from "../kube/resource.ts";
import { isSameCondition } from "../stabilizing/condition.ts";
import type { SyncStatus } from "../stabilizing/status.ts";
import type { Clock } from "../util/clock.ts";
import { coalesce } from "../util/streams.ts";
import { TimeSlices } from "../util/time-slices.ts";
import { SyncEvaluator, type Evaluation, type EvaluatorOptions, type PreviousCondition } from "./sync-evaluator.ts";
import type { SyncInformers } from "./sync-informers.ts";
import { SyncSessions, type SyncChange, type SyncSession, type SyncUpdate } from "./sync-session.ts";

export interface EngineOptions extends InventoriesOptions, Omit<EvaluatorOptions, "statusOptions" | "clock"> {
  /** Whether a ResourceGroup that has no sync, such as kpt's, is treated as a sync. @default false */
  readonly loneGroups?: boolean;
  /** Changes within this many ms are evaluated together. @default 0, which is one turn of the event loop */
  readonly batchDelay?: number;
}

export interface StatusEvent {
  readonly session: SyncSession;
  /** Undefined while a read that could change it has yet to return. The earlier status no longer holds then. */
  readonly status: SyncStatus | undefined;
}

/** The Stabilizing condition of `after` differs from that of `before`, the version that the informer held until now. */
export type Transition = SyncUpdate;

/** Turns the watches of one cluster into a status for each sync. It never writes. */
export class Engine {
  /** The API server's time, which every status is evaluated in. */
  readonly clock: Clock;
  readonly informers: SyncInformers;
  readonly inventories: Inventories;
  /** Each change of a sync or of its ResourceGroup, as it arrives. `start` emits one for each that exists. */
  readonly syncChanges$: Observable<SyncChange>;
  /** The status of each sync that is being evaluated, after each change that could alter it. */
  readonly statuses$: Observable<StatusEvent>;
  /** Each change of a stored condition, whoever wrote it. It comes from the informer, so it needs no reply to a write. */
  readonly transitions$: Observable<Transition>;

  readonly #options: EngineOptions;
  readonly #sessions: SyncSessions;
  readonly #evaluators = new Map<SyncSession, SyncEvaluator>();
  readonly #syncChanges = new Subject<SyncChange>();
  /** The sessions whose status is to be evaluated if it is out of date, and then emitted. */
  readonly #due = new Subject<SyncSession>();
  /** Those of them that have not been emitted yet. */
  readonly #pending = new Set<SyncSession>();
  readonly #subscriptions = new Subscription();

  constructor(api: Api, informers: SyncInformers, options: EngineOptions) {
    this.clock = api.clock;
    this.informers = informers;
    this.inventories = new Inventories(api, informers.groups, options);
    this.#options = options;
    this.#sessions = new SyncSessions(informers, options.loneGroups ?? false);

    const statuses = new Subject<StatusEvent>();
    const changedByInventory$ = this.inventories.changes$.pipe(mergeMap((change) => this.#applyToCounts(change)));
    const statuses$ = merge(this.#due, changedByInventory$).pipe(
      tap((session) => this.#pending.add(session)),
      coalesce(options.batchDelay ?? 0, ({ reference }) => reference.namespace),
      tap((session) => this.#pending.delete(session)),
      mergeMap((session) => this.#statusEventOf(session)),
    );
    this.#subscriptions.add(statuses$.subscribe(statuses));
    this.statuses$ = statuses.asObservable();
    this.syncChanges$ = this.#syncChanges.asObservable();
    this.transitions$ = this.syncChanges$.pipe(
      mergeMap(({ updated }) => updated),
      filter(({ before, after }) => !isSameCondition(before.stabilizing, after.stabilizing)),
    );
  }

  /** Follows the syncs and groups. The informers must have listed them, and subscribers must be there already. */
  async start(): Promise<void> {
    if (this.#subscriptions.closed) return;
    const all = this.informers.all();
    // The health of a sync's own watch is part of every snapshot.
    const health$ = merge(...Array.from(this.informers.syncs.values(), ({ health$ }) => health$));
    this.#subscriptions.add(health$.subscribe(() => this.sessions().forEach((session) => this.#invalidate(session))));
    this.#subscriptions.add(this.informers.changes$.subscribe((named) => this.#update(named)));

    // Each object of each inventory gets a cache entry here, which is too much work for one turn of the event loop.
    const slices = new TimeSlices();
    await this.inventories.objects.gather(async () => {
      for (const named of all.flatMap((informer) => [...informer.values()])) {
        while (slices.spent()) await slices.next;
        if (!this.#subscriptions.closed) this.#update(named);
      }
      await this.inventories.caughtUp();
    });
  }

  /** Stops every watch and timer, except those of inventories that a consumer has retained itself. */
  stop(): void {
    this.#subscriptions.unsubscribe();
    for (const session of this.#evaluators.keys()) this.stopEvaluating(session);
    this.informers.stop();
    this.#syncChanges.complete();
  }

  /** False while some change has arrived and has not been evaluated yet. */
  get upToDate(): boolean {
    return this.#pending.size === 0;
  }

  sessions(): SyncSession[] {
    return this.#sessions.all();
  }

  sessionsWithKey(key: string): readonly SyncSession[] {
    return this.#sessions.withKey(key);
  }

  *watches(): Generator<WatchHealth> {
    yield* this.informers.watches();
    yield* this.inventories.objects.watches();
  }

  /**
   * Watches a sync's objects, and emits its status on `statuses$`, until `stopEvaluating` or until the sync is deleted.
   * This is left to the consumer, since one that only shows a published condition needs no object to be watched.
   */
  startEvaluating(session: SyncSession, previous: PreviousCondition): Pick<SyncEvaluator, "summary"> {
    const inventory = this.inventories.retain(session.reference);
    const requeue = (): void => this.#invalidate(session);
    const evaluator = new SyncEvaluator(
      session,
      inventory,
      this.inventories.objects.discovery,
      previous,
      { ...this.#options, clock: this.clock },
      requeue,
    );
    this.stopEvaluating(session);
    this.#evaluators.set(session, evaluator);
    this.#due.next(session);
    return evaluator;
  }

  stopEvaluating(session: SyncSession): void {
    const evaluator = this.#evaluators.get(session);
    if (!evaluator) return;
    this.#evaluators.delete(session);
    evaluator.close();
    this.inventories.release(evaluator.inventory);
  }

  /** Undefined for a sync that is not being evaluated. */
  inventoryOf(session: SyncSession): Inventory | undefined {
    return this.#evaluators.get(session)?.inventory;
  }

  /** How many objects of a sync have inherited a failure, and have neither recovered nor used up their chance. */
  inheritedFailuresOf(session: SyncSession): number {
    return this.#evaluators.get(session)?.health.inherited ?? 0;
  }

  /**
   * The status as of now. Something may have changed since `statuses$` last emitted, so whoever acts on a status calls
   * this first. If it has to evaluate, `statuses$` emits afterwards, as it would have anyway.
   */
  currentEvaluation(session: SyncSession, now: number): Evaluation {
    const evaluator = this.#evaluators.get(session);
    if (!evaluator || !this.#catchUp(session, evaluator)) return { status: undefined, requeueAt: Infinity };
    const cached = evaluator.cached(now);
    if (cached) return cached;
    this.#due.next(session);
    return evaluator.evaluate(now);
  }

  #update(named: NamespacedName): void {
    const change = this.#sessions.update(named);
    for (const session of change.open) this.#invalidate(session);
    this.#syncChanges.next(change);
    // This comes last, so that a sync that was created again takes over the watches of the old one.
    for (const session of change.closed) this.stopEvaluating(session);
  }

  #invalidate(session: SyncSession): void {
    this.#evaluators.get(session)?.invalidate();
    this.#due.next(session);
  }

  /** Applies a change to the counts of the syncs that own the inventory, and gives those whose status it could alter. */
  #applyToCounts(change: InventoryChange): SyncSession[] {
    const now = this.clock.now();
    return this.#sessions.withKey(change.key).filter((session) => this.#evaluators.get(session)?.apply(change, now));
  }

  /** Brings a sync's inventory up to date. False if its evaluation is to wait for a later turn, which is then due. */
  #catchUp(session: SyncSession, { inventory }: SyncEvaluator): boolean {
    if (this.inventories.catchUp(inventory) === "decide") return true;
    this.#due.next(session);
    return false;
  }

  /** No event if the sync is no longer being evaluated, or is due again. */
  #statusEventOf(session: SyncSession): StatusEvent[] {
    const evaluator = this.#evaluators.get(session);
    if (!evaluator) return [];
    if (!this.#catchUp(session, evaluator)) return [];
    const now = this.clock.now();
    return [{ session, status: (evaluator.cached(now) ?? evaluator.evaluate(now)).status }];
  }
}
