import fc from "fast-check";
import { expect, test } from "vitest";
import { formatDuration, parseDuration } from "./duration.ts";

test.for([
  ["0", 0],
  ["0s", 0],
  ["90s", 90_000],
  ["1h30m", 5_400_000],
  ["1.5h", 5_400_000],
  [".5s", 500],
  ["2.s", 2000],
  ["+1m", 60_000],
  ["1m1ms", 60_001],
  ["1500us", 1.5],
  ["1000µs", 1],
  ["2000000ns", 2],
  [" 5m\r\n", 300_000],
] as const)("%j is %d ms", ([text, duration]) => expect(parseDuration(text)).toBe(duration));

test.for(["", "5", "s", ".s", "-1s", "1d", "1H", "1h 30m", "1h30", "x1s", "1e3s", "1,5s", "2562048h"])(
  "%j is refused",
  (text) => expect(parseDuration(text)).toBeUndefined(),
);

test.for([
  [0, "0s"],
  [250, "250ms"],
  [1000, "1s"],
  [59_600, "1m"],
  [3_601_000, "1h1s"],
  [90_000_000, "25h"],
] as const)("%d ms is written %s", ([duration, text]) => expect(formatDuration(duration)).toBe(text));

test("whole seconds read back as they were written", () => {
  fc.assert(fc.property(fc.nat(), (seconds) => parseDuration(formatDuration(seconds * 1000)) === seconds * 1000));
});
