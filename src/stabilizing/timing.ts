import { formatDuration, parseDuration } from "../util/duration.ts";
import { oneLine, truncate } from "../util/text.ts";

/** In milliseconds. Zero turns each off. */
export interface Timing {
  readonly deadline: number;
  readonly soak: number;
  readonly grace: number;
}

export const TIMING_ANNOTATIONS: Readonly<Record<keyof Timing, string>> = {
  deadline: "config-sync-stabilizer/deadline",
  soak: "config-sync-stabilizer/soak",
  grace: "config-sync-stabilizer/grace",
};

/** A sync's timing: its annotations override the flags. A bad annotation gives an error, and the flag's value is used. */
export function timingOf(
  annotations: Readonly<Partial<Record<keyof Timing, string>>>,
  flags: Timing,
): { timing: Timing; annotationErrors: string[] } {
  const annotationErrors: string[] = [];
  const read = (setting: keyof Timing): number => {
    const text = annotations[setting];
    const value = text === undefined ? flags[setting] : parseDuration(text);
    if (value === undefined) {
      const shown = truncate(oneLine(text ?? ""), 24);
      annotationErrors.push(
        `${TIMING_ANNOTATIONS[setting]} "${shown}" is not a duration; using ${formatDuration(flags[setting])}`,
      );
    }
    return value ?? flags[setting];
  };
  return { timing: { deadline: read("deadline"), soak: read("soak"), grace: read("grace") }, annotationErrors };
}
