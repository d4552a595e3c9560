// What the fleet screen shows, worked out from the syncs of all clusters.
import { rankOfVerdict } from "../../../reading/verdicts.ts";
import { groupBy } from "../../../util/collections.ts";
import type { Commit, FleetSync } from "../../protocol.ts";
import type { FleetRoute } from "../route.ts";
import { compareText, matcherFor, NOT_LIVE } from "../words.ts";

/** One sync in one cluster. */
export interface Cell {
  readonly sync: FleetSync;
  /** False if the page has lost the cluster or the server. The sync is then as it was last seen. */
  readonly live: boolean;
  /** The verdict that it counts under. */
  readonly verdict: string;
  readonly rank: number;
}

/** The syncs of one name, across clusters. */
export interface GridRow {
  readonly key: string;
  /** The worst of those that pass the filters. */
  readonly worst: Cell;
  /** Those that pass the filters, worst first. */
  readonly matching: readonly Cell[];
  readonly cells: readonly Cell[];
}

export type Counts = readonly (readonly [verdict: string, count: number])[];

/** How far one commit has got among the syncs of its repository. */
export interface Spread {
  readonly repository: string;
  readonly commit: Commit;
  readonly counts: Counts;
  readonly syncs: { readonly reached: number; readonly total: number };
  readonly clusters: { readonly reached: number; readonly total: number };
}

export function cellsOf(syncs: readonly FleetSync[], liveContexts: ReadonlySet<string>): Cell[] {
  return syncs.map((sync) => {
    const live = liveContexts.has(sync.context);
    // What can no longer be seen comes before what is healthy, and a failure stays where it was.
    const rank = Math.min(rankOfVerdict(sync.verdict), live ? Infinity : rankOfVerdict("Unobservable"));
    return { sync, live, verdict: live ? sync.verdict : NOT_LIVE, rank };
  });
}

/** Worst first. */
export function countsOf(cells: readonly Cell[]): Counts {
  return [...groupBy(cells, ({ verdict }) => verdict)]
    .map(([verdict, { length }]) => [verdict, length] as const)
    .sort(([a], [b]) => rankOfVerdict(a) - rankOfVerdict(b) || compareText(a, b));
}

export function isFiltered({ search, problems, verdict, context, commit }: FleetRoute): boolean {
  return Boolean(search || problems || verdict || context || commit);
}

/** Problems first. Among equals, RootSyncs come first, and then the others by namespace and name. */
export function gridOf(cells: readonly Cell[], route: FleetRoute): GridRow[] {
  const passes = filterOf(route);
  const keyOf = ({ sync }: Cell): string =>
    `${sync.kind === "RootSync" ? 0 : 1}${sync.namespace}/${sync.name}/${sync.kind}`;
  const rows = [...groupBy(cells, keyOf)].flatMap(([key, all]) => {
    const matching = all.filter(passes).sort((a, b) => a.rank - b.rank || compareText(a.sync.context, b.sync.context));
    return matching[0] ? { key, worst: matching[0], matching, cells: all } : [];
  });
  return rows.sort((a, b) => a.worst.rank - b.worst.rank || compareText(a.key, b.key));
}

function filterOf(route: FleetRoute): (cell: Cell) => boolean {
  const matches = matcherFor(route.search);
  return ({ sync, verdict }) =>
    (!route.problems || verdict !== "Succeeded") &&
    // A sync that is lost while it is being looked at must not seem to have been mended.
    (!route.verdict || route.verdict === verdict || route.verdict === sync.verdict) &&
    (!route.context || route.context === sync.context) &&
    (!route.commit || route.commit === sync.commit.id) &&
    (!route.repository || route.repository === sync.repository) &&
    matches(() => {
      const { context, kind, namespace, name, commit, repository, problem } = sync;
      return [context, kind, `${namespace}/${name}`, verdict, commit.id, repository, problem].join(" ");
    });
}

/** The commits of the repositories that several syncs share. Those in trouble come first, and then those on their way. */
export function spreadsOf(cells: readonly Cell[]): Spread[] {
  const clustersIn = (some: readonly Cell[]): number => new Set(some.map(({ sync }) => sync.context)).size;
  const spreads = [...groupBy(cells, ({ sync }) => sync.repository)].flatMap(([repository, all]) => {
    if (repository === "" || all.length < 2) return [];
    const total = clustersIn(all);
    return [...groupBy(all, ({ sync }) => sync.commit.id).values()].flatMap((reached) => {
      const commit = reached[0]?.sync.commit;
      if (!commit?.id) return [];
      const syncs = { reached: reached.length, total: all.length };
      return {
        repository,
        commit,
        counts: countsOf(reached),
        syncs,
        clusters: { reached: clustersIn(reached), total },
      };
    });
  });
  const worst = ({ counts }: Spread): number => rankOfVerdict(counts[0]?.[0] ?? "");
  const everywhere = ({ syncs }: Spread): number => Number(syncs.reached === syncs.total);
  return spreads.sort(
    (a, b) =>
      worst(a) - worst(b) ||
      everywhere(a) - everywhere(b) ||
      b.syncs.reached - a.syncs.reached ||
      compareText(a.commit.id, b.commit.id),
  );
}
