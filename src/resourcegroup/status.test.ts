import { describe, expect, test } from "vitest";
import { COMMIT, EXTENDED, groupWith, NOW, reference, seen, statusManager, STOCK } from "../../test/unit/fixtures.ts";
import { clearingPatch, groupPatch } from "./status.ts";

const lastTransitionTime = "2026-03-04T05:06:07Z";
const finished = (type) => ({
  type,
  status: "False",
  reason: "FinishReconciling",
  message: "finish reconciling",
  lastTransitionTime,
});
const OURS = [finished("Reconciling"), finished("Stalled")];
const MANAGED = { labels: { "app.kubernetes.io/managed-by": "configmanagement.gke.io" } };
const RECORDING = { keyed: false, recordsGeneration: true };
const applied = (name, more = {}) => ({
  ...reference(name),
  strategy: "Apply",
  actuation: "Succeeded",
  reconcile: "Succeeded",
  status: "Current",
  ...more,
});
const SETTLED = { observedGeneration: 3, conditions: OURS, resourceStatuses: [applied("web"), applied("api")] };
const SPEC = { resources: [reference("web"), reference("api")] };

function patch(status, options: any = {}): any {
  const { spec = SPEC, metadata, schema = STOCK, shed = 0, verdicts = {}, nested = [] } = options;
  const group = groupWith(spec, status, metadata);
  const own = group.items.map((item) => ({
    item,
    branch: undefined,
    objectStatus: item.name in verdicts ? verdicts[item.name] : seen("Current"),
  }));
  return groupPatch(group, [...own, ...nested], schema, shed, NOW);
}

test("the first patch holds all of the status", () => {
  const resourceStatuses = SPEC.resources.map((resource) => ({ ...resource, status: "Current" }));
  expect(patch({})).toStrictEqual({ observedGeneration: 3, conditions: OURS, resourceStatuses });
  expect(patch({}, { schema: RECORDING }).observedGenerations).toEqual({ resourceGroupController: 3 });
  expect(patch({}, { spec: {} })).toStrictEqual({ observedGeneration: 3, conditions: OURS });
});

describe("no patch", () => {
  test.for([
    ["at rest", SETTLED, {}],
    ["for the order of entries", { ...SETTLED, resourceStatuses: SETTLED.resourceStatuses.toReversed() }, {}],
    ["for a duplicate in the spec", SETTLED, { spec: { resources: [...SPEC.resources, reference("web")] } }],
    ["for an object that cannot be seen", SETTLED, { verdicts: { web: undefined } }],
    ["for a field that stock drops", SETTLED, { schema: RECORDING, metadata: MANAGED }],
    [
      "once that field is there",
      { ...SETTLED, observedGenerations: { resourceGroupController: 3 } },
      { schema: RECORDING },
    ],
  ] as const)("%s", ([, status, options]) => expect(patch(status, options)).toBeUndefined());
});

describe("a patch", () => {
  test.for([
    ["for the generation", { observedGeneration: 2 }, {}],
    ["for our generation on a kpt group", {}, { schema: RECORDING }],
    [
      "for our generation beside the client's",
      { observedGenerations: { reconciler: 3 } },
      { schema: RECORDING, metadata: MANAGED },
    ],
    [
      "for our generation where it is behind",
      { observedGenerations: { resourceGroupController: 2 } },
      { schema: RECORDING, metadata: MANAGED },
    ],
    ["for the order of conditions", { conditions: OURS.toReversed() }, {}],
    ["for one verdict", {}, { verdicts: { api: seen("InProgress") } }],
    ["for a subgroup that has gone", { subgroupStatuses: [{ namespace: "shop", name: "old", status: "Current" }] }, {}],
  ] as const)("%s", ([, change, options]) =>
    expect(patch({ ...SETTLED, ...change }, options)).toMatchObject({ observedGeneration: 3 }),
  );
});

test("others' conditions follow ours on an atomic list, and are left out of a keyed one", () => {
  const theirs = { type: "Audited", status: "True", by: "them" };
  expect(patch({ conditions: [theirs, OURS[1]] }).conditions).toEqual([...OURS, theirs]);
  expect(patch({ conditions: [theirs] }, { schema: EXTENDED }).conditions).toEqual(OURS);
});

test("an entry outside the spec is dropped only if it holds nothing of the reconciler's", () => {
  const theirs = [
    { ...reference("a"), strategy: "Delete" },
    { ...reference("b"), actuation: "Pending" },
  ];
  const resourceStatuses = [...SETTLED.resourceStatuses, ...theirs];
  expect(patch({ ...SETTLED, resourceStatuses })).toBeUndefined();
  const stale = { ...reference("c"), status: "Current" };
  expect(patch({ ...SETTLED, resourceStatuses: [stale, ...resourceStatuses] }).resourceStatuses).toEqual(
    resourceStatuses,
  );
  expect(patch({ resourceStatuses: [stale] }, { spec: {} }).resourceStatuses).toEqual([]);
});

test("an object that was never seen is Unknown", () => {
  expect(patch({}, { verdicts: { web: undefined } }).resourceStatuses[0]).toEqual({
    ...reference("web"),
    status: "Unknown",
  });
});

test("Failed objects make the group Stalled, named in a stable order", () => {
  expect(patch(SETTLED, { verdicts: { web: seen("Failed"), api: seen("Failed") } }).conditions[1]).toEqual({
    type: "Stalled",
    status: "True",
    reason: "ComponentFailed",
    message: "The following components failed:apps/Deployment/shop/api, apps/Deployment/shop/web",
    lastTransitionTime,
  });
});

test("detail is shed step by step, the reconciler's fields never, and the group says so", () => {
  const failed = seen("Failed", { token: COMMIT }, { conditions: [{ type: "Stalled", status: "True" }] });
  const steps = [0, 1, 2, 3].map((shed) =>
    patch({ resourceStatuses: [applied("web")] }, { shed, verdicts: { web: failed } }),
  );
  const web = applied("web", { status: "Failed", reconcile: "Failed" });
  expect(steps[0].resourceStatuses[0]).toMatchObject({
    ...web,
    sourceHash: "c0ffee1",
    conditions: [{ type: "Stalled" }],
  });
  expect(steps[1].resourceStatuses[0]).toEqual({ ...web, sourceHash: "c0ffee1" });
  expect(steps[2].resourceStatuses).toEqual([web, { ...reference("api"), status: "Current" }]);
  expect(steps[3].resourceStatuses).toEqual([{ ...web, status: "Unknown" }]);
  expect(steps.map(({ conditions }) => conditions[1].status)).toEqual(["True", "True", "True", "True"]);
  expect(
    steps.map(({ conditions }) => /; the objects' (.*) are left out, .* etcd$/.exec(conditions[0].message)?.[1]),
  ).toEqual([undefined, "conditions", "conditions and source hashes", "verdicts"]);
});

describe("a subgroup", () => {
  const child = { namespace: "shop", name: "child" };
  const input = (work, objectStatus, name = "web") => {
    const [strategy, actuation] = work.split("/");
    return { item: { ...reference(name), strategy, actuation }, branch: "shop/child", objectStatus };
  };
  const withChild = (nested, status = {}) => patch(status, { spec: { subgroups: [child] }, nested });
  const itself = input("/", seen("Current"), "child");

  test.for([
    ["/", "Current", "Current"],
    ["/", "InProgress", "InProgress"],
    ["/", "Unknown", "Unknown"],
    ["/", "NotFound", "Failed"],
    ["Apply/Pending", "NotFound", "InProgress"],
    ["Apply/Failed", "Current", "Failed"],
    ["Delete/Succeeded", "NotFound", "Current"],
    ["Delete/Succeeded", "Terminating", "InProgress"],
    ["Delete/Succeeded", "Unknown", "Unknown"],
    ["Delete/Succeeded", "Current", "Failed"],
    ["Delete/Skipped", "Failed", "Current"],
  ])("with an object %s and %s is %s", ([work, verdict, status]) => {
    expect(withChild([itself, input(work, seen(verdict))]).subgroupStatuses).toMatchObject([{ ...child, status }]);
  });

  test("names what has failed and what is unknown, and stalls its parent", () => {
    const nested = [itself, input("/", seen("Unknown"), "api"), input("/", seen("Failed"))];
    const first = withChild(nested);
    expect(first.subgroupStatuses[0].conditions).toEqual([
      {
        type: "Stalled",
        status: "True",
        reason: "ComponentFailed",
        message: "Deployment shop/web: is Failed",
        lastTransitionTime,
      },
      {
        type: "Observed",
        status: "False",
        reason: "Unobservable",
        message: "Deployment shop/api: is Unknown",
        lastTransitionTime,
      },
    ]);
    expect(first.conditions[1].message).toMatch(/:kpt.dev\/ResourceGroup\/shop\/child$/);
    expect(withChild([input("Delete/Skipped", seen("Failed"))]).subgroupStatuses[0].status).toBe("Current");
    expect(first).not.toHaveProperty("resourceStatuses");
    expect(withChild(nested, first)).toBeUndefined();
    expect(withChild([itself])).toMatchObject({
      conditions: OURS,
      subgroupStatuses: [expect.not.objectContaining({ conditions: [] })],
    });
  });

  test("that is missing is NotFound, and one that is not all seen keeps its entry", () => {
    expect(withChild([input("/", seen("NotFound"))]).subgroupStatuses).toEqual([{ ...child, status: "NotFound" }]);
    expect(withChild([]).subgroupStatuses).toEqual([{ ...child, status: "Unknown" }]);
    expect(withChild([input("/", undefined)]).subgroupStatuses).toEqual([{ ...child, status: "Unknown" }]);
    const subgroupStatuses = [{ ...child, status: "InProgress" }];
    expect(withChild([itself, input("/", undefined)], { subgroupStatuses }).subgroupStatuses).toEqual(subgroupStatuses);
  });
});

describe("with status disabled", () => {
  const theirs = { type: "Audited", status: "True" };
  const clear = (status, metadata = {}) => clearingPatch(groupWith(SPEC, status, metadata));

  test("our conditions and the statuses go, once", () => {
    expect(clear({ ...SETTLED, conditions: [...OURS, theirs] })).toStrictEqual({
      conditions: [theirs],
      resourceStatuses: [],
    });
    expect(clear({ conditions: OURS })).toStrictEqual({ conditions: [] });
    expect(clear({ resourceStatuses: [{}], subgroupStatuses: [{}] })).toStrictEqual({
      resourceStatuses: [],
      subgroupStatuses: [],
    });
    expect(clear({ observedGeneration: 1, conditions: [theirs], resourceStatuses: [] })).toBeUndefined();
  });

  test("observedGeneration neither moves nor goes", () => {
    const managedFields = [statusManager("configsync.gke.io/stabilizing-controller", { "f:observedGeneration": {} })];
    expect(clear({ ...SETTLED, observedGeneration: 2 }, { managedFields })).toMatchObject({ observedGeneration: 2 });
  });
});
