import { describe, expect, test } from "vitest";
import { groupExtension } from "../../../src/cli/admin/extension.ts";
import {
  ApiProxy,
  conditionOf,
  configMap,
  configSyncCrds,
  deployment,
  entryOf,
  installCrd,
  poll,
} from "../../support/index.ts";
import { Reconciler, resourceGroup, runCli, setHealth, sha, startStabilizer, sync } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { DONE, extendCrds, forEachSource, GROUP_CRD, member, restoreCrds, useClients } from "../library/flavours.ts";

forEachSource((plane, source) => {
  const newClient = useClients(plane);

  test("a dry run and a second run write nothing, and stored objects stay whole", async ({ onTestFinished }) => {
    onTestFinished(() => restoreCrds(plane, source));
    const namespace = await plane.namespace();
    const reconciler = await Reconciler.create(plane.api, { namespace });
    await reconciler.commit(sha(1), [configMap(namespace, "settings")]);
    const ours = { type: "Stabilizing", status: "False", reason: "Succeeded", commit: sha(1) };
    await reconciler.updateSyncStatus(({ conditions }) => conditions.push(ours));
    const stored = () => Promise.all([reconciler.sync, reconciler.group].map((object) => plane.api.get(object)));
    const before = await stored();
    const user = plane.users.withAllRights();
    const extend = (...flags) => runCli(["crds", "extend", "--kubeconfig", plane.kubeconfig({ user }), ...flags]);

    const onSyncs = "observedGeneration on conditions, conditions keyed by type, Stabilizing columns";
    const report = (verb: string) =>
      `resourcegroups.kpt.dev: ${verb} status.observedGenerations\n` +
      `rootsyncs.configsync.gke.io: ${verb} ${onSyncs}\nreposyncs.configsync.gke.io: ${verb} ${onSyncs}\n`;
    expect(await extend("--dry-run")).toMatchObject({ code: 0, stdout: report("would add") });
    expect(await plane.audit.writes({ user: user.name })).toEqual([]);
    expect(await extend()).toMatchObject({ code: 0, stdout: report("added") });
    expect((await extend()).stdout.match(/already extended/g)).toHaveLength(3);
    expect(await plane.audit.writes({ user: user.name })).toHaveLength(3);
    await extendCrds(plane);
    expect(await stored()).toEqual(before);

    const { spec } = await plane.api.get(configSyncCrds(source)[1]!);
    for (const { name } of spec.versions) {
      const path = `/apis/configsync.gke.io/${name}/namespaces/${namespace}/reposyncs`;
      const table = await plane.api.request("GET", path, undefined, {
        accept: "application/json;as=Table;g=meta.k8s.io;v=v1",
      });
      expect(table.columnDefinitions.slice(-4).map(({ name }) => name)).toEqual([
        "SyncErrorCount",
        "Stabilizing",
        "StabilizingReason",
        "StabilizingCommit",
      ]);
      expect(table.rows[0].cells.slice(-3)).toEqual(["False", "Succeeded", sha(1)]);
    }
    await reconciler.commit(sha(2), []);
    expect((await stored())[0]!.status.conditions).toMatchObject([{ type: "Syncing", commit: sha(2) }, ours]);
  });

  test("a client follows the change both ways, whether or not it may read CRDs", async () => {
    const user = plane.users.withNoRights();
    await plane.grant(user, [{ apiGroups: ["kpt.dev"], resources: ["*"], verbs: ["get", "create", "patch"] }]);
    const clients = [await newClient(), await newClient({ user })];
    const add = (name: string) =>
      Promise.all(
        clients.map(async ({ client, namespace }) => {
          const { status } = await client.apply({ commit: name, objects: [member(namespace, name, DONE)] });
          return `${status!.observedGeneration} ${status!.observedGenerations?.reconciler}`;
        }),
      );
    expect(await add("a")).toEqual(["1 undefined", "1 undefined"]);
    await extendCrds(plane);
    expect(await add("b")).toEqual(["1 2", "1 2"]);
    await restoreCrds(plane, source);
    expect(await add("c")).toEqual(["3 undefined", "3 undefined"]);
  });

  test("a client falls back when the stock CRD returns in the middle of a call", async ({ onTestFinished }) => {
    await extendCrds(plane);
    const proxy = await ApiProxy.start(plane);
    onTestFinished(() => proxy.stop());
    const { client, namespace } = await newClient({ server: proxy.server });
    const release = proxy.hold(({ url }) => url.includes("/status"));
    const call = client.apply({ commit: "c1", objects: [member(namespace, "a", DONE)] });
    await proxy.until(() => proxy.held.length > 0);
    await restoreCrds(plane, source);
    release();
    expect((await call).status).toMatchObject({ observedGeneration: 1, resourceStatuses: [DONE] });
  });

  test("a controller serves a group whose lock-step was closed just after the change", async ({ onTestFinished }) => {
    const { client, group, namespace } = await newClient();
    const stabilizer = await startStabilizer(["--kubeconfig", plane.kubeconfig(), "--namespace", namespace]);
    onTestFinished(() => stabilizer.stop("SIGKILL").then(() => restoreCrds(plane, source)));
    const add = async (name: string) => {
      await client.apply({ commit: "c1", objects: [member(namespace, name, DONE)] });
      await plane.api.waitFor(group, (now) => entryOf(now, name).status === "NotFound");
    };
    await add("before");
    // Each round is a chance to write while the controller's watch still prunes by the schema that it began with.
    for (let round = 0; round < 3; round++) {
      await plane.api.patch(GROUP_CRD, groupExtension(await plane.api.get(GROUP_CRD))!.patch);
      await add(`extended-${round}`);
      await restoreCrds(plane, source);
      await add(`stock-${round}`);
    }
  });

  test.for(["promptly", "late"])(
    "a controller that learns of it %s never loses Syncing",
    async (when, { onTestFinished }) => {
      const namespace = await plane.namespace();
      const user = plane.users.withAllRights();
      const proxy = await ApiProxy.start(plane);
      const kubeconfig = plane.kubeconfig({ user, server: proxy.server });
      const stabilizer = await startStabilizer(["--kubeconfig", kubeconfig, "--namespace", namespace]);
      onTestFinished(() => stabilizer.stop("SIGKILL").then(() => proxy.stop()));
      const reconciler = await Reconciler.create(plane.api, { namespace });
      const condition = await reconciler.record();
      const web = deployment(namespace, "web");
      let commits = 0;
      /** Gives the types of the conditions in the patch that ended the commit. */
      const rollOut = async () => {
        const commit = sha(++commits);
        await reconciler.commit(commit, [deployment(namespace, "web", { image: `app:${commits}` })], { ready: false });
        await condition.until("InProgress", { commit });
        await setHealth(plane.api, web, "ready");
        await condition.until("Succeeded", { commit });
        await plane.api.waitFor(reconciler.group, ({ status }) => status.resourceStatuses[0].status === "Current");
        const patches = await plane.audit.writes({
          user: user.name,
          resource: "reposyncs",
          name: "repo-sync",
          code: 200,
        });
        return patches
          .at(-1)!
          .body.status.conditions.map(({ type }) => type)
          .sort();
      };
      const lagging = async (change: () => Promise<void>) => {
        const release = proxy.hold(({ isWatch, url }) => isWatch && url.includes("customresourcedefinitions"));
        await change();
        await rollOut();
        release();
      };
      let probes = 0;
      /** New objects get the extended fields once the controller knows of them. */
      const hasLearnt = async () => {
        const name = `probe-${probes++}`;
        const objects = [sync("RepoSync", namespace, name), resourceGroup(namespace, name)];
        for (const object of objects) await plane.api.create(object);
        const [probe, group] = await Promise.all(
          objects.map((object) => plane.api.waitFor(object, ({ status }) => status?.conditions)),
        );
        return conditionOf(probe)?.observedGeneration && group!.status.observedGenerations;
      };

      expect(await rollOut()).toEqual(["Stabilizing", "Syncing"]);
      for (let round = 0; round < 2; round++) {
        await (when === "late" ? lagging(() => extendCrds(plane)) : extendCrds(plane));
        await poll("the controller to learn of the extension", hasLearnt);
        const sent = await rollOut();
        // A whole-list patch that met the keyed list has a share in Syncing, and to stop sending it would remove it.
        if (when === "promptly") expect(sent).toEqual(["Stabilizing"]);
        // Read directly: for some seconds a watch that was open before the change still prunes by the old schema.
        expect(conditionOf(await plane.api.get(reconciler.sync))!.observedGeneration).toBe(1);
        const { observedGenerations } = (await plane.api.get(reconciler.group)).status;
        expect(observedGenerations).toEqual({ resourceGroupController: 1 });
        await (when === "late" ? lagging(() => restoreCrds(plane, source)) : restoreCrds(plane, source));
        expect(await rollOut()).toEqual(["Stabilizing", "Syncing"]);
      }
      const begun = condition.history.versions.filter(({ status }) => status.source);
      expect(begun.filter((sync) => !conditionOf(sync, "Syncing")?.commit)).toEqual([]);
    },
  );
});

describe("without all of Config Sync's CRDs", () => {
  const plane = useControlPlane({ crds: "none" });
  const run = (...args: string[]) => runCli([...args, "--kubeconfig", plane.kubeconfig()]);

  test("each command says what is missing, and extend takes what there is", async () => {
    const advice = expect.stringMatching(/^error: .* install Config Sync, or check --context\n$/);
    expect(await run("crds", "extend")).toMatchObject({ code: 1, stderr: advice });
    expect(await run("rbac")).toMatchObject({ code: 1, stdout: "", stderr: advice });
    expect(await run("clean")).toMatchObject({ code: 0, stdout: "nothing to clean\n" });

    await installCrd(plane.api, configSyncCrds()[2]!);
    const { code, stdout, stderr } = await run("crds", "extend");
    expect([code, stdout]).toEqual([0, "resourcegroups.kpt.dev: added status.observedGenerations\n"]);
    expect(stderr.match(/^warning: the CRD r\w+syncs.* is not installed$/gm)).toHaveLength(2);
  });
});
