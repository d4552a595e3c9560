import { oneLine, truncate } from "../util/text.ts";
import type { Basis, Judgement, Status } from "./verdict.ts";

const MESSAGE_LIMIT = 300;

/** Text from an object as one short, printable line that does not keep the original in memory. */
export function brief(text: string): string {
  return truncate(oneLine(text.slice(0, MESSAGE_LIMIT * 4)), MESSAGE_LIMIT);
}

export function judgement(status: Status, basis: Basis, message: string, field?: string): Judgement {
  const verdict = { status, message: brief(message), basis };
  return field === undefined ? verdict : { ...verdict, field: brief(field) };
}

/** A Current judgement for all objects to share, so that a healthy inventory costs no memory for its verdicts. */
export function sharedCurrent(basis: Basis, message: string, field?: string): Judgement {
  return Object.freeze(judgement("Current", basis, message, field));
}

/** `before` until the time `at`, and `after` from then on. */
export function until(at: number, now: number, before: Judgement, after: Judgement): Judgement {
  return now < at ? { ...before, next: { at, judgement: after } } : after;
}
