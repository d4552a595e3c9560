// What a report on a sync means for one wait. Pure: the clock, git and the history are arguments.
import { errorsAt, hasFetchFailed } from "../../configsync/errors.ts";
import { conditionOf, isSyncing, stageOf, trueCondition } from "../../configsync/sync.ts";
import type { SyncReport } from "../../engine/report/sync-report.ts";
import type { Rollout } from "../../history/record.ts";
import type { Sync } from "../../stabilizing/sync.ts";
import { codeOf, EXIT, recordedCodeOf, type ExitCode } from "../report/exit-codes.ts";
import { isAliasOf, isSameCommit, whyUnmatchable } from "./awaited-commit.ts";

/** How a commit relates to the awaited one. It is `unknown` if the checkout lacks it, and `asking` until git answers. */
export type CommitRelation = "same" | "later" | "other" | "unknown" | "asking";

export interface WaitCriteria {
  /** Undefined is the first commit that the sync is seen at. */
  readonly commit: string | undefined;
  readonly blockedFor: number;
  readonly keepWaiting: boolean;
  /** Whether the history answers for a commit that has been replaced. */
  readonly recorded?: boolean;
  /** Set if a descendant counts too. */
  readonly descent?: (ancestor: string, commit: string) => CommitRelation;
}

export interface WaitState {
  /** `undecided` while the wait goes on. */
  readonly code: ExitCode;
  /** Undefined if there is no sync. */
  readonly report: SyncReport | undefined;
  readonly awaited: string | undefined;
  readonly relation: CommitRelation;
  /** Whether the report's verdict has a bearing on the awaited commit. */
  readonly relevant: boolean;
  /** When Blocked will have lasted long enough, or Infinity. */
  readonly blockedUntil: number;
  /** Why the wait cannot go on. */
  readonly error?: string;
  /** The awaited commit's own rollout, if the sync has left it and its history has it. */
  readonly recorded?: Rollout;
  /** Whether the code is that rollout's. */
  readonly fromRecord?: boolean;
  /** The last reason that this wait saw for the awaited commit itself. */
  readonly lastSeenReason?: string;
}

/** Finds a commit's last rollout in the sync's history. */
export type FindRollout = (commit: string, sync: Sync) => Rollout | "asking" | undefined;

export class WaitEvaluator {
  readonly #criteria: WaitCriteria;
  #awaited: string | undefined;
  /** The commit that the awaited name has been seen to stand for, if it is not that name. */
  #resolved: string | undefined;
  #seen = false;
  #lastSeenReason: string | undefined;
  #blocked: { readonly rollout: string; readonly since: number } | undefined;

  constructor(criteria: WaitCriteria) {
    this.#criteria = criteria;
    this.#awaited = criteria.commit;
  }

  /** Must be shown every report, in order. */
  observe(report: SyncReport | undefined, now: number, findRollout?: FindRollout): WaitState {
    const commit = report?.commit ?? "";
    const awaited = (this.#awaited ??= commit || undefined);
    if (awaited !== undefined && report && isAliasOf(awaited, report)) this.#resolved = commit;
    const relation = this.#relationOf(commit);
    const ours = relation === "same" || relation === "later";
    const relevant = report !== undefined && (ours || blocksEveryCommit(report));
    const blockedUntil = this.#blockedUntil(relevant ? report : undefined, now);
    if (relation === "same" && report?.current) this.#lastSeenReason = report.verdict?.reason;
    const elsewhere = commit !== "" && !ours && relation !== "asking";
    const found =
      elsewhere && awaited && report?.sync ? findRollout?.(this.#resolved ?? awaited, report.sync) : undefined;
    const recorded = found === "asking" ? undefined : found;
    const lastSeenReason = this.#lastSeenReason;
    const state = { report, awaited, relation, relevant, blockedUntil, recorded, lastSeenReason, code: EXIT.undecided };
    if (!report) return state;

    this.#seen ||= ours && commit !== "";
    if (this.#criteria.recorded && found === "asking") return state;
    if (this.#criteria.recorded && recorded)
      return { ...state, code: recordedCodeOf(recorded.reason), fromRecord: true };
    if (this.#seen && elsewhere) return { ...state, code: EXIT.overtaken };
    const code = relevant ? codeOf(report) : EXIT.undecided;
    const given = this.#criteria.commit;
    const error = (given && whyUnmatchable(given, report)) || (ours && mismatchOf(report, code));
    if (error) return { ...state, code: EXIT.error, error };
    if (code === EXIT.succeeded) return { ...state, code };
    if (this.#criteria.keepWaiting || (code === EXIT.blocked && now < blockedUntil)) return state;
    return { ...state, code };
  }

  #relationOf(commit: string): CommitRelation {
    const awaited = this.#awaited;
    if (awaited === undefined || commit === this.#resolved || isSameCommit(awaited, commit)) return "same";
    return (commit && this.#criteria.descent?.(awaited, commit)) || "other";
  }

  /** The time counts from when we first saw it, since the push that we wait for may be the fix. */
  #blockedUntil(report: SyncReport | undefined, now: number): number {
    const rollout = report ? rolloutOf(report) : "";
    if (report?.verdict?.reason !== "Blocked" || this.#blocked?.rollout !== rollout) this.#blocked = undefined;
    if (report && codeOf(report) === EXIT.blocked) this.#blocked ??= { rollout, since: now };
    return this.#criteria.keepWaiting ? Infinity : (this.#blocked?.since ?? Infinity) + this.#criteria.blockedFor;
  }
}

function specOf({ sync, group }: SyncReport): string {
  return `${(sync ?? group)?.uid} ${(sync ?? group)?.generation}`;
}

function rolloutOf(report: SyncReport): string {
  return `${specOf(report)} ${report.commit}`;
}

/**
 * The result of a wait, given the one that it had reached and its state after the sync was read again. Undefined if
 * the wait goes on. A published result was locked to its sync when it was written, so a later commit does not undo it.
 */
export function confirmed(reached: WaitState, reread: WaitState): WaitState | undefined {
  const [before, after] = [reached.report, reread.report];
  if (!before || !after || specOf(before) !== specOf(after)) return undefined;
  if (before.commit === after.commit) return reached.code === reread.code ? reread : undefined;
  const final = reached.code === EXIT.succeeded || reached.code === EXIT.failed;
  return final && before.origin === "published" && !reached.fromRecord ? reached : undefined;
}

/** A sync that is stalled, or cannot fetch, will never get to the awaited commit, whichever its condition names. */
function blocksEveryCommit({ sync, verdict, commit }: SyncReport): boolean {
  if (verdict?.reason !== "Blocked" || !sync) return false;
  return commit === "" || hasFetchFailed(sync) || trueCondition(sync, "Stalled") !== undefined;
}

/** The inventory is the awaited commit's only once its apply has ended. */
function mismatchOf(report: SyncReport, code: ExitCode): string | undefined {
  const succeeded = code === EXIT.succeeded;
  const { sync, group, commit, current } = report;
  const listed = current && group?.reconcilerObservedGeneration === true && (!sync || hasApplied(sync, commit));
  return succeeded || listed ? report.mismatch?.(succeeded) : undefined;
}

function hasApplied(sync: Sync, commit: string): boolean {
  const reported = conditionOf(sync, "Syncing") !== undefined;
  // The inventory lacks the objects of an unknown kind until a retry applies them.
  if (errorsAt(sync, commit).some(({ kinds }) => kinds.length > 0)) return false;
  return reported && !isSyncing(sync) && commit !== "" && stageOf(sync, "sync").commit === commit;
}
