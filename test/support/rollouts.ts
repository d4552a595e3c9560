// Compares a RolloutHistory with the conditions that its sync has had. It shares no code with the product.
import type { Condition } from "./conditions.ts";

type Json = any;

interface Step {
  readonly commit: string;
  readonly generation: number;
  readonly reason: string;
  readonly time: string;
}

const ENDINGS = ["Succeeded", "Failed", "Blocked", "TimedOut"];
const describe = ({ commit, generation, reason, time }: Step) => `${commit}@${generation} ${reason} at ${time}`;
const sameRollout = (a: Json, b: Json) => a?.commit === b?.commit && a?.generation === b?.generation;

/** The conditions that began a rollout or changed its reason. */
export function stepsOf(conditions: readonly Condition[]): Step[] {
  const steps: Step[] = [];
  for (const { commit = "", reason, message, lastUpdateTime } of conditions) {
    const generation = Number(/\[generation (\d+)[^[]*$/.exec(message)?.[1]);
    const step = { commit, generation, reason, time: lastUpdateTime! };
    const goesOn = sameRollout(steps.at(-1), step);
    if (goesOn ? steps.at(-1)!.reason !== reason : commit !== "" || reason !== "Pending") steps.push(step);
  }
  return steps;
}

/** Every rollout that these versions of a record have held, oldest first, as it was last stored. */
export function rolloutsEverIn(versions: readonly Json[]): Json[] {
  const byNumber = new Map(versions.flatMap(({ rollouts }) => rollouts.map((each: Json) => [each.number, each])));
  return [...byNumber.values()].sort((a: Json, b: Json) => a.number - b.number);
}

/**
 * Where a record differs from the conditions. It may lack those from before its first write, if it begins with a gap.
 * With `gapsExcuse`, it may lack those just before any transition that it has marked with one.
 */
export function disagreements(
  conditions: readonly Condition[],
  versions: readonly Json[],
  gapsExcuse = false,
): string[] {
  const published = stepsOf(conditions);
  const rollouts = rolloutsEverIn(versions);
  let next = 0;
  for (const [index, rollout] of rollouts.entries()) {
    const { number, commit, generation, outcome, reason, transitions, omittedTransitions } = rollout;
    if (number !== index + 1) return [`rollout ${index + 1} was never stored`];
    if (sameRollout(rollouts[index - 1], rollout)) return [`rollout ${number} repeats the one before it`];
    for (const transition of transitions) {
      const step = describe({ commit, generation, ...transition });
      // After a gap, the time may be that of a later message with the same reason.
      const afterGap = transition.gap && (gapsExcuse || next === 0);
      const matches = (each: Step) => describe(afterGap ? { ...each, time: transition.time } : each) === step;
      const found = published.findIndex((each, at) => at >= next && matches(each));
      if (found < 0) return [`${step} is recorded, and was not published then`];
      const excused = omittedTransitions > 0 || afterGap;
      if (found > next && !excused) return [`${describe(published[next]!)} was published, and is not recorded`];
      next = found + 1;
    }
    const reasons = transitions.map((transition: Json) => transition.reason);
    const due = reasons.find((each: string) => ENDINGS.includes(each)) ?? (rollouts[index + 1] && "Superseded");
    if (outcome !== due) return [`rollout ${number} has the outcome ${outcome} after ${reasons}`];
    if (reason !== reasons.at(-1)) return [`rollout ${number} has the reason ${reason} after ${reasons}`];
  }
  const unrecorded = published
    .slice(next, next + 1)
    .map((step) => `${describe(step)} was published last, and is not recorded`);
  return [...unrecorded, ...versions.flatMap(brokenLimits)];
}

/** What one version of a record must keep to, given the versions before it. */
function brokenLimits(record: Json, index: number, versions: readonly Json[]): string[] {
  const { rollouts, lastGood } = record;
  const said = (version: Json) => JSON.stringify([version?.rollouts, version?.notifications]);
  const isGood = ({ reason, commit }: Json) => reason === "Succeeded" && commit !== "";
  const good = rolloutsEverIn(versions.slice(0, index + 1)).findLast(isGood);
  const faults = [
    rollouts.length > 50 && `has ${rollouts.length} rollouts`,
    Buffer.byteLength(JSON.stringify(record)) > 256 * 1024 && "is over 256 KiB",
    said(record) === said(versions[index - 1]) && "says what the one before it did",
    lastGood !== good?.commit && `has ${lastGood} as the last good commit, and not ${good?.commit}`,
    good && !rollouts.some(({ number }: Json) => number === good.number) && "has dropped the last good rollout",
  ];
  return faults.flatMap((fault) => (fault ? `version ${index + 1} of the record ${fault}` : []));
}
