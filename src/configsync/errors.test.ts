import { expect, test } from "vitest";
import { COMMIT, EARLIER_COMMIT, syncWith } from "../../test/unit/fixtures.ts";
import { computeStatus } from "../kstatus/compute-status.ts";
import { progressOf } from "../stabilizing/apply-progress.ts";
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
  ["a passing error of the source", { source: section([TOGGLED]) }, "renderingToggled", "InProgress", "ERROR"],
  ["rendering being toggled", { rendering: section([TOGGLED]) }, "renderingToggled", "InProgress", "ERROR"],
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
  expect(messageOf(WAITS, SKIPPED, TOGGLED, error("denied"), error("later"))).toBe("denied");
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
