// Figures over the rollouts that a record has kept. A time that spans a gap is left out, and never estimated.
import { referenceKey, type ObjectReference } from "../configsync/reference.ts";
import { SYNCS } from "../configsync/names.ts";
import { groupBy } from "../util/collections.ts";
import { asTime, timestamp } from "../util/json.ts";
import { isSameRollout } from "./observation.ts";
import { isFailure, type Rollout } from "./record.ts";
import type { Owner } from "./store.ts";

/** Printed as JSON, so every name here is public. */
export interface Stats {
  /** How far back the figures go. Null if nothing is recorded. */
  readonly since: string | null;
  readonly rollouts: number;
  readonly rolloutsPerDay: number;
  /** How many have an outcome, and how many of those outcomes are failures. */
  readonly ended: number;
  readonly failed: number;
  readonly failedShare: number | null;
  readonly medianSecondsToSucceeded: number | null;
  readonly recoveries: number;
  readonly medianSecondsToRecovery: number | null;
  readonly gaps: number;
  readonly failingObjects: readonly (ObjectReference & { readonly rollouts: number })[];
}

const DAY = 86_400_000;
const OBJECTS_LISTED = 5;

/** Over the rollouts that began at `from` or later. */
export function statsOf(owner: Owner, kept: readonly Rollout[], from: number, now: number): Stats {
  const known = unbrokenRun(kept).toReversed();
  const oldest = asTime(known[0]?.startedAt);
  const since = oldest === undefined ? undefined : Math.max(oldest, from);
  const inRange = ({ startedAt }: Rollout): boolean => (asTime(startedAt) ?? -Infinity) >= from;
  const counted = known.filter(
    (rollout, index) => inRange(rollout) && isOfCommit(rollout, known[index - 1], known[index - 2]),
  );
  const ended = counted.filter(({ outcome }) => outcome !== undefined);
  const failed = ended.filter(({ outcome }) => isFailure(outcome));
  const recoveries = recoveryTimes(known, from);
  return {
    since: since === undefined ? null : timestamp(since),
    rollouts: counted.length,
    // Three rollouts in the first hour of a record are not 72 a day.
    rolloutsPerDay: counted.length / Math.max((now - (since ?? now)) / DAY, 1),
    ended: ended.length,
    failed: failed.length,
    failedShare: ended.length > 0 ? failed.length / ended.length : null,
    medianSecondsToSucceeded: medianSeconds(
      counted.flatMap((rollout) => (rollout.outcome === "Succeeded" ? (timeToOutcome(rollout) ?? []) : [])),
    ),
    recoveries: recoveries.length,
    medianSecondsToRecovery: medianSeconds(recoveries),
    gaps: known.filter(inRange).flatMap(({ transitions }) => transitions.filter(({ gap }) => gap)).length,
    failingObjects: failingObjects(counted, owner),
  };
}

/** The last good rollout may have been kept from long before the others. */
function unbrokenRun(rollouts: readonly Rollout[]): readonly Rollout[] {
  const end = rollouts.findIndex(({ number }, index) => number < (rollouts[index - 1]?.number ?? 0) - 1);
  return end < 0 ? rollouts : rollouts.slice(0, end);
}

/** False for a failed fetch, which has no commit, and for the return from one to the same commit. */
function isOfCommit(rollout: Rollout, previous: Rollout | undefined, beforeThat: Rollout | undefined): boolean {
  return rollout.commit !== "" && !(previous?.commit === "" && beforeThat && isSameRollout(beforeThat, rollout));
}

/** From a rollout's start to its outcome, in ms. Undefined if it has no ending, or if some of that time was not watched. */
export function timeToOutcome({ startedAt, outcome, transitions }: Rollout): number | undefined {
  const index = transitions.findIndex(({ reason }) => reason === outcome);
  const [start, end] = [asTime(startedAt), asTime(transitions[index]?.time)];
  const watched = !transitions.slice(0, index + 1).some(({ gap }) => gap);
  return watched && start !== undefined && end !== undefined ? Math.max(end - start, 0) : undefined;
}

/** From each first failure to the next Succeeded, which may be that of a later rollout. */
function recoveryTimes(oldestFirst: readonly Rollout[], from: number): number[] {
  const times: number[] = [];
  // The oldest rollouts that are kept may be in the middle of a failure.
  let mayBeFailing = (oldestFirst[0]?.number ?? 1) > 1;
  let failure: { readonly since: number; exact: boolean } | undefined;
  for (const { transitions, omittedTransitions } of oldestFirst) {
    for (const { reason, time, gap } of transitions) {
      const at = asTime(time) ?? NaN;
      if (isFailure(reason)) failure ??= { since: at, exact: !mayBeFailing };
      if (failure && (gap || omittedTransitions)) failure.exact = false;
      if (reason !== "Succeeded") continue;
      if (failure?.exact && failure.since >= from && at >= failure.since) times.push(at - failure.since);
      [failure, mayBeFailing] = [undefined, false];
    }
  }
  return times;
}

/** The objects that failed in the most rollouts. Where none had failed, as at a deadline, those that were late count. */
function failingObjects(rollouts: readonly Rollout[], owner: Owner): Stats["failingObjects"] {
  const sync = referenceKey({ ...owner, group: SYNCS[owner.kind].group });
  const culprits = rollouts.flatMap(({ worst, problems }) => {
    const failed = problems.filter((problem) => problem.failed);
    return isFailure(worst?.reason) ? (failed.length > 0 ? failed : problems) : [];
  });
  return [...groupBy(culprits, referenceKey)]
    .sort(([a, ofA], [b, ofB]) => ofB.length - ofA.length || (a < b ? -1 : 1))
    .flatMap(([key, [first, ...more]]) => {
      if (!first || key === sync) return [];
      const { group, kind, namespace, name } = first;
      return [{ group, kind, namespace, name, rollouts: more.length + 1 }];
    })
    .slice(0, OBJECTS_LISTED);
}

function medianSeconds(times: readonly number[]): number | null {
  const sorted = times.toSorted((a, b) => a - b);
  const [lower, upper] = [sorted[Math.ceil(sorted.length / 2) - 1], sorted[Math.floor(sorted.length / 2)]];
  return lower === undefined || upper === undefined ? null : (lower + upper) / 2000;
}
