import type { Cluster } from "../../engine/clusters.ts";
import { follow } from "../../reading/follow.ts";
import type { ClusterResult, Query } from "../../reading/read.ts";
import { beforeLogin, isLoggingIn } from "../../util/logins.ts";
import { sleep } from "../../util/timers.ts";
import { hint } from "../admin/print.ts";
import { exit, screenOf, write, type Screen } from "../terminal/terminal.ts";
import type { StatusFlags } from "./flags.ts";
import { frameOf } from "./frame.ts";
import { isForPeople, render, type View } from "./render.ts";

/** Below this, a busy cluster would have us do nothing but draw. */
const SHORTEST_INTERVAL = 100;

/** Draws what the watches know whenever it has changed, until the reader goes away. `advice` is a hint for a person. */
export async function poll(
  clusters: Cluster[],
  query: Query,
  flags: StatusFlags,
  advice: string | undefined,
): Promise<void> {
  const screen = await screenOf(process.stdout);
  const inPlace = screen.interactive && isForPeople(flags);
  const view = { ...flags, screen, errors: true, ages: inPlace };
  const interval = Math.max(flags.poll ?? 0, SHORTEST_INTERVAL);
  const readers = new Map<Cluster, () => ClusterResult>();
  let resume = (): void => {};
  let dirty = false;
  let pause = new AbortController();
  let last = "";
  const changed = (): void => {
    dirty = true;
    resume();
  };
  const drawNow = (): void => {
    pause.abort();
    changed();
  };
  for (const cluster of clusters) {
    const offer = (read: () => ClusterResult): void => {
      readers.set(cluster, read);
      drawNow();
    };
    void follow(cluster, query, { offer, changed });
  }
  if (inPlace) {
    // Ages move by themselves.
    setInterval(changed, 1000);
    process.stdout.on("resize", () => {
      last = "";
      drawNow();
    });
    // A login may print a prompt below the frame. Nothing is drawn until it is over, and then the prompt is drawn over.
    beforeLogin(() => (last = ""));
  } else if (advice) hint(advice);

  for (;;) {
    if (!dirty) await new Promise<void>((resolve) => (resume = resolve));
    dirty = false;
    pause = new AbortController();
    const results = clusters.map(
      (cluster) => readers.get(cluster)?.() ?? { context: cluster.context, reports: [], connecting: true },
    );
    const frame = inPlace
      ? overwriting(await frameOf(results, view, advice && `hint: ${advice}`), screen)
      : await report(results, view);
    if (readers.size === 0 || frame === last || (inPlace && isLoggingIn())) continue;
    const separator = last && !inPlace && isForPeople(flags) ? "\n" : "";
    last = frame;
    // Ages are left out of the comparison, since they change when nothing else has.
    const text = !inPlace && flags.output === "table" ? await report(results, { ...view, ages: true }) : frame;
    if (!(await write(process.stdout, separator + text))) await exit(0);
    await sleep(interval, pause.signal);
  }
}

/** For a pipe. Only the table has a way to say that a context has not answered yet. */
function report(results: readonly ClusterResult[], view: View): Promise<string> {
  return render(view.output === "table" ? results : results.filter(({ connecting }) => !connecting), view);
}

/** Draws over the last frame from the top, with no flicker. A newline on the last line of the window would scroll it. */
function overwriting(lines: readonly string[], { rows }: Screen): string {
  return `\x1b[H${lines.map((line) => `\x1b[2K${line}`).join("\n")}${lines.length < rows ? "\n\x1b[J" : ""}`;
}
