import type { SyncReport } from "../../engine/report/sync-report.ts";

export const EXIT = { succeeded: 0, error: 1, failed: 2, blocked: 3, undecided: 4, overtaken: 5 } as const;

export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

const WORST_FIRST = [EXIT.blocked, EXIT.failed, EXIT.error, EXIT.overtaken, EXIT.undecided, EXIT.succeeded];

const CODE_BY_REASON = new Map<string | undefined, ExitCode>([
  ["Succeeded", EXIT.succeeded],
  ["Failed", EXIT.failed],
  ["TimedOut", EXIT.failed],
  ["Blocked", EXIT.blocked],
]);

export function codeOf({ verdict, current }: Pick<SyncReport, "verdict" | "current">): ExitCode {
  return (current ? CODE_BY_REASON.get(verdict?.reason) : undefined) ?? EXIT.undecided;
}

/** For a commit that has been replaced, by the last reason of its rollout. */
export function recordedCodeOf(reason: string): ExitCode {
  return CODE_BY_REASON.get(reason) ?? EXIT.overtaken;
}

/** With no codes at all, nothing has succeeded. */
export function worstCode(codes: readonly ExitCode[]): ExitCode {
  return WORST_FIRST.find((code) => codes.includes(code)) ?? EXIT.undecided;
}

/** The lowest is the worst. */
export function severityOf(code: ExitCode): number {
  return WORST_FIRST.indexOf(code);
}
