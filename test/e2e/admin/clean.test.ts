import { expect, test } from "vitest";
import { ApiProxy, conditionOf, configMap, deployment, entryOf, inventoryRef } from "../../support/index.ts";
import { Reconciler, resourceGroup, runCli, setHealth, sha, startStabilizer } from "../../support/index.ts";
import { DONE, forEachFlavour, member, useClients } from "../library/flavours.ts";

const OURS = "configsync.gke.io/stabilizing-controller";
const STOCK = "configsync.gke.io/resource-group-controller";
const STABILIZING = { type: "Stabilizing", status: "False", reason: "Succeeded" };
const FINISHED = { type: "Reconciling", status: "False", reason: "FinishReconciling" };

forEachFlavour((plane, extended) => {
  const newClient = useClients(plane);

  async function clean(flags: string[], { user = plane.users.withAllRights(), server = plane.server } = {}) {
    const exit = await runCli(["clean", "--kubeconfig", plane.kubeconfig({ user, server }), ...flags]);
    return { ...exit, writes: await plane.audit.writes({ user: user.name }) };
  }

  async function syncWithCondition(namespace: string, name?: string) {
    const reconciler = await Reconciler.create(plane.api, { namespace, name });
    await reconciler.startCommit(sha(1));
    await reconciler.updateSyncStatus(({ conditions }) => conditions.push(STABILIZING));
    return reconciler;
  }

  test("removes all that a real run left, and nothing of the reconciler's", async () => {
    const namespace = await plane.namespace();
    const stabilizer = await startStabilizer(["--kubeconfig", plane.kubeconfig(), "--namespace", namespace]);
    const web = deployment(namespace, "web");
    const reconciler = await Reconciler.create(plane.api, { namespace });
    await reconciler.commit(sha(1), [web]);
    await setHealth(plane.api, web, "failed");
    const subgroups = [{ namespace, name: "repo-sync" }];
    const kpt = await plane.api.create(resourceGroup(namespace, "package", [web], { spec: { subgroups } }));
    await (await reconciler.record()).until("Failed");
    for (const group of [reconciler.group, kpt])
      await plane.api.waitFor(group, (now) => entryOf(now, "web")?.status === "Failed");
    await stabilizer.stop();
    const { status: before } = await plane.api.get(reconciler.sync);

    const report = (verb: string) =>
      `RepoSync ${namespace}/repo-sync: ${verb} the Stabilizing condition\n` +
      ["package", "repo-sync"]
        .map((name) => `ResourceGroup ${namespace}/${name}: ${verb} conditions and verdicts\n`)
        .join("");
    expect(await clean(["-n", namespace, "--dry-run"])).toMatchObject({ stdout: report("would remove"), writes: [] });
    expect(await clean(["-n", namespace])).toMatchObject({ code: 0, stdout: report("removed") });

    expect((await plane.api.get(reconciler.sync)).status).toEqual({
      ...before,
      conditions: [conditionOf({ status: before }, "Syncing")],
    });
    const bare = { observedGeneration: 1, ...(extended && { observedGenerations: {} }) };
    const resourceStatuses = [{ ...inventoryRef(web), ...DONE, reconcile: "Failed", status: "Unknown" }];
    expect((await plane.api.get(reconciler.group)).status).toEqual({ ...bare, resourceStatuses });
    expect((await plane.api.get(kpt)).status).toEqual(bare);
    expect(await clean(["-n", namespace])).toMatchObject({ code: 0, stdout: "nothing to clean\n", writes: [] });
  });

  test("leaves the stock controller's status, also where it took over from us", async () => {
    const namespace = await plane.namespace();
    const settings = configMap(namespace, "settings");
    const status = (verdict: string) => ({
      conditions: [FINISHED],
      resourceStatuses: [{ ...inventoryRef(settings), status: verdict, sourceHash: "abcdef0" }],
    });
    const theirs = await plane.api.create(resourceGroup(namespace, "theirs", [settings]));
    const inherited = await plane.api.create(resourceGroup(namespace, "inherited", [settings]));
    await plane.api.setStatus(inherited, status("InProgress"), OURS);
    for (const group of [theirs, inherited]) await plane.api.setStatus(group, status("Current"), STOCK);
    expect(await clean(["-n", namespace])).toMatchObject({ code: 0, writes: [] });
  });

  test("leaves a status that a reconciler wrote after us, and a stranger's condition", async () => {
    const { client, group, namespace } = await newClient();
    await client.apply({ commit: "c1", objects: [member(namespace, "a")] });
    const stranger = { type: "Audited", status: "True" };
    const judged = ({ status }) => ({
      ...status,
      conditions: [FINISHED, stranger],
      resourceStatuses: [{ ...status.resourceStatuses[0], sourceHash: "abcdef0" }],
    });
    await plane.api.setStatus(group, judged, OURS);
    const { status } = await client.apply({ commit: "c1", objects: [member(namespace, "a", DONE)] });
    await clean(["-n", namespace]);
    const resourceStatuses = [member(namespace, "a", { ...DONE, status: "Current" })];
    expect((await plane.api.get(group)).status).toEqual({ ...status, conditions: [stranger], resourceStatuses });
  });

  test("a write that crosses the reconciler's does not undo it", async ({ onTestFinished }) => {
    const namespace = await plane.namespace();
    const reconciler = await syncWithCondition(namespace);
    const proxy = await ApiProxy.start(plane);
    onTestFinished(() => proxy.stop());
    const release = proxy.hold(({ method }) => method === "PATCH");
    const cleaning = clean(["-n", namespace], { server: proxy.server });
    await proxy.until(() => proxy.held.length > 0);
    await reconciler.finishSync();
    release();
    expect(await cleaning).toMatchObject({ code: 0, writes: [{ code: 409 }, { code: 200 }] });
    expect((await plane.api.get(reconciler.sync)).status.conditions).toMatchObject([
      { type: "Syncing", status: "False" },
    ]);
  });

  test("cleans what it may, says what it may not, and without --namespace reaches every sync", async () => {
    const namespace = await plane.namespace();
    const [mine, other] = [await syncWithCondition(namespace), await syncWithCondition(namespace, "other")];
    const root = await syncWithCondition("config-management-system", namespace);
    const user = plane.users.withNoRights();
    const apiGroups = ["configsync.gke.io"];
    const rules = [
      { apiGroups, resources: ["reposyncs"], verbs: ["list"] },
      { apiGroups, resources: ["reposyncs/status"], verbs: ["patch"], resourceNames: ["repo-sync"] },
    ];
    await plane.grant(user, rules, namespace);
    const left = () =>
      Promise.all([mine, other, root].map(async ({ sync }) => !!conditionOf(await plane.api.get(sync))));

    const stderr = expect.stringMatching(/^error: not everything was cleaned: .*forbidden.*\(and 2 more\).*\n$/);
    expect(await clean(["-n", namespace], { user })).toMatchObject({ code: 1, stderr });
    expect(await left()).toEqual([false, true, true]);
    expect(await clean([])).toMatchObject({ code: 0 });
    expect(await left()).toEqual([false, false, false]);
  });
});
