// The one summary of a wait for many syncs. Nothing here is safe to print yet.
import { shortCommit } from "../../engine/report/sync-report.ts";
import { keyOf } from "../../kube/resource.ts";
import { countWords } from "../../reading/totals.ts";
import { describeAssumed } from "../../reading/wording.ts";
import { groupBy, maxOf } from "../../util/collections.ts";
import { formatDuration } from "../../util/duration.ts";
import { listSome, plural } from "../../util/text.ts";
import { hasSucceeded, judgedCommitOf, worstOutcomesFirst, type Outcome, type Setting } from "./outcome.ts";
import { describeOwnResult, finalWordOf } from "./summary.ts";

export interface Overall {
  /** That of the worst outcome. */
  readonly word: string;
  /** `40 syncs, after 1m12s: 1 Failed, 39 Succeeded`. */
  readonly totals: string;
  /** The syncs that succeeded, for each commit, and what is worth knowing about them. */
  readonly remarks: readonly string[];
}

export function overallOf(outcomes: readonly Outcome[], setting: Setting): Overall {
  const sorted = worstOutcomesFirst(outcomes);
  const words = sorted.filter(({ target }) => target).map(finalWordOf);
  const contexts = new Set(outcomes.flatMap(({ context, target }) => (target ? context : []))).size;
  const unread = outcomes.length - words.length;
  const totals = [
    `${plural(words.length, "sync")}${setting.several ? ` in ${plural(contexts, "context")}` : ""}`,
    `, after ${formatDuration(maxOf(outcomes.map(({ elapsed }) => elapsed)))}`,
    words.length > 0 ? `: ${countWords(words)}` : "",
    unread > 0 ? `; ${plural(unread, "context")} gave no result` : "",
  ];
  const byCommit = groupBy(outcomes.filter(hasSucceeded), judgedCommitOf);
  const successes = [...byCommit].map(([commit, alike]) => describeSuccesses(commit, alike, setting));
  const caveats = outcomes.filter(hasSucceeded).flatMap(caveatsOf);
  const word = sorted[0] ? finalWordOf(sorted[0]) : "";
  return { word, totals: totals.join(""), remarks: [...successes, ...new Set(caveats)] };
}

function describeSuccesses(commit: string | undefined, outcomes: readonly Outcome[], { several }: Setting): string {
  const names = outcomes.map(
    ({ context, target }) => `${target ? keyOf(target) : ""}${several ? ` in ${context}` : ""}`,
  );
  const later = outcomes.find(({ relation }) => relation === "later");
  const includes = later ? `, which includes ${shortCommit(later.awaited ?? "")}` : "";
  const recorded = outcomes.every(({ fromRecord }) => fromRecord) ? ", as recorded" : "";
  return `${names.length} Succeeded${commit ? ` at ${shortCommit(commit)}` : ""}${includes}${recorded}: ${listSome(names)}`;
}

function caveatsOf(outcome: Outcome): string[] {
  const { report, fromRecord } = outcome;
  if (!report || fromRecord) return [];
  return [describeOwnResult(outcome), describeAssumed(report)].flatMap((remark) => remark ?? []);
}
