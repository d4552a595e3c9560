import open from "open";
import { distinctUntilChanged, filter, map, merge, take } from "rxjs";
import { clustersOf } from "../../engine/clusters.ts";
import { describeUnused } from "../../reading/wording.ts";
import { messageOf } from "../../util/errors.ts";
import { ClusterFeed } from "../../web/server/cluster-feed.ts";
import { dataRoutes } from "../../web/server/routes.ts";
import { servePage } from "../../web/server/server.ts";
import { hint, print, warn } from "../admin/print.ts";
import { scopeOf } from "../scope.ts";
import { queryOf } from "../status/query.ts";
import type { UiFlags } from "./flags.ts";

/** Serves until it is interrupted. `healthFlags` names those that were given and count only for a live verdict. */
export async function ui(argument: string | undefined, flags: UiFlags, healthFlags: readonly string[]): Promise<void> {
  const query = await queryOf(scopeOf(argument, flags), flags);
  const clusters = await clustersOf(flags);
  const page = await servePage(flags.port ?? 0, () => {
    const feeds = clusters.map((cluster) => new ClusterFeed(cluster, query));
    warnOfProblems(feeds, healthFlags);
    return dataRoutes(feeds, query.scope);
  });
  const url = flags.problems ? `${page}#/?problems=1` : page;
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(0));
  print(url);
  if (process.stderr.isTTY) hint("the page works until you stop this command with Ctrl-C");
  if (flags.open) await open(url).catch((error) => warn(`no browser was opened (${messageOf(error)}); open the URL`));
}

/** The page says more. This is for whoever looks at the terminal first. */
function warnOfProblems(feeds: readonly ClusterFeed[], healthFlags: readonly string[]): void {
  for (const { context, snapshots$ } of feeds) {
    snapshots$
      .pipe(
        map(({ cluster }) => cluster),
        distinctUntilChanged((a, b) => a.state === b.state),
      )
      .subscribe(({ error }) => error && warn(`${context}: ${error}`));
  }
  if (healthFlags.length === 0) return;
  merge(...feeds.map(({ snapshots$ }) => snapshots$))
    .pipe(
      filter(({ reports }) => reports.some(({ origin }) => origin === "published")),
      take(1),
    )
    .subscribe(() => warn(describeUnused(healthFlags)));
}
