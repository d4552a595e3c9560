// The controller and the commands, on an inventory that the client has sharded.
import { expect, test, type TestContext } from "vitest";
import {
  ApiProxy,
  conditionOf,
  configMap,
  deployment,
  entryOf,
  inventoryRef,
  Reconciler,
} from "../../support/index.ts";
import { resourceGroup, runCli, setHealth, sha, startStabilizer, OWNING_INVENTORY } from "../../support/index.ts";
import { historyCrd, installCrd, recordOf } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { useClients } from "../library/flavours.ts";
import { APPLIED, settings, storedInventory } from "./stored.ts";

const plane = useControlPlane();
const newClient = useClients(plane);

/** Objects that were pruned and are gone. They fill an inventory without having to be created. */
const PRUNED = { ...APPLIED, strategy: "Delete" } as const;

interface Options {
  flags?: (namespace: string) => string[];
  sync?: object;
  filler?: number;
}

const sidecar = (namespace: string) => [
  "--sync-kind",
  "RepoSync",
  "--sync-namespace",
  namespace,
  "--sync-name",
  "repo-sync",
];

/** A sync whose first commit has Succeeded, with a Deployment and a ConfigMap among its sharded objects. */
async function start({ onTestFinished }: TestContext, { flags, sync, filler = 600 }: Options = {}) {
  const made = await newClient({ shard: true });
  const { client, namespace } = made;
  const proxy = await ApiProxy.start(plane);
  onTestFinished(() => proxy.stop());
  const reconciler = await Reconciler.create(plane.api, { namespace, sync });
  const condition = await reconciler.record();
  const controller = plane.users.withAllRights();
  const kubeconfig = plane.kubeconfig({ user: controller, server: proxy.server });
  const run = async () => {
    const started = await startStabilizer([
      "--kubeconfig",
      kubeconfig,
      ...(flags?.(namespace) ?? ["--namespace", namespace]),
    ]);
    onTestFinished(() => started.stop("SIGKILL").then(() => {}));
    return started;
  };
  const stabilizer = await run();
  const [web, config] = [deployment(namespace, "web"), configMap(namespace, "config")];
  const objects = [
    ...[web, config].map((object) => ({ ...inventoryRef(object), ...APPLIED })),
    ...settings(namespace, 0, filler, PRUNED),
  ];
  const apply = async (commit: string, applied = [web, config]) => {
    await reconciler.startCommit(commit);
    for (const object of applied) await reconciler.applyObject(object);
    await setHealth(plane.api, web, "ready");
  };
  const finish = async (commit: string, listed = objects) => {
    await client.applyWithPrune({ commit, objects: listed });
    await reconciler.finishSync();
  };
  await apply(sha(1));
  await finish(sha(1));
  await condition.until("Succeeded", { commit: sha(1) });
  const summaryIs = (status: string) =>
    plane.api.waitFor(made.group, (group) => {
      const all = group.status.subgroupStatuses?.map((entry) => entry.status) ?? [];
      return all.length > 0 && all.filter((each) => each !== "Current").join() === (status === "Current" ? "" : status);
    });
  await summaryIs("Current");
  const shardOf = async (name: string) =>
    resourceGroup(namespace, (await storedInventory(plane, namespace)).places.get(name)!);
  const groupWrites = async (since: number) =>
    (await plane.audit.writes({ user: controller.name, resource: "resourcegroups", since })).map(({ name }) => name);
  const helpers = { apply, finish, summaryIs, shardOf, groupWrites, run };
  return { ...made, ...helpers, proxy, reconciler, condition, controller, stabilizer, web, config, objects };
}

test.for([
  ["standalone", {}],
  ["as a sidecar", { flags: sidecar }],
  ["under --selector", { flags: () => ["--selector", "team=shop"], sync: { metadata: { labels: { team: "shop" } } } }],
] as [string, Options][])(
  "%s, a change is written to its shard, and to the parent if the summary changes",
  async ([, options], context) => {
    const scene = await start(context, options);
    const { namespace, condition, stabilizer, web, config, summaryIs, shardOf, groupWrites } = scene;
    expect(condition.latest!.message).toMatch(/^2\/2 /);
    const [webShard, configShard] = [await shardOf("web"), await shardOf("config")];
    const entry = entryOf(await plane.api.get(webShard), "web");
    expect(entry).toMatchObject({ status: "Current", sourceHash: sha(1).slice(0, 7) });
    expect(entry.conditions).toBeUndefined();

    await stabilizer.idle();
    let since = await plane.audit.mark();
    await setHealth(plane.api, web, "failed");
    await condition.until("Failed", { message: new RegExp(`Deployment ${namespace}/web`) });
    expect(conditionOf(await summaryIs("Failed"), "Stalled")).toMatchObject({ status: "True" });
    await stabilizer.idle();
    expect(await groupWrites(since)).toEqual([webShard.metadata.name, "repo-sync"]);

    since = await plane.audit.mark();
    await plane.api.patch(config, { metadata: { annotations: { [OWNING_INVENTORY]: "another" } } });
    await plane.api.waitFor(configShard, (shard) => entryOf(shard, "config").conditions);
    await stabilizer.idle();
    expect(await groupWrites(since)).toEqual([configShard.metadata.name]);
  },
);

test("the shards of a sync that the selector leaves out are not written", async (context) => {
  const other = await newClient({ shard: true });
  await Reconciler.create(plane.api, { namespace: other.namespace });
  await other.client.apply({ commit: sha(1), objects: settings(other.namespace, 0, 600, PRUNED) });
  const sync = { metadata: { labels: { chosen: "yes" } } };
  const { controller, stabilizer } = await start(context, { flags: () => ["--selector", "chosen=yes"], sync });
  await stabilizer.idle();
  expect(await plane.audit.writes({ user: controller.name, namespace: other.namespace })).toEqual([]);
});

test("an object in a shard must have this commit's token", async (context) => {
  const { condition, reconciler, web, config, apply, finish } = await start(context);
  await apply(sha(2), [web]);
  await finish(sha(2));
  await condition.until("Pending", { commit: sha(2), message: /ConfigMap \S+: still at commit/ });
  expect(await condition.reasons(sha(2))).not.toContain("Succeeded");
  await reconciler.applyObject(config);
  await condition.until("Succeeded", { commit: sha(2) });
});

test("a shard whose event is late does not vouch with the last commit's actuations", async (context) => {
  const { condition, proxy, objects, apply, finish } = await start(context, { flags: sidecar });
  proxy.hold(({ isWatch, query }) => isWatch && query.has("labelSelector"));
  await apply(sha(2));
  await finish(sha(2), [...objects.slice(0, -1), { ...objects.at(-1)!, actuation: "Failed" }]);
  await condition.until("Blocked", { commit: sha(2), message: /settings-599: its delete failed/ });
  expect(await condition.reasons(sha(2))).not.toContain("Succeeded");
});

test("a shard that is put back as another commit had it, or is deleted, ends Succeeded", async (context) => {
  const { namespace, condition, objects, apply, finish, shardOf } = await start(context);
  const shard = await plane.api.get(await shardOf("settings-599"));
  await apply(sha(2));
  const changed = [...objects.slice(0, -1), { ...objects.at(-1)!, actuation: "Skipped" }];
  await finish(sha(2), changed);
  await condition.until("Succeeded", { commit: sha(2) });

  const restore = ({ status }) => (status.resourceStatuses = shard.status.resourceStatuses);
  await plane.api.update(shard, restore, { subresource: "status" });
  await condition.until("Pending", {
    message: new RegExp(`shard ${shard.metadata.name} does not hold what this commit wrote`),
  });
  await finish(sha(2), changed);
  await condition.until("Succeeded");

  await plane.api.delete(resourceGroup(namespace, "repo-sync-shard-0"));
  await condition.until("Pending", { message: /shard repo-sync-shard-0 is missing/ });
});

test("a call in the middle of its writes changes no verdict, until it is clear that it has stopped", async (context) => {
  const { namespace, client, condition, stabilizer, web, objects, shardOf, groupWrites } = await start(context);
  const slow = await ApiProxy.start(plane);
  context.onTestFinished(() => slow.stop());
  const release = slow.hold(({ verb, name }) => verb === "write" && name.includes("-shard-"));
  const writer = await newClient({ namespace, shard: true, server: slow.server });
  const more = settings(namespace, 600, 610, PRUNED);
  await client.apply({ commit: sha(1), objects: more });
  await plane.api.waitFor(
    await shardOf("settings-600"),
    (shard) => entryOf(shard, "settings-600").status === "NotFound",
  );
  await stabilizer.idle();
  const reasons = await condition.reasons(sha(1));
  expect(reasons.slice(reasons.indexOf("Succeeded"))).toEqual(["Succeeded"]);

  const call = writer.client.applyWithPrune({ commit: sha(1), objects });
  await slow.until(() => slow.held.length > 0);
  const since = await plane.audit.mark();
  await condition.until("Pending", { message: /has not written the ResourceGroup's status yet/ });
  await setHealth(plane.api, web, "failed");
  await condition.until("Failed");
  expect(await groupWrites(since)).toEqual([]);

  release();
  await call;
  await setHealth(plane.api, web, "ready");
  await condition.until("Succeeded");
});

test.for([
  ["standalone", undefined],
  ["as a sidecar", sidecar],
] as const)(
  "%s, it follows a group that merges back and is sharded again, and a restart writes nothing",
  async ([, flags], context) => {
    const scene = await start(context, { flags });
    const { group, controller, condition, stabilizer, objects, apply, finish, summaryIs, run } = scene;
    await apply(sha(2));
    await finish(sha(2), objects.slice(0, 10));
    await condition.until("Succeeded", { commit: sha(2) });
    await plane.api.waitFor(
      group,
      (now) => entryOf(now, "web")?.status === "Current" && !now.status.subgroupStatuses?.length,
    );
    await apply(sha(3));
    await finish(sha(3));
    await condition.until("Succeeded", { commit: sha(3) });
    await summaryIs("Current");

    await stabilizer.idle();
    await stabilizer.stop();
    const since = await plane.audit.mark();
    const again = await run();
    await again.waitForLog(({ msg, key }) => msg === "pass finished" && key?.endsWith("-shard-0"));
    await again.idle();
    expect(await plane.audit.writes({ user: controller.name, since })).toEqual([]);
  },
);

test("a sharded inventory may be larger than the limit for one group, and counts once for its namespace", async (context) => {
  const flags = (namespace) => ["--namespace", namespace, "--namespace-limit", "24000"];
  const { condition, web } = await start(context, { flags, filler: 21_000 });
  await setHealth(plane.api, web, "failed");
  await condition.until("Failed");
}, 240_000);

test("status, history, the metrics, rbac and clean show one inventory", async (context) => {
  await installCrd(plane.api, historyCrd());
  const flags = (namespace) => ["--namespace", namespace, "--metrics-address", "127.0.0.1:0"];
  const { namespace, reconciler, condition, stabilizer, web, config, objects, apply, finish } = await start(context, {
    flags,
  });
  const cli = async (...args: string[]) => {
    const { stdout, stderr } = await runCli([...args, "--kubeconfig", plane.kubeconfig()]);
    return stdout + stderr;
  };
  const added = configMap(namespace, "added");
  await apply(sha(2), [web, config, added]);
  await finish(sha(2), [...objects, { ...inventoryRef(added), ...APPLIED }]);
  await condition.until("Succeeded", { commit: sha(2) });
  const record = await plane.api.waitFor(
    recordOf(reconciler.sync),
    (now) => now.rollouts[0].commit === sha(2) && now.rollouts[0].outcome,
  );
  expect(record.rollouts[0].changes).toMatchObject({ added: [{ name: "added" }], pruned: [] });
  expect(await cli("history", "-n", namespace)).not.toContain("shard");

  for (const args of [[], ["--live"], ["--name", "repo-sync"], ["--name", "repo-sync", "--live"]]) {
    const { syncs } = JSON.parse(await cli("status", "-n", namespace, "-o", "json", ...args)).clusters[0];
    expect(syncs.map(({ name, resources, stabilizing }) => [name, resources.length, stabilizing.reason])).toEqual([
      ["repo-sync", 603, "Succeeded"],
    ]);
  }
  expect(await cli("status", "-n", namespace, "--name", "repo-sync-shard-0")).toMatch(/did you mean repo-sync[,?]/);

  const { address } = await stabilizer.waitForLog("serving metrics");
  const metrics = await (await fetch(`http://${address}/metrics`)).text();
  expect(metrics).not.toContain("shard-");
  expect(metrics).toContain(`stabilizer_group_objects{group_namespace="${namespace}",group_name="repo-sync"} 603\n`);
  expect(metrics).toContain("stabilizer_groups 1\n");

  await finish(sha(2), [...objects, { kind: "Service", namespace: "elsewhere", name: "outside" } as any]);
  const roles = await cli("rbac");
  expect(roles).toContain(`Service elsewhere/outside of the group ${namespace}/repo-sync: `);
  expect(roles).toContain("deployments");

  await stabilizer.stop();
  expect((await cli("clean", "-n", namespace)).match(/ResourceGroup.*/g)).toEqual([
    `ResourceGroup ${namespace}/repo-sync: removed conditions and verdicts`,
  ]);
  const { shards } = await storedInventory(plane, namespace);
  expect(shards.flatMap(({ status }) => status.conditions ?? [])).toEqual([]);
});
