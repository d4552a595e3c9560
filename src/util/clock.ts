/** A source of the time, in milliseconds since the epoch. */
export interface Clock {
  now(): number;
  /** If it is there, each timer on this clock is in it while it is set. */
  readonly timers?: Set<unknown>;
}

/**
 * The time for timeouts, back-offs and rate limits. It starts at the machine's time and then only moves forward, at a
 * steady rate, whatever is done to the machine's clock. Never compare it with a timestamp: use `Api.clock` for that.
 */
export function monotonicNow(): number {
  return Math.floor(performance.timeOrigin + performance.now());
}

export const MONOTONIC: Clock = { now: monotonicNow };
