import fc from "fast-check";
import { expect, test } from "vitest";
import { isNoNewer, nextSeq, supersedes } from "./sequence.ts";

test("decimal versions compare as numbers, past the range of a double too", () => {
  const version = fc.bigInt({ min: 0n, max: 2n ** 70n });
  fc.assert(fc.property(version, version, (one, other) => isNoNewer(`${one}`, `${other}`) === one <= other));
  expect(isNoNewer("9007199254740993", "9007199254740992")).toBe(false);
  expect([isNoNewer("9", "10"), isNoNewer("10", "10")]).toEqual([true, true]);
});

test("other versions are known to be no newer only when they are equal", () => {
  const pairs = [
    ["a", "a"],
    ["a", "b"],
    ["1", "b"],
    ["", ""],
    ["", "1"],
  ];
  expect(pairs.map(([one, other]) => isNoNewer(one, other))).toEqual([true, false, false, false, false]);
});

test("a read replaces an entry if it is newer, or began after the entry was set", () => {
  const before = nextSeq();
  const entry = { version: "10", observedSeq: nextSeq() };
  expect(["9", "10", "11"].map((version) => supersedes(before, version, entry))).toEqual([false, false, true]);
  expect(supersedes(nextSeq(), "9", entry)).toBe(true);
});
