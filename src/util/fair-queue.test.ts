import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { FairQueue } from "./fair-queue.ts";

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

/** Adds a task that takes `duration`, and gives the time at which it started. */
const add = (queue, key, duration = 100) =>
  queue.add(key, () => new Promise((resolve) => setTimeout(resolve, duration, Date.now())));

test.each([
  [{ concurrency: 1 }, 100],
  [{ concurrency: 2 }, 0],
  [{ concurrency: 16 }, 0],
  [{ concurrency: 1, perSecond: 1 }, 1000],
])("with %o, a task behind 300 of another key starts at %i ms", async (options, expected) => {
  const queue = new FairQueue(options);
  for (let n = 0; n < 300; n++) add(queue, "noisy");
  const started = add(queue, "quiet");
  await vi.runAllTimersAsync();
  expect(await started).toBe(expected);
});

test("the rate limit holds when the machine's clock is set back", async () => {
  const queue = new FairQueue({ concurrency: 2, perSecond: 4 });
  const starts: number[] = [];
  for (const key of "abab") {
    void queue.add(key, async () => {
      starts.push(performance.now());
      vi.setSystemTime(Date.now() - 3_600_000);
    });
  }
  await vi.runAllTimersAsync();
  expect(starts).toEqual([0, 0, 500, 500]);
});

test("it counts its tasks, and a failure frees its place", async () => {
  const queue = new FairQueue({ concurrency: 4 });
  await expect(queue.add("a", () => Promise.reject(new Error("refused")))).rejects.toThrow("refused");
  await queue.onIdle();
  for (const key of "aaaaabb") add(queue, key);
  expect([queue.running, queue.waiting, queue.sizeOf("a")]).toEqual([4, 3, 5]);
  const idleAt = queue.onIdle().then(() => Date.now());
  await vi.runAllTimersAsync();
  expect([queue.running, queue.waiting, queue.sizeOf("a"), await idleAt]).toEqual([0, 0, 0, 200]);
});
