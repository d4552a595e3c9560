// An outcome in words, for the terminal, the log and the job summary alike. Nothing here is safe to print yet.
import { kindIn } from "../../configsync/names.ts";
import { describeReference } from "../../configsync/reference.ts";
import { isSyncing, reconcileTimeoutOf } from "../../configsync/sync.ts";
import { stateOf } from "../../configsync/sync-state.ts";
import { problemsOf, shortCommit, titleOf, type ObjectRow } from "../../engine/report/sync-report.ts";
import { isFailure, type Rollout } from "../../history/record.ts";
import { describeProblem } from "../../history/wording.ts";
import { keyOf } from "../../kube/resource.ts";
import { CHANGES_SHOWN, describeResult, recapFields } from "../../reading/history-wording.ts";
import { describeAssumed, describeStale, remarkOn } from "../../reading/wording.ts";
import type { Stabilizing } from "../../stabilizing/condition.ts";
import { formatDuration } from "../../util/duration.ts";
import { EXIT } from "../report/exit-codes.ts";
import { describeSourceDelay } from "./awaited-commit.ts";
import type { Outcome } from "./outcome.ts";

export interface WaitSummary {
  /** The verdict's reason, if it bears on the awaited commit, and otherwise `Waiting`. */
  readonly word: string;
  /** The sync, and the commit that it is at if that counts. */
  readonly subject: string;
  readonly remarks: readonly string[];
  /** What is in the way, worst first. An object from the history has no row. */
  readonly objects: readonly { readonly row?: ObjectRow; readonly name: string; readonly cause: string }[];
}

export function syncTitleOf({ report, target }: Outcome): string {
  if (report) return titleOf(report);
  return target ? `${kindIn(target.namespace)} ${keyOf(target)}` : "the matching syncs";
}

/** The `word` of the outcome's summary, without the work of the rest. */
export function wordOf(outcome: Outcome): string {
  const { error, code, fromRecord, recorded } = outcome;
  if (error) return "Error";
  if (code === EXIT.overtaken) return "Overtaken";
  if (fromRecord && recorded) return recorded.reason;
  return verdictOf(outcome)?.reason || "Waiting";
}

/** The sync's verdict, if it bears on the awaited commit. */
function verdictOf(outcome: Outcome): Stabilizing | undefined {
  return outcome.relevant && !isBehind(outcome) ? outcome.report?.verdict : undefined;
}

function isBehind({ report }: Outcome): boolean {
  return report?.origin === "published" && !report.current;
}

export function finalWordOf(outcome: Outcome): string {
  return outcome.code === EXIT.undecided ? "No answer" : wordOf(outcome);
}

export function summaryOf(outcome: Outcome): WaitSummary {
  const { report, relevant, relation, awaited = "" } = outcome;
  const [word, title] = [wordOf(outcome), syncTitleOf(outcome)];
  const verdict = verdictOf(outcome);
  const rows = verdict && report && verdict.reason !== "Succeeded" ? report.objects() : [];
  const at = report?.commit && (relation === "same" || relation === "later") ? ` at ${shortCommit(report.commit)}` : "";
  if (outcome.error) return { word, subject: title, remarks: [outcome.error], objects: [] };
  if (outcome.fromRecord && outcome.recorded) return { word, ...recordedSummaryOf(outcome, outcome.recorded, title) };
  const remarks = [
    outcome.absence,
    describeOtherCommit(outcome),
    describeOwnResult(outcome),
    describeQueue(outcome),
    describeSource(outcome),
    verdict && report?.headline(),
    relevant && isBehind(outcome) && "the published condition has not caught up yet",
    relevant && report?.overdue && report.stale && describeStale(report.stale, report),
    outcome.problem,
  ];
  return {
    word,
    subject: `${title}${at}${relation === "later" ? `, which includes ${shortCommit(awaited)}` : ""}`,
    remarks: remarks.flatMap((remark) => remark || []),
    objects: problemsOf(rows).map((row) => ({
      row,
      name: describeReference(row),
      cause: remarkOn({ ...row, message: row.message || row.status }),
    })),
  };
}

function recordedSummaryOf({ report, code }: Outcome, rollout: Rollout, title: string): Omit<WaitSummary, "word"> {
  const problems = code === EXIT.succeeded ? [] : rollout.problems;
  return {
    subject: `${title} at ${shortCommit(rollout.commit)}`,
    remarks: [`${describeRecorded(rollout)}; the sync has moved on to ${shortCommit(report?.commit ?? "")}`],
    objects: problems.map((problem) => ({ name: describeReference(problem), cause: describeProblem(problem) })),
  };
}

/** The summary of a wait that is over. */
export function finalSummaryOf(outcome: Outcome): WaitSummary & { readonly circumstances: string } {
  const { code, report, elapsed } = outcome;
  const latest = summaryOf(outcome);
  const ofReport = outcome.relevant && !outcome.error && !outcome.fromRecord;
  const assumed = ofReport && report ? describeAssumed(report) : undefined;
  const summary = { ...latest, remarks: [...latest.remarks, ...(assumed ? [assumed] : []), ...describeRecap(outcome)] };
  const live = report?.origin === "live" && ofReport ? ", judged live" : "";
  const circumstances = outcome.fromRecord ? "as recorded" : `after ${formatDuration(elapsed)}${live}`;
  if (code !== EXIT.undecided) return { ...summary, circumstances };
  const still = summary.word !== "Waiting" ? [`still ${summary.word}`] : [];
  return { ...summary, word: finalWordOf(outcome), circumstances, remarks: [...still, ...summary.remarks] };
}

/** Where the sync is, if that is not at the awaited commit. */
function describeOtherCommit({ report, awaited, relation, code }: Outcome): string | undefined {
  if (!report || awaited === undefined || relation === "same" || relation === "later") return undefined;
  const [wanted, present] = [shortCommit(awaited), shortCommit(report.commit)];
  const subject = report.sync ? "the sync" : "the group";
  if (!present) return `${subject} has no commit, and ${wanted} is awaited`;
  const unknown = relation === "unknown" ? `; the checkout lacks ${present}, and could not fetch it from origin` : "";
  if (code === EXIT.overtaken) return `${subject} moved on from ${wanted} to ${present}${unknown}`;
  const state = report.sync ? ` (${stateOf(report.sync, report.commit).state})` : "";
  return `${subject} is at ${present}${state}, and ${wanted} is awaited${unknown}`;
}

/** What became of the awaited commit, if the sync has left it. */
export function describeOwnResult({
  report,
  awaited = "",
  relation,
  recorded,
  lastSeenReason,
  code,
}: Outcome): string | undefined {
  if (relation === "later") {
    const reason = recorded ? failureOf(recorded) : lastSeenReason;
    if (!isFailure(reason)) return undefined;
    return `this verdict is that of a later commit, ${shortCommit(report?.commit ?? "")}; ${shortCommit(awaited)} itself had failed (${reason})`;
  }
  if (!recorded) return undefined;
  const advice =
    code === EXIT.undecided ? "; a rollback may bring it back, and --recorded answers from the history" : "";
  return describeRecorded(recorded) + advice;
}

/** The failure that a rollout had, unless it recovered from it. */
function failureOf({ outcome, reason }: Rollout): string | undefined {
  return reason === "Succeeded" ? undefined : [reason, outcome].find(isFailure);
}

function describeRecorded(rollout: Rollout): string {
  return `the history has ${shortCommit(rollout.commit)} as ${describeResult(rollout)}, started ${rollout.startedAt}`;
}

/** For a wait that did not succeed: the last good commit, since when the sync has been failing, and what changed. */
function describeRecap({ report, recap, recorded, fromRecord, relevant, code }: Outcome): string[] {
  if (!recap || !report?.sync || code === EXIT.succeeded || !(relevant || fromRecord)) return [];
  const view = { commit: report.commit, generation: report.sync.generation, limit: CHANGES_SHOWN };
  const fields = recapFields(fromRecord ? { ...recap, changes: recorded?.changes } : recap, view);
  return fields.map(([label, text]) => `${label}: ${text}`);
}

function describeSource({ report, awaited, relevant, code }: Outcome): string | undefined {
  return report && awaited && !relevant && code === EXIT.undecided ? describeSourceDelay(awaited, report) : undefined;
}

/** The reconciler does not look for a new commit until it has finished the present one. */
function describeQueue({ report, awaited, relation, relevant, code }: Outcome): string | undefined {
  if (!report?.sync || !report.commit || awaited === undefined || !isSyncing(report.sync)) return undefined;
  if (relevant || relation === "asking" || code !== EXIT.undecided) return undefined;
  const limit = formatDuration(reconcileTimeoutOf(report.sync));
  return (
    `${shortCommit(awaited)} may be queued: the reconciler first waits for the objects of ${shortCommit(report.commit)}, ` +
    `for up to ${limit} (spec.override.reconcileTimeout)`
  );
}
