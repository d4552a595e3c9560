// `--junit`: a test suite for each context, and a test for each sync.
import library, { type Builder } from "junit-report-builder";
import { groupBy } from "../../../util/collections.ts";
import { oneLine } from "../../../util/text.ts";
import { PIPE } from "../../terminal/terminal.ts";
import { hasFailed, hasSucceeded, type Outcome } from "../outcome.ts";
import { detailLines } from "../render.ts";
import { finalSummaryOf, syncTitleOf } from "../summary.ts";

// Its types are written for an ES module, but are read as those of a CommonJS one.
const junit = library as unknown as Builder;

const NAME = "stabilizer wait";

/** The report is stored, so it never has logs. Only a success passes: a wait with no verdict is an error, not a skip. */
export function renderJunit(outcomes: readonly Outcome[]): string {
  const report = junit.newBuilder().name(NAME);
  for (const [context, ofContext] of groupBy(outcomes, (outcome) => oneLine(outcome.context))) {
    const suite = report.testSuite().name(context);
    for (const outcome of ofContext) {
      // GitLab tells tests apart by these two names, and follows them from run to run. So neither has the commit.
      const test = suite
        .testCase()
        .className(context)
        .name(oneLine(syncTitleOf(outcome)));
      test.time(Math.round(outcome.elapsed) / 1000);
      if (hasSucceeded(outcome)) continue;
      const summary = finalSummaryOf(outcome);
      const heading = oneLine(`${summary.word}: ${summary.subject}, ${summary.circumstances}`);
      // GitLab shows the text and not the message.
      const text = [heading, ...detailLines(summary, PIPE)].join("\n");
      if (hasFailed(outcome)) test.failure(heading, summary.word).stacktrace(text);
      else test.error(heading, summary.word, text);
    }
  }
  return `${report.build()}\n`;
}

/** For a wait that has no outcome. */
export function renderJunitError(cause: string): string {
  const report = junit.newBuilder().name(NAME);
  report.testSuite().name(NAME).testCase().className(NAME).name(NAME).error(oneLine(cause), "Error", oneLine(cause));
  return `${report.build()}\n`;
}
