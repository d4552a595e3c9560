// What each verdict and status means for whoever is on call, and words for numbers and times.
import { age } from "../../util/duration.ts";

export type Tone = "good" | "bad" | "warn" | "busy" | "neutral";

/** Stands for any verdict or status that is no longer being watched. */
export const NOT_LIVE = "Not live";

const TONES: Readonly<Record<Exclude<Tone, "neutral">, readonly string[]>> = {
  good: ["Succeeded", "Current", "SYNCED", "delivered"],
  bad: ["Failed", "TimedOut", "Blocked", "NotFound", "ERROR", "STALLED", "refused", "dropped"],
  warn: ["Unobservable", "Undecided", "Unknown", "Terminating", "DELETING"],
  busy: ["InProgress", "Pending", "PENDING", "RECONCILING", "waiting", "held"],
};

export function toneOf(word: string): Tone {
  const found = Object.entries(TONES).find(([, words]) => words.includes(word));
  return (found?.[0] as Tone | undefined) ?? "neutral";
}

/** `2,000 syncs`. */
export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

export function ago(time: number, now: number): string {
  return `${age(time, now)} ago`;
}

const DATE_AND_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });

/** In the browser's time zone. */
export function dateAndTime(time: number | Date): string {
  return DATE_AND_TIME.format(time);
}

export function timeOfDay(time: number | Date): string {
  return TIME.format(time);
}

/** The command's errors are written to follow `error: `. */
export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");
}

/** Whether each word of a search is somewhere in the text, in any case. */
export function matcherFor(search = ""): (text: () => string) => boolean {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return () => true;
  return (text) => {
    const lower = text().toLowerCase();
    return words.every((word) => lower.includes(word));
  };
}

export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
