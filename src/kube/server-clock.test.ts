import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { monotonicNow } from "../util/clock.ts";
import { ResettableTimer } from "../util/timers.ts";
import { ServerClock } from "./server-clock.ts";

const START = Date.UTC(2026, 0, 1, 0, 0, 0, 300);
beforeEach(() => void vi.useFakeTimers({ now: START }));
afterEach(() => void vi.useRealTimers());

/** A clock, and a server whose own is `ahead` of this machine's. */
function rig(ahead: number) {
  const clock = new ServerClock();
  const server = { ahead, now: () => START + performance.now() + server.ahead };
  const reply = (delay = 0) => {
    const [sentAt, date] = [monotonicNow(), new Date(server.now()).toUTCString()];
    vi.advanceTimersByTime(delay);
    clock.learn(date, sentAt);
    return clock.now() - server.now();
  };
  return { clock, server, reply };
}

test.each([
  [0, 0],
  [40_000, -300],
  [-40_000, -300],
  [86_400_000, -300],
])("with the server %i ms ahead, the error is %i ms", (ahead, error) => {
  expect(rig(ahead).reply()).toBe(error);
});

test("a step of this machine's clock, a slow reply and a missing header change nothing", () => {
  const { clock, reply } = rig(40_000);
  reply();
  vi.setSystemTime(Date.now() + 3_600_000);
  clock.learn(undefined, 0);
  clock.learn("soon", 0);
  expect([reply(), reply(20_000), reply(650), reply()]).toEqual([-300, -300, -300, -300]);
});

test("a first reply that was slow is corrected by the next", () => {
  const { reply } = rig(40_000);
  expect([reply(10_000), reply()]).toEqual([-10_300, -300]);
});

test("a step back of the server's clock is followed at once, whatever is being timed", () => {
  const { clock, server, reply } = rig(0);
  reply();
  new ResettableTimer(() => {}, clock).set(clock.now() + 60_000);
  server.ahead = -3_600_000;
  expect(reply()).toBe(-300);
});

test("a step forward gains 1% while a timer is set, at most 100 ms at once, and the rest afterwards", () => {
  const { clock, server, reply } = rig(0);
  reply();
  new ResettableTimer(() => {}, clock).set(clock.now() + 60_000);
  new ResettableTimer(() => {}, clock.forPolling).set(clock.now() + 600_000);
  server.ahead = 3_600_000;
  vi.advanceTimersByTime(5000);
  expect(reply()).toBe(-3_599_950);
  vi.advanceTimersByTime(45_000);
  expect(reply()).toBe(-3_599_850);
  vi.advanceTimersByTime(10_000);
  expect(reply()).toBe(-300);
});
