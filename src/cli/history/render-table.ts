// One row for each rollout.
import { describeReference } from "../../configsync/reference.ts";
import { isFailure, type Rollout } from "../../history/record.ts";
import { timeToOutcome } from "../../history/stats.ts";
import { countChanges, describeCommit, describeProblem } from "../../history/wording.ts";
import { describeGap, describeResult } from "../../reading/history-wording.ts";
import { age, formatDuration } from "../../util/duration.ts";
import { asTime } from "../../util/json.ts";
import { abridge, plural } from "../../util/text.ts";
import { colourOf } from "../report/colours.ts";
import { MARGIN } from "../report/fields.ts";
import { layOutTable } from "../terminal/table.ts";
import { paint, paragraph, sanitize, type Screen } from "../terminal/terminal.ts";
import type { CommitInfo } from "./commits.ts";

interface TableView {
  readonly screen: Screen;
  readonly commits: ReadonlyMap<string, CommitInfo>;
  readonly wide: boolean;
  readonly now: number;
}

const MAX_COLUMN_WIDTH = 70;
const PROBLEM_LIMIT = 200;

export function rolloutTable(rollouts: readonly Rollout[], view: TableView): string[] {
  const { screen, commits, wide } = view;
  const generations = wide || new Set(rollouts.map(({ generation }) => generation)).size > 1;
  const header = ["COMMIT", "OUTCOME", "STARTED", "TOOK", "CHANGES", ...(generations ? ["GENERATION"] : [])];
  const cellsOf = (rollout: Rollout): string[] => rowOf(rollout, view).slice(0, header.length);
  const gitCellsOf = ({ commit }: Rollout): string[] => [
    commits.get(commit)?.author ?? "",
    commits.get(commit)?.subject ?? "",
  ];

  const withGit = [
    [...header, "AUTHOR", "SUBJECT"],
    ...rollouts.map((each) => [...cellsOf(each), ...gitCellsOf(each)].map(sanitize)),
  ];
  const fits = MARGIN.length + layOutTable(screen, withGit, Infinity).width <= screen.columns;
  const inColumns = fits && rollouts.some(({ commit }) => commits.has(commit));
  const [head = [], ...rows] = inColumns ? withGit : withGit.map((cells) => cells.slice(0, header.length));
  const layout = layOutTable(screen, [head, ...rows], MAX_COLUMN_WIDTH);
  const note = (text: string | false | undefined, indent = 2): string[] =>
    text ? paragraph(screen, text, { indent: MARGIN.length + indent, colour: "dim" }) : [];

  const body = rollouts.flatMap((rollout, index) => {
    const info = commits.get(rollout.commit);
    const [first, ...later] = rollout.transitions;
    const dropped = rollout.number - 1 - (rollouts[index + 1]?.number ?? rollout.number);
    return [
      MARGIN + layout.line(rows[index] ?? [], [undefined, colourOf(rollout.reason)]),
      ...note(!inColumns && info && `${info.author}: ${info.subject}`),
      ...note(describeWorst(rollout)),
      ...note(later.some(({ gap }) => gap) && "gap: a part of this rollout was not watched"),
      ...note(first?.gap && describeGap(first.gap), 0),
      ...note(dropped > 0 && `${plural(dropped, "rollout")} no longer kept`, 0),
    ];
  });
  return [MARGIN + paint(screen, "dim", layout.line(head)), ...body];
}

function rowOf(rollout: Rollout, { wide, now }: TableView): string[] {
  const { commit, startedAt, changes, generation } = rollout;
  const [started, took] = [asTime(startedAt), timeToOutcome(rollout)];
  const [counts, partial] = [countChanges(changes), changes.unknown.length > 0];
  return [
    wide && commit ? commit : describeCommit(commit),
    describeResult(rollout),
    wide || started === undefined ? startedAt : `${age(started, now)} ago`,
    took === undefined ? "-" : formatDuration(took),
    counts ? `${counts}${partial ? ", perhaps more" : ""}` : partial ? "not known" : "-",
    String(generation),
  ];
}

function describeWorst({ worst, problems: [first, ...more], omittedProblems = 0 }: Rollout): string | undefined {
  if (!first || !isFailure(worst?.reason)) return undefined;
  const others = more.length + omittedProblems;
  return `${describeReference(first)}: ${abridge(describeProblem(first), PROBLEM_LIMIT)}${others > 0 ? ` (and ${others} more)` : ""}`;
}
