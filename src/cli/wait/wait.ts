import { clustersOf, type Cluster } from "../../engine/clusters.ts";
import { parseSelection } from "../../engine/report/selection.ts";
import { shortCommit } from "../../engine/report/sync-report.ts";
import type { Scope } from "../../inventory/group-informers.ts";
import { parseLabelSelector } from "../../kube/label-selector.ts";
import { describeUnused } from "../../reading/wording.ts";
import { monotonicNow } from "../../util/clock.ts";
import { oneLine } from "../../util/text.ts";
import { EXIT, worstCode } from "../report/exit-codes.ts";
import { loadRules } from "../rules/load.ts";
import { exit, screenOf, write } from "../terminal/terminal.ts";
import { Checkout } from "./checkout.ts";
import { prepareFiles, tellPipeline, tellPipelineOfError } from "./ci/files.ts";
import { ContextWaiter, type WaitOptions } from "./context-waiter.ts";
import { awaitsAll, type WaitFlags } from "./flags.ts";
import type { Matching } from "./matching.ts";
import type { Outcome, Setting } from "./outcome.ts";
import { LogProgress, TotalsLogProgress } from "./progress/log.ts";
import type { Progress } from "./progress/progress.ts";
import { TtyProgress } from "./progress/terminal.ts";
import { renderJson, renderText } from "./render.ts";
import { resolveRepositories } from "./repository-filter.ts";

/**
 * `given` is as much of the sync's name as was on the command line. `healthFlags` names the flags that were given and
 * count only for a live verdict.
 */
export async function wait(given: Scope, flags: WaitFlags, healthFlags: readonly string[]): Promise<void> {
  // Whatever else ends the process, it is no success.
  process.exitCode = EXIT.error;
  await prepareFiles(flags);
  const setting: Setting = { several: flags.contexts !== undefined, all: awaitsAll(flags) };
  const [options, clusters] = await setUp(given, flags).catch(async (error: unknown) => {
    await tellPipelineOfError(error, flags);
    throw error;
  });
  const progress = await progressOn(setting, options.startedAt);
  const warned = new Set<string>();
  const show = (outcome: Outcome): void => {
    for (const warning of warningsOf(outcome, flags, healthFlags)) {
      if (!warned.has(warning)) progress.warn(warning);
      warned.add(warning);
    }
    if (!isCommandError(outcome, setting)) progress.show(outcome);
  };

  const listener = { show, forget: progress.forget.bind(progress), warn: progress.warn.bind(progress) };
  const results = clusters.map(async (cluster) => {
    const outcomes = await new ContextWaiter(cluster, options, listener).run();
    for (const outcome of outcomes) if (outcome.error) show(outcome);
    return outcomes;
  });
  const outcomes = (await Promise.all(results)).flat();
  progress.close();
  options.checkout?.close();
  await announce(outcomes, flags, setting);
  await tellPipeline(outcomes, flags, setting);
  await exit(worstCode(outcomes.map(({ code }) => code)));
}

async function setUp(given: Scope, flags: WaitFlags): Promise<[WaitOptions, Cluster[]]> {
  const startedAt = monotonicNow();
  const selection = parseSelection(flags.only ?? [], flags.ignore ?? []);
  const rules = await loadRules(flags.rules ?? []);
  const matching = awaitsAll(flags) ? await matchingOf(given, flags) : undefined;
  const checkout = flags.orLater ? await Checkout.open(flags.commit) : undefined;
  const { commit, blockedFor, keepWaiting = false, recorded } = flags;
  const options: WaitOptions = {
    ...{ given, matching, selection, checkout, startedAt },
    endsAt: startedAt + (flags.timeout || Infinity),
    criteria: { commit, blockedFor, keepWaiting, recorded, descent: checkout?.descent.bind(checkout) },
    // A published Succeeded would end the wait before any soak.
    live: flags.live === true || selection !== undefined || flags.soak > 0,
    logLines: flags.logs,
    alwaysRecap: flags.output === "json" || (flags.outputs !== undefined && recorded === true),
    backdate: false,
    timing: flags,
    statusOptions: { rules, kstatusOnly: flags.kstatusOnly, strict: flags.strict },
  };
  return [options, await clustersOf(flags)];
}

async function matchingOf(given: Scope, { selector, repo = [] }: WaitFlags): Promise<Matching> {
  const labels = selector ? parseLabelSelector(selector) : undefined;
  return { scope: { ...given, labels }, repositories: await resolveRepositories(repo) };
}

async function progressOn(setting: Setting, startedAt: number): Promise<Progress> {
  const screen = await screenOf(process.stderr);
  const output = { ...setting, screen, startedAt, write: (text: string) => process.stderr.write(text) };
  if (screen.interactive) return new TtyProgress(output);
  return setting.all ? new TotalsLogProgress(output) : new LogProgress(output);
}

function warningsOf(
  { context, awaited, report, recordProblem }: Outcome,
  flags: WaitFlags,
  given: readonly string[],
): string[] {
  const warnings: string[] = [];
  const where = flags.contexts ? ` in ${context}` : "";
  if (flags.commit === undefined && awaited !== undefined) {
    const newest = awaitsAll(flags)
      ? "each sync's newest commit"
      : `${shortCommit(awaited)}, the newest commit${where}`;
    warnings.push(`waiting for ${newest}; a push may not have arrived yet, so pass --commit in a pipeline`);
  }
  if (flags.recorded && recordProblem) warnings.push(`--recorded has nothing to go by${where}: ${recordProblem}`);
  if (given.length > 0 && report?.origin === "published") warnings.push(describeUnused(given));
  return warnings;
}

/** Among several contexts or syncs, an error is a line of the report. Alone, it is the command's error. */
function isCommandError({ error, target }: Outcome, { several, all }: Setting): boolean {
  return error !== undefined && !several && !(all && target);
}

async function announce(outcomes: readonly Outcome[], flags: WaitFlags, setting: Setting): Promise<void> {
  const json = flags.output === "json";
  const errors = outcomes.filter((outcome) => (json ? outcome.error : isCommandError(outcome, setting)));
  const reported = outcomes.filter((outcome) => !errors.includes(outcome));
  await write(
    process.stdout,
    json ? await renderJson(outcomes) : renderText(reported, setting, await screenOf(process.stdout)),
  );
  const lines = errors.map(({ context, error }) => oneLine(`${setting.several ? `${context}: ` : ""}${error}`));
  for (const line of new Set(lines)) process.stderr.write(`error: ${line}\n`);
}
