import { firstValueFrom, Subject } from "rxjs";
import type { ClusterReports } from "../../engine/report/cluster-reports.ts";
import { frozen, type SyncReport } from "../../engine/report/sync-report.ts";
import type { NamespacedName } from "../../kube/resource.ts";
import { Backoff } from "../../util/backoff.ts";
import { monotonicNow } from "../../util/clock.ts";
import { CLOCK_WITHOUT_LOGINS } from "../../util/logins.ts";
import { ResettableTimer, sleep } from "../../util/timers.ts";
import { codeOf, EXIT } from "../report/exit-codes.ts";
import type { RecordLookup } from "./record-lookup.ts";
import { confirmed, WaitEvaluator, type WaitCriteria, type WaitState } from "./wait-evaluator.ts";

export interface SyncWaiterOptions {
  readonly target: NamespacedName;
  readonly watch: ClusterReports;
  /** The sync's present report, if it exists. */
  readonly subject: () => SyncReport | undefined;
  readonly criteria: WaitCriteria;
  readonly record: RecordLookup;
  /** Whether the history is read while the sync is at another commit, and not only at the end. */
  readonly readsRecordEarly: boolean;
  /** When `--timeout` passes, if no time is spent on logins. */
  readonly endsAt: number;
  /** Called after each evaluation, and once more with the result. */
  readonly onChange: (waiter: SyncWaiter) => void;
}

/** The wait for one sync, on watches that others may share. */
export class SyncWaiter {
  readonly target: NamespacedName;
  readonly record: RecordLookup;
  readonly #options: SyncWaiterOptions;
  readonly #evaluator: WaitEvaluator;
  readonly #timer = new ResettableTimer(() => this.evaluate());
  readonly #evaluated = new Subject<void>();
  readonly #over = new AbortController();
  #state: WaitState;
  /** The first result that has not been confirmed yet. It is kept because the next commit may replace it at once. */
  #reached: WaitState | undefined;
  #endedAt: number | undefined;

  constructor(options: SyncWaiterOptions) {
    this.target = options.target;
    this.record = options.record;
    this.#options = options;
    this.#evaluator = new WaitEvaluator(options.criteria);
    this.#state = this.#evaluator.observe(undefined, monotonicNow());
  }

  /** The result once there is one. Until then its code may be one that is yet to be confirmed. */
  get state(): WaitState {
    return this.#state;
  }

  /** When the result was confirmed. */
  get endedAt(): number | undefined {
    return this.#endedAt;
  }

  /** Whether the commit that Succeeded has failed since, while the wait went on for other syncs. */
  get hasFailedSince(): boolean {
    const { code, report: then, fromRecord } = this.#state;
    if (this.#endedAt === undefined || code !== EXIT.succeeded || fromRecord) return false;
    const now = this.#options.subject();
    return now !== undefined && now.commit === then?.commit && codeOf(now) === EXIT.failed;
  }

  /** Resolves when there is a result, or after `stop`. */
  async run(): Promise<void> {
    const { watch, endsAt, onChange } = this.#options;
    const { signal } = this.#over;
    this.record.changes$.subscribe(() => this.evaluate());
    this.evaluate();
    const backoff = new Backoff();
    while (!signal.aborted) {
      const reached = this.#reached;
      if (!reached?.report) {
        await firstValueFrom(this.#evaluated, { defaultValue: undefined });
        continue;
      }
      if (reached.code !== EXIT.succeeded)
        await watch.awaitCauses(monotonicNow() + (endsAt - CLOCK_WITHOUT_LOGINS.now()) / 2, this.target);
      try {
        await watch.confirm([reached.report]);
      } catch {
        await sleep(backoff.next(), signal);
        continue;
      }
      this.#reached = undefined;
      this.evaluate();
      const result = confirmed(reached, this.#state);
      if (!result || signal.aborted) continue;
      this.#end(result);
      this.#endedAt = monotonicNow();
      onChange(this);
    }
  }

  /** Must be called for each change of the sync's report. */
  evaluate(): void {
    if (this.#over.signal.aborted) return;
    const { subject, readsRecordEarly, onChange } = this.#options;
    const now = monotonicNow();
    const state = (this.#state = this.#evaluator.observe(subject(), now, (commit, sync) =>
      readsRecordEarly ? this.record.rolloutOf(commit, sync) : undefined,
    ));
    if (state.code !== EXIT.undecided) this.#reached ??= state;
    this.#timer.set(state.blockedUntil > now ? state.blockedUntil : Infinity);
    onChange(this);
    this.#evaluated.next();
  }

  /** Gives up, unless there is a result. It must be called while the watches still run. */
  stop(): void {
    if (!this.#over.signal.aborted) this.#end({ ...this.#state, code: EXIT.undecided, error: undefined });
  }

  #end(state: WaitState): void {
    this.#state = { ...state, report: state.report && frozen(state.report) };
    this.#over.abort();
    this.#timer.cancel();
    this.#evaluated.complete();
  }
}
