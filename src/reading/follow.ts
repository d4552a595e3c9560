// Keeps what is known of one context up to date, for `status --poll` and the page.
import { auditTime, distinctUntilChanged, map, skip, startWith, switchMap } from "rxjs";
import type { Cluster, Connection } from "../engine/clusters.ts";
import { ClusterReports } from "../engine/report/cluster-reports.ts";
import { needsGroup } from "../engine/report/published.ts";
import { PublishedReports } from "../engine/report/published-reports.ts";
import { listAllowedSyncs, type SyncListing } from "../engine/sync-listing.ts";
import type { Api } from "../kube/api.ts";
import { Backoff, DELAYS } from "../util/backoff.ts";
import { sleep } from "../util/timers.ts";
import { Deadline } from "./deadline.ts";
import { confinementOf, failureOf, isDecided, recapsOf, type ClusterResult, type Query } from "./read.ts";
import { describeAbsence } from "./suggest.ts";

/** Histories are read again this long after a condition has changed, since they are written after it. */
const RECAP_DELAY = 500;
/** How often published verdicts are checked for one that is missing, or has been behind for too long. */
const STALENESS_INTERVAL = 1000;

export interface Listener {
  /**
   * Gives the function that returns the context's present result. It replaces any earlier one. Once the watches
   * run, it also gives their client.
   */
  offer(read: () => ClusterResult, api?: Api): void;
  changed(): void;
}

interface Source {
  readonly context: string;
  readonly connection: Connection;
  readonly found: SyncListing;
  readonly query: Query;
  readonly listener: Listener;
}

/** Keeps trying a context until its watches run. From then on they retry by themselves. */
export async function follow(cluster: Cluster, query: Query, listener: Listener): Promise<void> {
  const { context } = cluster;
  const backoff = new Backoff(DELAYS.reconnect);
  for (;;) {
    let connection: Connection | undefined;
    try {
      connection = cluster.connect();
      const deadline = new Deadline(connection.api, query.timeout);
      const found = await deadline.within(listAllowedSyncs(connection, query.scope, query.listing));
      const source = { context, connection, found, query, listener };
      return await (found.withGroups || query.live ? followAll(source, deadline) : followPublished(source, deadline));
    } catch (error) {
      connection?.api.close();
      listener.offer(() => ({ context, reports: [], ...failureOf(error) }));
      await sleep(backoff.next());
    }
  }
}

/** Watches the syncs alone for as long as each has a published verdict, and then hands over to `followAll`. */
async function followPublished(source: Source, deadline: Deadline): Promise<void> {
  const { context, connection, found, query, listener } = source;
  const { api } = connection;
  const watch = new PublishedReports(api, found);
  try {
    await deadline.within(watch.start());
    watch.changes$.subscribe(listener.changed);
    let refusal: unknown;
    listener.offer(() => {
      const problem = watch.problem ?? refusal;
      return { context, reports: watch.reports(), now: api.clock.now(), ...(problem ? failureOf(problem) : {}) };
    }, api);
    for (const backoff = new Backoff(DELAYS.reconnect); ; await sleep(refusal ? backoff.next() : STALENESS_INTERVAL)) {
      try {
        const needed = watch.reports().some((report) => needsGroup(report, api.clock.now()));
        if (needed) return await followAll(source, new Deadline(api, query.timeout));
        refusal = undefined;
      } catch (error) {
        refusal = error;
      }
      listener.changed();
    }
  } finally {
    watch.stop();
  }
}

/** Watches the syncs and their groups, and the objects of those that are judged live. */
async function followAll({ context, connection, found, query, listener }: Source, deadline: Deadline): Promise<void> {
  const { api } = connection;
  const absent = query.scope.name !== undefined && !query.scope.labels && found.syncs.length === 0;
  const absence = absent && { absent, error: await deadline.within(describeAbsence(api, found.scope)) };
  const watch = new ClusterReports(api, found, query);
  try {
    await deadline.within(watch.start());
  } catch (error) {
    watch.stop();
    throw error;
  }
  await deadline.when(watch, () => watch.reports().every(isDecided));
  watch.changes$.subscribe(listener.changed);
  const readRecaps = (): Promise<ClusterResult["recaps"]> => recapsOf(api, found.scope, watch.reports(), query);
  let recaps = await readRecaps();
  watch.changes$
    .pipe(
      auditTime(RECAP_DELAY),
      startWith(undefined),
      map(() => conditionsOf(watch)),
      distinctUntilChanged(),
      skip(1),
      auditTime(RECAP_DELAY),
      switchMap(readRecaps),
    )
    .subscribe((read) => {
      recaps = read;
      listener.changed();
    });
  listener.offer(() => {
    const reports = watch.reports();
    const failure = watch.problem ? failureOf(watch.problem) : reports.length === 0 && absence;
    return { context, confinedTo: confinementOf(found, query), reports, recaps, ...failure, now: api.clock.now() };
  }, api);
}

/** Changes whenever some sync's history has. */
function conditionsOf(watch: ClusterReports): string {
  const conditions = watch.reports().map(({ sync }) => sync?.stabilizing);
  return JSON.stringify(conditions.map((each) => [each?.commit, each?.generation, each?.reason]));
}
