import { clustersOf } from "../../engine/clusters.ts";
import { warn } from "../admin/print.ts";
import { scopeOf } from "../reading-flags.ts";
import { printContextProblems } from "../report/contexts.ts";
import { codeOf, EXIT, worstCode } from "../report/exit-codes.ts";
import { describeUnused } from "../report/wording.ts";
import { loadRules } from "../rules/load.ts";
import { exit, screenOf, write } from "../terminal/terminal.ts";
import type { StatusFlags } from "./flags.ts";
import { readOnce, type Query } from "./read.ts";
import { render } from "./render.ts";

/** `healthFlags` names those that were given and count only for a live verdict. */
export async function status(
  argument: string | undefined,
  flags: StatusFlags,
  healthFlags: readonly string[],
): Promise<void> {
  const scope = scopeOf(argument, flags);
  const query: Query = {
    scope,
    allChanges: scope.name !== undefined || flags.output === "wide",
    timeout: flags.timeout || Infinity,
    live: flags.live === true,
    logLines: flags.logs,
    backdate: true,
    timing: flags,
    statusOptions: { rules: await loadRules(flags.rules ?? []), kstatusOnly: flags.kstatusOnly, strict: flags.strict },
  };
  const clusters = await clustersOf(flags);
  const screen = await screenOf(process.stdout);
  if (flags.poll) return (await import("./poll.ts")).poll(clusters, query, flags, screen);

  const results = await Promise.all(clusters.map((cluster) => readOnce(cluster, query)));
  const reports = results.flatMap((result) => result.reports);
  // Among several contexts, one that is down is a line of the report. Alone, it is the command's error.
  const inReport = flags.contexts !== undefined && (flags.output === "text" || flags.output === "wide");
  await write(process.stdout, await render(results, { ...flags, screen, errors: inReport, ages: true }));
  printContextProblems(results, { several: flags.contexts !== undefined, errors: !inReport, listed: "syncs" });
  if (healthFlags.length > 0 && reports.some(({ origin }) => origin === "published")) {
    warn(describeUnused(healthFlags));
  }

  const errors = results.flatMap(({ error }) => (error ? [EXIT.error] : []));
  await exit(worstCode([...errors, ...(flags.check ? reports.map(codeOf) : [EXIT.succeeded])]));
}
