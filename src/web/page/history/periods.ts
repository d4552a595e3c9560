// A history as the periods in which the sync had one reason.
import type { RolloutDetails } from "../../protocol.ts";

/** Stands for the reason of a period in which no controller was watching, or whose rollouts are no longer kept. */
export const NOT_RECORDED = "Not recorded";

export interface Period {
  readonly reason: string;
  readonly from: number;
  readonly to: number;
  readonly rollout: RolloutDetails;
}

/** Oldest first, from rollouts that are newest first. The last one ends `now`. */
export function periodsOf(rollouts: readonly RolloutDetails[], now: number): Period[] {
  const starts = rollouts
    .toReversed()
    .flatMap((rollout) => rollout.transitions.flatMap(({ time, ...rest }) => (time ? { ...rest, time, rollout } : [])));
  return starts.map(({ reason, time, rollout }, index) => {
    const next = starts[index + 1];
    const unknown = next && (next.afterGap || next.rollout.number > rollout.number + 1);
    return { reason: unknown ? NOT_RECORDED : reason, from: time, to: Math.max(next?.time ?? now, time), rollout };
  });
}

/** The rollout that is open until the user chooses: the one that began the present failure, or else the newest. */
export function usualRollout(
  rollouts: readonly RolloutDetails[],
  failingSince: number | undefined,
): number | undefined {
  const began = rollouts.find(({ failed, startedAt = Infinity }) => failed && startedAt <= (failingSince ?? -Infinity));
  return (began ?? rollouts[0])?.number;
}
