import {
  filter,
  firstValueFrom,
  map,
  merge,
  startWith,
  Subject,
  Subscription,
  takeUntil,
  tap,
  type Observable,
} from "rxjs";
import { UNRESTRICTED } from "../../inventory/access.ts";
import type { StatusOptions } from "../../inventory/status-watcher/status-watcher.ts";
import type { Api } from "../../kube/api.ts";
import type { WatchHealth } from "../../kube/cache/watch-health.ts";
import type { ApiError } from "../../kube/errors.ts";
import { keyOf, type NamespacedName } from "../../kube/resource.ts";
import type { Sync } from "../../stabilizing/sync.ts";
import type { Timing } from "../../stabilizing/timing.ts";
import { monotonicNow } from "../../util/clock.ts";
import { getOrCreate } from "../../util/collections.ts";
import { silent } from "../../util/log.ts";
import { timeReached } from "../../util/streams.ts";
import { Engine } from "../engine.ts";
import { SyncInformers } from "../sync-informers.ts";
import { includesLoneGroup, type SyncListing, type SyncScope } from "../sync-listing.ts";
import type { SyncChange, SyncSession } from "../sync-session.ts";
import { extractExtraFields } from "./extra-fields.ts";
import { selectorFor } from "./local-evaluator.ts";
import type { SyncReport } from "./sync-report.ts";
import { SyncReporter, type ReporterOptions } from "./sync-reporter.ts";

export interface ReportOptions extends ReporterOptions {
  readonly timing: Timing;
  readonly statusOptions: Omit<StatusOptions, "extract">;
  /** Narrows the scope further. A sync that it rejects has no report, and none of its objects is watched. */
  readonly includes?: (sync: Sync) => boolean;
}

/** How long a report waits for the causes of its problems. */
const CAUSE_TIMEOUT = 3000;
/** Changes to objects that come within this many ms are evaluated together. */
const BATCH_DELAY = 20;

/** An up-to-date report on every sync and group in one scope of one cluster, for `status` and `wait`. */
export class ClusterReports {
  readonly #engine: Engine;
  readonly #options: ReportOptions;
  readonly #scope: SyncScope;
  readonly #reporters = new Map<SyncSession, SyncReporter>();
  readonly #changes = new Subject<readonly NamespacedName[]>();
  readonly #overdue = new Subject<SyncSession>();
  readonly #subscriptions = new Subscription();
  /** The watches that have been live, or have failed with something other than 403. */
  readonly #notAlwaysForbidden = new Set<WatchHealth>();

  constructor(api: Api, { scope, kinds, withGroups }: SyncListing, options: ReportOptions) {
    const { timing, selection } = options;
    this.#options = options;
    this.#scope = scope;
    const informers = new SyncInformers(api, { ...scope, selector: scope.labels?.text, kinds, log: silent });
    this.#engine = new Engine(api, informers, {
      timing,
      backdate: options.backdate,
      select: selection && selectorFor(selection),
      statusOptions: { ...options.statusOptions, extract: extractExtraFields },
      loneGroups: withGroups,
      batchDelay: BATCH_DELAY,
      access: UNRESTRICTED,
      confined: false,
      causeDelay: 0,
      log: silent,
    });
  }

  /** Names the reports that may have changed. Each version of a sync gets its own emission, so no condition is missed. */
  get changes$(): Observable<readonly NamespacedName[]> {
    return this.#changes;
  }

  /** Resolves when the first lists have arrived. */
  async start(): Promise<void> {
    const engine = this.#engine;
    await engine.informers.start();
    const evaluated$ = engine.statuses$.pipe(map(({ session }) => session));
    this.#updateOn(engine.syncChanges$);
    this.#updateOn(merge(evaluated$, this.#overdue).pipe(map((session) => ({ open: [session], closed: [] }))));
    await engine.start();
    // A report also depends on the health of the watches of syncs and groups.
    this.#updateOn(
      merge(...engine.informers.all().flatMap(({ health$, errors$ }) => [health$, errors$])).pipe(
        startWith(undefined),
        tap(() => this.#noteWatchHealth()),
        map(() => ({ open: engine.sessions(), closed: [] })),
      ),
    );
  }

  stop(): void {
    this.#subscriptions.unsubscribe();
    for (const reporter of this.#reporters.values()) reporter.close();
    this.#reporters.clear();
    this.#engine.stop();
  }

  reports(): SyncReport[] {
    return [...this.#reporters.values()].flatMap(({ report }) => report ?? []);
  }

  /** There can be two: a RootSync's and a RepoSync's. */
  reportsNamed(named: NamespacedName): SyncReport[] {
    return this.#engine.sessionsWithKey(keyOf(named)).flatMap((session) => this.#reporters.get(session)?.report ?? []);
  }

  /** Why the reports may be out of date. A blind kind already shows in its objects. */
  get problem(): ApiError | undefined {
    const objects = [...this.#engine.inventories.objects.watches()].filter(({ state }) => state === "broken");
    const watches = [...this.#engine.informers.watches(), ...objects];
    return watches.find(({ outage }) => outage)?.outage;
  }

  /** Set if a watch has only ever been forbidden. A restarting server also answers 403 until it has loaded its roles. */
  get refusal(): string | undefined {
    const watches = this.#engine.informers.all().map(({ health }) => health);
    const forbidden = watches.find((watch) => watch.error?.code === 403 && !this.#notAlwaysForbidden.has(watch));
    return forbidden && `forbidden to watch ${forbidden.kind}; ask for list and watch on it`;
  }

  /** Resolves with true as soon as the test passes, or with false at `time`. */
  when(test: () => boolean, time: number): Promise<boolean> {
    const passed$ = this.#changes.pipe(startWith(undefined), map(test), filter(Boolean), takeUntil(timeReached(time)));
    return firstValueFrom(passed$, { defaultValue: false });
  }

  /** Waits a moment for the causes of the present problems to be looked up, for one sync or for all. */
  async awaitCauses(latest: number, named?: NamespacedName): Promise<void> {
    const complete = (): boolean => (named ? this.reportsNamed(named) : this.reports()).every(({ lacks }) => !lacks);
    await this.when(complete, Math.min(latest, monotonicNow() + CAUSE_TIMEOUT));
  }

  /**
   * Reads these syncs directly, which updates their reports. The controller's patch is locked to the version that it
   * was decided on. A status that is only printed has no such lock, so this read takes its place.
   */
  async confirm(reports: readonly Pick<SyncReport, "namespace" | "name" | "sync" | "mismatch">[]): Promise<void> {
    const { syncs, groups } = this.#engine.informers;
    const reads = reports.flatMap((report) =>
      [...syncs.values()]
        .filter(({ resource }) => !report.sync || report.sync.kind === resource.kind)
        .map((informer) => informer.readLive(report)),
    );
    await Promise.all(reads);
    // The group is read too if there is no sync, or if a selection might match nothing in its present inventory.
    const decidedByGroup = reports.filter(({ sync, mismatch }) => !sync || mismatch);
    await Promise.all(decidedByGroup.map((report) => groups.main.informer.readLive(report)));
  }

  #updateOn(changes$: Observable<Pick<SyncChange, "open" | "closed">>): void {
    if (this.#subscriptions.closed) return;
    const subscription = changes$.subscribe(({ open, closed }) => {
      for (const session of open) {
        if (this.#includes(session)) this.#reporterOf(session).update(this.#engine.clock.now());
        else this.#drop(session);
      }
      for (const session of closed) this.#drop(session);
      this.#changes.next([...open, ...closed].map(({ reference }) => reference));
    });
    this.#subscriptions.add(subscription);
  }

  #includes({ sync, reference }: SyncSession): boolean {
    if (sync) return this.#options.includes?.(sync) ?? true;
    const group = this.#engine.informers.groups.main.get(reference);
    return !group || includesLoneGroup(this.#scope, group);
  }

  #reporterOf(session: SyncSession): SyncReporter {
    const overdue = (): void => this.#overdue.next(session);
    return getOrCreate(this.#reporters, session, () => new SyncReporter(this.#engine, session, this.#options, overdue));
  }

  #drop(session: SyncSession): void {
    this.#reporters.get(session)?.close();
    this.#reporters.delete(session);
  }

  #noteWatchHealth(): void {
    for (const { health } of this.#engine.informers.all()) {
      if (health.state === "live" || (health.error && health.error.code !== 403)) this.#notAlwaysForbidden.add(health);
    }
  }
}
