import { describe, expect, test } from "vitest";
import { InventoryClient } from "../../../src/index.ts";
import { entryOf, INVENTORY_ID, resourceGroup } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { forEachFlavour, handshakeOf, member, useClients } from "../library/flavours.ts";
import { actuationsOf, APPLIED, expectInventory, MANIFEST, settings, SHARD_LABEL, storedInventory } from "./stored.ts";

const written = (writes) => [...new Set(writes.map(({ name }) => name))].sort();

forEachFlavour((plane, extended) => {
  const newClient = useClients(plane);

  test("500 objects are one group, 501 are shards that it owns, and 500 again are one group", async () => {
    const { client, namespace } = await newClient({ shard: true });
    const objects = settings(namespace, 0, 501, APPLIED);
    const first = await client.apply({ commit: "c1", objects: objects.slice(0, 500), labels: { team: "shop" } });
    expect(first.spec).toEqual({ resources: settings(namespace, 0, 500) });

    const sharded = await client.apply({ commit: "c1", objects: objects.slice(500) });
    const { root, shards } = await expectInventory(plane, namespace, "c1", objects);
    expect([sharded, client.latest]).toEqual([root, root]);
    expect(root.metadata).toMatchObject({ uid: first.metadata.uid, labels: first.metadata.labels });
    expect([root.spec.resources, root.status.resourceStatuses]).toEqual([[], undefined]);
    expect(shards.map(({ metadata }) => metadata.name)).toEqual([0, 1, 2].map((n) => `repo-sync-shard-${n}`));
    for (const group of [root, ...shards]) expect(handshakeOf(group, extended)).toBe(group.metadata.generation);
    for (const { metadata } of shards) {
      expect(metadata.ownerReferences).toMatchObject([
        { kind: "ResourceGroup", name: "repo-sync", uid: first.metadata.uid },
      ]);
      expect(metadata.labels[SHARD_LABEL]).toBe("repo-sync");
      expect(metadata.labels[INVENTORY_ID]).toBeUndefined();
    }

    const merged = await client.applyWithPrune({ commit: "c2", objects: objects.slice(1) });
    await expectInventory(plane, namespace, "c2", objects.slice(1));
    expect(merged.spec!.subgroups).toBeUndefined();
    expect(merged.metadata.annotations).toEqual({ "configsync.gke.io/source-commit": "c2" });
  });

  test("a call writes only the shards whose content changes, and nothing if none does", async () => {
    const { client, namespace, writes } = await newClient({ shard: true });
    const objects = settings(namespace, 0, 2000, APPLIED);
    await client.applyWithPrune({ commit: "c1", objects });
    const during = async (call: () => Promise<unknown>) => {
      const since = await plane.audit.mark();
      await call();
      return written(await writes(since));
    };
    expect(await during(() => client.applyWithPrune({ commit: "c1", objects: objects.toReversed() }))).toEqual([]);
    expect(await during(() => client.applyWithPrune({ commit: "c2", objects }))).toEqual(["repo-sync"]);

    const more = [...objects, member(namespace, "new", APPLIED)];
    const forOne = await during(() => client.applyWithPrune({ commit: "c3", objects: more }));
    const { places } = await expectInventory(plane, namespace, "c3", more);
    expect(forOne).toEqual(["repo-sync", places.get("new")]);
    const failed = member(namespace, "settings-7", { actuation: "Failed" });
    expect(await during(() => client.apply({ commit: "c3", objects: [failed] }))).toEqual([
      "repo-sync",
      places.get("settings-7"),
    ]);
  });
});

describe("on one set of CRDs", () => {
  const plane = useControlPlane();
  const newClient = useClients(plane);

  test("holds an inventory that is past etcd's limit, which a client that does not shard refuses", async () => {
    const { client, namespace } = await newClient({ shard: true });
    const objects = settings(namespace, 0, 7000, APPLIED);
    const plain = await newClient({ namespace });
    await expect(plain.client.apply({ commit: "c1", objects })).rejects.toThrow(/too large/);
    await client.apply({ commit: "c1", objects });
    const { shards } = await expectInventory(plane, namespace, "c1", objects);
    expect(Math.max(...shards.map(({ spec }) => spec.resources.length))).toBeLessThanOrEqual(500);
  });

  test("a new commit makes Pending, in every shard, what it does not name", async () => {
    const { client, namespace } = await newClient({ shard: true });
    await client.apply({ commit: "c1", objects: settings(namespace, 0, 700, APPLIED) });
    await client.apply({ commit: "c2", objects: settings(namespace, 0, 1, APPLIED) });
    await expectInventory(plane, namespace, "c2", [
      ...settings(namespace, 0, 1, APPLIED),
      ...settings(namespace, 1, 700),
    ]);
  });

  test("growing and shrinking move few objects, and keep what is known of them", async () => {
    const { client, namespace } = await newClient({ shard: true });
    await client.apply({ commit: "c1", objects: settings(namespace, 0, 2000, APPLIED) });
    const before = await storedInventory(plane, namespace);
    for (const shard of before.shards) {
      const mark = ({ status }) => status.resourceStatuses.forEach((entry) => (entry.sourceHash = "abc1234"));
      await plane.api.update(shard, mark, { manager: "controller", subresource: "status" });
    }
    await client.apply({ commit: "c1", objects: settings(namespace, 2000, 2500) });
    const after = await storedInventory(plane, namespace);
    const moved = [...before.places.keys()].filter((name) => before.places.get(name) !== after.places.get(name));
    expect(after.shards.length).toBe(before.shards.length + 1);
    expect(moved.length).toBeGreaterThan(0);
    expect(moved.length).toBeLessThan(200);
    const home = after.shards.find(({ metadata }) => metadata.name === after.places.get(moved[0]!));
    expect(entryOf(home, moved[0]!)).toMatchObject({ actuation: "Succeeded", sourceHash: "abc1234" });

    const fewer = settings(namespace, 0, 1250, APPLIED);
    await client.applyWithPrune({ commit: "c1", objects: fewer });
    const { places } = await expectInventory(plane, namespace, "c1", fewer);
    expect(fewer.filter(({ name }) => places.get(name) !== before.places.get(name))).toEqual([]);
  });

  test("read gives every object in the form that a call takes, sharded or not", async () => {
    const { client, namespace } = await newClient({ shard: true });
    const plain = await newClient({ namespace });
    expect(await client.read()).toEqual([]);
    const gone = { kind: "Namespace", name: "old", strategy: "Delete", actuation: "Failed" } as const;
    for (const count of [3, 800]) {
      const objects = [...settings(namespace, 0, count, APPLIED), gone];
      const stored = await client.applyWithPrune({ commit: "c1", objects });
      const read = await client.read();
      expect(actuationsOf(read)).toEqual(actuationsOf(objects));
      expect(read).toContainEqual({ ...gone, group: "", namespace: "", reconcile: "Pending", status: "Unknown" });
      expect(await plain.client.read()).toEqual(read);
      expect(await client.applyWithPrune({ commit: "c1", objects: read })).toEqual(stored);
    }
  });

  test("a client that does not shard refuses a sharded inventory by name, before any write", async () => {
    const { client, namespace } = await newClient({ shard: true });
    await client.apply({ commit: "c1", objects: settings(namespace, 0, 600) });
    const plain = await newClient({ namespace });
    for (const call of ["apply", "applyWithPrune"] as const) {
      await expect(plain.client[call]({ commit: "c2", objects: [] })).rejects.toThrow(
        `the inventory ${namespace}/repo-sync is sharded; pass { shard: true }`,
      );
    }
    expect(await plain.writes()).toEqual([]);
  });

  test("keeps the group's other subgroups, and its own annotation when the caller replaces the rest", async () => {
    const { client, namespace, group } = await newClient({ shard: true });
    const other = { namespace, name: "database" };
    await plane.api.create({ ...group, spec: { subgroups: [other] } });
    await client.apply({ commit: "c1", objects: settings(namespace, 0, 600), annotations: { a: "1" } });
    const sharded = await client.apply({ commit: "c2", objects: settings(namespace, 0, 9, APPLIED), annotations: {} });
    expect(sharded.spec!.subgroups).toHaveLength(5);
    expect(sharded.spec!.subgroups![0]).toEqual(other);
    expect(Object.keys(sharded.metadata.annotations!)).toEqual([MANIFEST, "configsync.gke.io/source-commit"]);
    expect((await client.applyWithPrune({ commit: "c3", objects: [] })).spec!.subgroups).toEqual([other]);
  });

  test("writes no entries while the status is disabled, and writes them again afterwards", async () => {
    const { client, namespace } = await newClient({ shard: true });
    const objects = settings(namespace, 0, 600, APPLIED);
    await client.apply({ commit: "c1", objects });
    await client.apply({ commit: "c1", objects, annotations: { "configsync.gke.io/status": "disabled" } });
    const disabled = await storedInventory(plane, namespace);
    expect([disabled.actuations, disabled.places.size]).toEqual([[], 600]);
    await client.apply({ commit: "c1", objects, annotations: {} });
    await expectInventory(plane, namespace, "c1", objects);
  });

  test("a name of 253 characters has shards too", async () => {
    const { connection, namespace } = await newClient();
    const name = `${"a".repeat(53)}.${"b".repeat(199)}`;
    const client = new InventoryClient(connection, { namespace, name }, { shard: true });
    await client.apply({ commit: "c1", objects: settings(namespace, 0, 600), labels: { [INVENTORY_ID]: "long" } });
    expect((await storedInventory(plane, namespace, name)).places.size).toBe(600);
    expect(await client.read()).toHaveLength(600);
  });

  test("a group that is created again takes over the shards of the old one, but not their objects", async () => {
    const { client, namespace, group } = await newClient({ shard: true });
    await client.apply({ commit: "c1", objects: settings(namespace, 0, 1000, APPLIED) });
    await plane.api.delete(group);
    const objects = settings(namespace, 400, 1000);
    const { metadata } = await client.apply({ commit: "c1", objects });
    const { shards } = await expectInventory(plane, namespace, "c1", objects);
    for (const shard of shards) expect(shard.metadata.ownerReferences).toMatchObject([{ uid: metadata.uid }]);
  });

  test("a shard that someone has deleted is named by read, and one that was rewritten is not believed", async () => {
    const { client, namespace } = await newClient({ shard: true });
    const objects = settings(namespace, 0, 600);
    await client.apply({ commit: "c1", objects });
    const [first, second] = (await storedInventory(plane, namespace)).shards;
    const claim = ({ status }) => status.resourceStatuses.forEach((entry) => (entry.actuation = "Succeeded"));
    await plane.api.update(first!, claim, { subresource: "status" });
    expect(actuationsOf(await client.read())).toEqual(actuationsOf(objects));
    await client.apply({ commit: "c1", objects: [] });
    await expectInventory(plane, namespace, "c1", objects);

    await plane.api.delete(second!);
    await expect(client.read()).rejects.toThrow(`has lost its shard ${second!.metadata.name}`);
    await client.apply({ commit: "c1", objects });
    await expectInventory(plane, namespace, "c1", objects);
  });

  test.each([
    ["label", (stored) => [stored.shards[0], { labels: { [SHARD_LABEL]: null } }]],
    ["annotation", (stored) => [stored.root, { annotations: { [MANIFEST]: null } }]],
  ])("loses no object when someone has removed its %s", async (_, damage) => {
    const { client, namespace } = await newClient({ shard: true });
    await client.apply({ commit: "c1", objects: settings(namespace, 0, 600) });
    const [group, metadata] = damage(await storedInventory(plane, namespace));
    await plane.api.patch(group, { metadata });
    await client.apply({ commit: "c1", objects: settings(namespace, 600, 601) });
    await expectInventory(plane, namespace, "c1", settings(namespace, 0, 601));
  });

  test("two clients that add objects at the same time lose none", async () => {
    const { client, namespace } = await newClient({ shard: true });
    const other = await newClient({ namespace, shard: true });
    await client.apply({ commit: "c1", objects: settings(namespace, 0, 700, APPLIED) });
    await Promise.all([
      client.apply({ commit: "c1", objects: settings(namespace, 700, 730, APPLIED) }),
      other.client.apply({ commit: "c1", objects: settings(namespace, 730, 760, APPLIED) }),
    ]);
    await expectInventory(plane, namespace, "c1", settings(namespace, 0, 760, APPLIED));
  });

  test("names the cause of each refusal", async () => {
    const { client, connection, namespace, group, writes } = await newClient({ shard: true });
    const create = (options) => () => new InventoryClient(connection, { namespace, name: "a" }, options);
    expect(create({ shard: "yes" })).toThrow('shard must be true or false; got "yes"');
    expect(create(true)).toThrow("the options must be an object");
    const objects = settings(namespace, 0, 600);
    await expect(client.apply({ commit: "c1", objects, annotations: { [MANIFEST]: "" } })).rejects.toThrow(
      "is the client's own",
    );
    await expect(client.apply({ commit: "c1", objects: settings(namespace, 0, 500_001) })).rejects.toThrow(
      "it would have 500001 objects, and the limit is 500000",
    );
    expect(await writes()).toEqual([]);

    const theirs = await plane.api.create(resourceGroup(namespace, "repo-sync-shard-1", [group]));
    await expect(client.apply({ commit: "c1", objects })).rejects.toThrow("repo-sync-shard-1 is none of its shards");
    expect(await plane.api.get(theirs)).toEqual(theirs);

    await plane.api.patch(group, { metadata: { annotations: { [MANIFEST]: '{"version":2}' } } });
    await expect(client.apply({ commit: "c1", objects })).rejects.toThrow("was written by a later version");
  });
});
