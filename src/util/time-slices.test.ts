import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { TimeSlices } from "./time-slices.ts";

beforeEach(() => void vi.useFakeTimers({ now: 0, toFake: ["performance"] }));
afterEach(() => void vi.useRealTimers());

test("workers that share a TimeSlices yield to the event loop after 10 ms in total", async () => {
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
  expect(stepsByTurn).toEqual([2, 2, 2, 2, 2, 2]);
});

test("long steps of different TimeSlices never share a turn, and take turns", async () => {
  const turns: string[][] = [[]];
  let counter: NodeJS.Immediate;
  const count = () => (counter = setImmediate(() => (turns.push([]), count())));
  count();
  const work = async (name: string) => {
    const slices = new TimeSlices();
    for (let step = 0; step < 3; step++) {
      while (slices.spent()) await slices.next;
      vi.advanceTimersByTime(100);
      turns.at(-1)!.push(name);
    }
  };
  await Promise.all(["a", "b", "c"].map(work));
  clearImmediate(counter!);
  expect(Math.max(...turns.map(({ length }) => length))).toBe(1);
  expect(turns.flat().join("")).toMatch(/^a+bcabc/);
});

test("a slice ends with its turn, even if it was begun by one whose wait for the last slice is not over", async () => {
  const [first, second] = [new TimeSlices(), new TimeSlices()];
  first.start();
  second.start();
  await first.next;
  second.start();
  await second.next;
  vi.advanceTimersByTime(100);
  expect(first.spent()).toBe(false);
});
