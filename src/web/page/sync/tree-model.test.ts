import { expect, test } from "vitest";
import { openedObjects, rowsOf, treeOf, withExpanded } from "./tree-model.ts";

const node = (key: string, more = {}): any => ({ key, kind: "Pod", namespace: "", name: key, status: "", ...more });
const route = (more = {}): any => ({ screen: "sync", ...more });
const shown = (nodes, view) => rowsOf(treeOf(nodes), view).map(({ key, remark }) => remark ?? key);

test("where only the verdict's cause is known, the rest can be asked for", () => {
  const nodes = [node("web", { rank: 0, dependents: "unread" }), node("web>web-1", { rank: 0 })];
  expect(shown(nodes, route())).toEqual(["web", "web>web-1", "Show all that it owns"]);
  expect([openedObjects(route()), openedObjects(route({ all: ["web"] }))]).toEqual([[], ["web"]]);
});

test("the chosen Pod is shown even if it is not among the first, until its parent is closed", () => {
  const nodes = [node("db", { dependents: "read" }), ...[1, 2, 3, 4, 5, 6, 7].map((n) => node(`db>${n}`))];
  const chosen = route({ object: "db>7" });
  expect(openedObjects(chosen)).toEqual(["db"]);
  expect(shown(nodes, chosen).slice(-3)).toEqual(["db>5", "db>7", "Show 1 more object"]);
  expect(shown(nodes, withExpanded(chosen, "db", false))).toEqual(["db"]);
});
