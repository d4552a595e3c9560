import { expect, test } from "vitest";
import { asArray, asNumber, asObject, asObjects, asString, asTime, timestamp } from "./json.ts";

test("a value of the wrong type reads as absent", () => {
  expect([null, [1], "x"].map(asObject)).toEqual([{}, {}, {}]);
  expect([null, { length: 1 }, "x"].map(asArray)).toEqual([[], [], []]);
  expect(asObjects([{ a: 1 }, null, [], 2])).toEqual([{ a: 1 }]);
  expect([1, null, "x"].map(asString)).toEqual(["", "", "x"]);
  expect(["1", null, 0].map(asNumber)).toEqual([undefined, undefined, 0]);
});

test("times are read with their offset, and written in whole seconds", () => {
  expect(["1970-01-01T01:00:01+01:00", "soon", 5, null].map(asTime)).toEqual([1000, undefined, undefined, undefined]);
  expect(timestamp(1999)).toBe("1970-01-01T00:00:01Z");
});
