// Beside Config Sync's real programs. The test stands in for reconciler-manager and the workload controllers.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { conditionOf, configMap, deployment, entryOf, ROOT_NAMESPACE, runCli } from "../../support/index.ts";
import { setHealth, sha, TOKEN } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { Scenario } from "./scenario.ts";
import { absorbMetrics, PEER_BIN, Repository, startGroupController, startReconciler } from "./stock.ts";

if (!PEER_BIN) console.warn("Skipped: set PEER_BIN to a folder with Config Sync's reconciler and resource-group.");

// With the period spelled out, the reconciler's first update leaves the generation alone.
const GIT = { git: { period: "15s" } };

const SETUPS = [
  { name: "both", stockGroups: true, flags: [], extend: false },
  { name: "reconciler-only", stockGroups: false, flags: ["--group-status=always"], extend: false },
  { name: "extended-crds", stockGroups: true, flags: [], extend: true },
];

for (const setup of SETUPS) describe.skipIf(!PEER_BIN)(`beside stock Config Sync: ${setup.name}`, () => beside(setup));

function usePeerPlane() {
  const plane = useControlPlane({ crds: { folder: PEER_BIN! } });
  let release;
  beforeAll(async () => void (release = await absorbMetrics()));
  afterAll(() => release?.());
  return plane;
}

/** Starts the controller and the stock programs on an empty repository. */
async function startAll(plane, context, { name, stockGroups, flags }, reconcilerFlags = {}, spec: object = GIT) {
  const scenario = await Scenario.start(plane, context, { namespace: ROOT_NAMESPACE, name, sync: { spec }, flags });
  const repository = new Repository();
  const [reconciler, groupController] = [plane.users.withAllRights(), plane.users.withAllRights()];
  const programs = [startReconciler(plane, reconciler, name, repository, reconcilerFlags)];
  if (stockGroups) programs.push(startGroupController(plane, groupController));
  context.onTestFinished(async () => void (await Promise.all(programs.map((program) => program.stop("SIGKILL")))));

  /** The writes of the sync and its group, counted by writer, resource and status code. */
  async function tally() {
    const counts: Record<string, number> = {};
    const roles = { [reconciler.name]: "reconciler", [groupController.name]: "resource-group" };
    for (const { user, verb, resource, code } of await plane.audit.writes({ name })) {
      // With each poll, the reconciler patches an annotation, which takes no lock.
      if (user === reconciler.name && verb === "patch") continue;
      const key = `${roles[user] ?? "stabilizer"} ${resource} ${code}`;
      counts[key] = (counts[key] ?? 0) + 1;
    }
    await context.annotate(`Writes: ${JSON.stringify(counts)}`);
    return counts;
  }
  return { scenario, repository, reconciler, programs, tally };
}

function beside(setup: (typeof SETUPS)[number]) {
  const { stockGroups, extend } = setup;
  const plane = usePeerPlane();

  test("the condition is right, and nobody fights", { timeout: 600_000 }, async (context) => {
    if (extend) expect(await runCli(["crds", "extend", "--kubeconfig", plane.kubeconfig()])).toMatchObject({ code: 0 });
    const { scenario, repository, reconciler, programs, tally } = await startAll(plane, context, setup);
    const { condition, reconciler: model } = scenario;
    const shop = await plane.namespace("shop");
    const [web, settings, old] = [deployment(shop, "web"), configMap(shop, "settings"), configMap(shop, "old")];
    repository.push(sha(1), [web, settings, old]);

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
        await group.until(({ metadata }) =>
          metadata.managedFields.some(({ manager }) => /resource-group/.test(manager)),
        );
      });
      await condition.until("InProgress");
    }
    await scenario.stabilizer.idle();
    const since = await plane.audit.mark();
    await setHealth(plane.api, web, "failed");
    await condition.until("Failed");
    // An older stock controller still calls it Current, and shows the failure only in the entry's conditions.
    const isStalled = (now) => entryOf(now, "web").conditions?.some(({ type }) => type === "Stalled");
    await group.until(isStalled);
    await setHealth(plane.api, web, "ready");
    await condition.until("Succeeded");
    await group.until((now) => entryOf(now, "web").status === "Current" && !isStalled(now));
    expect(await scenario.writes({ since, resource: "rootsyncs" })).toHaveLength(2);
    expect(await scenario.writes({ since, resource: "resourcegroups" })).toHaveLength(stockGroups ? 0 : 2);
    expect(await plane.audit.writes({ since, user: reconciler.name, subresource: "status" })).toEqual([]);
    for (const program of programs) program.assertRunning();
    await tally();
  });
}

describe.skipIf(!PEER_BIN)("beside stock Config Sync: an OCI index", () => {
  const plane = usePeerPlane();

  test("wait follows its digest to the manifest that was pulled", { timeout: 300_000 }, async (context) => {
    const [index, manifest] = ["a", "b"].map((digit) => digit.repeat(64));
    const image = `registry.example/fleet@sha256:${index}`;
    const spec = { sourceType: "oci", ...GIT, oci: { auth: "none", image, period: "15s" } };
    const setup = { name: "image", stockGroups: false, flags: [] };
    const { repository } = await startAll(plane, context, setup, { "source-type": "oci", "source-repo": image }, spec);
    repository.push(manifest!, [configMap(await plane.namespace("shop"), "settings")]);
    const result = await runCli(["wait", "image", "--commit", `sha256:${index}`, "--kubeconfig", plane.kubeconfig()]);
    expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining("at bbbbbbb") });
  });
});

describe.skipIf(!PEER_BIN)("beside stock Config Sync: a busy repository", () => {
  const plane = usePeerPlane();
  const COMMITS = 80;

  // The controller writes the group too, so that both objects can conflict.
  test("under 1 in 100 of the reconciler's writes conflict with ours", { timeout: 1_200_000 }, async (context) => {
    const setup = { name: "busy", stockGroups: false, flags: [] };
    const { scenario, repository, tally } = await startAll(plane, context, setup);
    const { condition } = scenario;
    const shop = await plane.namespace("shop");
    const synced = (commit) =>
      condition.history.until(
        (sync) => sync.status.lastSyncedCommit === commit && conditionOf(sync, "Syncing").status === "False",
      );

    const [wanted, endings] = [[] as string[], [] as string[]];
    for (let n = 0; n < COMMITS; n++) {
      const commit = sha(n);
      const health = n % 4 === 2 && n >= COMMITS / 4 ? "failed" : "ready";
      const web = deployment(shop, "web", { image: `app:${n}` });
      // The first commits have nothing to wait for. Every other one adds an object, and the next prunes it.
      const workloads = n < COMMITS / 4 ? [] : [web];
      const extra = n % 2 === 1 ? [configMap(shop, "extra")] : [];
      repository.push(commit, [...workloads, configMap(shop, "settings", { data: { commit } }), ...extra]);
      if (workloads.length > 0) {
        await plane.api.waitFor(web, ({ metadata }) => metadata.annotations[TOKEN] === commit);
        // One rollout in four ends at once, as when only the token has changed.
        if (n % 4 !== 1) await condition.until("InProgress", { commit });
        await setHealth(plane.api, web, health);
      }
      wanted.push(health === "failed" ? "Failed" : "Succeeded");
      await synced(commit);
      await condition.until(wanted[n], { commit });
      endings.push((await condition.reasons(commit)).filter((reason) => !/Pending|InProgress/.test(reason)).join());
    }

    const theirs = Object.entries(await tally()).filter(([key]) => key.startsWith("reconciler"));
    const total = (pattern) => theirs.reduce((sum, [key, count]) => sum + (pattern.test(key) ? count : 0), 0);
    expect(endings).toEqual(wanted);
    expect(total(/rootsyncs/)).toBeGreaterThan(2 * COMMITS);
    expect(total(/rootsyncs 409/) / total(/rootsyncs/)).toBeLessThan(0.01);
    expect(total(/resourcegroups 409/) / total(/resourcegroups/)).toBeLessThan(0.01);
  });
});
