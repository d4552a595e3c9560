import type { Cluster, Connection } from "../../engine/clusters.ts";
import { ClusterReports, type ReportOptions } from "../../engine/report/cluster-reports.ts";
import { listSyncs, type SyncListing } from "../../engine/sync-listing.ts";
import type { Scope } from "../../inventory/group-informers.ts";
import type { NamespacedName } from "../../kube/resource.ts";
import { describeAbsence } from "../../reading/suggest.ts";
import { Backoff } from "../../util/backoff.ts";
import { monotonicNow } from "../../util/clock.ts";
import { messageOf, UserError } from "../../util/errors.ts";
import { untilWithoutLogins } from "../../util/logins.ts";
import { sleep } from "../../util/timers.ts";
import { LATE } from "../../util/until.ts";
import { EXIT } from "../report/exit-codes.ts";
import type { Checkout } from "./checkout.ts";
import { withDetails, type DetailOptions } from "./details.ts";
import { listMatching, matches, matchingSyncs, type Matching } from "./matching.ts";
import type { Outcome } from "./outcome.ts";
import type { Progress } from "./progress/progress.ts";
import { retryingStart } from "./start.ts";
import { syncTitleOf } from "./summary.ts";
import type { SyncWaiter } from "./sync-waiter.ts";
import { defaultTarget, isTakenWithoutName, resolveTarget } from "./target.ts";
import { WaitEvaluator, type WaitCriteria } from "./wait-evaluator.ts";
import { WaiterSet } from "./waiter-set.ts";

export interface WaitOptions extends ReportOptions, DetailOptions {
  /** As much of the sync's name as was given. */
  readonly given: Scope;
  /** Set if every matching sync is awaited. */
  readonly matching: Matching | undefined;
  readonly criteria: WaitCriteria;
  readonly checkout: Checkout | undefined;
  readonly startedAt: number;
  /** When `--timeout` passes, if no time is spent on logins. */
  readonly endsAt: number;
}

interface Started {
  readonly found: SyncListing;
  readonly watch: ClusterReports;
}

/** The wait in one context: one connection and one set of watches, for one sync or for all that match. */
export class ContextWaiter {
  readonly #cluster: Cluster;
  readonly #options: WaitOptions;
  readonly #progress: Omit<Progress, "close">;
  readonly #over = new AbortController();
  #watch: ClusterReports | undefined;
  #waiters: WaiterSet | undefined;
  #target: NamespacedName | undefined;
  #startFailure: string | undefined;
  #absence: string | undefined;

  constructor(cluster: Cluster, options: WaitOptions, progress: Omit<Progress, "close">) {
    this.#cluster = cluster;
    this.#options = options;
    this.#progress = progress;
    this.#target = options.matching ? undefined : defaultTarget(options.given);
  }

  /** Gives at least one outcome. Never rejects: what goes wrong in a context is its outcome. */
  async run(): Promise<Outcome[]> {
    const { matching, endsAt } = this.#options;
    let connection: Connection | undefined;
    try {
      connection = this.#cluster.connect();
      const results = matching ? this.#waitForAll(connection, matching) : this.#waitForOne(connection);
      const late = (await untilWithoutLogins(endsAt, results)) === LATE;
      const failure = this.#watch ? undefined : (this.#startFailure ?? connection.api.throttled()?.message);
      if (late && failure) throw new Error(failure);
      // Results alone are no answer while it is not known whether they are those of every sync that matches.
      const incomplete = !this.#waiters || (late && matching && this.#waiters.allEnded);
      const rest = incomplete ? [this.#contextOutcome()] : [];
      this.#waiters?.stop();
      const ended = this.#waiters?.all().map((each) => ({ outcome: this.#outcomeOf(each), record: each.record }));
      this.#stop();
      return [...(await withDetails(connection.api, ended ?? [], this.#options)), ...rest];
    } catch (error) {
      return [{ ...this.#contextOutcome(), code: EXIT.error, error: messageOf(error) }];
    } finally {
      this.#stop();
      connection?.api.close();
    }
  }

  #stop(): void {
    if (this.#over.signal.aborted) return;
    this.#over.abort();
    this.#waiters?.stop();
    this.#watch?.stop();
  }

  async #waitForOne(connection: Connection): Promise<void> {
    const { given } = this.#options;
    let target = defaultTarget(given);
    const { watch, found } = await this.#start(connection, async () => {
      const resolution = await resolveTarget(connection, given);
      const { scope, syncs } = resolution.found;
      this.#target = target = resolution.target;
      this.#startFailure = undefined;
      this.#absence = scope.name ? undefined : `there is no sync in namespace ${target.namespace}`;
      if (scope.name && syncs.length === 0) this.#absence = await describeAbsence(connection.api, target);
      return resolution.found;
    });
    if (found.scope.name) {
      const waiters = this.#waitersOn(connection, watch);
      waiters.awaitOne(target);
      return waiters.untilAllEnded();
    }
    // The namespace has no sync to take yet, so the choice is made again when it has one.
    this.#progress.show(this.#contextOutcome());
    await watch.when(() => watch.refusal !== undefined || watch.reports().some(isTakenWithoutName), Infinity);
    if (watch.refusal) throw new Error(watch.refusal);
    watch.stop();
    return this.#waitForOne(connection);
  }

  async #waitForAll(connection: Connection, matching: Matching): Promise<void> {
    const { watch, found } = await this.#start(connection, () => listMatching(connection, matching));
    if (found.scope.namespace !== matching.scope.namespace) {
      this.#warn(`waiting only in namespace ${found.scope.namespace}, since you may not list syncs in all of them`);
    }
    this.#progress.forget(this.#contextOutcome());
    const waiters = this.#waitersOn(connection, watch);
    waiters.awaitEach(found.kinds);

    // A sync that was created a moment ago may not have reached the watch, so the syncs are listed once more at the end.
    const sawAll = async (): Promise<boolean> => {
      const listed = matchingSyncs(matching, await listSyncs(connection.api, found.scope, { syncsFirst: true }));
      const unseen = listed.filter((sync) => !waiters.has(sync));
      await watch.confirm(unseen.map((sync) => ({ namespace: sync.namespace, name: sync.name, sync })));
      return unseen.length === 0;
    };
    const backoff = new Backoff();
    for (;;) {
      await waiters.untilAllEnded();
      const complete = await sawAll().catch(() => false);
      if (!waiters.allEnded) continue;
      if (complete) break;
      await sleep(backoff.next(), this.#over.signal);
      this.#over.signal.throwIfAborted();
    }
    if (waiters.all().length === 0) throw new UserError("every sync that matched is gone, or no longer matches");
  }

  /** Lists, and then starts the watches of what was listed. */
  #start({ api }: Connection, list: () => Promise<SyncListing>): Promise<Started> {
    const { matching } = this.#options;
    const { signal } = this.#over;
    const attempt = async (): Promise<Started> => {
      const found = await list();
      this.#startFailure = undefined;
      signal.throwIfAborted();
      const watch = new ClusterReports(api, found, {
        ...this.#options,
        includes: matching && ((sync) => matches(matching, sync)),
      });
      try {
        await watch.start();
        signal.throwIfAborted();
      } catch (error) {
        watch.stop();
        throw error;
      }
      return { found, watch: (this.#watch = watch) };
    };
    return retryingStart(attempt, signal, (error) => {
      this.#startFailure = messageOf(error);
      this.#progress.show(this.#contextOutcome());
    });
  }

  #waitersOn({ api }: Connection, watch: ClusterReports): WaiterSet {
    const { criteria, endsAt, checkout, matching } = this.#options;
    return (this.#waiters = new WaiterSet(api, watch, {
      ...{ criteria, endsAt, checkout },
      // Right after a push every sync is at another commit, and that is not worth a read for each.
      readsRecordEarly: !matching || criteria.recorded === true,
      onChange: (waiter) => this.#progress.show(this.#outcomeOf(waiter)),
      onDrop: (waiter) => {
        const outcome = this.#outcomeOf(waiter);
        this.#progress.forget(outcome);
        this.#warn(`${syncTitleOf(outcome)} is gone, or no longer matches, so it is not awaited`);
      },
    }));
  }

  #warn(text: string): void {
    this.#progress.warn(text, this.#cluster.context);
  }

  get #problem(): string | undefined {
    return this.#watch ? this.#watch.problem?.message : (this.#startFailure ?? "the API server has not answered");
  }

  /** Stands for the context where no waiter does. */
  #contextOutcome(): Outcome {
    return {
      ...new WaitEvaluator(this.#options.criteria).observe(undefined, monotonicNow()),
      context: this.#cluster.context,
      target: this.#target,
      elapsed: monotonicNow() - this.#options.startedAt,
      problem:
        this.#problem ?? (this.#target ? undefined : "the syncs could not be listed again, to see if one is new"),
      absence: this.#watch && this.#absence,
    };
  }

  #outcomeOf({ target, state, endedAt, record }: SyncWaiter): Outcome {
    const absence = this.#absence ?? `there is no sync named ${target.name} in namespace ${target.namespace}`;
    return {
      ...state,
      context: this.#cluster.context,
      target,
      elapsed: (endedAt ?? monotonicNow()) - this.#options.startedAt,
      problem: this.#problem,
      recordProblem: record.problem,
      absence: state.report ? undefined : absence,
    };
  }
}
