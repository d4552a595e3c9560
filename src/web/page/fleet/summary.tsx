// The totals and the commits above the grid. Each is a link that filters the grid, or undoes that filter.
import type { JSX } from "preact";
import { VerdictIcon } from "../parts/badge.tsx";
import { CommitName } from "../parts/text.tsx";
import { hrefOf, type FleetRoute } from "../route.ts";
import { count, NOT_LIVE, toneOf } from "../words.ts";
import type { Counts, Spread } from "./model.ts";

/** Any other commit can be searched for. */
const SPREADS_SHOWN = 4;

const classOf = (verdict: string): string => (verdict === NOT_LIVE ? "stale" : toneOf(verdict));

export function Totals({ counts, route }: { counts: Counts; route: FleetRoute }): JSX.Element {
  // The filter that is in force keeps its tile when its last sync has gone.
  const emptied = route.verdict && !counts.some(([verdict]) => verdict === route.verdict);
  return (
    <ul class="totals" aria-label="Totals">
      {[...counts, ...(emptied ? [[route.verdict ?? "", 0] as const] : [])].map(([verdict, total]) => {
        const chosen = verdict === route.verdict;
        const href = hrefOf({ ...route, problems: false, verdict: chosen ? undefined : verdict });
        return (
          <li key={verdict}>
            <a class={`card total ${classOf(verdict)}`} href={href} aria-current={chosen}>
              <strong>{total.toLocaleString("en")}</strong>{" "}
              <span>
                <VerdictIcon word={verdict} />
                {verdict}
              </span>
            </a>
          </li>
        );
      })}
    </ul>
  );
}

export function Spreads({ spreads, route }: { spreads: readonly Spread[]; route: FleetRoute }): JSX.Element | null {
  const isChosen = ({ repository, commit }: Spread): boolean =>
    commit.id === route.commit && repository === route.repository;
  const isSought = ({ commit }: Spread): boolean =>
    (route.search?.length ?? 0) >= 4 && commit.id.startsWith(route.search ?? "");
  const shown = spreads.filter((spread, index) => index < SPREADS_SHOWN || isChosen(spread) || isSought(spread));
  if (shown.length === 0) return null;
  return (
    <section aria-labelledby="commits">
      <h2 id="commits">
        Commits{" "}
        {spreads.length > shown.length && (
          <span class="muted">
            {shown.length} of {spreads.length.toLocaleString("en")}; search for another
          </span>
        )}
      </h2>
      <ul class="spreads">
        {shown.map((spread) => {
          const { repository, commit } = spread;
          const filter = isChosen(spread) ? { repository: "", commit: "" } : { repository, commit: commit.id };
          return (
            <li key={`${repository} ${commit.id}`}>
              <a class="card spread" href={hrefOf({ ...route, ...filter })} aria-current={isChosen(spread)}>
                <SpreadCard spread={spread} />
              </a>
            </li>
          );
        })}
      </ul>
    </section>
  );
}

function SpreadCard({ spread: { repository, commit, counts, syncs, clusters } }: { spread: Spread }): JSX.Element {
  return (
    <>
      <span class="line">
        <CommitName commit={commit} /> <span class="muted clipped">{repository}</span>
      </span>{" "}
      <span>
        On {syncs.reached.toLocaleString("en")} of {count(syncs.total, "sync")}
        {clusters.total > 1 && `, in ${clusters.reached} of ${count(clusters.total, "cluster")}`}
      </span>{" "}
      <span class="meter" aria-hidden="true">
        {counts.map(([verdict, total]) => (
          <span class={classOf(verdict)} style={{ width: `${(100 * total) / syncs.total}%` }} />
        ))}
      </span>
      <span class="legend">
        {counts.map(([verdict, total]) => (
          <span class={classOf(verdict)}>
            <VerdictIcon word={verdict} />
            {total.toLocaleString("en")} {verdict}{" "}
          </span>
        ))}
      </span>
    </>
  );
}
