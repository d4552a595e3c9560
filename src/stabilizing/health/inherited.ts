// A failure from before a rollout's apply gets a fresh chance, since this may be the commit that mends it.
import type { ChangeHistory } from "../../inventory/status-watcher/change-history.ts";
import { CLOCK_UNCERTAINTY } from "../../kube/server-clock.ts";
import { endOfSecond, startOfSecond } from "../../util/json.ts";
import { applySecondOf, mayPredateSpec, tellingTokenOf, type HealthContext } from "./context.ts";
import { waitEndsAt } from "./fail-clock.ts";
import type { Facts, Failure, Step } from "./step.ts";

/** How long a fresh chance lasts. A failure that has not been seen for this long is forgotten. */
const CHANCE = 60_000;
/** How long a Failed waits for the first read of its Pods, whose timestamps may show that it is inherited. */
const POD_READ_TIMEOUT = 3000;

/** Keeps track of whether an object is failing, and of whether that began before this rollout's apply. */
export function withFailure(step: Step, facts: Facts): Step {
  const { own, pods, tally, now } = facts;
  const { result, memory } = step;
  if (result.status === "Current" && !memory.clock) {
    return step.unconfirmed ? step : { ...step, memory: { ...memory, failure: undefined } };
  }

  // A status that is older than its spec is InProgress for a while, and then Failed as before.
  const failing =
    memory.clock !== undefined || [result, own.result.next?.result].some((each) => each?.status === "Failed");
  const { failure: before } = memory;
  const remembered =
    before && ((before.chance === "open" && facts.applied) || now < before.seenAt + CHANCE) ? before : undefined;
  if (!remembered && !failing) return { ...step, memory: { ...memory, failure: undefined } };

  const known = remembered ?? {
    since: now,
    seenAt: now,
    downAt: 0,
    sawOnset: memory.status === "Current",
    ...originOf(facts),
  };
  const undated = known.chance === "none" && !known.sawOnset && !memory.sawPods && now < known.since + POD_READ_TIMEOUT;
  // A crash loop that is first seen in the middle of a run has only just left being down, for all we know.
  const downAt = known.downAt === 0 && tally?.stuck.length ? now : Math.min(known.downAt, now);
  const failure: Failure = {
    ...known,
    // The object may have the next commit's token by now, which is not the one that it failed under.
    ...(undated && tally && { chance: originOf(facts).chance }),
    // A rollback may bring that token back, and the failure is then older than its apply.
    token: known.token === own.token ? known.token : undefined,
    seenAt: failing ? Infinity : Math.min(known.seenAt, now),
    downAt: tally?.down ? Infinity : downAt,
  };
  const next = { ...step, memory: { ...memory, failure } };
  const awaitsPods = undated && result.status === "Failed" && pods?.state === "loading";
  return awaitsPods ? { ...next, unconfirmed: true, wakeAt: known.since + POD_READ_TIMEOUT } : next;
}

/** Whether a failure that is seen for the first time is from before this rollout's apply. */
function originOf(facts: Facts): Pick<Failure, "chance" | "token"> {
  const { member, own, history, applied, stored, context, holds, now } = facts;
  const token = tellingTokenOf(member, own, context);
  if (token && token !== context.commit)
    return { chance: "open", token: failedBefore(applySecondOf(history, context), facts) ? undefined : token };
  const known = now < history.firstSeenAt + CHANCE ? stored?.as : undefined;
  if (known) return { chance: known === "inherited" ? "open" : "none", token: undefined };

  // Without a token, an object may have been applied before its actuation says so.
  const rewritten = wasRewritten(history, context);
  const beforeApply = !applied && !token && !rewritten;
  // An apply may begin well after its fetch or its new spec. What it leaves alone goes by the last arrival that we saw.
  const undated = !rewritten && (context.sawStart || mayPredateSpec(history, context));
  const arrivedAt = undated && holds.arrivedAt < Infinity ? holds.arrivedAt : 0;
  // If we saw none, it goes by the reconciler's last write, unless that is so late that it must be a re-sync's.
  const endedAt = rewritten ? 0 : Math.min(context.applyEndedAt, context.applyBeganAt + CHANCE);
  const datedByToken = token !== "" && !mayPredateSpec(history, context);
  const rolloutAt = Math.max(
    context.specChangedAt,
    datedByToken ? 0 : Math.max(context.applyBeganAt, arrivedAt || endedAt),
  );
  const appliedAt = Math.max(applySecondOf(history, context), startOfSecond(rolloutAt));
  return { chance: beforeApply || failedBefore(appliedAt, facts) ? "open" : "none", token: undefined };
}

/** Whether the object's condition, or one of its Pods, dates the failure to an earlier second than this one. */
function failedBefore(second: number, { own, tally }: Facts): boolean {
  const failedAt = own.unhealthy?.failedAt;
  const byCondition = failedAt !== undefined && endOfSecond(failedAt) < second;
  return byCondition || tally?.stuck.some(({ stuck }) => stuck.recordedAt < second) === true;
}

/** Whether this rollout has written the object. A change that we see during it may be an earlier one's, on a late watch. */
function wasRewritten(history: ChangeHistory, context: HealthContext): boolean {
  if (context.sameCommit && mayPredateSpec(history, context)) return false;
  if (history.appliedAt > 0 && history.appliedAt < startOfSecond(context.applyBeganAt)) return false;
  return history.specChangedAt >= context.startedAt || history.appliedAt > endOfSecond(context.applyBeganAt);
}

/** The same failure, as the next rollout finds it. */
export function inherit(failure: Failure | undefined, { history, context, now }: Facts): Failure | undefined {
  if (!failure || now >= failure.seenAt + CHANCE) return undefined;
  // A token does not say under which spec it was set.
  const tokenSetBy = Math.min(failure.since, history.appliedAt || Infinity);
  const underThisSpec = tokenSetBy >= context.specChangedAt && !mayPredateSpec(history, context);
  const own = failure.token === context.commit && underThisSpec;
  return { ...failure, chance: own ? "none" : "open", token: undefined };
}

/**
 * When a chance runs out. Pods that are still stuck get what the clock of `--fail-after` would give them, such as their
 * next attempt. Pods that have got going get as long again to come up, since their workload's status is slow to follow.
 */
export function chanceEndsAt({ downAt }: Failure, facts: Facts): number {
  const { history, holds, pods, failAfter, context } = facts;
  if (pods?.state === "loading") return Infinity;
  const podsAt = downAt === Infinity ? waitEndsAt(facts, 0, Math.min(failAfter, CHANCE)) : downAt + CHANCE;
  // An apply that we did not see is dated by the server's timestamps, and our clock may be a little ahead of them.
  const margin = context.sawStart ? 0 : CLOCK_UNCERTAINTY;
  return Math.max(Math.max(history.appliedAt, holds.arrivedAt) + CHANCE + margin, podsAt);
}
