import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { asLogin, CLOCK_WITHOUT_LOGINS, isLoggingIn, untilWithoutLogins } from "./logins.ts";
import { sleep } from "./timers.ts";
import { LATE } from "./until.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("a time limit is put off by the time during which any login ran, whether or not it failed", async () => {
  const ended = vi.fn();
  void untilWithoutLogins(CLOCK_WITHOUT_LOGINS.now() + 15_000, new Promise(() => {})).then(ended);
  await vi.advanceTimersByTimeAsync(5000);
  void asLogin(() => sleep(60_000));
  await vi.advanceTimersByTimeAsync(30_000);
  asLogin(() => sleep(60_000).then(() => Promise.reject(new Error("wrong code")))).catch(() => {});
  await vi.advanceTimersByTimeAsync(59_999);
  expect(isLoggingIn()).toBe(true);
  await vi.advanceTimersByTimeAsync(10_000);
  expect([isLoggingIn(), ended.mock.calls]).toEqual([false, []]);
  await vi.advanceTimersByTimeAsync(1);
  expect(ended.mock.calls).toEqual([[LATE]]);
});
