import type { Stabilizing } from "./condition.ts";
import { clockTrailer } from "./deadline-clock.ts";
import { composeMessage, noteText, worstOf, type Obstacle } from "./message.ts";
import type { Rollout } from "./rollout-state.ts";
import type { RuleInput, RuleResult } from "./rule.ts";
import type { RolloutSummary } from "./rollout-summary.ts";
import { formatTrailer } from "./trailer.ts";

export interface Description {
  readonly message: string;
  /** False while an object is unread, or the cause for a named one is being looked up. */
  readonly complete: boolean;
}

export interface MessageInput {
  readonly ruleResult: RuleResult;
  readonly input: RuleInput;
  readonly rollout: Rollout;
  readonly summary: RolloutSummary;
  /** The condition that stands, if it is about this rollout. */
  readonly prior: Stabilizing | undefined;
  readonly annotationErrors: readonly string[];
  /** When the deadline began to run, if it is running. */
  readonly since: number | undefined;
  readonly sidecar: boolean | undefined;
}

export function obstaclesOf(summary: RolloutSummary): Obstacle[] {
  return [...summary.obstacles].map((member) => ({ member, phase: summary.phaseOf(member) }));
}

/** Chooses what the message of a ruling says. */
export function describeRuling({
  ruleResult,
  input,
  rollout,
  summary,
  prior,
  annotationErrors,
  since,
  sidecar,
}: MessageInput): Description {
  const { progress, counts } = input;
  const trailer = formatTrailer({
    ...(since !== undefined && clockTrailer(summary.obstacles, since)),
    generation: rollout.generation,
    sameCommit: rollout.sameCommit && !progress.applySucceeded && !rollout.appliedOnce,
    sidecar,
  });
  // Each retry resets the group's actuations, and none is news until the error is another.
  const retried = prior?.reason === "Blocked" && progress.blocker && prior.summary.includes(noteText(progress.blocker));
  if (prior && ruleResult.held) return { message: prior.message, complete: true };
  if (prior && retried && prior.message.endsWith(trailer)) return { message: prior.message, complete: true };

  const aboutObjects = progress.blocker
    ? progress.applyStopped
    : !progress.deleting && !input.watchFailure && input.group !== "absent";
  // Until the apply has ended, an object that is not applied is no news.
  const obstacles = aboutObjects ? obstaclesOf(summary) : [];
  const worst = worstOf(obstacles.filter(({ phase }) => phase !== "pending" || progress.applyStopped));
  const notes = [ruleResult.note ?? "", ...annotationErrors];
  const { commit } = rollout;
  const message = composeMessage({ counts: aboutObjects ? counts : undefined, notes, worst, commit, trailer });
  const unread = aboutObjects && counts.loading + counts.watchFailing > 0;
  return { message, complete: !unread && !worst.some(({ member }) => member.lookupPending) };
}
