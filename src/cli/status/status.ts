import { clustersOf, type Cluster } from "../../engine/clusters.ts";
import { parseLabelSelector } from "../../kube/label-selector.ts";
import { UserError } from "../../util/errors.ts";
import { hint, warn } from "../admin/print.ts";
import { scopeOf } from "../reading-flags.ts";
import { printContextProblems } from "../report/contexts.ts";
import { codeOf, EXIT, worstCode } from "../report/exit-codes.ts";
import { describeUnused } from "../report/wording.ts";
import { loadRules } from "../rules/load.ts";
import { exit, screenOf, write } from "../terminal/terminal.ts";
import type { StatusFlags } from "./flags.ts";
import { readOnce, type Query } from "./read.ts";
import { isForPeople, render } from "./render.ts";

/** `healthFlags` names those that were given and count only for a live verdict. */
export async function status(
  argument: string | undefined,
  flags: StatusFlags,
  healthFlags: readonly string[],
): Promise<void> {
  const scope = scopeOf(argument, flags);
  if (flags.output === "table" && (flags.resources || flags.logs)) {
    throw new UserError(`-o table shows no objects; leave it out to use ${flags.logs ? "--logs" : "--resources"}`);
  }
  const query: Query = {
    scope: { ...scope, labels: flags.selector ? parseLabelSelector(flags.selector) : undefined },
    verdictsOnly: flags.output === "table",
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
  const unread = describeUnreadContexts(clusters, flags);
  if (flags.poll) return (await import("./poll.ts")).poll(clusters, query, { ...flags, screen }, unread);

  const results = await Promise.all(clusters.map((cluster) => readOnce(cluster, query)));
  const reports = results.flatMap((result) => result.reports);
  // Among several contexts, one that is down is a line of the report. Alone, it is the command's error.
  const inReport = flags.contexts !== undefined && isForPeople(flags);
  const text = await render(results, { ...flags, screen, errors: inReport, ages: true });
  await write(process.stdout, text);
  printContextProblems(results, { several: flags.contexts !== undefined, errors: !inReport, listed: "syncs" });
  if (healthFlags.length > 0 && reports.some(({ origin }) => origin === "published")) {
    warn(describeUnused(healthFlags));
  }
  if (unread) hint(unread);
  const long = flags.output === "text" || flags.output === "wide";
  if (long && reports.length > 1 && text.split("\n").length > screen.rows) {
    hint(`-o table gives one row for each sync${flags.problems ? "" : ", and --problems hides healthy ones"}`);
  }

  const errors = results.flatMap(({ error }) => (error ? [EXIT.error] : []));
  await exit(worstCode([...errors, ...(flags.check ? reports.map(codeOf) : [EXIT.succeeded])]));
}

/** For whoever expects every context to be read, as `nomos status` does. Scripts are not told. */
function describeUnreadContexts([cluster]: readonly Cluster[], { context, contexts }: StatusFlags): string | undefined {
  if (!process.stderr.isTTY || context || contexts || !cluster?.otherContexts) return undefined;
  return `only context ${cluster.context} was read; --contexts all reads all ${cluster.otherContexts + 1}`;
}
