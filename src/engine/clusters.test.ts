import { expect, test } from "vitest";
import { expandContexts } from "./clusters.ts";

const ARN = "arn:aws:eks:eu-west-1:1:cluster/prod-shop";
const KNOWN = ["canary", "prod-eu", "prod-us", ARN, "odd[1]", "odd1", ""];

test.each([
  [["prod-*"], ["prod-eu", "prod-us"]],
  [["*prod*"], ["prod-eu", "prod-us", ARN]],
  [["arn:*"], [ARN]],
  [
    ["prod-?s", "prod-[e]u"],
    ["prod-us", "prod-eu"],
  ],
  [
    ["prod-us", "prod-*"],
    ["prod-us", "prod-eu"],
  ],
  [["odd[1]"], ["odd[1]"]],
  [
    ["staging-*", "canary", "typo"],
    ["staging-*", "canary", "typo"],
  ],
  [["!prod-*"], ["!prod-*"]],
])("%j names %j", async (wanted, contexts) => {
  expect(await expandContexts(wanted, KNOWN)).toEqual(contexts);
});
