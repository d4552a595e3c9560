// Progress for a log, such as a pipeline's, in which nothing can be drawn over.
import { monotonicNow } from "../../../util/clock.ts";
import { abridge } from "../../../util/text.ts";
import { ResettableTimer } from "../../../util/timers.ts";
import { sanitize } from "../../terminal/terminal.ts";
import type { Outcome } from "../outcome.ts";
import { summaryOf, wordOf } from "../summary.ts";
import {
  blockedNote,
  clock,
  headingOf,
  OBJECTS_NAMED,
  slotOf,
  totalsSoFar,
  warningOf,
  worstSoFarFirst,
  type OutputContext,
  type Progress,
} from "./progress.ts";

/** A change of detail alone is logged at most this often, since a large inventory changes all the time. */
const DETAIL_INTERVAL = 2000;
/** The first totals wait this long, so that they cover every sync that the first lists brought. */
const FIRST_TOTALS_DELAY = 200;
const CAUSE_LIMIT = 300;
/** Among many syncs, one that is in such a state is only counted. */
const ROUTINE = ["Waiting", "Pending", "InProgress", "Succeeded"];

/** One line for each change. */
export class LogProgress implements Progress {
  readonly #output: OutputContext;
  readonly #last = new Map<string, { readonly key: string; readonly line: string; readonly at: number }>();
  readonly #held = new Map<string, Outcome>();
  readonly #timer = new ResettableTimer(() => [...this.#held.values()].forEach((outcome) => this.show(outcome)));

  constructor(output: OutputContext) {
    this.#output = output;
  }

  show(outcome: Outcome): void {
    const { report, relation, relevant, problem, code, recorded } = outcome;
    const slot = slotOf(outcome, this.#output);
    const now = monotonicNow();
    this.#held.delete(slot);
    // Neither is news, and each passes in a moment.
    if (relation === "asking" || (relevant && report?.origin === "live" && !report.current)) return;
    const key = JSON.stringify([
      report?.commit,
      report?.current && report.verdict?.reason,
      relation,
      !problem,
      code,
      recorded?.reason,
    ]);
    const catchingUp = relevant && !report?.current;
    // A controller mostly catches up before that is worth a line.
    if (catchingUp && this.#last.get(slot)?.key !== key) this.#last.set(slot, { key, line: "", at: now });
    const last = this.#last.get(slot);
    if (last?.key === key && now < last.at + DETAIL_INTERVAL) {
      this.#held.set(slot, outcome);
      return this.#timer.setNoLaterThan(last.at + DETAIL_INTERVAL);
    }
    const line = lineFor(outcome, this.#output);
    this.#last.set(slot, { key, line, at: now });
    if (line !== last?.line) writeTimed(line, this.#output);
  }

  forget(outcome: Outcome): void {
    this.#held.delete(slotOf(outcome, this.#output));
  }

  warn(text: string, context?: string): void {
    this.#output.write(`${sanitize(warningOf(text, context, this.#output))}\n`);
  }

  close(): void {
    this.#timer.cancel();
  }
}

/** For many syncs: the totals with one sync that is still awaited, and a line for each sync that gets into trouble. */
export class TotalsLogProgress implements Progress {
  readonly #output: OutputContext;
  readonly #trouble: LogProgress;
  readonly #outcomes = new Map<string, Outcome>();
  readonly #timer = new ResettableTimer(() => this.#writeTotals());
  #last = { line: "", at: -Infinity };

  constructor(output: OutputContext) {
    this.#output = output;
    this.#trouble = new LogProgress(output);
  }

  show(outcome: Outcome): void {
    this.#outcomes.set(slotOf(outcome, this.#output), outcome);
    if (isRoutine(outcome)) this.#trouble.forget(outcome);
    else this.#trouble.show(outcome);
    this.#timer.setNoLaterThan(Math.max(this.#last.at + DETAIL_INTERVAL, monotonicNow() + FIRST_TOTALS_DELAY));
  }

  forget(outcome: Outcome): void {
    this.#outcomes.delete(slotOf(outcome, this.#output));
    this.#trouble.forget(outcome);
  }

  warn(text: string, context?: string): void {
    this.#trouble.warn(text, context);
  }

  close(): void {
    this.#timer.cancel();
    this.#trouble.close();
  }

  #writeTotals(): void {
    const outcomes = worstSoFarFirst(this.#outcomes.values());
    if (!outcomes.some(({ report }) => report)) return;
    const awaited = outcomes.find((outcome) => isRoutine(outcome) && wordOf(outcome) !== "Succeeded");
    const line = [totalsSoFar(outcomes), ...(awaited ? [lineFor(awaited, this.#output)] : [])].join(" | ");
    if (line === this.#last.line) return;
    this.#last = { line, at: monotonicNow() };
    writeTimed(sanitize(line), this.#output);
  }
}

function isRoutine(outcome: Outcome): boolean {
  return outcome.report !== undefined && ROUTINE.includes(wordOf(outcome));
}

function lineFor(outcome: Outcome, output: OutputContext): string {
  const summary = summaryOf(outcome);
  const parts = [
    headingOf(outcome, summary, output),
    ...summary.remarks,
    ...summary.objects.slice(0, OBJECTS_NAMED).map(({ name, cause }) => `${name}: ${abridge(cause, CAUSE_LIMIT)}`),
    ...blockedNote(outcome, output),
  ];
  return sanitize(parts.join(" | "));
}

function writeTimed(line: string, output: OutputContext): void {
  output.write(`${`[${clock(monotonicNow() - output.startedAt)}]`.padEnd(7)} ${line}\n`);
}
