import pino from "pino";
import type { Log } from "../../util/log.ts";

/** Longer than a request may take, so a start that has not failed by then is one that keeps retrying. */
const LONGEST_HOLD = 65_000;

/** JSON lines on stderr. All but debug lines wait for `release`, so that a failure to start is reported once, alone. */
export function openLog(level: string): { log: Log; release: () => void } {
  const logger = pino({ level, base: undefined }, process.stderr);
  let held: (() => void)[] | undefined = [];
  const release = (): void => {
    for (const write of held ?? []) write();
    held = undefined;
  };
  const holding =
    (method: keyof Log): Log["info"] =>
    (fields, message) => {
      if (held) held.push(() => logger[method](fields, message));
      else logger[method](fields, message);
    };
  setTimeout(release, LONGEST_HOLD).unref();
  const log = {
    debug: logger.debug.bind(logger),
    info: holding("info"),
    warn: holding("warn"),
    error: holding("error"),
  };
  return { log, release };
}
