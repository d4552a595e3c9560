import fc from "fast-check";
import { expect, test } from "vitest";
import { oneLine, plural, truncate } from "./text.ts";

test.for([
  ["  two\r\n\tlines\u2028 ", "two lines"],
  ["\u001b[2Jgone", "\\u001b[2Jgone"],
  ["a\u009b31m\u0000", "a\\u009b31m\\u0000"],
  ["left\u202eright\u2066", "left\\u202eright\\u2066"],
  ["größe 日本 🙂", "größe 日本 🙂"],
])("%j prints as %j", ([text, printed]) => expect(oneLine(text)).toBe(printed));

test("text is cut only past the limit, and never inside a character", () => {
  expect([truncate("abcd", 4), truncate("abcde", 4), truncate("ab🙂c", 4)]).toEqual(["abcd", "abc…", "ab…"]);
  fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), fc.integer({ min: 1, max: 20 }), (text, limit) => {
      const cut = truncate(text, limit);
      return cut.length <= limit && text.startsWith(cut.replace(/…$/, ""));
    }),
  );
});

test("only one is singular", () => {
  expect([0, 1, 2].map((count) => plural(count, "pod"))).toEqual(["0 pods", "1 pod", "2 pods"]);
});
