import { expect, test } from "vitest";
import { reference } from "../../../test/unit/fixtures.ts";
import { isSelected, mismatchOf, parseSelection } from "./selection.ts";

const web = { item: reference("web"), labels: { team: "shop" } };
const unread = { item: reference("new"), labels: undefined };
const namespace = { item: { group: "", kind: "Namespace", namespace: "", name: "shop" }, labels: {} };

test.each([
  ["shop", [true, true, true]],
  ["web", [false, false, false]],
  ["deployment/web", [true, false, false]],
  ["Deployment.apps/shop/web", [true, false, false]],
  ["Deployment/pay/web", [false, false, false]],
  ["Deployment.example.com/web", [false, false, false]],
  ["Namespace/shop", [false, false, true]],
  ["team=shop", [true, undefined, false]],
  ["team notin (shop, pay)", [false, undefined, true]],
])("%s", (term, expected) => {
  const answers = (only: string[], ignore: string[]) =>
    [web, unread, namespace].map((candidate) => isSelected(parseSelection(only, ignore)!, candidate));
  expect(answers([term], [])).toEqual(expected);
  expect(answers([], [term])).toEqual(expected.map((answer) => (answer === undefined ? undefined : !answer)));
});

test("one matching --only selects and one matching --ignore excludes, even if other terms are unknown", () => {
  expect(isSelected(parseSelection(["team=pay", "shop"], [])!, unread)).toBe(true);
  expect(isSelected(parseSelection(["team=pay"], ["shop"])!, unread)).toBe(false);
});

test("each term must match, and something must be left", () => {
  const mismatch = (only: string[], ignore: string[], final = false) =>
    mismatchOf(parseSelection(only, ignore)!, [web, unread], final);
  expect(mismatch(["shop"], ["team=shop"])).toBeUndefined();
  expect(mismatch(["shop", "pay"], [])).toMatch(/^--only pay matches nothing/);
  expect(mismatch(["team=pay"], [])).toBeUndefined();
  expect(mismatch(["team=pay"], [], true)).toMatch(/^--only team=pay matches nothing/);
  expect(mismatch([], ["shop"])).toMatch(/leaves nothing/);
});

test.each(["", " ", "shop,pay", "Shop", "Deployment/", "/web", "a/b/c/d", "team=a b", "=shop"])(
  "%j is refused",
  (term) => {
    expect(() => parseSelection([term], [])).toThrow(/is not a/);
  },
);
