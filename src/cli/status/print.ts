// The end of a one-off `status`: the report, what is said about it on stderr, and the exit code.
import type { ClusterResult } from "../../reading/read.ts";
import { describeUnused } from "../../reading/wording.ts";
import { hint, warn } from "../admin/print.ts";
import { printContextProblems } from "../report/contexts.ts";
import { codeOf, EXIT, worstCode } from "../report/exit-codes.ts";
import { exit, screenOf, write } from "../terminal/terminal.ts";
import type { StatusFlags } from "./flags.ts";
import { isForPeople, render } from "./render.ts";

interface Advice {
  /** The flags that were given and count only for a live verdict. */
  readonly healthFlags: readonly string[];
  /** Says that the kubeconfig has contexts that were not read. */
  readonly unread: string | undefined;
}

export async function printAndExit(
  reading: Promise<ClusterResult[]>,
  flags: StatusFlags,
  { healthFlags, unread }: Advice,
): Promise<never> {
  const [results, screen] = await Promise.all([reading, screenOf(process.stdout)]);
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
  return exit(worstCode([...errors, ...(flags.check ? reports.map(codeOf) : [EXIT.succeeded])]));
}
