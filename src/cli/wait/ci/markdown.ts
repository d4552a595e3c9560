// The job summary of GitHub Actions. It is stored, so it never has logs.
import { oneLine } from "../../../util/text.ts";
import { joinLines } from "../../terminal/terminal.ts";
import { hasSucceeded, unsuccessfulOf, type Outcome, type Setting } from "../outcome.ts";
import { overallOf } from "../overall.ts";
import { OBJECTS_SHOWN } from "../render.ts";
import { finalSummaryOf } from "../summary.ts";

/** GitHub drops a summary of more than 1 MiB. */
const SYNCS_SHOWN = 20;

export function renderMarkdown(outcomes: readonly Outcome[], setting: Setting): string {
  if (!setting.all) return outcomes.map(sectionOf).join("");
  const { word, totals, remarks } = overallOf(outcomes, setting);
  const unsuccessful = unsuccessfulOf(outcomes);
  const rest = unsuccessful.length - SYNCS_SHOWN;
  return [
    joinLines(["", `## ${markOf(unsuccessful.length === 0)} ${word}: ${codeSpan(totals)}`, ""]),
    joinLines(remarks.slice(0, SYNCS_SHOWN).map((remark) => `- ${codeSpan(remark)}`)),
    ...unsuccessful.slice(0, SYNCS_SHOWN).map(sectionOf),
    rest > 0 ? `\nThe log has ${rest} more that did not succeed.\n` : "",
  ].join("");
}

function sectionOf(outcome: Outcome): string {
  const { word, subject, circumstances, remarks, objects } = finalSummaryOf(outcome);
  const items = [
    ...remarks.map(codeSpan),
    ...objects.slice(0, OBJECTS_SHOWN).map(({ name, cause }) => `**${codeSpan(name)}** ${codeSpan(cause)}`),
    ...(objects.length > OBJECTS_SHOWN ? [`and ${objects.length - OBJECTS_SHOWN} more in the way`] : []),
  ];
  return joinLines([
    "",
    `### ${markOf(hasSucceeded(outcome))} ${word}: ${codeSpan(subject)}`,
    "",
    `Context ${codeSpan(outcome.context)}, ${circumstances}. Exit code ${outcome.code}.`,
    "",
    ...items.map((item) => `- ${item}`),
  ]);
}

function markOf(succeeded: boolean): string {
  return succeeded ? "✅" : "❌";
}

/** Escapes would not stop GitHub from making links and mentions of a text. Nothing is read inside a code span. */
function codeSpan(text: string): string {
  const line = oneLine(text);
  const longest = (line.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 0);
  const [fence, padding] = ["`".repeat(longest + 1), longest > 0 || !line ? " " : ""];
  return fence + padding + line + padding + fence;
}
