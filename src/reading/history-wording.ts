// Words for what a record holds, which `history`, `status` and `wait` share. Nothing here is safe to print yet.
import { shortCommit } from "../engine/report/sync-report.ts";
import type { Recap } from "../history/recap.ts";
import { SUPERSEDED, type Gap, type History, type Rollout } from "../history/record.ts";
import { changeFields, type Field } from "../history/wording.ts";
import { age } from "../util/duration.ts";
import { asTime } from "../util/json.ts";

/** How many changed objects `status` and `wait` name. */
export const CHANGES_SHOWN = 5;

export interface RecapView {
  /** The sync's present commit and generation. */
  readonly commit: string;
  readonly generation: number;
  /** How many changed objects to name. */
  readonly limit: number;
  /** The API server's time, if ages are to be shown. */
  readonly now?: number;
}

/** The last good commit, since when the sync has been failing, and what its present commit changed. */
export function recapFields({ lastGood, failingSince, changes }: Recap, view: RecapView): Field[] {
  const sameCommit = lastGood?.commit === view.commit;
  const isPresent = sameCommit && lastGood.generation === view.generation;
  const generation = sameCommit ? `, under generation ${lastGood.generation} of the spec` : "";
  const good = lastGood ? shortCommit(lastGood.commit) + generation : "none recorded";
  return [
    ...(isPresent ? [] : [["last good", good] as const]),
    ...(failingSince ? [["failing", describeFailing(failingSince, view.now)] as const] : []),
    ...(changes ? changeFields(changes, view.limit) : []),
  ];
}

/** `since 2026-01-02T03:04:05Z (42m ago), commit 1a2b3c4`. */
export function describeFailing({ time, commit }: NonNullable<History["failingSince"]>, now?: number): string {
  return `since ${describeTime(time, now)}${commit ? `, commit ${shortCommit(commit)}` : ""}`;
}

export function describeTime(time: string, now: number | undefined): string {
  const at = asTime(time);
  return at === undefined || now === undefined ? time : `${time} (${age(at, now)} ago)`;
}

export function describeGap({ from, to }: Gap): string {
  return `gap: not watched ${from ? `for some of the time from ${from} to` : "before"} ${to}`;
}

/** `Failed`, `Failed, then Succeeded`, or the present reason of a rollout that has no outcome yet. */
export function describeResult({ outcome, reason }: Rollout): string {
  if (outcome === undefined || outcome === reason) return reason;
  return outcome === SUPERSEDED ? `${outcome} while ${reason}` : `${outcome}, then ${reason}`;
}
