import { getEventListeners } from "node:events";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ResettableTimer, sleep } from "./timers.ts";

const MONTH = 30 * 86_400_000;

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => vi.useRealTimers());

test("a sleep ends after its delay, and leaves no listener on the signal", async () => {
  const { signal } = new AbortController();
  const woken = vi.fn();
  void sleep(100, signal).then(woken);
  await vi.advanceTimersByTimeAsync(99);
  expect(woken).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  expect(woken).toHaveBeenCalled();
  expect(getEventListeners(signal, "abort")).toEqual([]);
});

test("many sleeps may share a signal without a warning from Node", async () => {
  const warn = vi.spyOn(process, "emitWarning");
  const abort = new AbortController();
  const sleeps = Array.from({ length: 20 }, () => sleep(100, abort.signal));
  abort.abort();
  await Promise.all(sleeps);
  expect(warn).not.toHaveBeenCalled();
});

test("an abort ends a sleep, before or after it starts, and leaves no timer", async () => {
  const abort = new AbortController();
  const begun = sleep(100, abort.signal);
  abort.abort();
  await Promise.all([begun, sleep(100, abort.signal)]);
  expect(vi.getTimerCount()).toBe(0);
});

test("a resettable timer fires once, at the time that was set last", () => {
  const fired: number[] = [];
  const timer = new ResettableTimer(() => fired.push(Date.now()));
  timer.set(100);
  timer.set(300);
  timer.setNoLaterThan(200);
  timer.setNoLaterThan(250);
  vi.advanceTimersByTime(1000);
  expect([fired, timer.at]).toEqual([[200], Infinity]);

  timer.set(200);
  vi.advanceTimersByTime(0);
  timer.set(2000);
  timer.cancel();
  vi.runAllTimers();
  expect(fired).toEqual([200, 1000]);
});

test("a delay too long for setTimeout does not end at once", async () => {
  const ring = vi.fn();
  new ResettableTimer(ring).set(MONTH);
  void sleep(MONTH).then(ring);
  await vi.advanceTimersByTimeAsync(MONTH / 2);
  expect(ring).not.toHaveBeenCalled();
});

test("timers that yield fire over several turns, and one that is cancelled while it waits never does", async () => {
  vi.useRealTimers();
  vi.useFakeTimers({ now: 0, toFake: ["setTimeout", "clearTimeout", "performance"] });
  const fired: number[] = [];
  const work = (n: number) => () => (fired.push(n), vi.spyOn(performance, "now").mockReturnValue(fired.length * 6));
  const timers = [0, 1, 2, 3].map((n) => new ResettableTimer(work(n), undefined, { yields: true }));
  for (const timer of timers) timer.set(0);
  vi.runOnlyPendingTimers();
  expect(fired).toEqual([0, 1]);
  timers[2].cancel();
  while (timers[3].at < Infinity) await new Promise((resolve) => setImmediate(resolve));
  expect(fired).toEqual([0, 1, 3]);
});
