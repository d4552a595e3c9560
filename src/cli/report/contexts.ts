import type { ContextResult } from "../../reading/read.ts";
import { oneLine } from "../../util/text.ts";
import { warn } from "../admin/print.ts";

interface Options {
  /** Whether to name the context. */
  readonly several: boolean;
  /** False if the report itself has the errors. */
  readonly errors: boolean;
  /** What the command lists. */
  readonly listed: string;
}

/** Tells on stderr of the contexts that were read in part, or not at all. */
export function printContextProblems(results: readonly ContextResult[], { several, errors, listed }: Options): void {
  for (const { context, error, confinedTo } of results) {
    const where = several ? `${context}: ` : "";
    if (confinedTo)
      warn(`${where}showing only namespace ${confinedTo}, since you may not list ${listed} in all of them`);
    if (error && errors) process.stderr.write(`error: ${oneLine(where + error)}\n`);
  }
}
