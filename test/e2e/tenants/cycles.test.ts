// Groups that list each other as resources, and so would be judged by statuses that are made from their own.
import { describe, expect, test } from "vitest";
import * as kit from "../../support/index.ts";
import { conditionOf, deployment, entryOf, resourceGroup, setHealth } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { Scenario } from "../controller/scenario.ts";
import { parent, range, syncFor } from "./groups.ts";

const plane = useControlPlane();
const CYCLE = /groups list each other in a cycle/;

const untilStalled = (group, status) =>
  plane.api.waitFor(group, (now) => conditionOf(now, "Stalled")?.status === status);

async function healthy(namespace) {
  const web = await plane.api.create(deployment(namespace, "app"));
  await setHealth(plane.api, web, "ready");
  return web;
}

/** The object fails only once the rollout has been judged, since an earlier failure would get a minute to recover. */
async function fail(web, condition, judgedAs = "Unobservable") {
  await condition.until(judgedAs);
  await setHealth(plane.api, web, "failed");
  await condition.until("Failed");
}

async function start({ onTestFinished }, ...flags: string[]) {
  const stabilizer = await kit.startStabilizer(["--kubeconfig", plane.kubeconfig(), ...flags]);
  onTestFinished(() => stabilizer.stop("SIGKILL"));
}

/** Each group lists the next as a resource, or as a subgroup if its index is given. The first also lists the object. */
function ring(namespaces: string[], object, subgroupAt?: number) {
  const named = (index) => resourceGroup(namespaces[index % namespaces.length]!, `g${index % namespaces.length}`);
  return namespaces.map((namespace, index) => {
    const [own, next] = [index === 0 ? [object] : [], named(index + 1)];
    const name = `g${index}`;
    return index === subgroupAt ? parent(namespace, name, [next], own) : resourceGroup(namespace, name, [...own, next]);
  });
}

describe.concurrent("a cycle is reported, and a failure in it ends with the object's", () => {
  test.for([
    ["two groups", 2, undefined, "g0 > g1 > g0"],
    ["three groups", 3, undefined, "g0 > g1 > g2 > g0"],
    ["twelve groups", 12, undefined, "g0 > g1 > g2 > g3 > g4 > g5 > ... > g0"],
    ["resources and a subgroup", 3, 1, "g0 > g1 > g2 > g0"],
  ] as const)("%s", async ([, length, subgroupAt, path], context) => {
    const scenario = await Scenario.start(plane, context);
    const { namespace } = scenario;
    const web = await healthy(namespace);
    const groups = ring(Array(length).fill(namespace), web, subgroupAt);
    for (const group of groups) await plane.api.create(group);
    const condition = await syncFor(plane.api, groups[0]!);
    await fail(web, condition);
    await untilStalled(groups[0], "True");

    await setHealth(plane.api, web, "ready");
    const { message } = await condition.until("Unobservable", { message: CYCLE });
    expect(message.replaceAll(`${namespace}/`, "")).toContain(`in a cycle: ${path} `);
    for (const group of groups) await untilStalled(group, "False");
    await plane.api.waitFor(groups[0]!, (group) => entryOf(group, "g1")?.status === "Unknown");

    await scenario.settle();
    const since = await plane.audit.mark();
    await scenario.restart();
    await scenario.settle();
    for (const n of range(length)) expect(await scenario.writes({ since, name: `g${n}` })).toEqual([]);

    // The edit is to a group that the sync's own does not list, unless there are only two.
    await plane.api.patch(groups.at(-1)!, { spec: { resources: [] } });
    await condition.until("Succeeded");
  });

  test("across trusted namespaces", async (context) => {
    const [one, two] = [await plane.namespace(), await plane.namespace()];
    const web = await healthy(one);
    const groups = ring([one, two], web);
    for (const group of groups) await plane.api.create(group);
    const condition = await syncFor(plane.api, groups[0]!);
    for (const own of [one, two]) await start(context, "--namespace", own, "--trust-namespace", "*");
    await fail(web, condition);
    await untilStalled(groups[0], "True");
    await setHealth(plane.api, web, "ready");
    await condition.until("Unobservable", { message: CYCLE });
    for (const group of groups) await untilStalled(group, "False");
  });

  test("by sidecars, each of which watches the other groups by name", async (context) => {
    const namespace = await plane.namespace();
    const web = await healthy(namespace);
    const groups = ring([namespace, namespace, namespace], web);
    const conditions = [] as any[];
    // All of them first, since a listed group that does not exist is a failure.
    for (const group of groups) await plane.api.create(group);
    for (const group of groups) {
      conditions.push(await syncFor(plane.api, group));
      await start(context, "--sync-namespace", namespace, "--sync-name", group.metadata.name!);
    }
    await fail(web, conditions[0]);
    await untilStalled(groups[0], "True");
    await setHealth(plane.api, web, "ready");
    for (const condition of conditions) await condition.until("Unobservable", { message: CYCLE });
    for (const { history } of conditions.slice(1)) expect(JSON.stringify(history.versions)).not.toContain('"Failed"');
  });
});

describe.concurrent("there is no cycle, so the listed object is judged", () => {
  const ignored = { metadata: { annotations: { "config-sync-stabilizer/ignore": "true" } } };
  const group = resourceGroup;

  test.for([
    ["a chain", (ns, web) => [group(ns, "a", [group(ns, "b")]), group(ns, "b", [web])]],
    [
      "a listed group that has the first as a subgroup",
      (ns, web) => [group(ns, "a", [group(ns, "b")]), parent(ns, "b", [group(ns, "a")], [web])],
    ],
    [
      "a way back through a group that is ignored",
      (ns, web) => [
        group(ns, "a", [group(ns, "b")]),
        group(ns, "b", [web, group(ns, "c")]),
        group(ns, "c", [group(ns, "a")], ignored),
      ],
    ],
    [
      "syncs that list each other",
      (ns, web) => [
        group(ns, "a", [web, kit.sync("RepoSync", ns, "b")]),
        group(ns, "b", [kit.sync("RepoSync", ns, "a")]),
      ],
    ],
  ] as const)("%s", async ([, build], context) => {
    const { namespace } = await Scenario.start(plane, context);
    const web = await healthy(namespace);
    const groups = build(namespace, web);
    for (const each of groups) await plane.api.create(each);
    await syncFor(plane.api, groups[1]!);
    const condition = await syncFor(plane.api, groups[0]!);
    await fail(web, condition, "Succeeded");
    await setHealth(plane.api, web, "ready");
    await condition.until("Succeeded");
  });

  test("a tenant cannot close a cycle through a trusted group that lists its own", async (context) => {
    const [trusted, tenant] = [await plane.namespace(), await plane.namespace()];
    const web = await healthy(tenant);
    const [tenants, trusteds] = ring([tenant, trusted], web);
    for (const each of [tenants, trusteds]) await plane.api.create(each!);
    const condition = await syncFor(plane.api, trusteds!);
    for (const own of [trusted, tenant]) await start(context, "--namespace", own, "--trust-namespace", trusted);
    await untilStalled(tenants, "False");
    await setHealth(plane.api, web, "failed");
    await condition.until("Failed");
    expect(JSON.stringify([condition.history.versions, await plane.api.get(tenants!)])).not.toMatch(CYCLE);
  });
});
