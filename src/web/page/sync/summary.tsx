// A sync's verdict, source and errors.
import type { JSX } from "preact";
import type { HistoryState, SyncDetails } from "../../protocol.ts";
import { Badge } from "../parts/badge.tsx";
import { Notice } from "../parts/notice.tsx";
import { Ago, CommitLink, ComparisonLink, Fact } from "../parts/text.tsx";
import { count, sentence, toneOf } from "../words.ts";

/** The rest are folded away. */
const ERRORS_SHOWN = 2;

interface SummaryProps {
  readonly sync: SyncDetails;
  readonly history: HistoryState;
  readonly live: boolean;
  readonly now: number;
}

export function Summary({ sync, history, live, now }: SummaryProps): JSX.Element {
  const { verdict, headline, origin, since, commit, source, state, syncedAt, warnings } = sync;
  const { lastGood, failingSince } = history.state === "read" ? history : {};
  return (
    <section class={`card summary ${live ? toneOf(verdict) : "stale"}`} aria-label="Verdict">
      <div class="verdict">
        <span role="status">
          <Badge word={verdict} live={live} />
        </span>
        <p>{headline}</p>
        <span class="muted">
          {origin === "live" ? "Judged live, by this command" : "Published by the controller "}
          {origin === "published" && <Ago time={since} now={now} />}
        </span>
      </div>
      <dl class="facts">
        <Fact name="Commit">
          <CommitLink commit={commit} />
        </Fact>
        {failingSince && (
          <Fact name="Failing since">
            <Ago time={failingSince.time} now={now} />
            {failingSince.commit.id && ", at "}
            {failingSince.commit.id && <CommitLink commit={failingSince.commit} />}
          </Fact>
        )}
        {lastGood && lastGood.commit.id !== commit.id && (
          <Fact name="Last good commit">
            <CommitLink commit={lastGood.commit} />{" "}
            <ComparisonLink comparison={lastGood.comparison} text="Changes since" />
          </Fact>
        )}
        {state && (
          <Fact name="Config Sync says">
            {state} <span class="muted">{<Ago time={syncedAt} now={now} />}</span>
          </Fact>
        )}
        {source && <Fact name="Source">{source}</Fact>}
      </dl>
      {warnings.map((warning) => (
        <Notice tone="warn">{warning.includes("|") ? warning : sentence(warning)}</Notice>
      ))}
      {sync.errors.length > 0 && <Errors {...sync} />}
    </section>
  );
}

function Errors({ errors, omittedErrors }: SyncDetails): JSX.Element {
  const blocks = errors.map((error) => <pre>{error.trim()}</pre>);
  const more = errors.length + omittedErrors - ERRORS_SHOWN;
  return (
    <div class="errors">
      <h2>{count(errors.length + omittedErrors, "error")} from Config Sync</h2>
      {blocks.slice(0, ERRORS_SHOWN)}
      {more > 0 && (
        <details>
          <summary>And {more} more</summary>
          {blocks.slice(ERRORS_SHOWN)}
          {omittedErrors > 0 && (
            <p class="muted">
              For the last {omittedErrors}, run <code>stabilizer status -o wide</code>.
            </p>
          )}
        </details>
      )}
    </div>
  );
}
