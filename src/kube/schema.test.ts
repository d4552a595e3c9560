import { expect, test } from "vitest";
import { fieldSchema, isKeyedByType } from "./schema.ts";

test("a field is found in the version that is asked for, through lists", () => {
  const conditions = { items: { properties: { age: { type: "integer" } } } };
  const crd = {
    spec: { versions: [{ name: "v1" }, { name: "v2", schema: { openAPIV3Schema: { properties: { conditions } } } }] },
  };
  expect(fieldSchema(crd, "v2", "conditions")).toBe(conditions);
  expect(fieldSchema(crd, "v2", "conditions", "age")).toEqual({ type: "integer" });
  expect(fieldSchema(crd, "v2", "other", "age")).toBeUndefined();
  expect(fieldSchema(crd, "v1", "conditions")).toBeUndefined();
});

test.for([
  ["map", ["type"], true],
  ["map", ["type", "status"], false],
  ["map", ["name"], false],
  ["atomic", ["type"], false],
  [undefined, undefined, false],
] as const)("a %s list with the keys %j is keyed by type: %s", ([type, keys, keyed]) => {
  expect(isKeyedByType({ "x-kubernetes-list-type": type, "x-kubernetes-list-map-keys": keys })).toBe(keyed);
});
