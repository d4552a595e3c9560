import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { COMMIT, EARLIER_COMMIT, syncWith } from "../../test/unit/fixtures.ts";
import { computeStatus } from "../kstatus/compute-status.ts";
import { progressOf } from "../stabilizing/apply-progress.ts";
import { ERROR_CODES } from "./error-codes.ts";
import { errorMessagesAt, errorsAt, hasFetchFailed } from "./errors.ts";
import { stateOf } from "./sync-state.ts";

const error = (errorMessage, code = "2009") => ({ code, errorMessage });
const section = (errors, commit = COMMIT) => ({ commit, errors });
const syncing = (more = {}) => [
  { type: "Reconciling", status: "False" },
  { type: "Syncing", status: "False", commit: COMMIT, ...more },
];
const SYNCED = { conditions: syncing(), sync: { commit: COMMIT }, lastSyncedCommit: COMMIT };

const WAITS = error("skipped apply of Deployment.apps, shop/web: dependency apply reconcile timeout: shop_db_apps_Job");
const SKIPPED = error(
  "skipped apply of Service, shop/web: dependency apply actuation skipped: shop_web_apps_Deployment",
);
const TOGGLED = error("rendering is being turned on", "2016");

test.for([
  ["no errors", {}, undefined, "Current", "SYNCED"],
  ["another commit's errors", { rendering: section([error("x")], EARLIER_COMMIT) }, undefined, "Current", "SYNCED"],
  ["rendering errors with no commit", { rendering: section([error("x")], "") }, undefined, "Current", "SYNCED"],
  ["a failed fetch", { source: section([error("x")], "") }, "fatal", "Failed", "ERROR"],
  ["a failed apply", { sync: section([error("x")]) }, "fatal", "Failed", "ERROR"],
  ["a dependency wait", { sync: section([WAITS, SKIPPED]) }, "dependencyWait", "InProgress", "ERROR"],
  ["a dependency wait beside a failure", { sync: section([WAITS, error("x")]) }, "fatal", "Failed", "ERROR"],
  ["a passing error of the source", { source: section([TOGGLED]) }, "transient", "InProgress", "ERROR"],
  ["rendering being toggled", { rendering: section([TOGGLED]) }, "transient", "InProgress", "ERROR"],
  [
    "rendering being toggled after a failed apply",
    { source: section([TOGGLED]), sync: section([error("x")]) },
    "fatal",
    "Failed",
    "ERROR",
  ],
  [
    "errors that are only counted",
    { sync: { commit: COMMIT, errorSummary: { totalCount: 2 } } },
    "fatal",
    "Failed",
    "ERROR",
  ],
  ["errors on Syncing alone", { conditions: syncing({ errors: [error("x")] }) }, "fatal", "Failed", "ERROR"],
] as const)("the condition, kstatus and the state agree on %s", ([, fields, type, status, state]) => {
  const sync = syncWith({ ...SYNCED, ...fields });
  const object = { apiVersion: "configsync.gke.io/v1beta1", kind: "RepoSync", status: sync.status };
  const input = { commit: COMMIT, sameCommit: false, reapplied: false, awaitingActuation: false, partial: false };
  expect({
    type: errorsAt(sync, COMMIT).at(-1)?.type,
    blocked: progressOf(sync, input).blocker !== undefined,
    status: computeStatus(object).status,
    state: stateOf(sync, COMMIT).state,
  }).toEqual({ type, blocked: type === "fatal", status, state });
});

test("the message that explains a stage is the first that a retry will not clear", () => {
  const messageOf = (...errors) => errorsAt(syncWith({ sync: section(errors) }), COMMIT)[0].message;
  expect(messageOf(WAITS, SKIPPED, error("denied"), error("later"))).toBe("denied");
  expect(messageOf(SKIPPED, WAITS)).toBe(SKIPPED.errorMessage);
});

test("each listed message is given once", () => {
  const conditions = syncing({ errors: [error("b"), error("c")] });
  const status = { source: section([error("a")]), rendering: section([error("old")], EARLIER_COMMIT), conditions };
  expect(errorMessagesAt(syncWith({ ...status, sync: section([error("b")]) }), COMMIT)).toEqual(["a", "b", "c"]);
});

test.for([
  [{ source: section([error("x")], "") }, true],
  [{ source: section([error("x")]) }, false],
  [{ source: section([], ""), rendering: section([error("x")], "") }, false],
] as const)("a fetch has failed if the source has errors and no commit (%#)", ([status, failed]) => {
  expect(hasFetchFailed(syncWith(status))).toBe(failed);
});

describe("errors that do not block", () => {
  const resource = (kind, name, group = "example.com") => ({
    namespace: "shop",
    name,
    gvk: { group, version: "v1", kind },
  });
  const about = (code, text, ...errorResources) => ({ ...error(`KNV${code}: ${text}`, code), errorResources });
  const unknown = (kind, name = "one") => about("1021", "no such type", resource(kind, name));
  const fight = (name, rate = 9) => about("2005", `${rate} updates a minute`, resource("Deployment", name, "apps"));
  const UNENCODED = about("1067", "cannot encode", resource("Widget", "one"));
  const FIGHT_NOTE = "Config Sync is fighting another writer over Deployment shop/web (KNV2005)";
  const WIDGETS = [{ group: "example.com", kind: "Widget" }];

  // Each of these errors keeps lastSyncedCommit at the commit before.
  const PARSED = { conditions: syncing({ reason: "Source" }), sync: { commit: EARLIER_COMMIT } };
  const APPLYING = { conditions: syncing({ reason: "Sync", status: "True" }), sync: { commit: COMMIT } };
  const ENDED = { conditions: syncing({ reason: "Sync" }), sync: { commit: COMMIT } };
  const RETRYING = { ...PARSED, sync: { commit: COMMIT } };

  function read(fields, input = {}, metadata = {}) {
    const sync = syncWith({ lastSyncedCommit: EARLIER_COMMIT, ...fields }, metadata);
    const defaults = { commit: COMMIT, sameCommit: false, reapplied: false, awaitingActuation: false, partial: false };
    const nested = computeStatus({ apiVersion: "configsync.gke.io/v1beta1", kind: "RepoSync", status: sync.status });
    return { blocker: undefined, ...progressOf(sync, { ...defaults, ...input }), nested: nested.status };
  }

  test.for([
    ["before a first apply has reported", { ...PARSED, sync: {} }, false],
    ["before the apply has reported", PARSED, false],
    ["during the apply", APPLYING, false],
    ["after the apply", ENDED, true],
    ["during a retry", RETRYING, false],
  ] as const)("an unknown kind is awaited %s", ([, step, applyStopped]) => {
    const status = { ...step, source: section([unknown("Widget")]) };
    const expected = { blocker: undefined, syncing: !applyStopped, applyStopped, applySucceeded: false };
    for (const input of [{}, { sameCommit: true }, { partial: true }]) {
      expect(read(status, input)).toMatchObject({
        ...expected,
        unknownKinds: { kinds: WIDGETS },
        nested: "InProgress",
      });
    }
  });

  test("the unknown kinds are named once each, in order, from an error's objects or else from its text", () => {
    const quoted = (kind) => error(`KNV1021: nothing defines the type "${kind}" here`, "1021");
    const errors = [unknown("Widget"), quoted("Gadget.a.example.com"), unknown("Widget", "two"), quoted("Gizmo")];
    expect(read({ ...ENDED, source: section(errors) }).unknownKinds).toEqual({
      kinds: [{ group: "a.example.com", kind: "Gadget" }, { group: "", kind: "Gizmo" }, ...WIDGETS],
      message: expect.stringContaining("does not serve Gadget.a.example.com, Gizmo, Widget.example.com (KNV1021)"),
    });
  });

  test("an unknown kind of the old spec is not awaited under the new one", () => {
    const managedFields = [{ manager: "kubectl", time: "2026-03-04T05:06:05Z", fieldsV1: { "f:spec": {} } }];
    const source = { ...section([unknown("Widget")]), lastUpdate: "2026-03-04T05:06:04Z" };
    expect(read({ ...APPLYING, source }, { sameCommit: true }, { managedFields }).unknownKinds).toBeUndefined();
  });

  test("an unknown kind and a dependency can be awaited together", () => {
    const progress = read({ ...ENDED, source: section([unknown("Widget")]), sync: section([fight("web"), WAITS]) });
    expect(progress).toMatchObject({ blocker: undefined, awaitsDependency: true, unknownKinds: { kinds: WIDGETS } });
    expect(progress).toMatchObject({ notes: [FIGHT_NOTE], nested: "InProgress" });
  });

  test.for([
    ["a fight after the apply", { ...ENDED, sync: section([fight("web")]) }, true, "Current"],
    ["a fight that outlasts the commit before", { ...APPLYING, sync: section([fight("web")]) }, false, "InProgress"],
    [
      "a fight, with no Syncing",
      { conditions: [], source: { commit: COMMIT }, sync: section([fight("web")]) },
      true,
      "Current",
    ],
    [
      "a fight during a retry",
      { conditions: syncing({ reason: "Source", status: "True" }), sync: section([fight("web")]) },
      false,
      "Current",
    ],
    [
      "a fight during a re-sync",
      { ...APPLYING, lastSyncedCommit: COMMIT, sync: section([fight("web")]) },
      false,
      "Current",
    ],
    [
      "unrecorded fields before a first apply",
      { ...PARSED, sync: {}, lastSyncedCommit: "", source: section([UNENCODED]) },
      false,
      "InProgress",
    ],
    ["unrecorded fields before the apply", { ...PARSED, source: section([UNENCODED]) }, false, "InProgress"],
    ["unrecorded fields after the apply", { ...ENDED, source: section([UNENCODED]) }, true, "Current"],
  ] as const)("%s is a note", ([, status, applySucceeded, nested]) => {
    expect(read(status)).toMatchObject({ blocker: undefined, applySucceeded, nested, notes: [expect.any(String)] });
  });

  test("a note does not change with the rate or the order of the fights", () => {
    const notesOf = (...errors) => read({ ...ENDED, sync: section(errors) }).notes;
    expect(notesOf(fight("web", 6))).toEqual([FIGHT_NOTE]);
    expect(notesOf(fight("a", 6), fight("b"))).toEqual(notesOf(fight("b"), fight("a", 70)));
    expect(notesOf(..."edcba".split("").map(fight))).toEqual([expect.stringContaining("shop/c and 2 more (")]);
    expect(notesOf(error("x", "2005"))).toEqual([expect.stringContaining("over an object")]);
  });

  test("a note that Syncing counts too is still a note", () => {
    const conditions = syncing({ reason: "Sync", errorSummary: { totalCount: 1 } });
    expect(read({ conditions, sync: section([fight("web")]) }).applySucceeded).toBe(true);
  });

  test.for([
    [
      "an unknown kind beside an invalid object",
      { ...PARSED, source: section([unknown("Widget"), error("bad", "1029")]) },
      "the source cannot be read with 2 errors: bad",
    ],
    [
      "an unknown kind beside a failed apply",
      { source: section([unknown("Widget")]), sync: section([error("no")]) },
      "the apply failed: no",
    ],
    ["an unknown kind that is not named", { source: section([error("x", "1021")]) }, "the source cannot be read: x"],
    ["a fight beside a failed apply", { sync: section([fight("web"), error("no")]) }, "the apply failed: no"],
    [
      "a fight at the head of a truncated list",
      { sync: { ...section([fight("web")]), errorSummary: { totalCount: 3, truncated: true } } },
      "the apply failed with 2 errors",
    ],
    [
      "a fight beside an error that only Syncing counts",
      { conditions: syncing({ errorSummary: { totalCount: 2 } }), sync: section([fight("web")]) },
      "the sync failed with 2 errors",
    ],
    ["a fight in another section", { source: section([error("x", "2005")]) }, "the source cannot be read: x"],
    ["a management conflict", { sync: section([error("taken", "1060")]) }, "the apply failed: taken"],
    ["a code of a later version", { sync: section([error("new", "2999")]) }, "the apply failed: new"],
  ] as const)("%s blocks", ([, status, blocker]) => {
    expect(read({ ...ENDED, ...status })).toMatchObject({
      blocker,
      syncing: false,
      applySucceeded: false,
      nested: "Failed",
    });
  });
});

test("the documentation lists the codes of the table, and no others", () => {
  const page = readFileSync(new URL("../../docs/sync-errors.md", import.meta.url), "utf8");
  const cells = [...page.matchAll(/^\| ([\d, ]+) \|/gm)].flatMap(([, codes]) => codes.trim().split(", "));
  expect(cells.sort()).toEqual([...ERROR_CODES.keys()].sort());
});
