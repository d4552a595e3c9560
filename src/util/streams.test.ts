import { Subject } from "rxjs";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { coalesce, timeReached } from "./streams.ts";

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

function coalesced(delay, onValue = (_value, _source) => {}) {
  const [source, emitted] = [new Subject<string>(), [] as string[]];
  const subscription = source
    .pipe(coalesce(delay, (value) => String(value === value.toUpperCase())))
    .subscribe((value) => {
      emitted.push(value);
      onValue(value, source);
    });
  return { send: (values) => [...values].forEach((value) => source.next(value)), emitted, subscription };
}

test("a burst gives each value once, after the delay", async () => {
  const { send, emitted } = coalesced(20);
  send("aba");
  await vi.advanceTimersByTimeAsync(19);
  send("bc");
  expect(emitted).toEqual([]);
  await vi.advanceTimersByTimeAsync(1);
  expect(emitted.join("")).toBe("abc");
});

test("a value that comes again once it has been emitted is emitted again", async () => {
  const { send, emitted } = coalesced(0, (value, source) => value === "b" && ["a", "c"].forEach((v) => source.next(v)));
  send("abc");
  await vi.runAllTimersAsync();
  send("c");
  await vi.runAllTimersAsync();
  expect(emitted.join("")).toBe("abcac");
});

test("slow subscribers let the event loop turn within a batch", async () => {
  const { send, emitted } = coalesced(0, (value) => {
    if (value === "a") setImmediate(() => emitted.push("|"));
    vi.spyOn(performance, "now").mockReturnValue(performance.now() + 15);
  });
  send("abcdef");
  await vi.runAllTimersAsync();
  expect(emitted.join("")).toMatch(/^a.*\|.*f$/);
});

test("a value does not wait for the rest of another key's batch", async () => {
  const { send, emitted } = coalesced(0, (value, source) => {
    if (value === "a") source.next("Y");
    vi.spyOn(performance, "now").mockReturnValue(performance.now() + 15);
  });
  send("abcdefX");
  await vi.runAllTimersAsync();
  expect(emitted.join("")).toBe("aXbYcdef");
});

test("a time that is weeks away is not reached early, and Infinity never is", async () => {
  const reached: number[] = [];
  for (const time of [2 ** 32, Infinity]) timeReached(time).subscribe(() => reached.push(Date.now()));
  await vi.runAllTimersAsync();
  expect(reached).toEqual([2 ** 32]);
});
