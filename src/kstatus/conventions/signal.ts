import { judgement } from "../judgements.ts";
import type { Judgement, Status } from "../verdict.ts";

export function signal(status: Status, message: string, field: string): Judgement {
  return judgement(status, "convention", message, field);
}

/** The first Failed, or else the first InProgress, or else the first Current. */
export function worst(signals: readonly (Judgement | undefined)[]): Judgement | undefined {
  const first = (status: Status): Judgement | undefined => signals.find((each) => each?.status === status);
  return first("Failed") ?? first("InProgress") ?? first("Current");
}
