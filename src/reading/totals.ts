import { groupBy } from "../util/collections.ts";

/** `1 Failed, 11 Succeeded`, in the order in which the words first appear. */
export function countWords(words: readonly string[]): string {
  return [...groupBy(words, (word) => word)].map(([word, { length }]) => `${length} ${word}`).join(", ");
}
