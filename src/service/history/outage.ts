import type { WatchHealth } from "../../kube/cache/watch-health.ts";
import { isServerFailure, WriteCircuitBreaker } from "../../kube/write-circuit-breaker.ts";
import { getOrCreate } from "../../util/collections.ts";

/** Keeps what an outage of the API server costs history, in requests and in log lines, from growing with the syncs. */
export class HistoryOutage {
  /** They are not the breakers of the conditions, so that no record takes a condition's turn. */
  readonly #breakers = new Map<WatchHealth, WriteCircuitBreaker>();
  #logged = false;

  /** The breaker for the records of the syncs that one watch brings. */
  breakerFor(watch: WatchHealth): WriteCircuitBreaker {
    return getOrCreate(this.#breakers, watch, () => new WriteCircuitBreaker(watch));
  }

  /**
   * Says whether a failed write is worth a log line. Failures of the server share one, whatever the watch says, since
   * writes can fail before it is known to be broken.
   */
  shouldLog(error: unknown): boolean {
    if (!isServerFailure(error)) return true;
    const isFirst = !this.#logged;
    this.#logged = true;
    return isFirst;
  }

  /** A record has been written, or has been found up to date. */
  ended(): void {
    this.#logged = false;
    for (const breaker of this.#breakers.values()) breaker.reset();
  }
}
