import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Barrier } from "./barrier.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function closedFor(...work: string[]) {
  const barrier = new Barrier(1000);
  barrier.close();
  const { opened } = barrier;
  barrier.expect(work);
  return { barrier, opened };
}

test("it opens when all that it expects is done", async () => {
  const { barrier, opened } = closedFor("a", "b");
  for (const work of ["a", "a", "other"]) barrier.done(work);
  expect(barrier.opened).toBeDefined();
  barrier.done("b");
  await opened;
  expect(barrier.opened).toBeUndefined();
});

test("it opens at once if there is nothing to wait for", () => {
  expect(closedFor().barrier.opened).toBeUndefined();
});

test("it waits for as long as work gets done, and no longer", () => {
  const { barrier } = closedFor("a", "b", "stuck");
  for (const work of ["a", "b"]) {
    barrier.done(work);
    vi.advanceTimersByTime(900);
    expect(barrier.opened).toBeDefined();
  }
  vi.advanceTimersByTime(200);
  expect(barrier.opened).toBeUndefined();
});
