import type { Scope } from "../../inventory/group-source.ts";
import { formatDuration } from "../../util/duration.ts";
import { messageOf, UserError } from "../../util/errors.ts";
import type { ClusterWatch, WatchOptions } from "../follow/cluster-watch.ts";
import type { Cluster, Connection } from "../follow/clusters.ts";
import { ForbiddenError, survey, type Survey } from "../follow/survey.ts";
import { LATE, until } from "../follow/until.ts";
import { frozen, type Finding } from "../report/finding.ts";
import { behindSince, publishedFinding, STALE_AFTER } from "../report/published.ts";

export interface Query extends WatchOptions {
  readonly scope: Scope;
  /** For each context. Infinity is no limit. */
  readonly timeout: number;
}

/** What one context gave. There may be findings beside an error. */
export interface Reading {
  readonly context: string;
  readonly findings: readonly Finding[];
  readonly error?: string;
  /** The context's own namespace, if the user may not read the others. */
  readonly confinedTo?: string;
}

/** Reads one context once. The engine is loaded only if something must be judged live. */
export async function readOnce(cluster: Cluster, query: Query): Promise<Reading> {
  const { context } = cluster;
  const deadline = Date.now() + query.timeout;
  let connection: Connection | undefined;
  let watch: ClusterWatch | undefined;
  try {
    connection = cluster.connect();
    const found = await inTime(surveyAllowed(connection, query.scope), deadline, query);
    const confinedTo = query.scope.namespace ? undefined : found.scope.namespace;
    if (found.subjects.length === 0 && query.scope.name) {
      const { describeAbsence } = await import("../follow/suggest.ts");
      throw new UserError(await inTime(describeAbsence(connection.api, found.scope), deadline, query));
    }
    const findings = found.subjects.map((subject) => publishedFinding(subject));
    if (!findings.some((finding) => query.live || needsJudging(finding))) return { context, findings, confinedTo };

    const { ClusterWatch } = await import("../follow/cluster-watch.ts");
    watch = new ClusterWatch(connection.api, found, query);
    await inTime(watch.start(), deadline, query);
    const decided = await judge(watch, deadline);
    const late = `not every object was read in ${formatDuration(query.timeout)}; raise --timeout, or name one sync`;
    return {
      context,
      confinedTo,
      findings: watch.findings().map(frozen),
      error: watch.problem ?? (decided ? undefined : late),
    };
  } catch (error) {
    return { context, findings: [], error: messageOf(error) };
  } finally {
    watch?.stop();
    connection?.api.close();
  }
}

/** A user who may not read every namespace gets the context's own, as with kubectl. */
export async function surveyAllowed({ api, namespace }: Connection, scope: Scope): Promise<Survey> {
  try {
    return await survey(api, scope);
  } catch (error) {
    if (!(error instanceof ForbiddenError) || scope.namespace || !namespace) throw error;
    return survey(api, { ...scope, namespace });
  }
}

export async function inTime<T>(work: Promise<T>, deadline: number, { timeout }: Query): Promise<T> {
  const result = await until(deadline, work);
  if (result !== LATE) return result;
  throw new UserError(`no answer in ${formatDuration(timeout)}; check the context, or raise --timeout`);
}

export function isDecided({ origin, current, lacks }: Finding): boolean {
  return origin === "published" || (current && lacks !== "objects");
}

function needsJudging({ sync, verdict, current, commit }: Finding): boolean {
  return !sync || !verdict || (!current && behindSince(sync, commit) + STALE_AFTER <= Date.now());
}

/** Says whether every live verdict was reached in time. */
async function judge(watch: ClusterWatch, deadline: number): Promise<boolean> {
  const decided = (): Promise<boolean> => watch.when(() => watch.findings().every(isDecided), deadline);
  if (!(await decided())) return false;
  await watch.awaitCauses(Date.now() + (deadline - Date.now()) / 2);
  const live = watch.findings().filter(({ origin }) => origin === "live");
  return (await until(deadline, watch.confirm(live))) !== LATE && decided();
}
