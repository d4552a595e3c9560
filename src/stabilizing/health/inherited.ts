// A failure from before a rollout's apply gets a fresh chance, since this may be the commit that mends it.
import { endOfSecond, startOfSecond } from "../../util/json.ts";
import { applySecondOf, tellingTokenOf, type HealthContext } from "./context.ts";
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
    seenAt: failing ? Infinity : Math.min(known.seenAt, now),
    downAt: tally?.down ? Infinity : downAt,
  };
  const next = { ...step, memory: { ...memory, failure } };
  const awaitsPods = undated && result.status === "Failed" && pods?.state === "loading";
  return awaitsPods ? { ...next, unconfirmed: true, wakeAt: known.since + POD_READ_TIMEOUT } : next;
}

/** Whether a failure that is seen for the first time is from before this rollout's apply. */
function originOf({
  member,
  own,
  history,
  tally,
  applied,
  stored,
  context,
  holds,
  now,
}: Facts): Pick<Failure, "chance" | "token"> {
  const token = tellingTokenOf(member, own, context);
  if (token && token !== context.commit) return { chance: "open", token };
  const known = now < history.firstSeenAt + CHANCE ? stored?.as : undefined;
  if (known) return { chance: known === "inherited" ? "open" : "none", token: undefined };

  // Without a token, an object may have been applied before its actuation says so.
  const rewritten = history.specChangedAt >= context.startedAt || history.appliedAt > endOfSecond(context.applyBeganAt);
  const beforeApply = !applied && !token && !rewritten;
  // An apply may begin well after its fetch or its new spec. What it leaves alone goes by the last arrival that we saw.
  const undated = context.sawStart && !rewritten;
  const arrivedAt = undated && holds.arrivedAt < Infinity ? holds.arrivedAt : 0;
  const rolloutAt = Math.max(context.specChangedAt, token ? 0 : Math.max(context.applyBeganAt, arrivedAt));
  const appliedAt = Math.max(applySecondOf(history, context), startOfSecond(rolloutAt));
  const failedAt = own.unhealthy?.failedAt;
  const byCondition = failedAt !== undefined && endOfSecond(failedAt) < appliedAt;
  const byPod = tally?.stuck.some(({ stuck }) => stuck.recordedAt < appliedAt) === true;
  return { chance: beforeApply || byCondition || byPod ? "open" : "none", token: undefined };
}

/** The same failure, as the next rollout finds it. */
export function inherit(failure: Failure | undefined, context: HealthContext, now: number): Failure | undefined {
  if (!failure || now >= failure.seenAt + CHANCE) return undefined;
  // A token does not say under which spec it was set.
  const own = failure.token === context.commit && failure.since >= context.specChangedAt;
  return { ...failure, chance: own ? "none" : "open", token: undefined };
}

/**
 * When a chance runs out. Pods that are still stuck get what the clock of `--fail-after` would give them, such as their
 * next attempt. Pods that have got going get as long again to come up, since their workload's status is slow to follow.
 */
export function chanceEndsAt({ downAt }: Failure, facts: Facts): number {
  const { history, holds, pods, failAfter } = facts;
  if (pods?.state === "loading") return Infinity;
  const podsAt = downAt === Infinity ? waitEndsAt(facts, 0, Math.min(failAfter, CHANCE)) : downAt + CHANCE;
  return Math.max(Math.max(history.appliedAt, holds.arrivedAt) + CHANCE, podsAt);
}
