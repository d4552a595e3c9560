import { auditTime, distinctUntilChanged, map, skip, startWith, switchMap } from "rxjs";
import type { Cluster, Connection } from "../../engine/clusters.ts";
import { ClusterReports } from "../../engine/report/cluster-reports.ts";
import { Backoff, DELAYS } from "../../util/backoff.ts";
import { messageOf } from "../../util/errors.ts";
import { beforeLogin, isLoggingIn } from "../../util/logins.ts";
import { sleep } from "../../util/timers.ts";
import { Deadline } from "../report/deadline.ts";
import { describeAbsence } from "../suggest.ts";
import { exit, write, type Screen } from "../terminal/terminal.ts";
import type { StatusFlags } from "./flags.ts";
import { isDecided, listAllowedSyncs, recapsOf, type ClusterResult, type Query } from "./read.ts";
import { render } from "./render.ts";

/** Below this, a busy cluster would have us do nothing but draw. */
const SHORTEST_INTERVAL = 100;
/** Histories are read again this long after a condition has changed, since they are written after it. */
const RECAP_DELAY = 500;

/** Draws what the watches know whenever it has changed, until the reader goes away. */
export async function poll(clusters: Cluster[], query: Query, flags: StatusFlags, screen: Screen): Promise<void> {
  const inPlace = screen.interactive && (flags.output === "text" || flags.output === "wide");
  const interval = Math.max(flags.poll ?? 0, SHORTEST_INTERVAL);
  const readers = new Map<Cluster, () => ClusterResult>();
  let resume = (): void => {};
  let dirty = false;
  const changed = (): void => {
    dirty = true;
    resume();
  };
  for (const cluster of clusters) {
    void follow(cluster, query, changed, (reader) => {
      readers.set(cluster, reader);
      // A context's first result does not wait for the interval.
      pause.abort();
      changed();
    });
  }
  // Ages move by themselves, and a terminal can change its size.
  if (inPlace) setInterval(changed, 1000);

  let pause = new AbortController();
  let last = "";
  // A login may print a prompt below the frame. Nothing is drawn until it is over, and then the prompt is drawn over.
  if (inPlace) beforeLogin(() => (last = ""));
  for (;;) {
    if (!dirty) await new Promise<void>((resolve) => (resume = resolve));
    dirty = false;
    pause = new AbortController();
    const results = clusters.flatMap((cluster) => readers.get(cluster)?.() ?? []);
    const frame = await render(results, { ...flags, screen, errors: true, ages: inPlace });
    if (results.length === 0 || frame === last || (inPlace && isLoggingIn())) continue;
    const separator = last && (flags.output === "text" || flags.output === "wide") ? "\n" : "";
    last = frame;
    if (!(await write(process.stdout, inPlace ? overwriting(frame, screen) : separator + frame))) await exit(0);
    await sleep(interval, pause.signal);
  }
}

/** Keeps trying a context until its watches run. From then on they retry by themselves. */
async function follow(
  cluster: Cluster,
  query: Query,
  changed: () => void,
  offer: (reader: () => ClusterResult) => void,
): Promise<void> {
  const { context } = cluster;
  const backoff = new Backoff(DELAYS.reconnect);
  for (;;) {
    let connection: Connection | undefined;
    let started: ClusterReports | undefined;
    try {
      connection = cluster.connect();
      const deadline = new Deadline(connection.api, query.timeout);
      const found = await deadline.within(listAllowedSyncs(connection, query.scope));
      const absent = query.scope.name !== undefined && found.syncs.length === 0;
      const absence = absent ? await deadline.within(describeAbsence(connection.api, found.scope)) : undefined;
      const { clock } = connection.api;
      const watch = (started = new ClusterReports(connection.api, found, query));
      await deadline.within(watch.start());
      await deadline.when(watch, () => watch.reports().every(isDecided));
      watch.changes$.subscribe(changed);
      const { api } = connection;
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
          changed();
        });
      return offer(() => {
        const reports = watch.reports();
        const error = watch.problem ?? (reports.length === 0 ? absence : undefined);
        return { context, reports, recaps, error, now: clock.now() };
      });
    } catch (error) {
      started?.stop();
      connection?.api.close();
      offer(() => ({ context, reports: [], error: messageOf(error) }));
      await sleep(backoff.next());
    }
  }
}

/** Changes whenever some sync's history has. */
function conditionsOf(watch: ClusterReports): string {
  const conditions = watch.reports().map(({ sync }) => sync?.stabilizing);
  return JSON.stringify(conditions.map((each) => [each?.commit, each?.generation, each?.reason]));
}

/** Draws over the last frame from the top, with no flicker, and keeps to the height of the screen. */
function overwriting(frame: string, { rows }: Screen): string {
  const lines = frame.trimEnd().split("\n");
  const kept = lines.length < rows ? lines : [...lines.slice(0, rows - 2), `… ${lines.length - rows + 2} more lines`];
  return `\x1b[H${kept.map((line) => `\x1b[2K${line}\n`).join("")}\x1b[J`;
}
