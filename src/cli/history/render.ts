// Lays out the contexts and their syncs, as text or as a document.
import { serialize } from "../../engine/report/document.ts";
import { recapEntry, rolloutEntry } from "../../history/document.ts";
import type { OwnedHistory } from "../../history/reader.ts";
import { lastGoodOf, type Rollout } from "../../history/record.ts";
import { statsOf, type Stats } from "../../history/stats.ts";
import { describeCommit } from "../../history/wording.ts";
import { keyOf } from "../../kube/resource.ts";
import { deliveriesIn } from "../../reading/deliveries.ts";
import { describeFailing, describeTime } from "../../reading/history-wording.ts";
import type { JsonObject } from "../../util/json.ts";
import { fieldLines, MARGIN } from "../report/fields.ts";
import { joinLines, paragraph, type Screen } from "../terminal/terminal.ts";
import type { CommitInfo } from "./commits.ts";
import type { HistoryFlags } from "./flags.ts";
import type { ClusterHistories } from "./read.ts";
import { rolloutLines } from "./render-rollout.ts";
import { statsLines } from "./render-stats.ts";
import { rolloutTable } from "./render-table.ts";

export interface View extends Pick<HistoryFlags, "output" | "commit" | "stats" | "since"> {
  readonly screen: Screen;
  readonly isChosen: (rollout: Rollout, now: number) => boolean;
  readonly commits: ReadonlyMap<string, CommitInfo>;
}

export async function render(results: readonly ClusterHistories[], view: View): Promise<string> {
  if (view.output === "json" || view.output === "yaml") {
    const clusters = results.map(({ context, error, syncs, now }) => ({
      context,
      error: error ?? null,
      syncs: syncs.map((sync) => syncEntry(sync, view, now)),
    }));
    return serialize(clusters, view.output);
  }
  const blocks = results.map(({ context, error, syncs, now }) => {
    const shown = syncs.map((sync) => syncLines(sync, view, now)).filter((lines) => lines.length > 0);
    if (error || (view.commit && shown.length === 0)) return "";
    const body = shown.length > 0 ? shown.map(joinLines).join("\n") : "  no syncs\n";
    return joinLines(paragraph(view.screen, context, { colour: "bold" })) + body;
  });
  return blocks.filter(Boolean).join("\n");
}

function statsFor({ owner, history }: OwnedHistory, { since = Infinity }: View, now: number): Stats {
  return statsOf(owner, history.rollouts, now - since, now);
}

function syncEntry(sync: OwnedHistory, view: View, now: number): JsonObject {
  const { kind, namespace, name } = sync.owner;
  const { rollouts, failingSince } = sync.history;
  const deliveries = deliveriesIn(sync.history);
  return {
    ...{ kind, namespace, name },
    ...recapEntry({ lastGood: lastGoodOf(rollouts), failingSince, changes: undefined }),
    ...(view.stats && { stats: statsFor(sync, view, now) }),
    rollouts: rollouts
      .filter((rollout) => view.isChosen(rollout, now))
      .map((rollout) => ({
        ...rolloutEntry(rollout),
        deliveries: deliveries.get(rollout.number),
        ...view.commits.get(rollout.commit),
      })),
  };
}

function syncLines(sync: OwnedHistory, view: View, now: number): string[] {
  const { screen, commits } = view;
  const { owner, history } = sync;
  const title = paragraph(screen, `${owner.kind} ${keyOf(owner)}`, { indent: 2, colour: "bold" });
  const chosen = history.rollouts.filter((rollout) => view.isChosen(rollout, now));
  if (view.commit) {
    const deliveries = deliveriesIn(history);
    return chosen.flatMap((rollout, index) => [
      ...(index > 0 ? [""] : title),
      ...rolloutLines(rollout, commits.get(rollout.commit), deliveries.get(rollout.number) ?? [], screen, now),
    ]);
  }
  const remark = (text: string): string[] => paragraph(screen, text, { indent: MARGIN.length });
  if (history.rollouts.length === 0) return [...title, ...remark("no rollout is recorded")];
  if (view.stats) return [...title, ...statsLines(statsFor(sync, view, now), view.since, screen, now)];

  const good = lastGoodOf(history.rollouts);
  const { failingSince } = history;
  const wide = view.output === "wide";
  return [
    ...title,
    ...fieldLines(
      screen,
      "last good",
      good
        ? `${wide ? good.commit : describeCommit(good.commit)}, started ${describeTime(good.startedAt, now)}`
        : "none recorded",
    ),
    ...fieldLines(screen, "failing", failingSince ? describeFailing(failingSince, now) : "", "red"),
    ...(chosen.length > 0
      ? rolloutTable(chosen, { screen, commits, wide, now })
      : remark("no rollout began in that period")),
  ];
}
