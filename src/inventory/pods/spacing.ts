/** This many reads of a namespace may follow each other at once. */
const BURST = 2;
const FIRST = 250;
const LONGEST = 2000;

/**
 * How long the next read of a namespace waits after this many in a row. A small commit is read at once, while the
 * workloads of a large one share their reads, however many they are.
 */
export function spacingAfter(reads: number): number {
  return reads < BURST ? 0 : Math.min(FIRST * 2 ** (reads - BURST), LONGEST);
}
