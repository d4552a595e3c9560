import { expect, test } from "vitest";
import { reference } from "../../test/unit/fixtures.ts";
import { hasReconcilerObserved, isReconciler, isStockController } from "./group-writers.ts";

test.each([
  ["configsync.gke.io/resource-group-controller", "f:resourceStatuses", "stock controller"],
  ["resource-group", "f:resourceStatuses", "stock controller"],
  ["manager", "f:conditions f:resourceStatuses", "stock controller"],
  ["manager", "f:resourceStatuses", "reconciler"],
  ["reconciler", "f:observedGeneration", "reconciler"],
  ["configsync.gke.io/stabilizing-controller", "f:conditions f:resourceStatuses", ""],
  ["auditor", "f:conditions", ""],
])("%s, owning %s, is %j", (name, owned, role) => {
  const fields = { "f:status": Object.fromEntries(owned.split(" ").map((field) => [field, {}])) };
  const manager = { name, subresource: "status", time: 0, fields };
  expect([isStockController(manager), isReconciler(manager)]).toEqual([
    role === "stock controller",
    role === "reconciler",
  ]);
});

const resources = (names: string) => [...names].map((name) => reference(name));
const entries = (names: string) => resources(names).map((each) => ({ ...each, actuation: "Succeeded" }));

test.each([
  ["ab", "a", 5, true],
  ["ab", "ab", 4, true],
  ["", "", 2, true],
  ["ab", "a", 4, false],
  ["a", "ab", 4, false],
  ["ab", "ba", 4, false],
  ["", "a", 4, false],
  ["ab", "ab", 3, false],
])(
  "a spec of %j at generation 5, and a status of %j at %i: observed is %s",
  (listed, reported, generation, observed) => {
    const status = { observedGeneration: generation, resourceStatuses: entries(reported) };
    expect(hasReconcilerObserved(5, { resources: resources(listed) }, status)).toBe(observed);
  },
);

test("the entries tell nothing where an older stock reconciler cannot have written them", () => {
  const [spec, status] = [{ resources: resources("a") }, { observedGeneration: 4, resourceStatuses: entries("a") }];
  expect(hasReconcilerObserved(5, spec, { ...status, observedGenerations: { reconciler: 4 } })).toBe(false);
  expect(hasReconcilerObserved(5, spec, { ...status, resourceStatuses: resources("a") })).toBe(false);
  expect(hasReconcilerObserved(5, { ...spec, subgroups: [{ name: "child" }] }, status)).toBe(false);
});
