import pino from "pino";
import type { Log } from "../../util/log.ts";
import { redirectLoginOutput } from "../../util/logins.ts";
import { escapeInJson } from "../../util/text.ts";

/** Longer than the request timeout: a start-up that has not failed by then is retrying, and its logs should show. */
const BUFFER_TIMEOUT = 65_000;

/**
 * Logs JSON lines to stderr. Lines above debug level are buffered until `release` is called, so that a failed start-up
 * prints only its error.
 */
export function openLog(level: string): { log: Log; release: () => void } {
  const logger = pino({ level, base: undefined, hooks: { streamWrite: escapeInJson } }, process.stderr);
  // Never buffered, since the start-up may be waiting for someone to read it and log in.
  redirectLoginOutput((text) => logger.warn({ output: text.trimEnd() }, "exec plugin output"));
  let buffered: (() => void)[] | undefined = [];
  const release = (): void => {
    for (const write of buffered ?? []) write();
    buffered = undefined;
  };
  const buffering =
    (method: keyof Log): Log["info"] =>
    (fields, message) => {
      if (buffered) buffered.push(() => logger[method](fields, message));
      else logger[method](fields, message);
    };
  setTimeout(release, BUFFER_TIMEOUT).unref();
  const log = {
    debug: logger.debug.bind(logger),
    info: buffering("info"),
    warn: buffering("warn"),
    error: buffering("error"),
  };
  return { log, release };
}
