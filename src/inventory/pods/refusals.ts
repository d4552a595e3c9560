import type { Clock } from "../../util/clock.ts";

/** A server that has just restarted refuses everything for a moment, and a role may be granted at any time. */
const LIFETIME = 60_000;

/** Remembers which requests were forbidden in which namespace, so that they are not sent again for each workload. */
export class Refusals {
  readonly #clock: Clock;
  readonly #expiries = new Map<string, number>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** `request` is a verb and a resource, such as `list pods`. */
  add(request: string, namespace: string): void {
    const now = this.#clock.now();
    for (const [key, expiry] of this.#expiries) if (expiry <= now) this.#expiries.delete(key);
    this.#expiries.set(`${request} ${namespace}`, now + LIFETIME);
  }

  has(request: string, namespace: string): boolean {
    return this.#clock.now() < this.expiryOf(request, namespace);
  }

  expiryOf(request: string, namespace: string): number {
    return this.#expiries.get(`${request} ${namespace}`) ?? 0;
  }
}
