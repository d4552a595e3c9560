import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ApiError } from "../errors.ts";
import { WorkQueue } from "./workqueue.ts";

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

/** Registers work whose reconciles take `duration`, and records when each starts. */
function register(queue, key, duration = 100, result = (_passes: number) => Infinity, priority = 0) {
  const starts: number[] = [];
  const reconcile = async () => {
    starts.push(Math.round(Date.now() / 10) * 10);
    await new Promise((resolve) => setTimeout(resolve, duration));
    return result(starts.length);
  };
  return { starts, ...queue.register(key, { namespace: key.split("/")[0], priority, reconcile, failed: () => {} }) };
}

test("a burst costs one reconcile, and an enqueue during it one more", async () => {
  const job = register(new WorkQueue(4), "a");
  for (let i = 0; i < 50; i++) job.enqueue();
  await vi.advanceTimersByTimeAsync(50);
  for (let i = 0; i < 50; i++) job.enqueue();
  await vi.runAllTimersAsync();
  expect(job.starts).toEqual([0, 100]);
});

test("concurrency is bounded, a slow key holds one place, and urgent work goes first", async () => {
  const queue = new WorkQueue(2);
  const jobs = [
    register(queue, "slow", 5000),
    register(queue, "a"),
    register(queue, "b"),
    register(queue, "urgent", 100, undefined, 1),
  ];
  for (const job of jobs) job.enqueue();
  await vi.runAllTimersAsync();
  expect(jobs.map(({ starts }) => starts)).toEqual([[0], [0], [200], [100]]);
});

test("a namespace whose reconciles all hang leaves workers for the others", async () => {
  const queue = new WorkQueue(16);
  for (let n = 0; n < 300; n++) register(queue, `noisy/${n}`, 30_000, undefined, 1).enqueue();
  const quiet = register(queue, "quiet/a");
  quiet.enqueue(1000);
  await vi.runAllTimersAsync();
  expect(quiet.starts).toEqual([1000]);
});

test("a key that is registered anew waits for its predecessor's reconcile", async () => {
  const queue = new WorkQueue(4);
  const first = register(queue, "a", 100, () => 0);
  first.enqueue();
  await vi.advanceTimersByTimeAsync(10);
  first.cancel();
  const second = register(queue, "a");
  second.enqueue();
  await vi.runAllTimersAsync();
  expect([first.starts, second.starts]).toEqual([[0], [100]]);
});

test("a reconcile runs again when it asks to, or at the earliest enqueue", async () => {
  const job = register(new WorkQueue(1), "a", 100, (passes) => (passes === 1 ? 3000 : Infinity));
  job.enqueue(900);
  job.enqueue(500);
  await vi.runAllTimersAsync();
  expect(job.starts).toEqual([500, 3000]);
});

test("failures back off however often the key is enqueued, and honour Retry-After", async () => {
  const job = register(new WorkQueue(1), "a", 0, (passes) => {
    if (passes < 5) throw new ApiError(429, "TooManyRequests", "later", passes === 4 ? 20_000 : 0);
    return Infinity;
  });
  for (let i = 0; i < 3000 && job.starts.length < 5; i++) {
    job.enqueue();
    await vi.advanceTimersByTimeAsync(10);
  }
  const gaps = job.starts.slice(1).map((start, i) => start - job.starts[i]);
  expect(gaps.map((gap, i) => gap >= [240, 490, 990, 19_990][i])).toEqual([true, true, true, true]);
});
