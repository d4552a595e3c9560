// Beside Config Sync's real programs. The test stands in for reconciler-manager and the workload controllers.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { conditionOf, configMap, deployment, entryOf, ROOT_NAMESPACE, runCli } from "../../support/index.ts";
import { setHealth, sha, sharedPath, TOKEN } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { Scenario, STOCK_GROUP_MANAGER } from "./scenario.ts";
import { absorbMetrics, PEER_BIN, Repository, startGroupController, startReconciler } from "./stock.ts";

if (!PEER_BIN) console.warn("Skipped: set PEER_BIN to a folder with Config Sync's reconciler and resource-group.");

const SETUPS = [
  { name: "both", stockGroups: true, flags: [], extend: false },
  { name: "reconciler-only", stockGroups: false, flags: ["--group-status=always"], extend: false },
  { name: "extended-crds", stockGroups: true, flags: [], extend: true },
];

for (const setup of SETUPS) describe.skipIf(!PEER_BIN)(`beside stock Config Sync: ${setup.name}`, () => beside(setup));

function beside({ name, stockGroups, flags, extend }: (typeof SETUPS)[number]) {
  const plane = useControlPlane({ crds: sharedPath("upstream-crds") ? "upstream" : "own" });
  let release;
  beforeAll(async () => void (release = await absorbMetrics()));
  afterAll(() => release?.());

  test("the condition is right, and nobody fights", { timeout: 600_000 }, async (context) => {
    if (extend) expect(await runCli(["crds", "extend", "--kubeconfig", plane.kubeconfig()])).toMatchObject({ code: 0 });
    // With the period spelled out, the reconciler's first update leaves the generation alone.
    const sync = { spec: { git: { period: "15s" } } };
    const scenario = await Scenario.start(plane, context, { namespace: ROOT_NAMESPACE, name, sync, flags });
    const { condition, reconciler: model } = scenario;
    const shop = await plane.namespace("shop");
    const [web, settings, old] = [deployment(shop, "web"), configMap(shop, "settings"), configMap(shop, "old")];
    const repository = new Repository();
    repository.push(sha(1), [web, settings, old]);
    const [reconciler, groupController] = [plane.users.withAllRights(), plane.users.withAllRights()];
    const programs = [startReconciler(plane, reconciler, name, repository)];
    if (stockGroups) programs.push(startGroupController(plane, groupController));
    context.onTestFinished(async () => void (await Promise.all(programs.map((program) => program.stop("SIGKILL")))));

    async function rollOut(commit, health) {
      await plane.api.waitFor(web, ({ metadata }) => metadata.annotations[TOKEN] === commit);
      await condition.until("InProgress", { commit });
      await setHealth(plane.api, web, health);
    }

    await rollOut(sha(1), "ready");
    await condition.until("Succeeded", { commit: sha(1) });

    repository.push(sha(2), [deployment(shop, "web", { image: "app:2" }), settings, old]);
    await rollOut(sha(2), "progressing");
    await condition.history.until(({ status }) => status.lastSyncedCommit === sha(2));
    expect(condition.latest.reason).toBe("InProgress");
    await setHealth(plane.api, web, "failed");
    await condition.until("Failed", { commit: sha(2) });

    repository.push(sha(3), [web, settings]);
    await rollOut(sha(3), "ready");
    await condition.until("Succeeded", { commit: sha(3) });
    expect(await plane.api.find(old)).toBeUndefined();

    repository.push(sha(4), [web, settings, configMap(shop, "bad", { data: { "not a key!": "" } })]);
    await rollOut(sha(4), "ready");
    await condition.until("Blocked", { commit: sha(4), message: /bad/ });
    for (const status of ["True", "False", "True", "False"]) {
      await condition.history.until((sync) => conditionOf(sync, "Syncing").status === status);
    }

    repository.push(sha(5), [web, settings, { apiVersion: "v1", kind: "ConfigMap" }]);
    await condition.until("Blocked", { commit: sha(5) });

    repository.push(sha(6), [web, settings]);
    await rollOut(sha(6), "ready");
    await condition.until("Succeeded", { commit: sha(6) });

    const endings = [];
    for (const n of [1, 2, 3, 4, 5, 6]) {
      const reasons = await condition.reasons(sha(n));
      endings.push((reasons[0] === "Pending" ? reasons.slice(1) : reasons).join(" "));
    }
    const [good, failed, rejected] = ["Succeeded", "Failed", "Blocked"].map((ending) => `InProgress ${ending}`);
    expect(endings).toEqual([good, failed, good, rejected, "Blocked", good]);

    const group = await plane.api.watch(model.group);
    await group.until((now) => entryOf(now, "web").status === "Current");
    if (stockGroups) {
      // The stock controller leaves no trace in managedFields until it has something to change, so let it be first once.
      await scenario.restart(async () => {
        await setHealth(plane.api, web, "progressing");
        const { metadata } = await group.until((now) => entryOf(now, "web").status === "InProgress");
        expect(metadata.managedFields.map(({ manager }) => manager)).toContain(STOCK_GROUP_MANAGER);
      });
      await condition.until("InProgress");
    }
    await scenario.stabilizer.idle();
    const since = await plane.audit.mark();
    await setHealth(plane.api, web, "failed");
    await condition.until("Failed");
    await group.until((now) => entryOf(now, "web").status === "Failed");
    await setHealth(plane.api, web, "ready");
    await condition.until("Succeeded");
    await group.until((now) => entryOf(now, "web").status === "Current");
    expect(await scenario.writes({ since, resource: "rootsyncs" })).toHaveLength(2);
    expect(await scenario.writes({ since, resource: "resourcegroups" })).toHaveLength(stockGroups ? 0 : 2);
    expect(await plane.audit.writes({ since, user: reconciler.name, subresource: "status" })).toEqual([]);
    for (const program of programs) program.assertRunning();

    const tally = {};
    const roles = { [reconciler.name]: "reconciler", [groupController.name]: "resource-group" };
    for (const { user, resource, code } of await plane.audit.writes({ name, subresource: "status" })) {
      const key = `${roles[user] ?? "stabilizer"} ${resource} ${code}`;
      tally[key] = (tally[key] ?? 0) + 1;
    }
    await context.annotate(`Writes: ${JSON.stringify(tally)}`);
  });
}
