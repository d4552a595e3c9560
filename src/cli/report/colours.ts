import type { Colour } from "../terminal/terminal.ts";

const GOOD = new Set(["Succeeded", "Current", "SYNCED"]);
const BAD = new Set([
  ...["Failed", "TimedOut", "Blocked", "NotFound", "Terminating", "ERROR", "STALLED"],
  ...["Unreachable", "Error"],
]);

/** For a reason, a verdict, or the state of a sync or a context. */
export function colourOf(word: string): Colour {
  return GOOD.has(word) ? "green" : BAD.has(word) ? "red" : "yellow";
}
