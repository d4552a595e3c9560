// One rollout in full.
import { describeReference } from "../../configsync/reference.ts";
import type { Rollout } from "../../history/record.ts";
import { timeToOutcome } from "../../history/stats.ts";
import { changeFields, describeProblem, type Field } from "../../history/wording.ts";
import { describeDelivery, type DeliveryEntry } from "../../reading/deliveries.ts";
import { describeGap, describeResult, describeTime } from "../../reading/history-wording.ts";
import { formatDuration } from "../../util/duration.ts";
import { plural } from "../../util/text.ts";
import { colourOf } from "../report/colours.ts";
import { fieldLines } from "../report/fields.ts";
import type { Screen } from "../terminal/terminal.ts";
import type { CommitInfo } from "./commits.ts";

export function rolloutLines(
  rollout: Rollout,
  info: CommitInfo | undefined,
  deliveries: readonly DeliveryEntry[],
  screen: Screen,
  now: number,
): string[] {
  const { commit, generation, startedAt, changes } = rollout;
  const took = timeToOutcome(rollout);
  const lines = (fields: readonly Field[]): string[] =>
    fields.flatMap(([label, text]) => fieldLines(screen, label, text));
  return [
    ...lines([
      ["commit", `${commit}, generation ${generation}`],
      ["author", info?.author ?? ""],
      ["subject", info?.subject ?? ""],
      ["started", describeTime(startedAt, now)],
    ]),
    ...fieldLines(screen, "outcome", describeResult(rollout), colourOf(rollout.reason)),
    ...fieldLines(screen, "took", took === undefined ? "" : `${formatDuration(took)} to ${rollout.outcome}`),
    ...lines([
      ...under("timeline", timelineOf(rollout)),
      ...changeFields(changes, Infinity),
      ...under("problems", problemsOf(rollout)),
      ...under("delivery", deliveries.map(describeDelivery)),
    ]),
  ];
}

function under(label: string, texts: readonly string[]): Field[] {
  return texts.map((text, index) => [index === 0 ? label : "", text]);
}

function timelineOf({ transitions, omittedTransitions }: Rollout): string[] {
  return [
    ...transitions.flatMap(({ time, reason, message, gap }) => [
      ...(gap ? [describeGap(gap)] : []),
      `${time} ${reason}${message ? `: ${message}` : ""}`,
    ]),
    ...(omittedTransitions ? [`${plural(omittedTransitions, "transition")} in between no longer kept`] : []),
  ];
}

function problemsOf({ worst, problems, omittedProblems }: Rollout): string[] {
  if (!worst) return ["none"];
  return [
    `at its worst, ${worst.reason} at ${worst.time}:`,
    ...problems.map((problem) => `${describeReference(problem)}: ${describeProblem(problem)}`),
    ...(omittedProblems ? [`and ${omittedProblems} more, not kept`] : []),
  ];
}
