import { monotonicNow } from "../../util/clock.ts";
import type { Log } from "../../util/log.ts";

const LINES_PER_MINUTE = 50;

/** For each log: how many lines each namespace has had in the present minute. */
const minutes = new WeakMap<Log, { readonly endsAt: number; readonly lines: Map<string, number> }>();

/** A tenant can list thousands of kinds whose watches fail. Beyond its namespace's limit, a line is logged at debug level. */
export function logWithinLimit(
  log: Log,
  level: keyof Log,
  fields: { readonly namespace: string | undefined; readonly [field: string]: unknown },
  message: string,
): void {
  let minute = minutes.get(log);
  if (!minute || monotonicNow() >= minute.endsAt) {
    minutes.set(log, (minute = { endsAt: monotonicNow() + 60_000, lines: new Map() }));
  }
  const { namespace } = fields;
  const lines = (minute.lines.get(namespace ?? "") ?? 0) + 1;
  minute.lines.set(namespace ?? "", lines);
  if (lines === LINES_PER_MINUTE + 1)
    log.warn({ namespace }, "too many lines about watches; the rest of this minute's are at debug level");
  log[lines > LINES_PER_MINUTE ? "debug" : level](fields, message);
}
