// The values of the flags that command.ts declares, once they are parsed.
import type { ReadingFlags } from "../reading-flags.ts";

export interface WaitFlags extends ReadingFlags {
  readonly namespace: string;
  readonly all?: boolean;
  readonly repo?: string[];
  readonly commit?: string;
  readonly orLater?: boolean;
  readonly recorded?: boolean;
  readonly only?: string[];
  readonly ignore?: string[];
  readonly blockedFor: number;
  readonly keepWaiting?: boolean;
  readonly timeout: number;
  readonly output: "text" | "json";
  readonly junit?: string;
  readonly outputs?: string;
}

/** Whether every matching sync is awaited, and not one. */
export function awaitsAll({ all, selector, repo }: WaitFlags): boolean {
  return all === true || selector !== undefined || repo !== undefined;
}
