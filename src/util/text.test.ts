import fc from "fast-check";
import { expect, test } from "vitest";
import { abridge, oneLine, plural, truncate } from "./text.ts";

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

const DUMP = JSON.stringify({ command: ['echo "}" \\', "x".repeat(500)], env: [{ name: "a" }] });

test.for([
  ["an error that fits", "a {b}\n c", "a {b} c"],
  ["a dump", `spec: Invalid value: ${DUMP}: field is immutable`, "spec: Invalid value: {…}: field is immutable"],
  ["a dump in Go's syntax", `a: core.Pod{Name:"${"x".repeat(99)}", B:[]int{1}}: bad`, "a: core.Pod{…}: bad"],
  ["each of several dumps", `[a: ${DUMP}: too long, b: ${DUMP}: bad]`, "[a: {…}: too long, b: {…}: bad]"],
  ["no more dumps than it must", `{${"a".repeat(45)}} ${DUMP} bad`, `{${"a".repeat(45)}} {…} bad`],
  ["a refused string", `a: Invalid value: "${"x".repeat(99)}": too long`, 'a: Invalid value: "…": too long'],
  ["the middle of a quoted reason", `no: "${"x".repeat(99)} why"`, `no: "${"x".repeat(25)}…${"x".repeat(24)} why"`],
  ["the middle of a huge dump", `a: {"${"x".repeat(1e6)}"}: bad`, "a: {…}: bad"],
  ["the middle of an open dump", `a: {${"x".repeat(99)}: bad`, `a: {${"x".repeat(26)}…${"x".repeat(24)}: bad`],
])("abridging handles %s", ([, text, abridged]) => expect(abridge(text, 60)).toBe(abridged));

test("abridged text is within the limit, and has no half of a character", () => {
  const unit = fc.constantFrom("{", "}", '"', "\\", " value: ", "🙂", "\n", "\u001b", "x".repeat(50));
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 40 }), fc.integer({ min: 1, max: 200 }), (text, limit) => {
      const short = abridge(text, limit);
      return short.length <= limit && !/[\p{Cc}\p{Cs}\ufffd]/u.test(short);
    }),
  );
});

test("only one is singular", () => {
  expect([0, 1, 2].map((count) => plural(count, "pod"))).toEqual(["0 pods", "1 pod", "2 pods"]);
});
