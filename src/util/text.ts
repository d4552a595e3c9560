// Control characters, line separators, and the overrides that reorder text on a screen.
const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Makes text from a cluster or a file safe to print: one line, with control characters escaped. */
export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim().replace(UNSAFE, unicodeEscape);
}

/** The `\uXXXX` escape for one UTF-16 unit. */
export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/**
 * Cuts text to at most `limit` UTF-16 units, without splitting a surrogate pair. The result is a copy, because a V8
 * slice would keep the whole of `text` in memory.
 */
export function truncate(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const kept = text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, "");
  return Buffer.from(`${kept}…`).toString();
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
