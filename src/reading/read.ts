import type { Cluster, Connection } from "../engine/clusters.ts";
import type { ClusterReports, ReportOptions } from "../engine/report/cluster-reports.ts";
import type { LogLookup } from "../engine/report/document.ts";
import { needsGroup, needsLiveStatus, publishedReport } from "../engine/report/published.ts";
import { frozen, type SyncReport } from "../engine/report/sync-report.ts";
import {
  ForbiddenError,
  listAllowedSyncs,
  type ListingOptions,
  type SyncListing,
  type SyncScope,
} from "../engine/sync-listing.ts";
import type { Recap } from "../history/recap.ts";
import type { Scope } from "../inventory/group-informers.ts";
import type { Api } from "../kube/api.ts";
import { ApiError, hasCode } from "../kube/errors.ts";
import { monotonicNow } from "../util/clock.ts";
import { formatDuration } from "../util/duration.ts";
import { messageOf, UserError } from "../util/errors.ts";
import { Deadline, NoAnswerError } from "./deadline.ts";

export interface Query extends ReportOptions {
  readonly scope: SyncScope;
  readonly listing: ListingOptions;
  readonly withHistory: boolean;
  /** For each context. Infinity is no limit. */
  readonly timeout: number;
  /** Whether to show what a commit changed even if it has Succeeded. */
  readonly allChanges: boolean;
  /** Set by `--logs`. */
  readonly logLines: number | undefined;
}

/** What reading one context came to. */
export interface ContextResult {
  readonly context: string;
  readonly error?: string;
  /** The context's own namespace, if the user may not read the others. */
  readonly confinedTo?: string;
}

/** What one context gave. There may be reports as well as an error. */
export interface ClusterResult extends ContextResult {
  readonly reports: readonly SyncReport[];
  /** By the sync's uid, for those that have a history which the user may read. */
  readonly recaps?: ReadonlyMap<string, Recap>;
  readonly logOf?: LogLookup;
  /** The API server's time, for the ages of its timestamps. */
  readonly now?: number;
  /** Whether the error is that the API server does not answer. */
  readonly unreachable?: boolean;
  /** Whether the error is that the user's credentials or rights were refused. */
  readonly forbidden?: boolean;
  /** Set by `follow` if the error is only that no sync has the name that was asked for. */
  readonly absent?: boolean;
  /** Set by `--poll` until the context has given its first result. */
  readonly connecting?: boolean;
}

const HISTORY_TIMEOUT = 5000;

/** Reads one context once. The engine is loaded only if some status must be computed from the objects. */
export async function readOnce(cluster: Cluster, query: Query): Promise<ClusterResult> {
  const { context } = cluster;
  let connection: Connection | undefined;
  let watch: ClusterReports | undefined;
  let published: Partial<ClusterResult> | undefined;
  try {
    connection = cluster.connect();
    const deadline = new Deadline(connection.api, query.timeout);
    const found = await deadline.within(listAllowedSyncs(connection, query.scope, query.listing));
    const confinedTo = confinementOf(found, query);
    if (found.syncs.length === 0 && query.scope.name && !query.scope.labels) {
      const { describeAbsence } = await import("./suggest.ts");
      throw new UserError(await deadline.within(describeAbsence(connection.api, found.scope)));
    }
    const { clock } = connection.api;
    const reports = found.syncs.map((subject) => publishedReport(subject));
    const needsMore = found.withGroups ? needsLiveStatus : needsGroup;
    const result = { context, reports, confinedTo, now: clock.now() };
    if (!reports.some((report) => query.live || needsMore(report, clock.now())))
      return await withDetails(result, connection, found.scope, query);
    // One sync that has no verdict must not hide the others from a user who may read only syncs.
    if (!found.withGroups && !query.live) published = result;

    const { ClusterReports } = await import("../engine/report/cluster-reports.ts");
    watch = new ClusterReports(connection.api, found, query);
    await deadline.within(watch.start());
    const decided = await awaitLiveStatuses(watch, connection, deadline);
    const late = `not every object was read in ${formatDuration(query.timeout)}; raise --timeout, or name one sync`;
    const failure = watch.problem ? failureOf(watch.problem) : { error: decided ? undefined : late };
    return await withDetails(
      { context, confinedTo, reports: watch.reports().map(frozen), ...failure, now: clock.now() },
      connection,
      found.scope,
      query,
    );
  } catch (error) {
    return { context, reports: [], ...published, ...failureOf(error) };
  } finally {
    watch?.stop();
    connection?.api.close();
  }
}

export function confinementOf(found: SyncListing, query: Query): ContextResult["confinedTo"] {
  return query.scope.namespace ? undefined : found.scope.namespace;
}

export function failureOf(error: unknown): Pick<ClusterResult, "error" | "unreachable" | "forbidden"> {
  const silent = error instanceof ApiError && (error.code === 0 || error.code >= 500);
  const forbidden = error instanceof ForbiddenError || hasCode(error, 401, 403);
  return { error: messageOf(error), unreachable: silent || error instanceof NoAnswerError, forbidden };
}

async function withDetails(
  result: ClusterResult,
  { api }: Connection,
  scope: Scope,
  query: Query,
): Promise<ClusterResult> {
  const recaps = await recapsOf(api, scope, result.reports, query);
  if (!query.logLines) return { ...result, recaps };
  const { readLogs } = await import("./read-logs.ts");
  return { ...result, recaps, logOf: await readLogs(api, result.reports, query.logLines) };
}

/** Undefined if history is not installed, may not be read, or is slow. The status stands without it. */
export async function recapsOf(
  api: Api,
  scope: Scope,
  reports: readonly SyncReport[],
  { allChanges, timeout, withHistory }: Query,
): Promise<ClusterResult["recaps"]> {
  if (!withHistory) return undefined;
  const { readRecaps } = await import("../history/reader.ts");
  const syncs = reports.flatMap(({ sync }) => sync ?? []);
  const signal = AbortSignal.timeout(Math.ceil(Math.min(timeout, HISTORY_TIMEOUT)));
  return readRecaps(api, scope, syncs, allChanges, signal).catch(() => undefined);
}

export function isDecided({ origin, current, lacks }: SyncReport): boolean {
  return origin === "published" || (current && lacks !== "objects");
}

/** Says whether every live status was computed and confirmed in time. */
async function awaitLiveStatuses(watch: ClusterReports, { api }: Connection, deadline: Deadline): Promise<boolean> {
  // A watch that was told to come back later is waited for. Any other problem is reported at once.
  const settled = (): boolean => watch.reports().every(isDecided) && !(api.throttled() && watch.problem);
  if (!(await deadline.when(watch, settled))) return false;
  await watch.awaitCauses(monotonicNow() + deadline.timeLeft / 2);
  const live = watch.reports().filter(({ origin }) => origin === "live");
  return (await deadline.allows(api.persist(() => watch.confirm(live)))) && deadline.when(watch, settled);
}
