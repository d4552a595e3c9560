// Adds published conditions to a record. Pure, and the same condition added again changes nothing.
import { isDeepStrictEqual } from "node:util";
import { referenceKey } from "../configsync/reference.ts";
import { isNoNewer } from "../kube/cache/sequence.ts";
import { truncate } from "../util/text.ts";
import { mergeChanges } from "./changes.ts";
import { isSameRollout, precedesRollouts, type Observation } from "./observation.ts";
import { isTrouble, isWorse } from "./problems.ts";
import {
  isEnding,
  isFailure,
  SUPERSEDED,
  UNKNOWN_CHANGES,
  type History,
  type Rollout,
  type Transition,
} from "./record.ts";

const MESSAGE_LIMIT = 300;

/** One observation, with the record before and after it. */
export interface Step {
  readonly before: History;
  readonly observation: Observation;
  readonly after: History;
}

/** Gives the same object if the observation adds nothing. */
export function fold(history: History, observation: Observation): History {
  const { resourceVersion, reason, commit, time } = observation;
  if (isNoNewer(resourceVersion, history.observedResourceVersion)) return history;
  const rollouts = withObservation(history.rollouts, observation);
  if (isDeepStrictEqual(rollouts.slice(0, 2), history.rollouts.slice(0, 2))) return history;
  const failingSince = history.failingSince ?? (isFailure(reason) ? { time, commit } : undefined);
  return {
    ...history,
    rollouts,
    failingSince: reason === "Succeeded" ? undefined : failingSince,
    observedResourceVersion: resourceVersion,
  };
}

function withObservation(rollouts: readonly Rollout[], observation: Observation): readonly Rollout[] {
  const [newest, ...older] = rollouts;
  if (newest && isSameRollout(newest, observation)) return [advanced(newest, observation), ...older];
  if (precedesRollouts(observation)) return rollouts;
  return [begun(observation, newest), ...(newest ? [replaced(newest, observation)] : []), ...older];
}

function begun(observation: Observation, previous: Rollout | undefined): Rollout {
  const { commit, generation, reason, time, first, startedAt = time } = observation;
  const unwatchedUntil = observation.unwatchedUntil ?? (first ? undefined : time);
  const rollout: Rollout = {
    number: (previous?.number ?? 0) + 1,
    ...{ commit, generation, startedAt, reason },
    outcome: isEnding(reason) ? reason : undefined,
    transitions: [transitionOf({ ...observation, unwatchedUntil }, previous)],
    problems: [],
    changes: observation.changes ?? UNKNOWN_CHANGES,
  };
  return withProblems(rollout, observation);
}

function advanced(rollout: Rollout, observation: Observation): Rollout {
  const { reason, changes } = observation;
  const updated = withProblems(rollout, observation);
  if (reason === rollout.reason && updated === rollout) return rollout;
  const transitions = reason === rollout.reason ? [] : [transitionOf(observation, rollout)];
  return {
    ...updated,
    reason,
    outcome: rollout.outcome ?? (isEnding(reason) ? reason : undefined),
    transitions: [...rollout.transitions, ...transitions],
    changes: mergeChanges(rollout.changes, changes),
  };
}

function replaced(rollout: Rollout, { previous }: Observation): Rollout {
  const changes = previous && isSameRollout(previous, rollout) ? previous.changes : undefined;
  return { ...rollout, outcome: rollout.outcome ?? SUPERSEDED, changes: mergeChanges(rollout.changes, changes) };
}

function transitionOf({ time, reason, message, unwatchedUntil }: Observation, last: Rollout | undefined): Transition {
  const gap = unwatchedUntil === undefined ? undefined : { from: last?.transitions.at(-1)?.time, to: unwatchedUntil };
  return { time, reason, message: truncate(message, MESSAGE_LIMIT) || undefined, gap };
}

/** Keeps the problems of the worst moment. Once a rollout has Succeeded, what was only on its way up was no problem. */
function withProblems(rollout: Rollout, observation: Observation): Rollout {
  const { worst } = rollout;
  const { reason, time, omittedProblems } = observation;
  if (reason === "Succeeded" && worst && !isFailure(worst.reason)) {
    const problems = rollout.problems.filter(isTrouble);
    if (problems.length === rollout.problems.length) return rollout;
    return { ...rollout, problems, omittedProblems: undefined, worst: problems.length > 0 ? worst : undefined };
  }
  if (!isWorse(observation, worst && { reason: worst.reason, problems: rollout.problems })) return rollout;

  // A controller that has restarted no longer knows what was inherited.
  const unmended = rollout.transitions.some((transition) => transition.reason === "Succeeded") ? [] : rollout.problems;
  const inherited = new Set(unmended.filter((problem) => problem.inherited).map(referenceKey));
  const problems = observation.problems.map((problem) =>
    inherited.has(referenceKey(problem)) ? { ...problem, inherited: true } : problem,
  );
  return { ...rollout, worst: { reason, time }, problems, omittedProblems };
}
