import { expect, test } from "vitest";
import { entryOf, INVENTORY_ID, MANAGED_BY, merge } from "../../support/index.ts";
import { commitOf, DONE, forEachFlavour, handshakeOf, member, useClients } from "./flavours.ts";

const names = (list) => (list ?? []).map(({ name }) => name);
const steps = (writes) => writes.map(({ verb, subresource }) => subresource ?? verb);
const FINISHED = [{ type: "Reconciling", status: "False", reason: "FinishReconciling" }];

forEachFlavour((plane, extended) => {
  const newClient = useClients(plane);
  const asController = (group, change) =>
    plane.api.update(group, ({ status }) => change(status), { manager: "controller", subresource: "status" });

  test("writes the spec and then the status, with the handshake that the CRD allows", async () => {
    const { client, group, namespace, writes } = await newClient();
    expect(client.latest).toBeUndefined();
    const objects = [
      member(namespace, "up", DONE),
      member(namespace, "gone", { ...DONE, strategy: "Delete" }),
      member(namespace, "slow", { ...DONE, reconcile: "Timeout" }),
      member(namespace, "told", { ...DONE, reconcile: "Pending", status: "InProgress" }),
      { kind: "Namespace", name: "bare" },
    ];
    const written = await client.apply({ commit: "c1", objects, labels: { team: "shop" }, annotations: { a: "b" } });

    expect(written).toEqual(await plane.api.get(group));
    expect(client.latest).toBe(written);
    expect(steps(await writes())).toEqual(["create", "status"]);
    expect(written.metadata.labels).toEqual({ ...MANAGED_BY, [INVENTORY_ID]: `${namespace}_repo-sync`, team: "shop" });
    expect(written.metadata.annotations).toEqual({ a: "b", "configsync.gke.io/source-commit": "c1" });
    const { resourceStatuses, ...generations } = written.status!;
    expect(generations).toEqual(
      extended ? { observedGeneration: 0, observedGenerations: { reconciler: 1 } } : { observedGeneration: 1 },
    );
    expect(resourceStatuses!.map(({ status }) => status)).toEqual([
      "Current",
      "NotFound",
      "Unknown",
      "InProgress",
      "Unknown",
    ]);
    expect(entryOf(written, "bare")).toMatchObject({
      group: "",
      namespace: "",
      strategy: "Apply",
      actuation: "Pending",
    });
  });

  test("apply adds, applyWithPrune replaces, and another order is no change", async () => {
    const { client, namespace } = await newClient();
    const [a, b, c] = ["a", "b", "c"].map((name) => member(namespace, name, DONE));
    await client.apply({ commit: "c1", objects: [a, b] });
    const added = await client.apply({ commit: "c1", objects: [c] });
    expect(added.status!.resourceStatuses).toEqual([a, b, c].map((object) => ({ ...object, status: "Current" })));
    expect(await client.applyWithPrune({ commit: "c1", objects: [c, b, a] })).toEqual(added);

    const pruned = await client.applyWithPrune({ commit: "c1", objects: [b] });
    expect([names(pruned.spec!.resources), names(pruned.status!.resourceStatuses)]).toEqual([["b"], ["b"]]);
    const empty = await client.applyWithPrune({ commit: "c2", objects: [] });
    expect([names(empty.spec!.resources), names(empty.status!.resourceStatuses)]).toEqual([[], []]);
    expect(handshakeOf(empty, extended)).toBe(4);
  });

  test.for([
    ["the same members", ["a"]],
    ["a new member", ["a", "c"]],
  ] as const)("no version of a new commit with %s holds the old actuations", async ([, named]) => {
    const { client, group, namespace } = await newClient();
    await client.apply({ commit: "c1", objects: ["a", "b"].map((name) => member(namespace, name, DONE)) });
    const history = await plane.api.watch(group);
    await client.apply({
      commit: "c2",
      objects: named.map((name) => member(namespace, name, { actuation: "Failed" })),
    });
    await history.catchUp();

    const states = history.versions.map((v) => [commitOf(v), entryOf(v, "a").actuation, entryOf(v, "b").actuation]);
    expect(states.map((state) => state.join(" "))).toEqual([
      "c1 Succeeded Succeeded",
      "c1 Pending Pending",
      "c2 Pending Pending",
      "c2 Failed Pending",
    ]);
    expect(entryOf(history.latest, "b")).toMatchObject({ reconcile: "Pending", status: "Unknown" });
  });

  test("a call that died after the spec is finished by the next, which vouches for nothing else", async () => {
    const { client, group, namespace } = await newClient();
    await client.apply({ commit: "c1", objects: [member(namespace, "a")] });
    const user = plane.users.withNoRights();
    await plane.grant(user, [{ apiGroups: ["kpt.dev"], resources: ["resourcegroups"], verbs: ["get", "patch"] }]);
    const dying = await newClient({ namespace, user });
    const call = dying.client.apply({ commit: "c2", objects: [member(namespace, "b", DONE)] });
    await expect(call).rejects.toThrow(/resourcegroups\/status/);
    expect(dying.client.latest).toEqual(await plane.api.get(group));
    expect([dying.client.latest!.metadata.generation, handshakeOf(dying.client.latest!, extended)]).toEqual([2, 1]);

    const finished = await client.apply({ commit: "c2", objects: [member(namespace, "a", DONE)] });
    expect([entryOf(finished, "a").actuation, entryOf(finished, "b").actuation]).toEqual(["Succeeded", "Pending"]);
    expect(handshakeOf(finished, extended)).toBe(2);
  });

  test("keeps the fields of other writers, and repeats nothing over them", async () => {
    const { client, group, namespace, writes } = await newClient();
    const objects = [member(namespace, "a", DONE), member(namespace, "b", { ...DONE, reconcile: "Pending" })];
    await client.apply({ commit: "c1", objects });
    const subgroups = [{ namespace, name: "child" }];
    await plane.api.patch(group, { metadata: { labels: { theirs: "1" } }, spec: { subgroups } });
    await client.apply({ commit: "c1", objects });
    const theirs = {
      conditions: FINISHED,
      subgroupStatuses: [{ ...subgroups[0], status: "Current" }],
      ...(extended && { observedGeneration: 2, observedGenerations: { resourceGroupController: 2 } }),
    };
    const ofEntry = { sourceHash: "abcdef0", conditions: [{ type: "Ownership", status: "True" }] };
    await asController(group, (status) => {
      Object.assign(status, merge(status, theirs));
      Object.assign(status.resourceStatuses[0], ofEntry, { status: "NotFound", reconcile: "Failed" });
      Object.assign(status.resourceStatuses[1], { status: "Current", reconcile: "Succeeded" });
    });

    const since = await plane.audit.mark();
    await client.apply({ commit: "c1", objects });
    expect(await writes(since)).toEqual([]);
    const restarted = await newClient({ namespace });
    await restarted.client.apply({ commit: "c1", objects: objects.slice(1) });
    expect(await restarted.writes()).toEqual([]);

    const late = await client.apply({ commit: "c1", objects: [{ ...objects[1], reconcile: "Timeout" }] });
    expect([entryOf(late, "a").status, entryOf(late, "b").reconcile]).toEqual(["NotFound", "Timeout"]);
    const next = await client.applyWithPrune({ commit: "c2", objects: [objects[0], member(namespace, "c")] });
    expect(next).toMatchObject({ metadata: { labels: { theirs: "1" } }, spec: { subgroups }, status: theirs });
    expect(entryOf(next, "a")).toEqual({ ...objects[0], ...ofEntry, status: "Current" });
  });

  test("labels replace those of earlier calls, stay when none are given, and keep kpt's inventory id", async () => {
    const { client, group, namespace } = await newClient();
    await plane.api.create(merge(group, { metadata: { labels: { [INVENTORY_ID]: "from-kpt" } } }));
    const call = { commit: "c1", objects: [member(namespace, "a")] };
    await client.apply({ ...call, labels: { old: "1", shared: "1" }, annotations: { old: "1" } });
    await plane.api.apply(merge(group, { metadata: { labels: { shared: "1" } } }), { manager: "other" });
    expect((await client.apply(call)).metadata).toMatchObject({ labels: { old: "1" }, annotations: { old: "1" } });

    const { metadata } = await client.apply({ ...call, labels: { new: "2" }, annotations: {} });
    expect(metadata.labels).toEqual({ ...MANAGED_BY, [INVENTORY_ID]: "from-kpt", shared: "1", new: "2" });
    expect(metadata.annotations).toEqual({ "configsync.gke.io/source-commit": "c1" });
  });

  test("with status disabled no entry is written, and none of the old commit stays", async () => {
    const { client, namespace, writes } = await newClient();
    const objects = [member(namespace, "a", DONE)];
    await client.apply({ commit: "c1", objects });
    await client.apply({ commit: "c2", objects, annotations: { "configsync.gke.io/status": "disabled" } });
    expect(client.latest!.status!.resourceStatuses).toBeUndefined();
    await client.apply({ commit: "c3", objects: [member(namespace, "b", DONE)] });
    expect(names(client.latest!.spec!.resources)).toEqual(["a", "b"]);
    expect(client.latest!.status!.resourceStatuses).toBeUndefined();
    const since = await plane.audit.mark();
    await client.apply({ commit: "c3", objects });
    expect(await writes(since)).toEqual([]);
  });

  test("works for a caller who may not read CRDs, and asks only once", async () => {
    const user = plane.users.withNoRights();
    const { client, namespace, writes } = await newClient({ user });
    const resources = ["resourcegroups", "resourcegroups/status"];
    await plane.grant(user, [{ apiGroups: ["kpt.dev"], resources, verbs: ["get", "create", "patch"] }], namespace);
    await client.apply({ commit: "c1", objects: [member(namespace, "a", DONE)] });
    const call = { commit: "c2", objects: [member(namespace, "b", DONE)] };
    const { status } = await client.apply(call);
    expect([status!.observedGeneration, status!.observedGenerations]).toEqual(
      extended ? [0, { reconciler: 2 }] : [2, undefined],
    );
    const since = await plane.audit.mark();
    await client.apply(call);
    expect(await writes(since)).toEqual([]);
    expect(await plane.audit.requests({ user: user.name, code: 403 })).toHaveLength(1);
  });

  test("concurrent calls of one client take effect in order, on their arguments as they were", async () => {
    const { client, namespace, writes } = await newClient();
    const objects = [member(namespace, "", DONE)];
    const calls = ["a", "b", "not/valid", "c"].map((name) => {
      objects[0].name = name;
      return client.apply({ commit: name, objects });
    });
    const results = await Promise.allSettled(calls);
    expect(results.map((result) => (result.status === "fulfilled" ? commitOf(result.value) : "refused"))).toEqual([
      "a",
      "b",
      "refused",
      "c",
    ]);
    const entries = client.latest!.status!.resourceStatuses!;
    expect(entries.map(({ name, actuation }) => `${name} ${actuation}`)).toEqual([
      "a Pending",
      "b Pending",
      "c Succeeded",
    ]);
    expect((await writes()).filter(({ code }) => code === 409)).toEqual([]);
  });

  test("several clients that race lose no member", async () => {
    const { group, namespace } = await newClient();
    const racers = await Promise.all([0, 1, 2].map(() => newClient({ namespace })));
    await Promise.all(
      racers.map(async ({ client }, racer) => {
        for (let n = 0; n < 4; n++)
          await client.apply({ commit: "c1", objects: [member(namespace, `m${racer}${n}`, DONE)] });
      }),
    );
    const stored = await plane.api.get(group);
    expect(stored.status.resourceStatuses.map(({ actuation }) => actuation)).toEqual(Array(12).fill("Succeeded"));
    expect(handshakeOf(stored, extended)).toBe(12);
  });

  test("a deleted group is made again, and a deleted status written again", async () => {
    const { client, group, namespace } = await newClient();
    const call = { commit: "c1", objects: [member(namespace, "a", DONE)] };
    const { status } = await client.apply(call);
    await plane.api.delete(group);
    expect((await client.apply(call)).status).toEqual(status);
    await plane.api.setStatus(group, {});
    expect((await client.apply(call)).status).toEqual(status);
  });
});
