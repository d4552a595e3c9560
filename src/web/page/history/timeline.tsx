// The sync's reason over time. The worse a reason, the taller its bar, so the shape tells it without the colour.
import type { JSX } from "preact";
import { groupBy } from "../../../util/collections.ts";
import { formatDuration } from "../../../util/duration.ts";
import type { RolloutDetails } from "../../protocol.ts";
import { dateAndTime, toneOf } from "../words.ts";
import { NOT_RECORDED, periodsOf, type Period } from "./periods.ts";

const LEGEND = [
  ["bad", "Failed, Blocked or TimedOut"],
  ["warn", "Unobservable"],
  ["busy", "Rolling out"],
  ["good", "Succeeded"],
  ["neutral", NOT_RECORDED],
];

interface TimelineProps {
  /** Newest first. */
  readonly rollouts: readonly RolloutDetails[];
  readonly now: number;
  /** Whether the last reason is known to hold now. */
  readonly current: boolean;
  /** Opens a rollout in the list, which is the way for a keyboard. */
  readonly choose: (number: number) => void;
}

export function Timeline({ rollouts, now, current, choose }: TimelineProps): JSX.Element | null {
  const recorded = periodsOf(rollouts, now);
  const [first, last] = [recorded[0], recorded.at(-1)];
  if (!first || !last) return null;
  const periods = current
    ? recorded
    : recorded.with(-1, { ...last, to: last.from }).concat({ ...last, reason: NOT_RECORDED });
  const span = Math.max(last.to - first.from, 1);
  // A rollout of seconds among weeks is still drawn.
  const widthOf = ({ from, to }: Period): number => Math.max((1000 * (to - from)) / span, 5);
  const tones = new Set<string>(periods.map(({ reason }) => toneOf(reason)));
  return (
    <figure class="timeline">
      <div class="periods" role="img" aria-label="The verdict over time. The list below has the same rollouts.">
        {[...groupBy(periods, ({ rollout }) => rollout)].map(([{ number, commit }, own]) => (
          <div
            style={{ flexGrow: own.reduce((sum, period) => sum + widthOf(period), 0) }}
            onClick={() => choose(number)}
          >
            <div class="bars">
              {own.map((period) => (
                <span class={toneOf(period.reason)} style={{ flexGrow: widthOf(period) }} title={describe(period)} />
              ))}
            </div>
            <code>{commit.short}</code>
          </div>
        ))}
      </div>
      <figcaption>
        <span>{dateAndTime(first.from)}</span>
        <span class="key">
          {LEGEND.filter(([tone = ""]) => tones.has(tone)).map(([tone, text]) => (
            <span>
              <span class={`sample ${tone}`} />
              {text}
            </span>
          ))}
        </span>
        <span>now</span>
      </figcaption>
    </figure>
  );
}

function describe({ reason, from, to, rollout }: Period): string {
  return `${rollout.commit.short} ${reason} for ${formatDuration(to - from)}, from ${dateAndTime(from)}`;
}
