// Keeps a record within its limits. Old rollouts lose their detail before any rollout is dropped.
import { truncate } from "../util/text.ts";
import { shortened } from "./changes.ts";
import { isEnding, lastGoodOf, type Rollout, type Transition } from "./record.ts";

const ROLLOUTS_KEPT = 50;
export const SIZE_LIMIT = 256 * 1024;

interface Detail {
  readonly transitions: number;
  readonly problems: number;
  readonly changes: number;
  /** The length of a transition's message. */
  readonly message: number;
}

const FULL: Detail = { transitions: 20, problems: Infinity, changes: Infinity, message: Infinity };
const BRIEF: Detail = { transitions: 8, problems: 2, changes: 3, message: 80 };
const BARE: Detail = { transitions: 4, problems: 0, changes: 0, message: 0 };

/** The bytes of a value as the API server stores it. Go's encoder writes five characters as `\uXXXX`. */
export function sizeOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value).replace(/[<>&\u2028\u2029]/g, "\\u0000"));
}

/** The newest rollouts that fit in `room` bytes. The newest of all and the last good one are never dropped. */
export function withinLimits(all: readonly Rollout[], room: number): Rollout[] {
  // The newest may yet regress, and the last good one is then the one before it.
  const protectedOnes = new Set([all[0], lastGoodOf(all.slice(1))]);
  const entries = all.map((rollout) => entryOf(cut(rollout, FULL), protectedOnes.has(rollout)));
  const dropOldest = (): boolean => {
    const index = entries.findLastIndex(({ isProtected }) => !isProtected);
    return index >= 0 && entries.splice(index, 1).length > 0;
  };
  const fits = (): boolean => entries.reduce((sum, { size }) => sum + size, 0) <= room;
  const shorten = (detail: Detail, from: number, to: number): void => {
    for (const [index, { rollout, isProtected }] of [...entries.entries()].slice(from, to).reverse()) {
      if (!fits()) entries[index] = entryOf(cut(rollout, detail), isProtected);
    }
  };

  while (entries.length > ROLLOUTS_KEPT) dropOldest();
  // The newest rollout is the one that people are looking at, so it is the last to lose anything.
  for (const detail of [BRIEF, BARE]) shorten(detail, 1, Infinity);
  for (const detail of [BRIEF, BARE]) shorten(detail, 0, 1);
  while (!fits() && dropOldest());
  return entries.map(({ rollout }) => rollout);
}

function entryOf(rollout: Rollout, isProtected: boolean): { rollout: Rollout; isProtected: boolean; size: number } {
  return { rollout, isProtected, size: sizeOf(rollout) + ",".length };
}

function cut(rollout: Rollout, detail: Detail): Rollout {
  const transitions = keptOf(rollout.transitions, detail.transitions).map((transition) => {
    const { message } = transition;
    return { ...transition, message: message && detail.message > 0 ? truncate(message, detail.message) : undefined };
  });
  const problems = rollout.problems.slice(0, detail.problems);
  const plus = (omitted = 0, more: number): number | undefined => omitted + more || undefined;
  return {
    ...rollout,
    transitions,
    omittedTransitions: plus(rollout.omittedTransitions, rollout.transitions.length - transitions.length),
    problems,
    omittedProblems: plus(rollout.omittedProblems, rollout.problems.length - problems.length),
    changes: shortened(rollout.changes, detail.changes),
  };
}

/** The first transition, the first ending, the first gap, and then the newest. */
function keptOf(transitions: readonly Transition[], limit: number): Transition[] {
  const firsts = [
    transitions[0],
    transitions.find(({ reason }) => isEnding(reason)),
    transitions.find(({ gap }) => gap),
  ];
  const kept = new Set(firsts.filter(Boolean));
  for (const transition of transitions.toReversed()) if (kept.size < limit) kept.add(transition);
  return transitions.filter((transition) => kept.has(transition));
}
