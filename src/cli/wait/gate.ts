// What a finding means for one wait. Pure: the clock and git are arguments.
import { conditionOf, isSyncing, type Sync } from "../../stabilizing/sync.ts";
import { asObject, asObjects, asString } from "../../util/json.ts";
import { codeOf, EXIT, type ExitCode } from "../report/exit-codes.ts";
import { isHash, type Finding } from "../report/finding.ts";

/** How a commit stands to the awaited one. It is `unknown` if the checkout lacks it, and `asking` until git answers. */
export type Kinship = "same" | "later" | "other" | "unknown" | "asking";

export interface Terms {
  /** Undefined is the first commit that the sync is seen at. */
  readonly commit: string | undefined;
  readonly blockedFor: number;
  readonly keepWaiting: boolean;
  /** Set if a descendant counts too. */
  readonly descent?: (ancestor: string, commit: string) => Kinship;
}

export interface Position {
  /** `undecided` while the wait goes on. */
  readonly code: ExitCode;
  /** Undefined if there is no sync. */
  readonly finding: Finding | undefined;
  readonly awaited: string | undefined;
  readonly kinship: Kinship;
  /** Whether the finding's verdict has a bearing on the awaited commit. */
  readonly relevant: boolean;
  /** When Blocked will have lasted long enough, or Infinity. */
  readonly blockedUntil: number;
  /** Why the wait cannot go on. */
  readonly error?: string;
}

const HEX = /^[0-9a-f]{7,}$/;

export function isSameCommit(awaited: string, commit: string): boolean {
  return commit === awaited || (HEX.test(awaited) && HEX.test(commit) && commit.startsWith(awaited));
}

export class Gate {
  readonly #terms: Terms;
  #awaited: string | undefined;
  #seen = false;
  #blocked: { readonly rollout: string; readonly since: number } | undefined;

  constructor(terms: Terms) {
    this.#terms = terms;
    this.#awaited = terms.commit;
  }

  /** Must be shown every finding, in order. */
  observe(finding: Finding | undefined, now: number): Position {
    const commit = finding?.commit ?? "";
    const awaited = (this.#awaited ??= commit || undefined);
    const kinship = this.#kinshipOf(commit);
    const ours = kinship === "same" || kinship === "later";
    const relevant = finding !== undefined && (ours || blocksEveryCommit(finding));
    const blockedUntil = this.#blockedUntil(relevant ? finding : undefined, now);
    const position = { finding, awaited, kinship, relevant, blockedUntil, code: EXIT.undecided };
    if (!finding) return position;

    this.#seen ||= ours && commit !== "";
    if (this.#seen && !ours && commit !== "" && kinship !== "asking") return { ...position, code: EXIT.overtaken };
    const code = relevant ? codeOf(finding) : EXIT.undecided;
    const error = ours ? mismatchOf(finding, code) : awaited && unmatchable(awaited, finding);
    if (error) return { ...position, code: EXIT.error, error };
    if (code === EXIT.succeeded) return { ...position, code };
    if (this.#terms.keepWaiting || (code === EXIT.blocked && now < blockedUntil)) return position;
    return { ...position, code };
  }

  #kinshipOf(commit: string): Kinship {
    const awaited = this.#awaited;
    if (awaited === undefined || isSameCommit(awaited, commit)) return "same";
    return (commit && this.#terms.descent?.(awaited, commit)) || "other";
  }

  /** The time counts from when we first saw it, since the push that we wait for may be the cure. */
  #blockedUntil(finding: Finding | undefined, now: number): number {
    const rollout = finding ? rolloutOf(finding) : "";
    if (finding?.verdict?.reason !== "Blocked" || this.#blocked?.rollout !== rollout) this.#blocked = undefined;
    if (finding && codeOf(finding) === EXIT.blocked) this.#blocked ??= { rollout, since: now };
    return this.#terms.keepWaiting ? Infinity : (this.#blocked?.since ?? Infinity) + this.#terms.blockedFor;
  }
}

function specOf({ sync, group }: Finding): string {
  return `${(sync ?? group)?.uid} ${(sync ?? group)?.generation}`;
}

function rolloutOf(finding: Finding): string {
  return `${specOf(finding)} ${finding.commit}`;
}

/**
 * What a wait ends with, given the ending that it had reached and its position after the sync was read again. A
 * published ending was locked to its sync when it was written, so the next commit cannot take it back.
 */
export function confirmed(reached: Position, reread: Position): Position | undefined {
  const [before, after] = [reached.finding, reread.finding];
  if (!before || !after || specOf(before) !== specOf(after)) return undefined;
  if (before.commit === after.commit) return reached.code === reread.code ? reread : undefined;
  const final = reached.code === EXIT.succeeded || reached.code === EXIT.failed;
  return final && before.origin === "published" ? reached : undefined;
}

/** A sync that is stalled, or cannot fetch, will never get to the awaited commit, whichever its condition names. */
function blocksEveryCommit({ sync, verdict, commit }: Finding): boolean {
  if (verdict?.reason !== "Blocked" || !sync) return false;
  const source = asObject(sync.status.source);
  const fetchFailed = !source.commit && asObjects(source.errors).length > 0;
  return commit === "" || fetchFailed || conditionOf(sync, "Stalled")?.status === "True";
}

/** A branch or a tag would wait until the timeout. */
function unmatchable(awaited: string, { sync, commit }: Finding): string | undefined {
  if (HEX.test(awaited) || !isHash(commit) || sync?.spec.sourceType === "helm") return undefined;
  return `--commit ${awaited} can never match, since this sync's commits are hashes; pass 7 or more hex digits of one`;
}

/** The inventory is the awaited commit's only once its apply has ended. */
function mismatchOf(finding: Finding, code: ExitCode): string | undefined {
  const succeeded = code === EXIT.succeeded;
  const { sync, group, commit, current } = finding;
  const listed = current && group?.inStep === true && (!sync || hasApplied(sync, commit));
  return succeeded || listed ? finding.mismatch?.(succeeded) : undefined;
}

function hasApplied(sync: Sync, commit: string): boolean {
  const reported = conditionOf(sync, "Syncing") !== undefined;
  return reported && !isSyncing(sync) && commit !== "" && asString(asObject(sync.status.sync).commit) === commit;
}
