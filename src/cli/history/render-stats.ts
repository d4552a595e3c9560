import { describeReference } from "../../configsync/reference.ts";
import type { Stats } from "../../history/stats.ts";
import { type Field } from "../../history/wording.ts";
import { describeTime } from "../../reading/history-wording.ts";
import { formatDuration } from "../../util/duration.ts";
import { plural } from "../../util/text.ts";
import { fieldLines } from "../report/fields.ts";
import type { Screen } from "../terminal/terminal.ts";

/** `period` is that of `--since`. */
export function statsLines(stats: Stats, period: number | undefined, screen: Screen, now: number): string[] {
  const { since, rollouts, rolloutsPerDay, ended, failed, failedShare, recoveries, gaps, failingObjects } = stats;
  const wholeRecord = since !== null && (period === undefined || Date.parse(since) > now - period);
  const median = (seconds: number | null, what: string): string =>
    seconds === null ? "not known" : `median ${formatDuration(seconds * 1000)} ${what}`;
  const fields: Field[] = [
    [
      "since",
      since === null ? "not known" : describeTime(since, now) + (wholeRecord ? ", as far back as the record goes" : ""),
    ],
    ["rollouts", `${rollouts}, ${Number(rolloutsPerDay.toFixed(rolloutsPerDay < 1 ? 2 : 1))} a day`],
    [
      "failed",
      failedShare === null ? "none has an outcome" : `${Math.round(failedShare * 100)}% (${failed} of ${ended})`,
    ],
    ["succeeded", median(stats.medianSecondsToSucceeded, "from a rollout's start to Succeeded")],
    [
      "recovery",
      recoveries === 0
        ? "none was watched"
        : median(stats.medianSecondsToRecovery, `from a failure to Succeeded, of ${recoveries}`),
    ],
    ...failingObjects.map((object, index): Field => [
      index === 0 ? "fail most" : "",
      `${describeReference(object)}, in ${plural(object.rollouts, "rollout")}`,
    ]),
    ["gaps", gaps > 0 ? `${gaps}; the medians leave out the times that span one` : ""],
  ];
  return fields.flatMap(([label, text]) => fieldLines(screen, label, text));
}
