// What one namespace may make the controller track.
import { describe, expect, test } from "vitest";
import * as kit from "../../support/index.ts";
import { configMap, entryOf, resourceGroup, setHealth, sha } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { Scenario } from "../controller/scenario.ts";
import { parent, range, syncFor } from "./groups.ts";

const plane = useControlPlane();
const flags = ["--namespace-limit", "1000"];
const PAST = {
  message: /^the ResourceGroups in namespace \S+ list more than the limit of 1000 entries.*--namespace-limit/,
};

const configMaps = (namespace, count) => range(count).map((n) => configMap(namespace, `absent-${n}`));
const group = (namespace, name, count) => resourceGroup(namespace, name, configMaps(namespace, count));

describe.concurrent("a namespace's syncs are Unobservable until it is within its limit again", () => {
  test.for([
    ["entries", (ns) => [group(ns, "a", 600), group(ns, "b", 600)]],
    [
      "a subgroup that is shared",
      (ns) => [group(ns, "a", 400), ...["b", "c"].map((name) => parent(ns, name, [group(ns, "a", 0)]))],
    ],
    ["groups", (ns) => range(93).map((n) => group(ns, `empty-${n}`, 0))],
    [
      "subgroups that do not exist",
      (ns) => [
        parent(
          ns,
          "a",
          range(100).map((n) => group(ns, `absent-${n}`, 0)),
        ),
      ],
    ],
    [
      "kinds",
      (ns) => [
        resourceGroup(
          ns,
          "a",
          range(31).map((n) => kit.resource("v1", `Absent${n}`, ns, "one")),
        ),
      ],
    ],
    [
      "groups that list each other",
      (ns) =>
        range(5).map((n) =>
          resourceGroup(
            ns,
            `g${n}`,
            range(5).map((m) => group(ns, `g${m}`, 0)),
          ),
        ),
    ],
  ] as const)("%s", async ([, build], context) => {
    const scenario = await Scenario.start(plane, context, { flags });
    const { condition, namespace, web } = scenario;
    await scenario.succeed(sha(1));
    const groups = build(namespace);
    for (const each of groups) await plane.api.create(each);
    await condition.until("Unobservable", PAST);
    await scenario.stabilizer.waitForLog("namespace is past its limit");

    await setHealth(plane.api, web, "progressing");
    for (const each of groups) await plane.api.delete(each);
    await condition.until("InProgress");
    expect((await condition.reasons()).slice(-3)).toEqual(["Succeeded", "Unobservable", "InProgress"]);
    await setHealth(plane.api, web, "ready");
    await condition.until("Succeeded");
  });
});

test("the limit is exact, and counts 10 for each group and 30 for each kind", async (context) => {
  const scenario = await Scenario.start(plane, context, { flags });
  const { condition, namespace } = scenario;
  await scenario.succeed(sha(1));
  // The sync's group has two entries of two kinds.
  const filler = await plane.api.create(group(namespace, "filler", 1000 - (10 + 2 + 60) - 10));
  await plane.api.waitFor(filler, (now) => entryOf(now, "absent-0")?.status === "NotFound");
  const entry = kit.inventoryRef(configMap(namespace, "last"));
  await plane.api.patch(filler, [{ op: "add", path: "/spec/resources/-", value: entry }]);
  await condition.until("Unobservable", PAST);
  await plane.api.patch(filler, [{ op: "remove", path: "/spec/resources/0" }]);
  await condition.until("Succeeded");
});

test("past the limit, nothing of the namespace is watched, a restart writes nothing, and others carry on", async (context) => {
  const [crowded, other] = [await plane.namespace(), await plane.namespace()];
  const user = plane.users.withAllRights();
  const start = async () => {
    const args = ["--kubeconfig", plane.kubeconfig({ user }), "--selector", "test=restart", ...flags];
    const started = await kit.startStabilizer(args);
    context.onTestFinished(() => started.stop("SIGKILL"));
    return started;
  };
  const sync = { metadata: { labels: { test: "restart" } } };
  const tenantIn = async (namespace, name, objects) => {
    const reconciler = await kit.Reconciler.create(plane.api, { namespace, name, sync });
    await reconciler.commit(sha(1), objects);
    return { reconciler, condition: await reconciler.record() };
  };
  const first = await start();
  // They come in the opposite order to that of a list, so a restart drops the entries of other groups.
  const early = await tenantIn(crowded, "z", [kit.secret(crowded, "key")]);
  await early.condition.until("Succeeded");
  const large = await plane.api.create(group(crowded, "m", 1000));
  const late = await tenantIn(crowded, "a", [configMap(crowded, "settings")]);
  const neighbour = await tenantIn(other, "a", [configMap(other, "settings")]);
  for (const { condition } of [early, late]) await condition.until("Unobservable", PAST);
  await neighbour.condition.until("Succeeded");
  await first.stop();

  const since = await plane.audit.mark();
  const second = await start();
  await neighbour.reconciler.commit(sha(2), [configMap(other, "settings")]);
  await neighbour.condition.until("Succeeded", { commit: sha(2) });
  await second.idle();
  const requests = await plane.audit.requests({ user: user.name, namespace: crowded, since });
  expect(requests.filter(({ verb, resource }) => `${verb} ${resource}` !== "get rollouthistories")).toEqual([]);

  // The group that was cached without its entries must not pass for an empty one.
  await plane.api.delete(kit.secret(crowded, "key"));
  await plane.api.delete(large);
  await late.condition.until("Succeeded", { message: /^1\/1 ready/ });
  await early.condition.until("Failed", { message: /Secret/ });
  expect((await early.condition.reasons()).slice(-3)).toEqual(["Succeeded", "Unobservable", "Failed"]);
});

test("one group that reaches a subgroup through many branches is past a limit of its own", async (context) => {
  const scenario = await Scenario.start(plane, context, { flags: ["--group-status", "never"] });
  const { namespace } = scenario;
  const large = await plane.api.create(group(namespace, "large", 1000));
  const branches = range(20).map((n) => parent(namespace, `branch-${n}`, [large]));
  for (const branch of branches) await plane.api.create(branch);
  const condition = await syncFor(plane.api, await plane.api.create(parent(namespace, "top", branches)));
  await condition.until("Unobservable", { message: /limit of 20000 entries for one group/ });
  await scenario.succeed(sha(1));

  await plane.api.create(configMap(namespace, "absent-0"));
  await plane.api.update(large, ({ spec }) => spec.resources.splice(1));
  await condition.until("Succeeded");
});

test("an entry or a subgroup that is repeated counts once", async (context) => {
  const { namespace, settings } = await Scenario.start(plane, context, { flags });
  const child = await plane.api.create(
    resourceGroup(namespace, "child", Array(2000).fill(await plane.api.create(settings))),
  );
  const condition = await syncFor(plane.api, await plane.api.create(parent(namespace, "top", Array(500).fill(child))));
  await condition.until("Succeeded", { message: /^2\/2 ready/ });
});
