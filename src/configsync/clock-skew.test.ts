import { expect, test } from "vitest";
import { NOW } from "../../test/unit/fixtures.ts";
import { timestamp } from "../util/json.ts";
import { conditionOf, parseSyncResource, stageOf } from "./sync.ts";

const writer = (manager, time, ...fields) => ({
  manager,
  subresource: "status",
  time: timestamp(time),
  fieldsV1: { "f:status": Object.fromEntries(fields.map((field) => [`f:${field}`, {}])) },
});
const MANAGER = writer("configsync.gke.io/reconciler-manager", NOW - 9000, "observedGeneration");
const RECONCILER = writer("configsync.gke.io", NOW, "source", "sync");

/** How long ago the fetch, the apply and Reconciling seem to have been. The truth is 5 s, 0 s and 9 s. */
function ages(reconcilerSkew, managerSkew, managedFields = [MANAGER, RECONCILER]) {
  const status = {
    source: { lastUpdate: timestamp(NOW - 5000 + reconcilerSkew) },
    sync: { lastUpdate: timestamp(NOW + reconcilerSkew) },
    conditions: [{ type: "Reconciling", lastUpdateTime: timestamp(NOW - 9000 + managerSkew) }],
  };
  const sync = parseSyncResource("RootSync", { metadata: { managedFields }, status });
  return [stageOf(sync, "source"), stageOf(sync, "sync"), conditionOf(sync, "Reconciling")].map(
    (each) => (NOW - each!.updatedAt!) / 1000,
  );
}

test.each([
  [0, 0],
  [40_000, 0],
  [-40_000, 0],
  [-3_600_000, 40_000],
])("with the reconciler %i ms ahead and its manager %i ms, the times are the server's", (reconciler, manager) => {
  expect(ages(reconciler, manager)).toEqual([5, 0, 9]);
});

test("an old timestamp is left alone where a write need not bring a new one, or may have been slow", () => {
  expect(ages(0, -40_000)).toEqual([5, 0, 49]);
  expect(ages(-40_000, 0, [writer("both", NOW, "source", "sync", "observedGeneration")])).toEqual([45, 40, 9]);
  expect(ages(-2000, 0)).toEqual([7, 2, 9]);
  expect(ages(40_000, 0, [])).toEqual([-35, -40, 9]);
});
