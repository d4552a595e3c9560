// Words for what a record holds, which `history`, `status` and `wait` share. Nothing here is safe to print yet.
import { describeReference } from "../../configsync/reference.ts";
import { shortCommit } from "../../engine/report/sync-report.ts";
import { totalOf } from "../../history/changes.ts";
import type { Recap } from "../../history/recap.ts";
import {
  CHANGE_LISTS,
  SUPERSEDED,
  type ChangeList,
  type Changes,
  type Gap,
  type History,
  type ImageChange,
  type Problem,
  type Rollout,
} from "../../history/record.ts";
import { formatProblem, INHERITED } from "../../stabilizing/message.ts";
import { asTime } from "../../util/json.ts";
import { age } from "./wording.ts";

/** How many changed objects `status` and `wait` name. */
export const CHANGES_SHOWN = 5;

/** A label and its text. */
export type Field = readonly [label: string, text: string];

export interface RecapView {
  /** The sync's present commit and generation. */
  readonly commit: string;
  readonly generation: number;
  /** How many changed objects to name. */
  readonly limit: number;
  /** The API server's time, if ages are to be shown. */
  readonly now?: number;
}

export function describeCommit(commit: string): string {
  return shortCommit(commit) || "(no commit)";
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

/** One field for each object, up to `limit` in all, and then for what is left out or not known. */
export function changeFields(changes: Changes, limit: number): Field[] {
  const all = CHANGE_LISTS.flatMap((list) =>
    changes[list].map((object): Field => {
      const images = object.images?.map(describeImage).join(", ");
      return [list, describeReference(object) + (images ? `: ${images}` : "")];
    }),
  );
  const shown = all.slice(0, limit);
  const more = CHANGE_LISTS.reduce((sum, list) => sum + totalOf(changes, list), 0) - shown.length;
  const unknown = CHANGE_LISTS.filter((list) => changes.unknown.includes(list));
  const remarks = [
    more > 0 && `${shown.length > 0 ? `and ${more} more; ` : ""}${countChanges(changes)} in all`,
    unknown.length > 0 && `not known: ${describeUnknown(unknown, changes)}`,
    more + shown.length + unknown.length === 0 && "no workload's spec changed, and nothing was added or pruned",
  ];
  return [...shown, ...remarks.flatMap((remark): Field[] => (remark ? [["changes", remark]] : []))];
}

function describeImage({ container, before, after }: ImageChange): string {
  return before === undefined ? `${container}=${after ?? ""}` : `${container}=${before} -> ${after ?? "(removed)"}`;
}

function describeUnknown(lists: readonly ChangeList[], changes: Changes): string {
  const other = (list: ChangeList): string => (changes[list].length > 0 ? "other " : "");
  const membership = lists.filter((list) => list !== "changed");
  return [
    ...(lists.includes("changed") ? [`which ${other("changed")}workloads changed`] : []),
    ...(membership.length > 0 ? [`which ${other("added")}objects were ${membership.join(" or ")}`] : []),
  ].join(", and ");
}

/** `2 changed, 1 pruned`. Empty if no list has anything. */
export function countChanges(changes: Changes): string {
  return CHANGE_LISTS.flatMap((list) => (totalOf(changes, list) > 0 ? `${totalOf(changes, list)} ${list}` : [])).join(
    ", ",
  );
}

/** `Failed`, `Failed, then Succeeded`, or the present reason of a rollout that has no outcome yet. */
export function describeResult({ outcome, reason }: Rollout): string {
  if (outcome === undefined || outcome === reason) return reason;
  return outcome === SUPERSEDED ? `${outcome} while ${reason}` : `${outcome}, then ${reason}`;
}

/** The text about an object, as the condition's message had it. */
export function describeProblem({ message, cause, inherited }: Problem): string {
  const text = formatProblem({ status: undefined, message, cause });
  return inherited && !text.includes(INHERITED) ? `${text} (inherited from before this commit)` : text;
}
