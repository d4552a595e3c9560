import { expect, test } from "vitest";
import { seen } from "../../../test/unit/fixtures.ts";
import { countVerdicts, GROUP_GAUGES } from "./group-gauges.ts";

const member = (group, kind, namespace, status?): any => ({
  item: { group, kind, namespace },
  objectStatus: status && seen(status),
});
const bucket = (status?) => member("storage.cnrm.cloud.google.com", "StorageBucket", "bank", status);
const members = [
  member("apps", "Deployment", "shop", "InProgress"),
  member("", "ConfigMap", "shop"),
  member("", "Namespace", "", "Current"),
  member("apiextensions.k8s.io", "CustomResourceDefinition", "", "Current"),
  bucket("Current"),
];
const gauges = (members) =>
  Object.fromEntries(Object.entries(GROUP_GAUGES).map(([name, [, of]]) => [name, of(members)]));

test("an object with no verdict yet is Unknown", () => {
  const none = { Failed: 0, Terminating: 0, NotFound: 0 };
  expect(countVerdicts(members)).toEqual({ ...none, Current: 3, InProgress: 1, Unknown: 1 });
});

test("a group's gauges", () => {
  expect(gauges(members)).toEqual({
    objects: 5,
    current_objects: 3,
    readiness_error: 0,
    namespaces: 2,
    cluster_scoped_objects: 2,
    crds: 1,
    config_connector_objects: 1,
  });
});

test("a Failed object is a readiness error, and so is one of Config Connector's that is known not to be Current", () => {
  const cases = [member("batch", "Job", "shop", "Failed"), bucket("InProgress"), bucket()];
  expect(cases.map((one) => gauges([one]).readiness_error)).toEqual([1, 1, 0]);
});
