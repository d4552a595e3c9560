// What a chat is told, before any service's markup. Every text here is one inert line.
import { describeReference } from "../../configsync/reference.ts";
import { isFailure } from "../../history/record.ts";
import { changeFields, describeCommit, describeProblem } from "../../history/wording.ts";
import { keyOf } from "../../kube/resource.ts";
import { groupBy } from "../../util/collections.ts";
import type { ChatDestination } from "../destination.ts";
import type { Notice } from "../outbox.ts";
import { CHANGES_NAMED } from "../plan/notice.ts";
import { linkTo } from "../project.ts";
import type { Notification } from "./receiver.ts";
import { inert } from "./text.ts";

export interface ChatMessage {
  readonly title: string;
  readonly sections: readonly { readonly heading: string; readonly lines: readonly string[] }[];
  /** They are safe in any markup: a label is made from a hash, and an address from a plain host and path. */
  readonly links: readonly { readonly label: string; readonly url: string }[];
}

const PROBLEMS_NAMED = 5;
/** A digest gives the cause for this many, and only names the others. */
const CAUSES_IN_DIGEST = 10;
const LONGEST_LINE = 400;
const LONGEST_CAUSE_IN_DIGEST = 160;

export function messageFor(destination: ChatDestination, cluster: string, notification: Notification): ChatMessage {
  const { sync, notice } = notification;
  const { commit, reason, message = "", changes, lastGood } = notice;
  const sections = [
    { heading: "Commit", lines: [commit || "none, since the source could not be fetched"] },
    isFailure(reason)
      ? { heading: "In the way", lines: problemLines(notice) }
      : { heading: "Status", lines: [message] },
    { heading: "What changed", lines: changes ? changeFields(changes, CHANGES_NAMED).map(describeChange) : [] },
    { heading: "Last good commit", lines: reason === "Succeeded" ? [] : [lastGood ?? "none recorded"] },
  ];
  const url = linkTo(destination, notice);
  return {
    title: inert(`${wordFor(notification)}: ${sync.kind} ${keyOf(sync)} on ${cluster}`, LONGEST_LINE),
    sections: sections
      .filter(({ lines }) => lines.some(Boolean))
      .map(({ heading, lines }) => ({ heading, lines: lines.map((line) => inert(line, LONGEST_LINE)) })),
    links: url ? [{ label: `Commit ${describeCommit(commit)}`, url }] : [],
  };
}

/** One line for each notification, in their order. */
export function digestFor(destination: ChatDestination, cluster: string, all: readonly Notification[]): ChatMessage {
  const counts = Array.from(groupBy(all, wordFor), ([word, group]) => `${group.length} ${word}`);
  const lines = all.map((notification, index) => {
    const { sync, notice } = notification;
    const [cause] = index < CAUSES_IN_DIGEST && isFailure(notice.reason) ? problemLines(notice) : [];
    const line = inert(`${wordFor(notification)}: ${keyOf(sync)} at ${describeCommit(notice.commit)}`, LONGEST_LINE);
    return cause ? `${line}: ${inert(cause, LONGEST_CAUSE_IN_DIGEST)}` : line;
  });
  // Syncs that fail together often share a commit, so the first few links cover most.
  const links = new Map(
    all.map(({ notice }) => [linkTo(destination, notice), `Commit ${describeCommit(notice.commit)}`]),
  );
  return {
    title: inert(`${counts.join(", ")} on ${cluster}`, LONGEST_LINE),
    sections: [{ heading: "Syncs", lines }],
    links: [...links].flatMap(([url, label]) => (url ? [{ label, url }] : [])).slice(0, 3),
  };
}

function wordFor({ notice, delivery }: Notification): string {
  return delivery.recovery ? "Recovered" : notice.reason;
}

function problemLines({ problems = [], omittedProblems = 0, message = "" }: Notice): string[] {
  const lines = problems.slice(0, PROBLEMS_NAMED).map((each) => `${describeReference(each)}: ${describeProblem(each)}`);
  const more = problems.length + omittedProblems - lines.length;
  return lines.length === 0 ? [message] : [...lines, ...(more > 0 ? [`and ${more} more`] : [])];
}

function describeChange([list, text]: readonly [string, string]): string {
  return list === "changes" || list === "changed" ? text : `${text} (${list})`;
}
