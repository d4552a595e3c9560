// How a wait ended: as text, as JSON, and as Markdown.
import { kindIn } from "../../configsync/names.ts";
import { serialize, syncEntry, type LogLookup } from "../../engine/report/document.ts";
import { publishedReport } from "../../engine/report/published.ts";
import { recapEntry, rolloutEntry } from "../../history/document.ts";
import type { NamespacedName } from "../../kube/resource.ts";
import { oneLine } from "../../util/text.ts";
import { EXIT } from "../report/exit-codes.ts";
import { logLines } from "../report/render-log.ts";
import { colourOf, describeChild } from "../report/wording.ts";
import { joinLines, paragraph, type Screen } from "../terminal/terminal.ts";
import { finalSummaryOf, type WaitSummary } from "./summary.ts";
import type { Outcome } from "./waiter.ts";

export interface Setting {
  readonly target: NamespacedName;
  /** Whether to name the context. */
  readonly several: boolean;
}

const OBJECTS_SHOWN = 20;

/** The remarks and the worst objects, indented to stand under a heading. */
export function detailLines(
  { remarks, objects }: WaitSummary,
  screen: Screen,
  limit = OBJECTS_SHOWN,
  logOf?: LogLookup,
): string[] {
  const rest = objects.length > limit ? `and ${objects.length - limit} more in the way` : undefined;
  return [
    ...remarks.flatMap((remark) => paragraph(screen, remark, { indent: 2 })),
    ...objects
      .slice(0, limit)
      .flatMap(({ row, name, cause }) => [
        ...paragraph(screen, name, { indent: 2, colour: "bold" }),
        ...paragraph(screen, cause, { indent: 4 }),
        ...(row?.children ?? []).flatMap((child) =>
          paragraph(screen, describeChild(child), { indent: 4, colour: "dim" }),
        ),
        ...logLines(row && logOf?.(row), screen, 4),
      ]),
    ...(rest ? paragraph(screen, rest, { indent: 2, colour: "dim" }) : []),
  ];
}

export function renderText(outcomes: readonly Outcome[], { target, several }: Setting, screen: Screen): string {
  const blocks = outcomes.map((outcome) => {
    const summary = finalSummaryOf(outcome, target);
    const { word, subject, circumstances } = summary;
    const where = several ? `${outcome.context}: ` : "";
    if (outcome.error) return joinLines(paragraph(screen, `${where}error: ${outcome.error}`, { colour: "red" }));
    const heading = paragraph(screen, `${where}${word}: ${subject}, ${circumstances}`, { colour: colourOf(word) });
    return joinLines([...heading, ...detailLines(summary, screen, OBJECTS_SHOWN, outcome.logOf)]);
  });
  return blocks.join("\n");
}

export function renderJson(outcomes: readonly Outcome[], { target }: Setting): Promise<string> {
  // A script that reads each exitCode must not pass because the sync never came.
  const absent = {
    ...syncEntry(publishedReport({ ...target, sync: undefined, group: undefined })),
    kind: kindIn(target.namespace),
  };
  const clusters = outcomes.map(({ context, error, report, code, logOf, recap, recorded }) => {
    const entry = {
      ...(report ? syncEntry(report, logOf) : absent),
      ...recapEntry(recap),
      ...(recorded && { recorded: rolloutEntry(recorded) }),
      exitCode: code,
    };
    return { context, error: error ?? null, syncs: report || !error ? [entry] : [] };
  });
  return serialize(clusters, "json");
}

/** The job summary is stored, so it never has logs. */
export function renderMarkdown(outcomes: readonly Outcome[], { target }: Setting): string {
  const sections = outcomes.map((outcome) => {
    const { word, subject, circumstances, remarks, objects } = finalSummaryOf(outcome, target);
    const mark = outcome.code === EXIT.succeeded ? "✅" : "❌";
    const items = [
      ...remarks.map(codeSpan),
      ...objects.slice(0, OBJECTS_SHOWN).map(({ name, cause }) => `**${codeSpan(name)}** ${codeSpan(cause)}`),
      ...(objects.length > OBJECTS_SHOWN ? [`and ${objects.length - OBJECTS_SHOWN} more in the way`] : []),
    ];
    return joinLines([
      "",
      `### ${mark} ${word}: ${codeSpan(subject)}`,
      "",
      `Context ${codeSpan(outcome.context)}, ${circumstances}. Exit code ${outcome.code}.`,
      "",
      ...items.map((item) => `- ${item}`),
    ]);
  });
  return sections.join("");
}

/** Escapes would not stop GitHub from making links and mentions of a text. Nothing is read inside a code span. */
export function codeSpan(text: string): string {
  const line = oneLine(text);
  const longest = (line.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 0);
  const [fence, padding] = ["`".repeat(longest + 1), longest > 0 || !line ? " " : ""];
  return fence + padding + line + padding + fence;
}
