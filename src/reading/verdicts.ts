// The words for a sync's verdict, and their order. The page loads this file too, so it imports nothing.

/** For a sync whose present commit has no verdict. An earlier commit's is never shown in its place. */
export const UNDECIDED = "Undecided";

/** Among the syncs that have no result, those that may need help come first. */
const WORST_FIRST = [["Blocked"], ["Failed", "TimedOut"], ["Unobservable"], [UNDECIDED], ["InProgress"], ["Pending"]];

/** The lowest is the worst. A reason that a later version wrote comes just after the failures. */
export function rankOfVerdict(verdict: string): number {
  if (verdict === "Succeeded") return WORST_FIRST.length;
  const rank = WORST_FIRST.findIndex((verdicts) => verdicts.includes(verdict));
  return rank < 0 ? 1.5 : rank;
}
