import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { TimeSlices } from "./time-slices.ts";

beforeEach(() => void vi.useFakeTimers({ now: 0, toFake: ["performance"] }));
afterEach(() => void vi.useRealTimers());

test("workers that share a TimeSlices yield to the event loop after 20 ms in total", async () => {
  const slices = new TimeSlices();
  const stepsByTurn = [0];
  let counter: NodeJS.Immediate;
  const count = () => (counter = setImmediate(() => (stepsByTurn.push(0), count())));
  count();
  const work = async () => {
    for (let step = 0; step < 4; step++) {
      while (slices.spent()) await slices.next;
      vi.advanceTimersByTime(7);
      stepsByTurn[stepsByTurn.length - 1]++;
    }
  };
  await Promise.all([work(), work(), work()]);
  clearImmediate(counter);
  expect(stepsByTurn).toEqual([3, 3, 3, 3]);
});
