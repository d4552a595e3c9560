// What the ways of showing progress have in common.
import { titleOf } from "../../../engine/report/sync-report.ts";
import { countWords } from "../../../reading/totals.ts";
import { monotonicNow } from "../../../util/clock.ts";
import { formatDuration } from "../../../util/duration.ts";
import { plural } from "../../../util/text.ts";
import { codeOf, severityOf } from "../../report/exit-codes.ts";
import type { Screen } from "../../terminal/terminal.ts";
import type { Outcome, Setting } from "../outcome.ts";
import { wordOf, type WaitSummary } from "../summary.ts";

/** Shows how a wait is going. */
export interface Progress {
  show(outcome: Outcome): void;
  /** Stops showing a sync, or a context's own outcome. */
  forget(outcome: Outcome): void;
  /** `context` is given for a warning that is about one. */
  warn(text: string, context?: string): void;
  close(): void;
}

export interface OutputContext extends Setting {
  readonly screen: Screen;
  readonly startedAt: number;
  write(text: string): void;
}

export const OBJECTS_NAMED = 3;

/** Tells the outcomes of one wait apart. */
export function slotOf({ context, report }: Outcome, { all }: Setting): string {
  return all && report ? `${context}\n${titleOf(report)}` : context;
}

export function headingOf({ context }: Outcome, { word, subject }: WaitSummary, { several }: Setting): string {
  return `${several ? `${context}: ` : ""}${word}: ${subject}`;
}

export function warningOf(text: string, context: string | undefined, { several }: Setting): string {
  return `warning: ${several && context ? `${context}: ` : ""}${text}`;
}

export function blockedNote({ blockedUntil }: Outcome, { startedAt }: OutputContext): string[] {
  if (blockedUntil === Infinity || blockedUntil <= monotonicNow()) return [];
  return [`giving up at ${clock(blockedUntil - startedAt)} unless a retry heals it`];
}

export function clock(elapsed: number): string {
  return formatDuration(Math.floor(elapsed / 1000) * 1000);
}

/** By the verdict that each has now, even if that does not end its wait yet. Contexts that give nothing come first. */
export function worstSoFarFirst(outcomes: Iterable<Outcome>): Outcome[] {
  const severity = ({ report, relevant, code }: Outcome): number =>
    report ? severityOf(relevant && codeOf(report) > 0 ? codeOf(report) : code) : -1;
  return [...outcomes].sort((a, b) => severity(a) - severity(b));
}

/** `40 syncs: 1 Failed, 3 InProgress, 36 Succeeded`. */
export function totalsSoFar(outcomes: readonly Outcome[]): string {
  const words = outcomes.filter(({ report }) => report).map(wordOf);
  return words.length > 0 ? `${plural(words.length, "sync")}: ${countWords(words)}` : "no sync has been read yet";
}
