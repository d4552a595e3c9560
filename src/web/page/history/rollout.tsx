// One rollout: a line, and when it is open, what it changed, what was in its way and who was told.
import { ChevronDown, ChevronRight } from "lucide-preact";
import type { JSX } from "preact";
import { formatDuration } from "../../../util/duration.ts";
import type { RolloutDetails } from "../../protocol.ts";
import { Badge } from "../parts/badge.tsx";
import { Ago, CommitLink, CommitName, ComparisonLink, Fields } from "../parts/text.tsx";
import { count, dateAndTime, timeOfDay, toneOf } from "../words.ts";

interface RolloutProps {
  readonly rollout: RolloutDetails;
  readonly expanded: boolean;
  /** Opens it, or closes it. */
  readonly href: string;
  /** The duration that fills a bar. */
  readonly longest: number;
  /** False if its result may have changed unseen. */
  readonly live: boolean;
  readonly withGeneration: boolean;
  /** How many rollouts just before it are no longer kept. */
  readonly dropped: number;
  readonly now: number;
}

export function RolloutItem(props: RolloutProps): JSX.Element {
  const { rollout, expanded, href, longest, live, withGeneration, dropped, now } = props;
  const { commit, verdict, result, startedAt, took, isLastGood, generation, changeCounts, transitions } = rollout;
  const Chevron = expanded ? ChevronDown : ChevronRight;
  const [culprit] = rollout.failed ? rollout.problems : [];
  return (
    <li class={live ? toneOf(verdict) : "stale"}>
      <a class="rollout" href={href} aria-expanded={expanded}>
        <Chevron class="icon muted" aria-hidden="true" />
        <span class="started muted">
          <Ago time={startedAt} now={now} />
        </span>{" "}
        <span class="which">
          <CommitName commit={commit} /> {isLastGood && <span class="tag">last good</span>}{" "}
          {withGeneration && <span class="tag">generation {generation}</span>}
        </span>{" "}
        <span class="outcome">
          <Badge word={verdict} text={result} live={live} />
        </span>{" "}
        <span class="took">
          {took !== undefined && (
            <>
              <span class="length" style={{ "--share": longest > 0 ? took / longest : 0 }} />
              <span class="unseen">took </span>
              {formatDuration(took)}
            </>
          )}
        </span>{" "}
        <span class="gist muted clipped">{culprit ? culprit.join(": ") : changeCounts}</span>
      </a>
      {expanded && <RolloutBody rollout={rollout} />}
      {transitions[0]?.afterGap && <p class="gap">No controller was watching for some of the time before this.</p>}
      {dropped > 0 && <p class="gap">{count(dropped, "earlier rollout")} no longer kept.</p>}
    </li>
  );
}

function RolloutBody({ rollout }: { rollout: RolloutDetails }): JSX.Element {
  const { commit, comparison, startedAt, changes, problems, omittedProblems, deliveries } = rollout;
  return (
    <div class="body">
      <p class="links">
        {startedAt && <span class="muted">Started {dateAndTime(startedAt)}</span>}
        {commit.url && (
          <span>
            Commit <CommitLink commit={commit} />
          </span>
        )}
        <ComparisonLink comparison={comparison} />
      </p>
      <div>
        <h2>What it changed</h2>
        <Fields fields={changes.map(([label, text]) => [label === "changes" ? "" : label, text])} />
        {problems.length > 0 && (
          <>
            <h2>In the way, at its worst</h2>
            <ul class="entries">
              {problems.map(([object, text]) => (
                <li>
                  <strong>{object}</strong> <p>{text}</p>
                </li>
              ))}
            </ul>
            {omittedProblems > 0 && <p class="muted">And {omittedProblems} more, not kept.</p>}
          </>
        )}
      </div>
      <div>
        <h2>How it went</h2>
        <Transitions rollout={rollout} />
        {deliveries.length > 0 && (
          <>
            <h2>Deliveries</h2>
            <ul class="steps">
              {deliveries.map(({ reason, destination, state, time, detail }) => (
                <li>
                  <span class="muted">{time && timeOfDay(time)}</span> <Badge word={state} />{" "}
                  <span>
                    {reason} to <strong>{destination}</strong> <span class="muted">{detail}</span>
                  </span>
                </li>
              ))}
            </ul>
          </>
        )}
      </div>
    </div>
  );
}

function Transitions({ rollout: { transitions, omittedTransitions } }: { rollout: RolloutDetails }): JSX.Element {
  return (
    <>
      <ol class="steps">
        {transitions.map(({ time, reason, message, afterGap }, index) => (
          <li>
            <span class="muted" title={time ? dateAndTime(time) : undefined}>
              {time && timeOfDay(time)}
            </span>{" "}
            <Badge word={reason} />{" "}
            <span>
              {message} {afterGap && index > 0 && <span class="tag">after a gap</span>}
            </span>
          </li>
        ))}
      </ol>
      {omittedTransitions > 0 && <p class="muted">{count(omittedTransitions, "step")} in between no longer kept.</p>}
    </>
  );
}
