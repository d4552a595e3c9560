// The client and a running controller, writing the same group.
import { expect, test, type TestContext } from "vitest";
import { ApiProxy, conditionOf, configMap, deployment, entryOf, inventoryRef } from "../../support/index.ts";
import { Reconciler, resourceGroup, setHealth, sha, startStabilizer } from "../../support/index.ts";
import { commitOf, DONE, forEachFlavour, handshakeOf, member, useClients } from "./flavours.ts";

forEachFlavour((plane, extended) => {
  const newClient = useClients(plane);

  /** A sync whose inventory the client writes, and a controller that sees its namespace through a proxy. */
  async function start({ onTestFinished }: TestContext) {
    const made = await newClient();
    const { namespace } = made;
    const proxy = await ApiProxy.start(plane);
    const controller = plane.users.withAllRights();
    const kubeconfig = plane.kubeconfig({ user: controller, server: proxy.server });
    const stabilizer = await startStabilizer(["--kubeconfig", kubeconfig, "--namespace", namespace]);
    onTestFinished(() => stabilizer.stop("SIGKILL").then(() => proxy.stop()));
    const reconciler = await Reconciler.create(plane.api, { namespace });
    const condition = await reconciler.record();
    let canaries = 0;
    /** A later group that has been served shows that the controller has seen every earlier change of a group. */
    const settle = async () => {
      const canary = await plane.api.create(resourceGroup(namespace, `canary-${canaries++}`));
      await plane.api.waitFor(canary, (group) => conditionOf(group, "Reconciling"));
      await stabilizer.idle();
    };
    return { ...made, proxy, controller, stabilizer, reconciler, condition, settle };
  }

  const served = (group) =>
    group.status?.observedGeneration === group.metadata.generation &&
    conditionOf(group, "Reconciling") &&
    (!extended || group.status.observedGenerations?.resourceGroupController === group.metadata.generation);

  test("the controller writes nothing between the client's spec and its status", async (context) => {
    const { client, group, namespace, controller, settle } = await start(context);
    for (const name of ["a", "b"]) await plane.api.create(configMap(namespace, name));
    await client.apply({ commit: "c1", objects: [member(namespace, "a", DONE)] });
    await plane.api.waitFor(group, served);

    const slow = await ApiProxy.start(plane);
    context.onTestFinished(() => slow.stop());
    const release = slow.hold(({ url }) => url.includes("/status"));
    const writer = await newClient({ namespace, server: slow.server });
    const since = await plane.audit.mark();
    const call = writer.client.apply({ commit: "c1", objects: [member(namespace, "b", { actuation: "Succeeded" })] });
    await slow.until(() => slow.held.length > 0);
    // Were the lock-step closed, this would be something to write.
    await plane.api.delete(configMap(namespace, "a"));
    await settle();
    expect((await plane.api.get(group)).metadata.generation).toBe(2);
    expect(
      await plane.audit.writes({ user: controller.name, resource: "resourcegroups", name: "repo-sync", since }),
    ).toEqual([]);

    release();
    await call;
    const { status } = await plane.api.waitFor(
      group,
      (now) => served(now) && entryOf(now, "a").status === "NotFound" && entryOf(now, "b").status === "Current",
    );
    expect(status.observedGeneration).toBe(2);
    expect(status.observedGenerations).toEqual(extended ? { reconciler: 2, resourceGroupController: 2 } : undefined);
  });

  test("a kpt group is served with no handshake", async (context) => {
    const { namespace } = await start(context);
    const settings = await plane.api.create(configMap(namespace, "settings"));
    const group = await plane.api.create(resourceGroup(namespace, "package", [settings]));
    const stored = await plane.api.waitFor(
      group,
      (now) => served(now) && entryOf(now, "settings")?.status === "Current",
    );
    expect(stored.status.observedGenerations?.reconciler).toBeUndefined();
  });

  test("200 commits back to back lose no field and lower no generation", async (context) => {
    const { client, group, namespace, controller, reconciler, condition, writes } = await start(context);
    const annotations = { "configmanagement.gke.io/token": sha("anchor") };
    for (const name of ["anchor", "odd", "even"]) {
      await plane.api.create(configMap(namespace, name, name === "anchor" ? { metadata: { annotations } } : {}));
    }
    // What each commit says of its members, so that every version of the group can be checked against it.
    const objectsOf = (n: number) => [
      member(namespace, "anchor", { actuation: "Succeeded" }),
      member(namespace, (n >> 1) % 2 ? "odd" : "even", { actuation: n % 2 ? "Failed" : "Succeeded" }),
    ];
    await client.applyWithPrune({ commit: "0", objects: objectsOf(0) });
    await plane.api.waitFor(group, (now) => served(now) && entryOf(now, "anchor").sourceHash);
    const history = await plane.api.watch(group);
    for (let n = 1; n <= 200; n++) {
      await reconciler.startCommit(String(n));
      const written = await client.applyWithPrune({ commit: String(n), objects: objectsOf(n) });
      expect(written.status!.resourceStatuses).toMatchObject(objectsOf(n));
      await reconciler.finishSync();
    }
    await history.until((now) => commitOf(now) === "200" && served(now) && entryOf(now, "even").status === "Current");
    await condition.history.until((sync) => conditionOf(sync)?.commit === "200");

    const generations = ({ metadata, status }) => [
      metadata.generation,
      status.observedGeneration,
      ...(extended ? [status.observedGenerations.reconciler, status.observedGenerations.resourceGroupController] : []),
    ];
    for (const [index, version] of history.versions.entries()) {
      const before = generations(history.versions[Math.max(index - 1, 0)]);
      generations(version).forEach((value, field) => expect(value).toBeGreaterThanOrEqual(before[field]));
      expect(version.status.conditions.map(({ type }) => type)).toEqual(["Reconciling", "Stalled"]);
      expect(entryOf(version, "anchor").sourceHash).toBe(sha("anchor").slice(0, 7));
      const actuations = version.status.resourceStatuses.map(({ strategy, actuation }) => `${strategy} ${actuation}`);
      const reported = objectsOf(Number(commitOf(version))).map(({ actuation }) => `Apply ${actuation}`);
      expect([reported, ["Apply Pending", "Apply Pending"]]).toContainEqual(actuations);
    }
    expect([history.latest!.metadata.generation, handshakeOf(history.latest!, extended)]).toEqual([101, 101]);
    expect(condition.history.versions.filter((sync) => sync.status.source && !conditionOf(sync, "Syncing"))).toEqual(
      [],
    );

    const conflicts = (list) => `${list.filter(({ code }) => code === 409).length} of ${list.length}`;
    const ofController = await plane.audit.writes({ user: controller.name, resource: "resourcegroups" });
    await context.annotate(
      `409s in group writes: client ${conflicts(await writes())}, controller ${conflicts(ofController)}`,
    );
  });

  test("objects with no token give no false Succeeded while their watch lags", async (context) => {
    const { client, namespace, proxy, reconciler, condition, settle } = await start(context);
    const web = deployment(namespace, "web");
    const objects = [{ ...inventoryRef(web), ...DONE }];
    await reconciler.startCommit(sha(1));
    await plane.api.apply(web);
    await setHealth(plane.api, web, "ready");
    await client.apply({ commit: sha(1), objects });
    await reconciler.finishSync();
    await condition.until("Succeeded", { commit: sha(1) });

    // The controller's watch still shows the old, healthy Deployment when the group and the sync say that all is done.
    const release = proxy.hold(({ isWatch, url }) => isWatch && url.includes("/deployments"));
    await reconciler.startCommit(sha(2));
    await plane.api.apply(deployment(namespace, "web", { image: "app:2" }));
    await client.apply({ commit: sha(2), objects });
    await reconciler.finishSync();
    await proxy.until(() => proxy.held.length > 0);
    await condition.history.until((sync) => conditionOf(sync)?.commit === sha(2));
    await settle();
    expect(await condition.reasons(sha(2))).not.toContain("Succeeded");

    release();
    await condition.until("InProgress", { commit: sha(2) });
    expect(await condition.reasons(sha(2))).not.toContain("Succeeded");
    await setHealth(plane.api, web, "ready");
    await condition.until("Succeeded", { commit: sha(2) });
  });

  test(`the patch of a sync holds ${extended ? "our entry alone" : "every entry"}`, async (context) => {
    const { client, controller, reconciler, condition } = await start(context);
    await reconciler.startCommit(sha(1));
    await client.apply({ commit: sha(1), objects: [] });
    await reconciler.finishSync();
    await condition.until("Succeeded");
    const patches = await plane.audit.writes({ user: controller.name, resource: "reposyncs" });
    const types = ({ body }) => body.status.conditions.map(({ type }) => type).sort();
    expect(types(patches.at(-1)!)).toEqual(extended ? ["Stabilizing"] : ["Stabilizing", "Syncing"]);
    if (extended) expect(new Set(patches.flatMap(types))).toEqual(new Set(["Stabilizing"]));
    expect(conditionOf(condition.history.latest, "Syncing")).toMatchObject({ status: "False", commit: sha(1) });
    expect(condition.latest!.observedGeneration).toBe(extended ? 1 : undefined);
  });
});
