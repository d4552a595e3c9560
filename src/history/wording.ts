// Words for a rollout's commit, changes and problems. Nothing here is safe to print yet.
import { describeReference } from "../configsync/reference.ts";
import { shortCommit } from "../engine/report/sync-report.ts";
import { formatProblem, INHERITED } from "../stabilizing/message.ts";
import { totalOf } from "./changes.ts";
import { CHANGE_LISTS, type ChangeList, type Changes, type ImageChange, type Problem } from "./record.ts";

/** A label and its text. */
export type Field = readonly [label: string, text: string];

export function describeCommit(commit: string): string {
  return shortCommit(commit) || "(no commit)";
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

/** The text about an object, as the condition's message had it. */
export function describeProblem({ message, cause, inherited }: Problem): string {
  const text = formatProblem({ status: undefined, message, cause });
  return inherited && !text.includes(INHERITED) ? `${text} (inherited from before this commit)` : text;
}
