import { FAIL_AFTER_ANNOTATION } from "../configsync/names.ts";
import { formatDuration, parseDuration } from "../util/duration.ts";
import { oneLine, truncate } from "../util/text.ts";

/** In milliseconds. Zero turns each off. */
export interface Timing {
  readonly deadline: number;
  readonly soak: number;
  readonly grace: number;
  readonly failAfter: number;
}

export const TIMING_ANNOTATIONS: Readonly<Record<keyof Timing, string>> = {
  deadline: "config-sync-stabilizer/deadline",
  soak: "config-sync-stabilizer/soak",
  grace: "config-sync-stabilizer/grace",
  failAfter: FAIL_AFTER_ANNOTATION,
};

/** A sync's timing: its annotations override the flags. */
export function timingOf(
  annotations: Readonly<Partial<Record<keyof Timing, string>>>,
  flags: Timing,
): { timing: Timing; annotationErrors: string[] } {
  const annotationErrors: string[] = [];
  const read = (setting: keyof Timing): number => {
    const { value, error } = readDuration(setting, annotations[setting], flags[setting]);
    if (error) annotationErrors.push(error);
    return value;
  };
  const timing = { deadline: read("deadline"), soak: read("soak"), grace: read("grace"), failAfter: read("failAfter") };
  return { timing, annotationErrors };
}

/** Reads one annotation. If it is absent the fallback is used, and if it is bad there is an error as well. */
export function readDuration(
  setting: keyof Timing,
  text: string | undefined,
  fallback: number,
): { value: number; error?: string } {
  const value = text === undefined ? fallback : parseDuration(text);
  if (value !== undefined) return { value };
  const shown = truncate(oneLine(text ?? ""), 24);
  return {
    value: fallback,
    error: `${TIMING_ANNOTATIONS[setting]} "${shown}" is not a duration; using ${formatDuration(fallback)}`,
  };
}
