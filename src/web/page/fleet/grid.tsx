// One row for each name of a sync, and in it one cell for each cluster that has it.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { ClusterState } from "../../protocol.ts";
import { VerdictIcon } from "../parts/badge.tsx";
import { Ago, CommitName } from "../parts/text.tsx";
import { useVirtualList } from "../parts/virtual-list.ts";
import { hrefOf, syncHref, type FleetRoute } from "../route.ts";
import { count, toneOf } from "../words.ts";
import type { Cell, GridRow } from "./model.ts";

/**
 * list: one cluster, so a row has room for its problem.
 * columns: a column for each cluster.
 * wrapped: the columns would not fit, so each cell names its cluster, and the worst come first.
 */
type Layout = "list" | "columns" | "wrapped";

/** In rem, as fleet.css has them. */
const [WIDEST_PAGE, NAME_WIDTH, CELL_WIDTH] = [90, 19, 8.5];
/** In a wrapped row, unless it is the only one. */
const CELLS_SHOWN = 12;

interface GridProps {
  readonly rows: readonly GridRow[];
  readonly clusters: readonly ClusterState[];
  readonly now: Readonly<Record<string, number>>;
  readonly route: FleetRoute;
}

export function Grid(props: GridProps): JSX.Element {
  const { rows, clusters } = props;
  const layout = useLayout(clusters.length);
  const [focused, setFocused] = useState<string>();
  const kept = rows.findIndex(({ key }) => key === focused);
  const { container, items } = useVirtualList<GridRow, HTMLUListElement>(rows, layout === "wrapped" ? 110 : 50, kept);
  return (
    <div class={`card grid ${layout}`} style={{ "--clusters": clusters.length }}>
      {layout !== "wrapped" && (
        <div class="grid-row head" aria-hidden="true">
          <span>Sync</span>
          {layout === "list" ? <ListHeadings /> : clusters.map((cluster) => <ClusterHeading cluster={cluster} />)}
        </div>
      )}
      <ul class="virtual" aria-label="Syncs" {...container}>
        {items.map(({ row, index, props: placement }) => (
          <li
            key={row.key}
            class="grid-row"
            aria-posinset={index + 1}
            aria-setsize={rows.length}
            onFocusIn={() => setFocused(row.key)}
            {...placement}
          >
            <RowContent {...props} row={row} layout={layout} />
          </li>
        ))}
      </ul>
    </div>
  );
}

function useLayout(clusters: number): Layout {
  const needed = NAME_WIDTH + clusters * CELL_WIDTH;
  const query = `(min-width: ${needed}rem)`;
  const [, setFits] = useState(false);
  useEffect(() => {
    const media = matchMedia(query);
    media.onchange = ({ matches }) => setFits(matches);
    setFits(media.matches);
    return () => void (media.onchange = null);
  }, [query]);
  if (clusters === 1) return "list";
  return needed <= WIDEST_PAGE && matchMedia(query).matches ? "columns" : "wrapped";
}

function ListHeadings(): JSX.Element {
  return (
    <>
      <span>Verdict and commit</span>
      <span>Ready</span>
      <span>Updated</span>
      <span>In the way</span>
    </>
  );
}

function ClusterHeading({ cluster: { context, state, error } }: { cluster: ClusterState }): JSX.Element {
  return (
    <span class="cluster" title={context}>
      <span class="clipped">{context}</span>
      {error && <span class="bad">{state}</span>}
    </span>
  );
}

function RowContent({
  row,
  layout,
  rows,
  clusters,
  now,
  route,
}: GridProps & { row: GridRow; layout: Layout }): JSX.Element {
  const { worst, matching, cells } = row;
  const { context, kind, namespace, name, problem, readiness, since } = worst.sync;
  const title = (
    // The cells are the links that a keyboard stops at.
    <a class="name" href={syncHref(worst.sync)} tabIndex={-1} title={`${kind} ${namespace}/${name}`}>
      <strong class="clipped">{kind === "RootSync" ? name : `${namespace}/${name}`}</strong>{" "}
      <span class="muted">{kind}</span>
    </a>
  );
  const cause = problem && (
    <p class="problem" title={problem}>
      {layout !== "list" && <strong>{context}: </strong>}
      {problem}
    </p>
  );
  if (layout === "list") {
    return (
      <>
        {title}
        <SyncCell cell={worst} />
        <span class="ready">
          {readiness && `${readiness.ready}/${readiness.total}`}
          {readiness && <span class="unit"> ready</span>}
        </span>
        <span class="age muted">
          <Ago time={since} now={now[context] ?? 0} />
        </span>
        {cause}
      </>
    );
  }
  if (layout === "columns") {
    return (
      <>
        {title}
        {clusters.map((cluster) => {
          const cell = cells.find(({ sync }) => sync.context === cluster.context);
          return cell ? <SyncCell cell={cell} faint={!matching.includes(cell)} /> : <NoCell cluster={cluster} />;
        })}
        {cause}
      </>
    );
  }
  const shown =
    rows.length === 1 || route.search === `${namespace}/${name}` ? matching : matching.slice(0, CELLS_SHOWN);
  return (
    <>
      {title}
      <div class="cells">
        {shown.map((cell) => (
          <SyncCell key={cell.sync.key} cell={cell} />
        ))}
        {shown.length < matching.length && (
          <a class="more" href={hrefOf({ ...route, search: `${namespace}/${name}` })}>
            And {count(matching.length - shown.length, "more cluster")}
          </a>
        )}
      </div>
      {cause}
    </>
  );
}

/** `faint` is for one that does not pass the filters, and is there to be compared with. */
function SyncCell({ cell: { sync, live, verdict }, faint }: { cell: Cell; faint?: boolean }): JSX.Element {
  const { context, namespace, name, commit } = sync;
  return (
    <a class={`cell ${live ? toneOf(verdict) : "stale"} ${faint ? "faint" : ""}`} href={syncHref(sync)}>
      <span class="unseen">
        {namespace}/{name} in{" "}
      </span>
      <span class="context clipped">{context}</span>{" "}
      <span class="verdict">
        <VerdictIcon word={verdict} />
        {live ? verdict : `was ${sync.verdict}`}
      </span>{" "}
      <CommitName commit={commit} />
    </a>
  );
}

/** A cluster that has never answered may have the sync. */
function NoCell({ cluster: { state, lostAt } }: { cluster: ClusterState }): JSX.Element {
  return <span class="cell none">{state === "live" || lostAt ? "" : "not read"}</span>;
}
