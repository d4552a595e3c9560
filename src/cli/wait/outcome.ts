import type { LogLookup } from "../../engine/report/document.ts";
import type { Recap } from "../../history/recap.ts";
import type { NamespacedName } from "../../kube/resource.ts";
import { EXIT, severityOf } from "../report/exit-codes.ts";
import type { WaitState } from "./wait-evaluator.ts";

/** The state of the wait for one sync, or how it ended. */
export interface Outcome extends WaitState {
  readonly context: string;
  /** Undefined for a whole context, in which the syncs that match are not known. */
  readonly target: NamespacedName | undefined;
  readonly elapsed: number;
  /** Why what is known may be out of date. */
  readonly problem?: string;
  /** Says that there is no such sync, and names similar ones. */
  readonly absence?: string;
  /** Why the history could not say what became of the awaited commit. */
  readonly recordProblem?: string;
  /** These two are set only on the final outcome. */
  readonly logOf?: LogLookup;
  readonly recap?: Recap;
}

/** What decides how outcomes are shown. */
export interface Setting {
  /** Whether to name the context. */
  readonly several: boolean;
  /** Whether every matching sync is awaited. Those that succeed are then counted, and not listed. */
  readonly all: boolean;
}

export function hasSucceeded({ code }: Outcome): boolean {
  return code === EXIT.succeeded;
}

/** Whether the commit itself is at fault: it Failed, TimedOut or is Blocked. */
export function hasFailed({ code }: Outcome): boolean {
  return code === EXIT.failed || code === EXIT.blocked;
}

/** Outcomes that are equally bad keep their order. */
export function worstOutcomesFirst(outcomes: Iterable<Outcome>): Outcome[] {
  return [...outcomes].sort((a, b) => severityOf(a.code) - severityOf(b.code));
}

/** Those that did not succeed, worst first. */
export function unsuccessfulOf(outcomes: readonly Outcome[]): Outcome[] {
  return worstOutcomesFirst(outcomes.filter((outcome) => !hasSucceeded(outcome)));
}

/** The commit that an outcome's verdict is about. Undefined if the sync is not at an awaited commit. */
export function judgedCommitOf({ report, relation, recorded, fromRecord, error }: Outcome): string | undefined {
  if (error) return undefined;
  if (fromRecord) return recorded?.commit;
  return ((relation === "same" || relation === "later") && report?.commit) || undefined;
}
