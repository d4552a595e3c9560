import { expect, test } from "vitest";
import type { WatchState } from "./cache/watch-health.ts";
import { ApiError } from "./errors.ts";
import { WriteCircuitBreaker } from "./write-circuit-breaker.ts";

const UNREACHABLE = new ApiError(0, "ECONNREFUSED", "cannot reach the API server");

function inOutage() {
  const health = { state: "blind" as WatchState };
  const gate = new WriteCircuitBreaker(health);
  expect(gate.enter(0)).toBeUndefined();
  expect(gate.failed(UNREACHABLE, 0)).toBe(false);
  return { health, gate };
}

test("in an outage, one write goes at each turn, and the turns grow apart", () => {
  const { gate } = inOutage();
  const turns = [];
  for (let now = 0; now < 60_000; now += 10) {
    if (gate.enter(now) !== undefined) continue;
    turns.push(now);
    expect(gate.failed(UNREACHABLE, now)).toBe(true);
  }
  expect(turns[0]).toBeGreaterThanOrEqual(800);
  expect(turns.length).toBeGreaterThanOrEqual(8);
  expect(turns.length).toBeLessThanOrEqual(12);
});

test("Retry-After holds every write back", () => {
  const { gate } = inOutage();
  gate.failed(new ApiError(429, "TooManyRequests", "slow down", 20_000), 100);
  expect(gate.enter(200)).toBe(20_100);
});

test.for<[string, (outage: ReturnType<typeof inOutage>) => unknown]>([
  ["the watch is live again", ({ health }) => (health.state = "live")],
  ["a write gets through", ({ gate }) => gate.reset()],
  ["the server refuses one object", ({ gate }) => gate.failed(new ApiError(422, "Invalid", "invalid"), 1)],
])("the outage is over when %s", ([, end]) => {
  const outage = inOutage();
  expect(outage.gate.enter(1)).toBeDefined();
  end(outage);
  expect([outage.gate.enter(1), outage.gate.enter(1)]).toEqual([undefined, undefined]);
});

test("while the watch is live, each failure is its object's own", () => {
  const gate = new WriteCircuitBreaker({ state: "live" });
  expect([gate.failed(UNREACHABLE, 0), gate.failed(UNREACHABLE, 0)]).toEqual([false, false]);
  expect(gate.enter(0)).toBeUndefined();
});
