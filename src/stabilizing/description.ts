import type { Stabilizing } from "./condition.ts";
import { clockTrailer } from "./deadline-clock.ts";
import { composeMessage, noteText, worstOf, type Obstacle } from "./message.ts";
import type { Rollout } from "./rollout.ts";
import type { Facts, Ruling } from "./rule.ts";
import type { Tally } from "./tally.ts";
import { formatTrailer } from "./trailer.ts";

export interface Description {
  readonly message: string;
  /** False while an object is unread, or the cause for a named one is being looked up. */
  readonly complete: boolean;
}

export interface Subject {
  readonly ruling: Ruling;
  readonly facts: Facts;
  readonly rollout: Rollout;
  readonly tally: Tally;
  /** The condition that stands, if it is about this rollout. */
  readonly prior: Stabilizing | undefined;
  readonly complaints: readonly string[];
  /** When the deadline began to run, if it is running. */
  readonly since: number | undefined;
  readonly sidecar: boolean | undefined;
}

export function obstaclesOf(tally: Tally): Obstacle[] {
  return [...tally.obstacles].map((member) => ({ member, standing: tally.standingOf(member) }));
}

/** Chooses what the message of a ruling says. */
export function describeRuling({
  ruling,
  facts,
  rollout,
  tally,
  prior,
  complaints,
  since,
  sidecar,
}: Subject): Description {
  const { progress, counts } = facts;
  const trailer = formatTrailer({
    ...(since !== undefined && clockTrailer(tally.obstacles, since)),
    generation: rollout.generation,
    sameCommit: rollout.sameCommit && !progress.finished && !rollout.completed,
    sidecar,
  });
  // Each retry resets the group's actuations, and none is news until the error is another.
  const retried = prior?.reason === "Blocked" && progress.blocker && prior.summary.includes(noteText(progress.blocker));
  if (prior && ruling.held) return { message: prior.message, complete: true };
  if (prior && retried && prior.message.endsWith(trailer)) return { message: prior.message, complete: true };

  const aboutObjects = progress.blocker
    ? progress.ended
    : !progress.deleting && !facts.blindness && facts.group !== "absent";
  // Until the apply has ended, an object that is not applied is no news.
  const obstacles = aboutObjects ? obstaclesOf(tally) : [];
  const worst = worstOf(obstacles.filter(({ standing }) => standing !== "pending" || progress.ended));
  const notes = [ruling.note ?? "", ...complaints];
  const { commit } = rollout;
  const message = composeMessage({ counts: aboutObjects ? counts : undefined, notes, worst, commit, trailer });
  const unread = aboutObjects && counts.loading + counts.unseen > 0;
  return { message, complete: !unread && !worst.some(({ member }) => member.inquiring) };
}
