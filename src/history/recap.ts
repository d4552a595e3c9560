// What `status` and `wait` take from a record.
import { commitOf } from "../configsync/sync.ts";
import type { Sync } from "../stabilizing/sync.ts";
import { fold } from "./fold.ts";
import { isSameRollout, observationOf } from "./observation.ts";
import { lastGoodOf, type Changes, type History, type Rollout } from "./record.ts";

export interface Recap extends Pick<History, "failingSince"> {
  readonly lastGood: Pick<Rollout, "commit" | "generation"> | undefined;
  /** Those of the sync's present rollout, if it is in the record. */
  readonly changes: Changes | undefined;
}

/** The record as it will be once it has the sync's present condition, which a rate limit may be holding back. */
export function withCondition(history: History, sync: Sync): History {
  const published = observationOf(sync, []);
  return published ? fold(history, published) : history;
}

export function recapOf(history: History, sync: Sync): Recap {
  const { rollouts, failingSince } = withCondition(history, sync);
  const [recorded, good] = [history.rollouts[0], lastGoodOf(rollouts)];
  const present = recorded && isSameRollout(recorded, { commit: commitOf(sync), generation: sync.generation });
  return {
    lastGood: good && { commit: good.commit, generation: good.generation },
    failingSince,
    changes: present ? recorded.changes : undefined,
  };
}
