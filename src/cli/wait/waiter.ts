import { EMPTY, firstValueFrom, merge, Subject, type Subscription } from "rxjs";
import { kindIn } from "../../configsync/names.ts";
import type { Cluster, Connection } from "../../engine/clusters.ts";
import { ClusterReports, type ReportOptions } from "../../engine/report/cluster-reports.ts";
import type { LogLookup } from "../../engine/report/document.ts";
import { frozen, type SyncReport } from "../../engine/report/sync-report.ts";
import { listSyncs } from "../../engine/sync-listing.ts";
import type { Recap } from "../../history/recap.ts";
import { ApiError, retryAfterOf } from "../../kube/errors.ts";
import type { NamespacedName } from "../../kube/resource.ts";
import { isThrottling } from "../../kube/retry.ts";
import { Backoff, DELAYS } from "../../util/backoff.ts";
import { monotonicNow } from "../../util/clock.ts";
import { messageOf } from "../../util/errors.ts";
import { CLOCK_WITHOUT_LOGINS, untilWithoutLogins } from "../../util/logins.ts";
import { ResettableTimer, sleep } from "../../util/timers.ts";
import { LATE } from "../../util/until.ts";
import { EXIT } from "../report/exit-codes.ts";
import { readLogs } from "../report/read-logs.ts";
import { describeAbsence } from "../suggest.ts";
import type { Checkout } from "./checkout.ts";
import { RecordLookup } from "./record-lookup.ts";
import { confirmed, WaitEvaluator, type WaitCriteria, type WaitState } from "./wait-evaluator.ts";

export interface WaitOptions extends ReportOptions {
  readonly target: NamespacedName;
  readonly criteria: WaitCriteria;
  readonly checkout: Checkout | undefined;
  readonly startedAt: number;
  /** When `--timeout` passes, if no time is spent on logins. */
  readonly endsAt: number;
  /** Set by `--logs`. */
  readonly logLines: number | undefined;
  /** Whether the history is wanted even after a plain success, as it is for JSON. */
  readonly alwaysRecap: boolean;
}

/** The state of the wait in one context, or how it ended there. */
export interface Outcome extends WaitState {
  readonly context: string;
  readonly elapsed: number;
  /** Why what is known may be out of date. */
  readonly problem?: string;
  /** Says that there is no such sync, and names similar ones. */
  readonly absence?: string;
  /** Why the history could not say what became of the awaited commit. */
  readonly recordProblem?: string;
  /** These two are set only on the final outcome. */
  readonly logOf?: LogLookup;
  readonly recap?: Recap;
}

/** How long a server that has never answered is tried, in case it is only restarting. */
const START_TIMEOUT = 15_000;

/** The wait in one context. */
export class Waiter {
  readonly #cluster: Cluster;
  readonly #options: WaitOptions;
  readonly #onProgress: (outcome: Outcome) => void;
  readonly #evaluator: WaitEvaluator;
  readonly #timer = new ResettableTimer(() => this.#evaluate());
  readonly #evaluated = new Subject<void>();
  readonly #over = new AbortController();
  #connection: Connection | undefined;
  #watch: ClusterReports | undefined;
  #record: RecordLookup | undefined;
  #state: WaitState;
  /** The first result that has not been confirmed yet. It is kept because the next commit may replace it at once. */
  #reached: WaitState | undefined;
  #subscription: Subscription | undefined;
  #startFailure: string | undefined;
  #absence: string | undefined;

  /** `onProgress` is called with each change before the result. */
  constructor(cluster: Cluster, options: WaitOptions, onProgress: (outcome: Outcome) => void) {
    this.#cluster = cluster;
    this.#options = options;
    this.#onProgress = onProgress;
    this.#evaluator = new WaitEvaluator(options.criteria);
    this.#state = this.#evaluator.observe(undefined, monotonicNow());
  }

  /** Never rejects: what goes wrong in one context is its outcome. */
  async run(): Promise<Outcome> {
    try {
      const result = await untilWithoutLogins(this.#options.endsAt, this.#waitForResult());
      const failure = this.#watch ? undefined : (this.#startFailure ?? this.#connection?.api.throttled()?.message);
      if (result === LATE && failure) throw new Error(failure);
      const state = result === LATE ? { ...this.#state, code: EXIT.undecided, error: undefined } : result;
      const outcome = this.#outcome({ ...state, report: state.report && frozen(state.report) });
      this.#stop();
      const [logOf, history] = await Promise.all([this.#readLogs(outcome), this.#readHistory(outcome)]);
      return { ...outcome, logOf, recap: history?.recap, recorded: outcome.recorded ?? history?.recorded };
    } catch (error) {
      return this.#outcome({ ...this.#state, report: undefined, code: EXIT.error, error: messageOf(error) });
    } finally {
      this.#stop();
      this.#connection?.api.close();
    }
  }

  #stop(): void {
    if (this.#over.signal.aborted) return;
    this.#over.abort();
    this.#timer.cancel();
    this.#subscription?.unsubscribe();
    this.#watch?.stop();
  }

  async #readHistory({
    report,
    awaited,
    relation,
    code,
    error,
    problem,
  }: Outcome): Promise<Pick<Outcome, "recap" | "recorded"> | undefined> {
    const plainSuccess = code === EXIT.succeeded && relation !== "later";
    if (!report?.sync || error || problem || (plainSuccess && !this.#options.alwaysRecap)) return undefined;
    return this.#record?.conclude(relation === "same" ? undefined : awaited, report.sync, !plainSuccess);
  }

  async #readLogs({ report, relevant, code, error, fromRecord }: Outcome): Promise<LogLookup | undefined> {
    const { logLines } = this.#options;
    const failing = relevant && !error && !fromRecord && code !== EXIT.succeeded;
    if (!logLines || !this.#connection || !report || !failing) return undefined;
    return readLogs(this.#connection.api, [report], logLines);
  }

  async #waitForResult(): Promise<WaitState> {
    const { endsAt, checkout } = this.#options;
    const watch = await this.#start();
    const changes$ = merge(watch.changes$, checkout?.changes$ ?? EMPTY, this.#record?.changes$ ?? EMPTY);
    this.#subscription = changes$.subscribe(() => this.#evaluate());
    this.#evaluate();
    const backoff = new Backoff();
    for (;;) {
      const reached = this.#reached;
      if (!reached?.report) {
        if (watch.refusal) throw new Error(watch.refusal);
        await firstValueFrom(this.#evaluated);
        continue;
      }
      if (reached.code !== EXIT.succeeded)
        await watch.awaitCauses(monotonicNow() + (endsAt - CLOCK_WITHOUT_LOGINS.now()) / 2);
      try {
        await watch.confirm([reached.report]);
      } catch {
        this.#over.signal.throwIfAborted();
        await sleep(backoff.next(), this.#over.signal);
        continue;
      }
      this.#reached = undefined;
      this.#evaluate();
      const result = confirmed(reached, this.#state);
      if (result) return result;
    }
  }

  async #start(): Promise<ClusterReports> {
    const { target, startedAt } = this.#options;
    const { api } = (this.#connection = this.#cluster.connect());
    this.#record = new RecordLookup(api);
    const backoff = new Backoff(DELAYS.connect);
    for (;;) {
      let watch: ClusterReports | undefined;
      try {
        const found = await listSyncs(api, target);
        this.#startFailure = undefined;
        if (found.syncs.length === 0) this.#absence = await describeAbsence(api, target);
        this.#over.signal.throwIfAborted();
        watch = new ClusterReports(api, found, this.#options);
        await watch.start();
        return (this.#watch = watch);
      } catch (error) {
        watch?.stop();
        // A server that is coming up refuses requests until it has read its roles and CRDs.
        const transient = isTransient(error) || (backoff.failures > 0 && !failedAtPrompt(error));
        // A server that is only busy is tried for as long as the wait lasts.
        const late = !isThrottling(error) && CLOCK_WITHOUT_LOGINS.now() >= startedAt + START_TIMEOUT;
        if (!transient || late || this.#over.signal.aborted) throw error;
        this.#startFailure = messageOf(error);
        this.#onProgress(this.#outcome(this.#state));
        await sleep(backoff.next(retryAfterOf(error)), this.#over.signal);
      }
    }
  }

  #evaluate(): void {
    if (this.#over.signal.aborted) return;
    const now = monotonicNow();
    const state = (this.#state = this.#evaluator.observe(this.#subject(), now, (commit, sync) =>
      this.#record?.rolloutOf(commit, sync),
    ));
    if (state.code !== EXIT.undecided) this.#reached ??= state;
    this.#timer.set(state.blockedUntil > now ? state.blockedUntil : Infinity);
    this.#onProgress(this.#outcome(state));
    this.#evaluated.next();
  }

  /** A group that a reconciler manages is ignored without its sync, since a deleted sync may have left it behind. */
  #subject(): SyncReport | undefined {
    const reports = this.#watch?.reports().filter(({ sync, group }) => sync ?? !group?.managed) ?? [];
    return reports.find(({ sync }) => sync?.kind === kindIn(this.#options.target.namespace)) ?? reports[0];
  }

  #outcome(state: WaitState): Outcome {
    const { target, startedAt } = this.#options;
    const absence = this.#absence ?? `there is no sync named ${target.name} in namespace ${target.namespace}`;
    return {
      ...state,
      context: this.#cluster.context,
      elapsed: monotonicNow() - startedAt,
      problem: this.#watch ? this.#watch.problem?.message : (this.#startFailure ?? "the API server has not answered"),
      recordProblem: this.#record?.problem,
      absence: this.#watch && !state.report ? absence : undefined,
    };
  }
}

function isTransient(error: unknown): boolean {
  if (!(error instanceof ApiError) || failedAtPrompt(error)) return false;
  return error.code === 0 ? !/CERT|SELF_SIGNED|VERIFY|BadReply/.test(error.reason) : error.code >= 429;
}

/** A person who has cancelled a login, or failed it, is not asked again. */
function failedAtPrompt(error: unknown): boolean {
  return error instanceof ApiError && error.reason === "Prompt";
}
