// How a wait ended: as text, and as JSON.
import { kindIn } from "../../configsync/names.ts";
import { serialize, syncEntry, type LogLookup } from "../../engine/report/document.ts";
import { publishedReport } from "../../engine/report/published.ts";
import { recapEntry, rolloutEntry } from "../../history/document.ts";
import { describeChild } from "../../reading/wording.ts";
import { groupBy } from "../../util/collections.ts";
import type { JsonObject } from "../../util/json.ts";
import { colourOf } from "../report/colours.ts";
import { logLines } from "../report/render-log.ts";
import { joinLines, paragraph, type Screen } from "../terminal/terminal.ts";
import { unsuccessfulOf, type Outcome, type Setting } from "./outcome.ts";
import { overallOf } from "./overall.ts";
import { finalSummaryOf, type WaitSummary } from "./summary.ts";

export const OBJECTS_SHOWN = 20;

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

export function renderText(outcomes: readonly Outcome[], setting: Setting, screen: Screen): string {
  if (!setting.all || outcomes.length === 0) return outcomes.map((each) => blockOf(each, setting, screen)).join("\n");
  // The totals come last, where a terminal and a pipeline's log come to rest.
  const { word, totals, remarks } = overallOf(outcomes, setting);
  const ending = [
    ...paragraph(screen, `${word}: ${totals}`, { colour: colourOf(word) }),
    ...remarks.flatMap((remark) => paragraph(screen, remark, { indent: 2 })),
  ];
  const unsuccessful = unsuccessfulOf(outcomes);
  return [...unsuccessful.map((each) => blockOf(each, setting, screen)), joinLines(ending)].join("\n");
}

function blockOf(outcome: Outcome, { several, all }: Setting, screen: Screen): string {
  const summary = finalSummaryOf(outcome);
  const { word, subject, circumstances } = summary;
  const where = several ? `${outcome.context}: ` : "";
  if (outcome.error) {
    const sync = all && outcome.target ? `${subject}: ` : "";
    return joinLines(paragraph(screen, `${where}error: ${sync}${outcome.error}`, { colour: "red" }));
  }
  const heading = paragraph(screen, `${where}${word}: ${subject}, ${circumstances}`, { colour: colourOf(word) });
  return joinLines([...heading, ...detailLines(summary, screen, OBJECTS_SHOWN, outcome.logOf)]);
}

export function renderJson(outcomes: readonly Outcome[]): Promise<string> {
  const clusters = [...groupBy(outcomes, ({ context }) => context)].map(([context, ofContext]) => {
    const unanswered = ofContext.find(({ target }) => !target)?.problem;
    const error = ofContext.find((outcome) => outcome.error)?.error ?? unanswered ?? null;
    return { context, error, syncs: ofContext.flatMap(entriesOf) };
  });
  return serialize(clusters, "json");
}

function entriesOf({ target, error, report, code, logOf, recap, recorded }: Outcome): JsonObject[] {
  if (!target || (error && !report)) return [];
  // A script that reads each exitCode must not pass because the sync never came.
  const entry = report
    ? syncEntry(report, logOf)
    : {
        ...syncEntry(publishedReport({ ...target, sync: undefined, group: undefined })),
        kind: kindIn(target.namespace),
      };
  return [{ ...entry, ...recapEntry(recap), ...(recorded && { recorded: rolloutEntry(recorded) }), exitCode: code }];
}
