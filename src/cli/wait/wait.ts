import { appendFile } from "node:fs/promises";
import { clustersOf } from "../../engine/clusters.ts";
import { parseSelection } from "../../engine/report/selection.ts";
import { shortCommit } from "../../engine/report/sync-report.ts";
import { monotonicNow } from "../../util/clock.ts";
import { messageOf } from "../../util/errors.ts";
import { oneLine } from "../../util/text.ts";
import { warn } from "../admin/print.ts";
import { EXIT, worstCode } from "../report/exit-codes.ts";
import { describeUnused } from "../report/wording.ts";
import { loadRules } from "../rules/load.ts";
import { exit, screenOf, write } from "../terminal/terminal.ts";
import { Checkout } from "./checkout.ts";
import type { WaitFlags } from "./flags.ts";
import { progressOn } from "./progress.ts";
import { renderJson, renderMarkdown, renderText, type Setting } from "./render.ts";
import { Waiter, type Outcome, type WaitOptions } from "./waiter.ts";

/** `healthFlags` names those that were given and count only for a live verdict. */
export async function wait(name: string, flags: WaitFlags, healthFlags: readonly string[]): Promise<void> {
  // Whatever else ends the process, it is no success.
  process.exitCode = EXIT.error;
  const setting: Setting = { target: { namespace: flags.namespace, name }, several: flags.contexts !== undefined };
  const options = await optionsOf(flags, setting);
  const clusters = await clustersOf(flags);
  const progress = progressOn({
    ...setting,
    screen: await screenOf(process.stderr),
    startedAt: options.startedAt,
    write: (text) => process.stderr.write(text),
  });
  const warned = new Set<string>();
  const onProgress = (outcome: Outcome): void => {
    for (const warning of warningsOf(outcome, flags, healthFlags)) {
      if (!warned.has(warning)) progress.warn(warning);
      warned.add(warning);
    }
    if (!outcome.error || setting.several) progress.show(outcome);
  };

  const outcomes = await Promise.all(
    clusters.map(async (cluster) => {
      const outcome = await new Waiter(cluster, options, onProgress).run();
      if (outcome.error) onProgress(outcome);
      return outcome;
    }),
  );
  progress.close();
  options.checkout?.close();
  await announce(outcomes, flags, setting);
  await exit(worstCode(outcomes.map(({ code }) => code)));
}

async function optionsOf(flags: WaitFlags, { target }: Setting): Promise<WaitOptions> {
  const startedAt = monotonicNow();
  const selection = parseSelection(flags.only ?? [], flags.ignore ?? []);
  const rules = await loadRules(flags.rules ?? []);
  const checkout = flags.orLater ? await Checkout.open(flags.commit) : undefined;
  const { commit, blockedFor, keepWaiting = false, recorded } = flags;
  return {
    ...{ target, selection, checkout, startedAt },
    endsAt: startedAt + (flags.timeout || Infinity),
    criteria: { commit, blockedFor, keepWaiting, recorded, descent: checkout?.descent.bind(checkout) },
    // A published Succeeded would end the wait before any soak.
    live: flags.live === true || selection !== undefined || flags.soak > 0,
    logLines: flags.logs,
    alwaysRecap: flags.output === "json",
    backdate: false,
    timing: flags,
    statusOptions: { rules, kstatusOnly: flags.kstatusOnly, strict: flags.strict },
  };
}

function warningsOf(
  { context, awaited, report, recordProblem }: Outcome,
  flags: WaitFlags,
  given: readonly string[],
): string[] {
  const warnings: string[] = [];
  if (flags.commit === undefined && awaited !== undefined) {
    const newest = `waiting for ${shortCommit(awaited)}, the newest commit${flags.contexts ? ` in ${context}` : ""}`;
    warnings.push(`${newest}; a push may not have arrived yet, so pass --commit in a pipeline`);
  }
  if (flags.recorded && recordProblem) {
    warnings.push(`--recorded has nothing to go by${flags.contexts ? ` in ${context}` : ""}: ${recordProblem}`);
  }
  if (given.length > 0 && report?.origin === "published") warnings.push(describeUnused(given));
  return warnings;
}

async function announce(outcomes: readonly Outcome[], flags: WaitFlags, setting: Setting): Promise<void> {
  // Among several contexts, one that is down is a line of the report. Alone, it is the command's error.
  const errors = setting.several && flags.output === "text" ? [] : outcomes.filter(({ error }) => error);
  const reported = outcomes.filter((outcome) => !errors.includes(outcome));
  await write(
    process.stdout,
    flags.output === "json"
      ? await renderJson(outcomes, setting)
      : renderText(reported, setting, await screenOf(process.stdout)),
  );
  for (const { context, error } of errors) {
    process.stderr.write(`error: ${oneLine(`${setting.several ? `${context}: ` : ""}${error}`)}\n`);
  }

  const summary = process.env.GITHUB_STEP_SUMMARY;
  if (!summary) return;
  await appendFile(summary, renderMarkdown(outcomes, setting)).catch((error: unknown) =>
    warn(`cannot add to GITHUB_STEP_SUMMARY: ${messageOf(error)}`),
  );
}
