import { afterEach, expect, test, vi } from "vitest";
import { Backoff } from "./backoff.ts";

afterEach(() => vi.restoreAllMocks());

test.for([
  [0, [100, 200, 400, 500, 500]],
  [1, [150, 300, 600, 750, 750]],
] as const)("delays double up to the longest, with jitter %d", ([jitter, delays]) => {
  vi.spyOn(Math, "random").mockReturnValue(jitter);
  const backoff = new Backoff({ first: 100, longest: 500 });
  expect(delays.map(() => backoff.next())).toEqual(delays);
  backoff.reset();
  expect([backoff.next(), backoff.next(9000), backoff.failures]).toEqual([delays[0], 9000, 2]);
});

test("a long outage does not overflow the delay", () => {
  const backoff = new Backoff({ first: 100, longest: 500 });
  expect(Math.max(...Array.from({ length: 2000 }, () => backoff.next()))).toBeLessThanOrEqual(750);
});
