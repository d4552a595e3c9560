import { expect, test } from "vitest";
import { condition, evaluations, synced } from "../../test/unit/evaluation.ts";
import { COMMIT, NOW } from "../../test/unit/fixtures.ts";

const kinds = [{ group: "example.com", kind: "Widget" }];
const errorMessage =
  'KNV1021: No CustomResourceDefinition is defined for the type "Widget.example.com" in the cluster.';
const sync = synced({
  source: { commit: COMMIT, errors: [{ code: "1021", errorMessage }] },
  lastSyncedCommit: "earlier",
});
const at = (idleSince, kindLookup?) => evaluations().next({ sync, health: { idleSince, inherited: 0 }, kindLookup });
const DUE = NOW - 60_000;

test.for([
  ["while something is in progress", Infinity, undefined, NOW + 10_000],
  ["until nothing has been for 60 s", DUE + 1, undefined, NOW + 1],
  ["when discovery has it after all", DUE, { kinds, at: NOW, lacking: false }, NOW + 10_000],
] as const)("an unknown kind is only a note %s", ([, idleSince, lookup, requeueAt]) => {
  const note = "the reconciler has not finished this commit; the cluster does not serve Widget.example.com yet";
  expect(at(idleSince, lookup)).toMatchObject({ status: { reason: "Pending", note }, lookUp: undefined, requeueAt });
});

test.for([
  ["has not been asked", undefined],
  ["was asked too early", { kinds, at: NOW - 1, lacking: true }],
  ["was asked about other kinds", { kinds: [], at: NOW, lacking: true }],
] as const)("it then waits for discovery, if that %s", ([, lookup]) => {
  expect(at(DUE, lookup)).toMatchObject({ status: undefined, lookUp: kinds });
});

test("discovery is asked again after 10 s", () => {
  expect(at(DUE - 10_000, { kinds, at: NOW - 10_000, lacking: false })).toMatchObject({
    status: { reason: "Pending" },
    lookUp: kinds,
  });
});

test("it blocks when discovery still lacks it", () => {
  const note = "some objects cannot be applied: the cluster does not serve Widget.example.com (KNV1021)";
  expect(at(DUE, { kinds, at: NOW, lacking: true }).status).toMatchObject({ reason: "Blocked", note });
});

test.for([
  ["some objects cannot be applied: the cluster does not serve Widget.example.com (KNV1021)", "Blocked"],
  ["the apply failed: KNV2009", "Pending"],
])("after a Blocked that said %j, it is %s while something is in progress", ([message, reason]) => {
  const previous = condition("Blocked", `1/1 ready; ${message} [generation 1]`);
  expect(evaluations().next({ sync, previous }).status.reason).toBe(reason);
});
