import type { InventoryChange } from "../inventory/inventories.ts";
import type { Inventory } from "../inventory/inventory.ts";
import type { Stabilizing } from "../stabilizing/condition.ts";
import { evaluate, type EvaluateResult } from "../stabilizing/evaluate.ts";
import { advance, initialState, withGroupChange, type RolloutState } from "../stabilizing/rollout-state.ts";
import { RolloutSummary, type Selector, type SummaryView } from "../stabilizing/rollout-summary.ts";
import type { SyncSnapshot } from "../stabilizing/snapshot.ts";
import type { Timing } from "../stabilizing/timing.ts";
import { ResettableTimer } from "../util/timers.ts";
import type { SyncSession } from "./sync-session.ts";

export interface EvaluatorOptions {
  readonly timing: Timing;
  /** Set if only part of each inventory counts. */
  readonly select?: Selector;
}

/** The result of the latest evaluation. */
export type Evaluation = Pick<EvaluateResult, "status" | "requeueAt">;

/** Gives the condition that an earlier evaluation led to, wherever the consumer keeps it. */
export type PreviousCondition = () => Stabilizing | undefined;

/** The I/O around `evaluate` for one sync: it keeps the state and the counts, makes the reads and sets the timer. */
export class SyncEvaluator {
  readonly inventory: Inventory;
  readonly #session: SyncSession;
  readonly #previous: PreviousCondition;
  readonly #options: EvaluatorOptions;
  readonly #summary = new RolloutSummary();
  readonly #timer: ResettableTimer;
  #state: RolloutState;
  /** Undefined once something that it depends on has changed. */
  #latest: Evaluation | undefined;

  /** `requeue` is called when the time comes that the latest evaluation asked to be repeated at. */
  constructor(
    session: SyncSession,
    inventory: Inventory,
    previous: PreviousCondition,
    options: EvaluatorOptions,
    requeue: () => void,
  ) {
    this.inventory = inventory;
    this.#session = session;
    this.#previous = previous;
    this.#options = options;
    this.#timer = new ResettableTimer(requeue);
    this.#state = initialState(session.sync?.stabilizing);
  }

  get summary(): SummaryView {
    return this.#summary;
  }

  /** Updates the counts or the state. If the change could alter the status, it invalidates it and returns true. */
  apply(change: InventoryChange, now: number): boolean {
    let matters = change.type === "group";
    if (change.type === "group") {
      this.#state = withGroupChange({ sync: this.#session.sync, inventory: this.inventory.snapshot() }, this.#state);
    } else {
      for (const member of change.members) matters = this.#summary.update(member, now) || matters;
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
    const snapshot = this.#snapshot();
    const advanced = advance(snapshot, this.#state, now);
    this.#summary.align(snapshot.inventory.members, advanced.criteria, now);
    const { state, status, reads, requeueAt } = evaluate(snapshot, this.#state, now, advanced);
    this.#state = state;
    this.inventory.read(reads);
    this.#timer.set(requeueAt);
    return (this.#latest = { status, requeueAt });
  }

  close(): void {
    this.#timer.cancel();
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
      previous: this.#previous(),
      timing: this.#options.timing,
      select: this.#options.select,
    };
  }
}
