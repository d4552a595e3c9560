import { expect, test } from "vitest";
import { LAYOUT, shardCount, shardIndex } from "./layout.ts";

const KEYS = Array.from({ length: 1000 }, (_, n) => `/ConfigMap/shop/settings-${n}`);

test.for([
  [500, 0, 0],
  [500, 3, 0],
  [501, 0, 3],
  [50_000, 0, 286],
  [1000, 5, 5],
  [1001, 5, 6],
  [600, 6, 6],
  [599, 6, 5],
])("%i objects that are in %i shards go in %i", ([objects, present, count]) => {
  expect(shardCount(objects, present, LAYOUT)).toBe(count);
});

test("one more shard takes objects from one other, and no other object moves", () => {
  for (let count = 1; count < 18; count++) {
    const moved = KEYS.filter((key) => shardIndex(key, count) !== shardIndex(key, count + 1));
    expect(new Set(moved.map((key) => shardIndex(key, count))).size).toBe(1);
    expect(new Set(moved.map((key) => shardIndex(key, count + 1)))).toEqual(new Set([count]));
  }
});

test("an object's shard is that of the stored format", () => {
  // The key's SHA-256 begins with f9619453.
  expect([3, 286, 2500].map((count) => shardIndex("apps/Deployment/shop/web", count))).toEqual([1, 83, 1107]);
});
