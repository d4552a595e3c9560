// What is broken, and how far has each commit spread?
import { CircleCheck, Inbox, SearchX, X } from "lucide-preact";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { ClusterState, FleetParts, FleetSync, View } from "../../protocol.ts";
import { navigate } from "../navigation.ts";
import { Filters } from "../parts/filters.tsx";
import { Frame } from "../parts/frame.tsx";
import { ClusterNotice, Empty } from "../parts/notice.tsx";
import { FLEET, hrefOf, type FleetRoute } from "../route.ts";
import { urlOf } from "../server.ts";
import { useStream } from "../stream.ts";
import { count } from "../words.ts";
import { Grid } from "./grid.tsx";
import { headlineOf } from "./headline.ts";
import { cellsOf, countsOf, gridOf, isFiltered, spreadsOf } from "./model.ts";
import { Spreads, Totals } from "./summary.tsx";

/** More notices than this are folded away, so that they do not push the syncs off the screen. */
const NOTICES_SHOWN = 3;

export function FleetScreen({ route }: { route: FleetRoute }): JSX.Element {
  const stream = useStream<FleetParts, FleetSync>(urlOf("fleet"));
  const { view, connection } = stream;
  return (
    <Frame title="Fleet" stream={stream} clusters={view?.parts.clusters ?? []}>
      {view && <Fleet route={route} view={view} connected={connection === "live"} />}
    </Frame>
  );
}

interface FleetProps {
  readonly route: FleetRoute;
  readonly view: View<FleetParts, FleetSync>;
  readonly connected: boolean;
}

function Fleet({ route, view: { parts, rows: syncs, now }, connected }: FleetProps): JSX.Element {
  const { clusters, scope } = parts;
  const cells = useMemo(() => {
    const live = clusters.flatMap(({ context, state }) => (connected && state === "live" ? context : []));
    return cellsOf(syncs, new Set(live));
  }, [syncs, clusters, connected]);
  const [counts, spreads] = useMemo(() => [countsOf(cells), spreadsOf(cells)], [cells]);
  const rows = useMemo(() => gridOf(cells, route), [cells, route]);
  const columns = clusters.filter(({ context }) => !route.context || context === route.context);
  const where = clusters.length === 1 ? clusters[0]?.context : count(clusters.length, "cluster");

  return (
    <>
      <div class="heading">
        <h1>{headlineOf(counts, clusters, connected)}</h1>
        <p class="muted">
          {cells.length > 0 && `${count(cells.length, "sync")} in ${where}`}
          {cells.length > 0 && scope && ", chosen by "}
          {scope && <code>{scope}</code>}
        </p>
      </div>
      <ClusterNotices clusters={clusters} now={now} />
      {cells.length > 0 && (
        <>
          <Totals counts={counts} route={route} />
          <Spreads spreads={spreads} route={route} />
          <section aria-labelledby="syncs">
            <h2 id="syncs">Syncs</h2>
            <FleetFilters
              route={route}
              clusters={clusters}
              shown={rows.reduce((sum, row) => sum + row.matching.length, 0)}
            />
            {rows.length > 0 ? (
              <Grid rows={rows} clusters={columns} now={now} route={route} />
            ) : (
              <NoMatch route={route} />
            )}
          </section>
        </>
      )}
      {cells.length === 0 && clusters.some(({ state }) => state === "live") && (
        <Empty icon={Inbox} title="Nothing to show yet">
          <p>
            A RootSync or a RepoSync appears here as soon as it is created.{" "}
            {scope
              ? "To see others, start the command without that choice."
              : "To read other clusters, pass --contexts."}
          </p>
        </Empty>
      )}
    </>
  );
}

function ClusterNotices({
  clusters,
  now,
}: Pick<FleetParts, "clusters"> & Pick<FleetProps["view"], "now">): JSX.Element {
  const notices = clusters
    .filter(({ state, confinedTo, absence }) => state !== "live" || confinedTo || absence)
    .sort((a, b) => Number(!a.error) - Number(!b.error))
    .map((cluster) => <ClusterNotice key={cluster.context} cluster={cluster} now={now[cluster.context] ?? 0} />);
  return (
    <div class="notices">
      {notices.slice(0, NOTICES_SHOWN)}
      {notices.length > NOTICES_SHOWN && (
        <details>
          <summary>And {count(notices.length - NOTICES_SHOWN, "more cluster")}</summary>
          <div class="notices">{notices.slice(NOTICES_SHOWN)}</div>
        </details>
      )}
    </div>
  );
}

interface FleetFiltersProps {
  readonly route: FleetRoute;
  readonly clusters: readonly ClusterState[];
  readonly shown: number;
}

function FleetFilters({ route, clusters, shown }: FleetFiltersProps): JSX.Element {
  return (
    <Filters route={route} label="Search syncs" placeholder="Name, commit, repository or cause">
      {clusters.length > 1 && (
        <select
          class="control"
          aria-label="Cluster"
          value={route.context ?? ""}
          onChange={({ currentTarget }) => navigate({ ...route, context: currentTarget.value })}
        >
          <option value="">All clusters</option>
          {clusters.map(({ context }) => (
            <option value={context}>{context}</option>
          ))}
        </select>
      )}
      <span class="result muted" role="status">
        {isFiltered(route) && `${count(shown, "sync")} ${shown === 1 ? "matches" : "match"}`}
      </span>
      {isFiltered(route) && (
        <a class="control" href={hrefOf(FLEET)}>
          <X class="icon" aria-hidden="true" />
          Clear filters
        </a>
      )}
    </Filters>
  );
}

function NoMatch({ route }: { route: FleetRoute }): JSX.Element {
  const healthy = !isFiltered({ ...route, problems: false });
  return (
    <Empty icon={healthy ? CircleCheck : SearchX} title={healthy ? "No sync here has a problem" : "No sync matches"}>
      <p>
        <a href={hrefOf(FLEET)}>Show all syncs</a>
      </p>
    </Empty>
  );
}
