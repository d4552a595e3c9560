// Writes what a pipeline reads: the JUnit report, the outputs, and GitHub's summary and annotations.
import { appendFile, mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { messageOf, UserError } from "../../../util/errors.ts";
import { warn } from "../../admin/print.ts";
import type { WaitFlags } from "../flags.ts";
import type { Outcome, Setting } from "../outcome.ts";
import { renderAnnotations } from "./annotations.ts";
import { renderMarkdown } from "./markdown.ts";
import { renderOutputs } from "./outputs.ts";

type Files = Pick<WaitFlags, "junit" | "outputs">;

/** Throws now, and not after the wait, if a file cannot be written. A job that is killed leaves no earlier run's report. */
export async function prepareFiles({ junit, outputs }: Files): Promise<void> {
  const refuse = (flag: string) => (error: unknown) => {
    throw new UserError(`cannot write the file of ${flag}: ${messageOf(error)}`);
  };
  if (outputs) await appendFile(outputs, "").catch(refuse("--outputs"));
  if (junit) await writeJunit(junit, "the wait was stopped before it had a result").catch(refuse("--junit"));
}

export async function tellPipeline(outcomes: readonly Outcome[], files: Files, setting: Setting): Promise<void> {
  const { GITHUB_ACTIONS, GITHUB_STEP_SUMMARY: summary } = process.env;
  // The runner reads commands from both streams, and stdout may be JSON.
  if (GITHUB_ACTIONS === "true") process.stderr.write(renderAnnotations(outcomes, setting));
  if (summary) await appendFile(summary, renderMarkdown(outcomes, setting)).catch(warnOf("add to GITHUB_STEP_SUMMARY"));
  await writeResult(files, outcomes);
}

/** For a command that could not start to wait. */
export function tellPipelineOfError(error: unknown, files: Files): Promise<void> {
  return writeResult(files, messageOf(error));
}

/** The result is the outcomes, or the reason why there are none. */
async function writeResult({ junit, outputs }: Files, result: readonly Outcome[] | string): Promise<void> {
  const lines = renderOutputs(typeof result === "string" ? [] : result);
  if (outputs) await appendFile(outputs, lines).catch(warnOf("write the file of --outputs"));
  if (junit) await writeJunit(junit, result).catch(warnOf("write the file of --junit"));
}

async function writeJunit(file: string, result: readonly Outcome[] | string): Promise<void> {
  const { renderJunit, renderJunitError } = await import("./junit.ts");
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, typeof result === "string" ? renderJunitError(result) : renderJunit(result));
}

function warnOf(action: string): (error: unknown) => void {
  return (error) => warn(`cannot ${action}: ${messageOf(error)}`);
}
