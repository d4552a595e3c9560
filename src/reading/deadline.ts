import type { ClusterReports } from "../engine/report/cluster-reports.ts";
import type { RetryingApi } from "../kube/retry.ts";
import { formatDuration } from "../util/duration.ts";
import { UserError } from "../util/errors.ts";
import { CLOCK_WITHOUT_LOGINS, untilWithoutLogins } from "../util/logins.ts";
import { LATE } from "../util/until.ts";

export class NoAnswerError extends UserError {}

/** `--timeout`, for one context. The time that logins take is not counted. */
export class Deadline {
  readonly #api: RetryingApi;
  readonly #timeout: number;
  readonly #at: number;

  constructor(api: RetryingApi, timeout: number) {
    this.#api = api;
    this.#timeout = timeout;
    this.#at = CLOCK_WITHOUT_LOGINS.now() + timeout;
  }

  get timeLeft(): number {
    return this.#at - CLOCK_WITHOUT_LOGINS.now();
  }

  /** The result of the work. Throws if the time runs out first. */
  async within<T>(work: Promise<T>): Promise<T> {
    const result = await untilWithoutLogins(this.#at, work);
    if (result !== LATE) return result;
    const throttled = this.#api.throttled();
    const advice = throttled ? `the API server is busy (${throttled.message}); try again` : "check the context";
    throw new NoAnswerError(`no answer in ${formatDuration(this.#timeout)}; ${advice}, or raise --timeout`);
  }

  /** Whether the work finishes in time. */
  async allows(work: Promise<unknown>): Promise<boolean> {
    return (await untilWithoutLogins(this.#at, work)) !== LATE;
  }

  /** Whether the reports come to pass the test in time. */
  when(watch: ClusterReports, test: () => boolean): Promise<boolean> {
    return this.allows(watch.when(test, Infinity));
  }
}
