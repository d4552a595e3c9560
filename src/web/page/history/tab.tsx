// When did it break, and what changed?
import { History, LoaderCircle, Lock, PackagePlus, TriangleAlert } from "lucide-preact";
import type { JSX } from "preact";
import { maxOf } from "../../../util/collections.ts";
import { formatDuration } from "../../../util/duration.ts";
import type { HistoryState, RecordedHistory, SyncDetails } from "../../protocol.ts";
import { navigate } from "../navigation.ts";
import { Empty, Notice } from "../parts/notice.tsx";
import { CommitLink, Fact } from "../parts/text.tsx";
import { hrefOf, type SyncRoute } from "../route.ts";
import { count, sentence } from "../words.ts";
import { usualRollout } from "./periods.ts";
import { RolloutItem } from "./rollout.tsx";
import { Timeline } from "./timeline.tsx";

interface HistoryProps {
  readonly route: SyncRoute;
  readonly history: HistoryState;
  readonly sync: SyncDetails;
  readonly live: boolean;
  readonly now: number;
}

export function HistoryTab(props: HistoryProps): JSX.Element {
  const { history } = props;
  switch (history.state) {
    case "loading":
      return <Empty icon={LoaderCircle} title="Reading the history" />;
    case "notASync":
      return (
        <Empty icon={History} title="A ResourceGroup has no history">
          <p>Rollouts are recorded only for a RootSync or a RepoSync.</p>
        </Empty>
      );
    case "notInstalled":
      return (
        <Empty icon={PackagePlus} title="History is not installed in this cluster">
          <p>In a checkout of config-sync-stabilizer, install the RolloutHistory CRD:</p>
          <pre>{history.command}</pre>
          <p>
            From then on the controller, <code>stabilizer run</code>, records each rollout, and it appears here.
          </p>
        </Empty>
      );
    case "forbidden":
      return (
        <Empty icon={Lock} title="You may not read this history">
          <p>{history.error}</p>
        </Empty>
      );
    case "error":
      return (
        <Empty icon={TriangleAlert} title="The history cannot be read">
          <p>{sentence(history.error)} Retrying.</p>
        </Empty>
      );
    case "read":
      if (history.rollouts.length > 0) return <Rollouts {...props} history={history} />;
      return (
        <Empty icon={History} title="No rollout is recorded yet">
          <p>
            The controller records them. If none appears with the next commit, check that <code>stabilizer run</code> is
            installed for this sync.
          </p>
        </Empty>
      );
  }
}

function Rollouts({ route, history, sync, live, now }: HistoryProps & { history: RecordedHistory }): JSX.Element {
  const { rollouts, lastGood, failingSince, ended, failed, medianToSucceeded, medianToRecovery, error } = history;
  const open = route.rollout ?? String(usualRollout(rollouts, failingSince?.time));
  const longest = maxOf(rollouts.map(({ took = 0 }) => took));
  const median = (time: number | undefined): string => (time === undefined ? "not known" : formatDuration(time));
  const generations = new Set(rollouts.map(({ generation }) => generation)).size > 1;
  // Without the controller the record stands still, whatever becomes of the sync.
  const current = live && rollouts[0]?.commit.id === sync.commit.id && rollouts[0].verdict === sync.verdict;
  return (
    <>
      {live && error && (
        <Notice tone="warn" title="This history may be out of date.">
          {sentence(error)}
        </Notice>
      )}
      <section class="card overview" aria-label="Timeline">
        <dl class="facts">
          {/* Any other last good commit is in the summary above. */}
          {(!lastGood || lastGood.commit.id === sync.commit.id) && (
            <Fact name="Last good commit">{lastGood ? <CommitLink commit={lastGood.commit} /> : "none recorded"}</Fact>
          )}
          <Fact name="Failed">
            {failed} of {count(ended, "rollout")}
          </Fact>
          <Fact name="Median time to Succeeded">{median(medianToSucceeded)}</Fact>
          <Fact name="Median time to recover">{median(medianToRecovery)}</Fact>
        </dl>
        <Timeline
          rollouts={rollouts}
          now={now}
          current={current}
          choose={(number) => navigate({ ...route, rollout: String(number) })}
        />
      </section>
      <div class="card rollouts">
        <div class="rollout head" aria-hidden="true">
          <span />
          <span>Started</span>
          <span>Commit</span>
          <span>Outcome</span>
          <span>Took</span>
          <span>Cause or changes</span>
        </div>
        <ol aria-label="Rollouts">
          {rollouts.map((rollout, index) => {
            const expanded = open === String(rollout.number);
            return (
              <RolloutItem
                key={rollout.number}
                {...{ rollout, expanded, longest, now }}
                href={hrefOf({ ...route, rollout: expanded ? "none" : String(rollout.number) })}
                live={live || index > 0}
                withGeneration={generations}
                dropped={rollout.number - 1 - (rollouts[index + 1]?.number ?? 0)}
              />
            );
          })}
        </ol>
      </div>
    </>
  );
}
