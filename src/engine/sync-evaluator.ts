import type { InventoryChange } from "../inventory/inventories.ts";
import type { Inventory } from "../inventory/inventory.ts";
import type { Member } from "../inventory/snapshot.ts";
import type { StatusOptions } from "../inventory/status-watcher/status-watcher.ts";
import { nextSeq } from "../kube/cache/sequence.ts";
import type { Discovery } from "../kube/discovery.ts";
import { isAbout, type Stabilizing } from "../stabilizing/condition.ts";
import { evaluate, type EvaluateResult } from "../stabilizing/evaluate.ts";
import type { HealthContext } from "../stabilizing/health/context.ts";
import { healthContextOf } from "../stabilizing/health/rollout-context.ts";
import { RolloutHealth, type HealthView } from "../stabilizing/health/rollout-health.ts";
import { storedFailuresOf, type StoredFailures } from "../stabilizing/health/stored-failures.ts";
import {
  advance,
  initialState,
  withGroupChange,
  type Advanced,
  type RolloutState,
} from "../stabilizing/rollout-state.ts";
import { RolloutSummary, type Selector, type SummaryView } from "../stabilizing/rollout-summary.ts";
import type { ShouldPause } from "../stabilizing/pass.ts";
import type { SyncSnapshot } from "../stabilizing/snapshot.ts";
import { unevaluated } from "../stabilizing/status.ts";
import type { Timing } from "../stabilizing/timing.ts";
import { monotonicNow, type Clock } from "../util/clock.ts";
import { messageOf } from "../util/errors.ts";
import type { Log } from "../util/log.ts";
import { ResettableTimer } from "../util/timers.ts";
import { KindLookups } from "./kind-lookups.ts";
import type { SyncSession } from "./sync-session.ts";

export interface EvaluatorOptions {
  readonly clock: Clock;
  readonly log: Log;
  readonly timing: Timing;
  /** Set if only part of each inventory counts. */
  readonly select?: Selector;
  readonly statusOptions: Pick<StatusOptions, "kstatusOnly">;
  /** Whether timestamps may show that a clock has run out, for a caller that will not stay to watch it. */
  readonly backdate?: boolean;
}

/** The result of the latest evaluation. */
export type Evaluation = Pick<EvaluateResult, "status" | "requeueAt">;

/** Gives the condition that an earlier evaluation led to, wherever the consumer keeps it. */
export type PreviousCondition = () => Stabilizing | undefined;

interface Failure {
  readonly message: string;
  readonly retryAt: number;
}

const RETRY_AFTER = 10_000;
/** How long one turn of the event loop may spend on counting a large inventory again, in milliseconds. */
const LONGEST_COUNT = 8;

/**
 * The I/O around `evaluate` for one sync: it keeps the state and the counts, makes the reads and sets the timer.
 * If any of that throws, this sync is Unobservable until it works again, and no other sync is affected.
 */
export class SyncEvaluator {
  readonly inventory: Inventory;
  readonly #session: SyncSession;
  readonly #previous: PreviousCondition;
  readonly #options: EvaluatorOptions;
  #summary = new RolloutSummary();
  #health: RolloutHealth;
  readonly #kindLookups: KindLookups;
  readonly #timer: ResettableTimer;
  readonly #requeue: () => void;
  #healthContext: HealthContext | undefined;
  /** The condition that was stored when we started, until the inventory is there to read it with. */
  #stored: Stabilizing | undefined;
  #storedFailures: StoredFailures | undefined;
  #state: RolloutState;
  /** Undefined once something that it depends on has changed. */
  #latest: Evaluation | undefined;
  /** Set after something threw, until everything has been counted again. */
  #failure: Failure | undefined;

  /** `requeue` is called when an evaluation is to be repeated: at the time that it asked for, or because it paused. */
  constructor(
    session: SyncSession,
    inventory: Inventory,
    discovery: Discovery,
    previous: PreviousCondition,
    options: EvaluatorOptions,
    requeue: () => void,
  ) {
    this.inventory = inventory;
    this.#session = session;
    this.#previous = previous;
    this.#options = options;
    this.#health = new RolloutHealth(inventory, nextSeq);
    this.#kindLookups = new KindLookups(discovery, requeue);
    this.#requeue = requeue;
    this.#timer = new ResettableTimer(requeue, options.clock);
    this.#stored = session.sync?.stabilizing;
    this.#state = initialState(session.sync?.stabilizing);
  }

  get summary(): SummaryView {
    return this.#summary;
  }

  get health(): HealthView {
    return this.#health;
  }

  /** Updates the counts or the state. If the change could alter the status, it invalidates it and returns true. */
  apply(change: InventoryChange, now: number): boolean {
    if (this.#failure) return false;
    try {
      return this.#apply(change, now);
    } catch (error) {
      this.#fail(error, now);
      return true;
    }
  }

  #apply(change: InventoryChange, now: number): boolean {
    let matters = change.type === "group";
    if (change.type === "group") {
      this.#state = withGroupChange({ sync: this.#session.sync, inventory: this.inventory.snapshot() }, this.#state);
    } else {
      const { inherited, annotationError } = this.#health;
      const judged = change.members.flatMap((member) => this.#health.update(member, now));
      for (const member of new Set([...change.members, ...judged]))
        matters = this.#summary.update(member, now) || matters;
      matters ||=
        this.#health.wakeAt < this.#timer.at ||
        inherited !== this.#health.inherited ||
        annotationError !== this.#health.annotationError;
    }
    if (matters) this.invalidate();
    return matters;
  }

  invalidate(): void {
    this.#latest = undefined;
  }

  /** The latest evaluation, unless something has changed since or its time is up. */
  cached(now: number): Evaluation | undefined {
    return this.#latest && now < this.#latest.requeueAt ? this.#latest : undefined;
  }

  evaluate(now: number): Evaluation {
    let failure = this.#failure;
    try {
      if (!failure || now >= failure.retryAt) return this.#evaluate(now);
    } catch (error) {
      failure = this.#fail(error, now);
    }
    const { reference, sync } = this.#session;
    this.#timer.set(failure.retryAt);
    return (this.#latest = { status: unevaluated(reference, sync, failure.message, now), requeueAt: failure.retryAt });
  }

  /** The counts may be half updated, so they are thrown away. */
  #fail(error: unknown, now: number): Failure {
    const { kind, namespace, name } = this.#session.reference;
    const message = messageOf(error);
    if (message !== this.#failure?.message)
      this.#options.log.error({ kind, namespace, name, error: message }, "cannot evaluate");
    this.#health.close();
    this.#health = new RolloutHealth(this.inventory, nextSeq);
    this.#summary = new RolloutSummary();
    this.invalidate();
    return (this.#failure = { message, retryAt: now + RETRY_AFTER });
  }

  #evaluate(now: number): Evaluation {
    const snapshot = this.#snapshot();
    const advanced = advance(snapshot, this.#state, now);
    if (!this.#align(snapshot, advanced, now)) {
      // The state is kept, so that the next turn goes on with the same rollout.
      this.#state = advanced.state;
      this.#requeue();
      return { status: undefined, requeueAt: Infinity };
    }
    const { state, status, reads, lookUp, ...result } = evaluate(snapshot, this.#state, now, advanced);
    const requeueAt = Math.min(result.requeueAt, this.#health.wakeAt);
    this.#state = state;
    this.inventory.read(reads);
    if (lookUp) this.#kindLookups.start(lookUp, now);
    this.#timer.set(requeueAt);
    this.#failure = undefined;
    return (this.#latest = { status, requeueAt });
  }

  close(): void {
    this.#timer.cancel();
    this.#health.close();
  }

  /** Brings the amendments and the counts up to date. Returns false if that will take another turn of the event loop. */
  #align(snapshot: SyncSnapshot, advanced: Advanced, now: number): boolean {
    const pauseAt = monotonicNow() + LONGEST_COUNT;
    const shouldPause = (): boolean => monotonicNow() >= pauseAt;
    const judged = this.#alignHealth(snapshot, advanced, now, shouldPause);
    const { members } = snapshot.inventory;
    const counted = !this.#health.paused && this.#summary.align(members, advanced.criteria, now, shouldPause);
    for (const member of judged) this.#summary.update(member, now);
    return counted;
  }

  #alignHealth(snapshot: SyncSnapshot, advanced: Advanced, now: number, shouldPause: ShouldPause): Member[] {
    const { members } = snapshot.inventory;
    const { backdate = false, statusOptions } = this.#options;
    const options = { backdate, kstatusOnly: statusOptions.kstatusOnly === true };
    const context = healthContextOf(advanced, snapshot, this.#healthContext, options);
    this.#healthContext = context;
    if (context.sawStart) this.#stored = this.#storedFailures = undefined;
    if (this.#stored && members.length > 0) {
      const ours = advanced.prior?.message === this.#stored.message;
      const about = ours ? "ours" : isAbout(this.#stored, advanced.state.rollout) ? "this" : "another";
      this.#storedFailures = storedFailuresOf(
        this.#stored,
        about,
        members.map(({ item }) => item),
        snapshot.inventory.group?.stockControlled === true,
      );
      this.#stored = undefined;
    }
    return this.#health.align(members, context, this.#storedFailures, now, shouldPause);
  }

  #snapshot(): SyncSnapshot {
    const { reference, sync, informer } = this.#session;
    const health = informer?.health;
    return {
      reference,
      sync,
      syncObservedSeq: informer?.observedSeq(reference) ?? 0,
      syncWatch: health && { kind: health.kind, state: health.state, problem: health.problem },
      inventory: this.inventory.snapshot(),
      summary: this.#summary,
      health: this.#health,
      kindLookup: this.#kindLookups.latest,
      seq: nextSeq(),
      previous: this.#previous(),
      timing: this.#options.timing,
      select: this.#options.select,
    };
  }
}
