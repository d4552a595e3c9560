// Decides whether a notice is news to a git host or to a chat, and how long it must last before it is sent.
import { referenceKey } from "../../configsync/reference.ts";
import { isEnding, isFailure, SUPERSEDED, type History, type Problem } from "../../history/record.ts";
import { hashOf } from "../../util/hash.ts";
import { asTime } from "../../util/json.ts";
import type { ChatDestination } from "../destination.ts";
import type { Notice, Told } from "../outbox.ts";

/** Config Sync retries a failed fetch or apply within seconds, and most such failures pass. */
const BLOCKED_HOLD = 60_000;
/** After this many notices about one commit, the sync is flapping. */
const FREE_NOTICES = 5;
/** How long a flapping sync's reason must last. It doubles with each notice that does. */
const FLAP_HOLD = { first: 15_000, longest: 900_000 };
/** A sync that has been quiet for this long is no longer flapping. */
const QUIET = 3_600_000;
const FAILING_OBJECTS_KEPT = 40;

/** A commit is pending until its first ending, and from then on only another ending changes its mark. */
export function changesMark(told: Told | undefined, notice: Notice, rolloutHasEnded: boolean): boolean {
  if (told?.commit !== notice.commit || told.reason === SUPERSEDED) return isEnding(notice.reason) || !rolloutHasEnded;
  return isEnding(notice.reason) && (notice.reason !== told.reason || notice.repository !== told.repository);
}

/** A failed fetch names no commit, and replaces none. */
export function supersedes(next: Notice, { commit }: Pick<Notice, "commit">): boolean {
  return next.commit !== "" && commit !== "" && next.commit !== commit;
}

export function isRecovery(told: Told | undefined, { reason }: Notice): boolean {
  return reason === "Succeeded" && told?.failing !== undefined;
}

export function isNewsToChat({ reasons }: ChatDestination, told: Told | undefined, notice: Notice): boolean {
  if (isRecovery(told, notice)) return true;
  if (!reasons.includes(notice.reason)) return false;
  if (!isFailure(notice.reason)) return told?.commit !== notice.commit || told.reason !== notice.reason;
  const known = told?.failing;
  return !known || culpritsOf(notice).some((problem) => !problem.inherited && !known.includes(keyOf(problem)));
}

/** How long a notice's reason must last before the destination hears of it. */
export function holdFor(told: Told | undefined, notice: Notice, toChat: boolean): number {
  const blocked = toChat && notice.reason === "Blocked" ? BLOCKED_HOLD : 0;
  const excess = countBefore(told, notice) - FREE_NOTICES;
  // A flapping sync stays red, and is not green while it is broken.
  const breaks = isFailure(notice.reason) && !isFailure(told?.reason);
  return Math.max(blocked, excess < 0 || breaks ? 0 : Math.min(FLAP_HOLD.first * 2 ** excess, FLAP_HOLD.longest));
}

export function toldAfter(told: Told | undefined, notice: Notice, toChat: boolean): Told {
  const { rollout, commit, repository, reason, time } = notice;
  const failing = toChat ? failingAfter(told?.failing, notice) : undefined;
  return { ...told, rollout, commit, repository, reason, time, count: countBefore(told, notice) + 1, failing };
}

/** A chat that is added while a sync is failing takes that failure as known, and hears of its recovery. */
export function toldAtFirst({ rollouts, failingSince }: History, time: string): Told | undefined {
  const failed = rollouts.find(({ worst }) => isFailure(worst?.reason));
  if (!failingSince || !failed?.worst) return undefined;
  const { reason } = failed.worst;
  if (reason === "Blocked" && elapsed(failingSince.time, time) < BLOCKED_HOLD) return undefined;
  const failing = culpritsOf(failed).map(keyOf);
  return { rollout: failed.number, commit: failed.commit, reason, time, count: 0, failing };
}

function countBefore(told: Told | undefined, { commit, time }: Notice): number {
  if (!told || elapsed(told.time, time) > QUIET) return 0;
  return commit === told.commit || commit === "" || told.commit === "" ? told.count : 0;
}

function failingAfter(before: Told["failing"], notice: Notice): Told["failing"] {
  if (!isFailure(notice.reason)) return notice.reason === "Succeeded" ? undefined : before;
  // A commit that could not be applied has mended nothing.
  const still = notice.reason === "Blocked" ? (before ?? []) : [];
  return [...new Set([...culpritsOf(notice).map(keyOf), ...still])].slice(0, FAILING_OBJECTS_KEPT);
}

/** The objects that failed, or if none did, those that were late. */
export function culpritsOf({ problems = [] }: Pick<Notice, "problems">): readonly Problem[] {
  return problems.some(({ failed }) => failed) ? problems.filter(({ failed }) => failed) : problems;
}

function keyOf(problem: Problem): string {
  return hashOf(referenceKey(problem)).toString(36);
}

function elapsed(from: string, to: string): number {
  return (asTime(to) ?? 0) - (asTime(from) ?? 0);
}
