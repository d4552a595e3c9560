// Workflow commands, which make GitHub Actions show an error on the page of the run.
import { parseSummary } from "../../../stabilizing/message.ts";
import { abridge } from "../../../util/text.ts";
import { joinLines, sanitize } from "../../terminal/terminal.ts";
import { hasFailed, unsuccessfulOf, type Outcome, type Setting } from "../outcome.ts";
import { finalSummaryOf, type WaitSummary } from "../summary.ts";

const MESSAGE_LIMIT = 2000;

/** One for each failed object, and one for a sync that did not succeed without any. GitHub shows the first ten. */
export function renderAnnotations(outcomes: readonly Outcome[], { several }: Setting): string {
  const lines = unsuccessfulOf(outcomes).flatMap((outcome) => {
    const summary = finalSummaryOf(outcome);
    const sync = `${several ? `${outcome.context}: ` : ""}${summary.subject}`;
    const failed = failedObjectsOf(outcome, summary);
    if (failed.length > 0) {
      return failed.map(({ name, cause }) => annotation(`${summary.word}: ${name}`, `${cause} (${sync})`));
    }
    const objects = summary.objects.slice(0, 1).map(({ name, cause }) => `${name}: ${cause}`);
    return annotation(`${summary.word}: ${sync}`, [...summary.remarks, ...objects].join("; ") || summary.word);
  });
  return joinLines(lines);
}

/** An object that is only in progress is to blame only if the rollout has timed out. */
function failedObjectsOf(outcome: Outcome, { word, objects }: WaitSummary): WaitSummary["objects"] {
  if (!hasFailed(outcome)) return [];
  if (word === "TimedOut" || outcome.fromRecord) return objects;
  return objects.slice(0, parseSummary(outcome.report?.verdict?.summary ?? "", []).failures);
}

function annotation(title: string, message: string): string {
  // Neither has a line break once it is sanitized.
  const escape = (text: string): string => sanitize(abridge(text, MESSAGE_LIMIT)).replaceAll("%", "%25");
  return `::error title=${escape(title).replaceAll(":", "%3A").replaceAll(",", "%2C")}::${escape(message)}`;
}
