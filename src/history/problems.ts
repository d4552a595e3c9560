// What was in a rollout's way at one moment, and which of two moments was the worse.
import { SYNCS } from "../configsync/names.ts";
import { describeReference, type ObjectReference } from "../configsync/reference.ts";
import type { Stabilizing } from "../stabilizing/condition.ts";
import { INHERITED, parseProblem, parseSummary } from "../stabilizing/message.ts";
import { FAILURES, isObstacle, PHASES } from "../stabilizing/object-phase.ts";
import type { ObjectProblem, SyncStatus } from "../stabilizing/status.ts";
import type { Sync } from "../stabilizing/sync.ts";
import { abridge } from "../util/text.ts";
import { isFailure, type Problem } from "./record.ts";

export interface Problems {
  /** Worst first. */
  readonly problems: readonly Problem[];
  readonly omittedProblems?: number;
}

const TEXT_LIMIT = 600;

/** From the status that a condition was made from, and its worst problems. */
export function problemsInStatus(sync: Sync, status: SyncStatus, worst: readonly ObjectProblem[]): Problems {
  const { reason, counts, blocker, note } = status;
  const problems = worst.map(({ object, phase, message, status: verdict, cause, inherited }): Problem => {
    return {
      ...object,
      message: abridge(message || (verdict ?? ""), TEXT_LIMIT),
      cause: cause && { reason: cause.reason, message: cause.message, object: cause.object },
      failed: FAILURES.includes(phase),
      inherited,
    };
  });
  // An object that has yet to be applied is in the way only once the apply has stopped, and is then among the worst.
  const inTheWay = PHASES.filter((phase) => isObstacle(phase) && phase !== "pending");
  const total = inTheWay.reduce((sum, phase) => sum + (counts?.[phase] ?? 0), 0);
  return withSyncProblem(sync, reason, blocker ?? note ?? "", problems, total);
}

/** From a condition that another process wrote. Its message names only the five worst objects. */
export function problemsInMessage(sync: Sync, condition: Stabilizing, objects: readonly ObjectReference[]): Problems {
  const { headline, causes, failures } = parseSummary(condition.summary, objects);
  const byName = new Map(causes.size > 0 ? objects.map((object) => [describeReference(object), object]) : []);
  const problems = [...causes].flatMap(([reference, text], index): Problem[] => {
    const object = byName.get(reference);
    if (!object) return [];
    const { group, kind, namespace, name } = object;
    const inherited = text.includes(INHERITED);
    return [{ group, kind, namespace, name, ...parseProblem(text), failed: index < failures, inherited }];
  });
  return withSyncProblem(sync, condition.reason, headline, problems, failures);
}

/** Adds the sync itself if its own error blocks the commit, or if no object explains a failure. */
function withSyncProblem(sync: Sync, reason: string, text: string, problems: Problem[], total: number): Problems {
  const omittedProblems = total > problems.length ? total - problems.length : undefined;
  const unexplained = isFailure(reason) && problems.length === 0;
  if (!text || (reason !== "Blocked" && !unexplained)) return { problems, omittedProblems };
  const { kind, namespace, name } = sync;
  const message = abridge(text, TEXT_LIMIT);
  const own = { group: SYNCS[kind].group, kind, namespace, name, message, failed: true, inherited: false };
  return { problems: [own, ...problems], omittedProblems };
}

/** Whether something was wrong with an object. Otherwise it was only on its way up. */
export function isTrouble({ failed, cause, inherited }: Problem): boolean {
  return failed || inherited || cause !== undefined;
}

export interface Moment extends Problems {
  readonly reason: string;
}

const SEVERITY: Readonly<Record<string, number>> = { Blocked: 3, Failed: 3, TimedOut: 2, Unobservable: 1 };

/** The worse reason counts first, then more objects that failed, then more that are known to be in trouble, and why. */
export function isWorse(moment: Moment, other: Moment | undefined): boolean {
  if (moment.problems.length === 0 || !other) return moment.problems.length > 0;
  const [ours, theirs] = [weightsOf(moment), weightsOf(other)];
  const differences = ours.map((weight, index) => weight - (theirs[index] ?? 0));
  return (differences.find((difference) => difference !== 0) ?? 0) > 0;
}

function weightsOf({ reason, problems }: Moment): number[] {
  const count = (test: (problem: Problem) => unknown): number => problems.filter(test).length;
  const severity = Object.hasOwn(SEVERITY, reason) ? (SEVERITY[reason] ?? 0) : 0;
  return [severity, count(({ failed }) => failed), count(isTrouble), count(({ cause }) => cause)];
}
