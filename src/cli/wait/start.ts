// Which failures `wait` sits out before its watches run, and for how long.
import { ApiError, retryAfterOf } from "../../kube/errors.ts";
import { isThrottling } from "../../kube/retry.ts";
import { Backoff, DELAYS } from "../../util/backoff.ts";
import { CLOCK_WITHOUT_LOGINS } from "../../util/logins.ts";
import { sleep } from "../../util/timers.ts";

/** How long a server that has never answered is tried, in case it is only restarting. */
const START_TIMEOUT = 15_000;

export async function retryingStart<T>(
  attempt: () => Promise<T>,
  signal: AbortSignal,
  onRetry: (error: unknown) => void,
): Promise<T> {
  const startedAt = CLOCK_WITHOUT_LOGINS.now();
  const backoff = new Backoff(DELAYS.connect);
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      // A server that is coming up refuses requests until it has read its roles and CRDs.
      const transient = isTransient(error) || (backoff.failures > 0 && !failedAtPrompt(error));
      // A server that is only busy is tried for as long as the wait lasts.
      const late = !isThrottling(error) && CLOCK_WITHOUT_LOGINS.now() >= startedAt + START_TIMEOUT;
      if (!transient || late || signal.aborted) throw error;
      onRetry(error);
      await sleep(backoff.next(retryAfterOf(error)), signal);
    }
  }
}

function isTransient(error: unknown): boolean {
  if (!(error instanceof ApiError) || failedAtPrompt(error)) return false;
  return error.code === 0 ? !/CERT|SELF_SIGNED|VERIFY|BadReply/.test(error.reason) : error.code >= 429;
}

/** A person who has cancelled a login, or failed it, is not asked again. */
function failedAtPrompt(error: unknown): boolean {
  return error instanceof ApiError && error.reason === "Prompt";
}
