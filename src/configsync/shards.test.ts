import { expect, test } from "vitest";
import { digestOf, formatManifest, parseManifest, shardName, stemOf, stemOfShard } from "./shards.ts";

test("version 1 of the annotation is read, and written the same", () => {
  const stored = '{"version":1,"update":"newCommit","digests":["a","b"]}';
  expect(parseManifest(stored)).toEqual({ update: "newCommit", digests: ["a", "b"] });
  expect(formatManifest(parseManifest(stored)!)).toBe(stored);
  expect(parseManifest(undefined)).toBeUndefined();
});

test.for([
  "",
  "{",
  "null",
  "[]",
  '{"version":1}',
  '{"version":2,"digests":[]}',
  '{"version":1,"digests":[],"update":"x"}',
])("the annotation %j is unreadable", (stored) => expect(parseManifest(stored)?.unreadable).toBe(true));

test("a digest is that of the stored format", () => {
  const web = { group: "apps", kind: "Deployment", namespace: "shop", name: "web" };
  expect(digestOf([{ ...web, strategy: "Apply", actuation: "Succeeded" }])).toBe("11ab3cea0cae");
});

test("long names that begin alike have different stems, which are valid labels", () => {
  const names = ["one", "two"].map((end) => `${"a".repeat(53)}.${"b".repeat(100)}${end}`);
  expect(new Set(names.map(stemOf)).size).toBe(2);
  for (const name of names) {
    expect(stemOf(name)).toMatch(/^a{53}-[0-9a-f]{8}$/);
    expect(stemOfShard(shardName(name, 12))).toBe(stemOf(name));
  }
});
