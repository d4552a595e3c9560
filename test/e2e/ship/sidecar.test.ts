// A RepoSync's sidecar, with the rights that its reconciler has.
import { describe, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { bindRole, claim, configMap, crd, deployment, entryOf, freePort } from "../../support/index.ts";
import { historyCrd, installCrd, poll, Reconciler, recordOf, resource } from "../../support/index.ts";
import { runCli, secret, setHealth, sha, spawnCli } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { RECORDS } from "../history/scene.ts";
import { eventsOf, running } from "./observing.ts";
import { read } from "./overlays.ts";

const plane = useControlPlane();
const READ = ["get", "list", "watch"];
/** What the role `edit` aggregates, since the controller that would fill it in is not running. */
const EDIT = ["system:aggregate-to-edit", "system:aggregate-to-view"];

async function grantStockRights(user, namespace) {
  const syncs = ["reposyncs", "reposyncs/status"];
  const rules = [
    { apiGroups: ["configsync.gke.io"], resources: syncs, verbs: [...READ, "update", "patch"] },
    { apiGroups: ["kpt.dev"], resources: ["resourcegroups", "resourcegroups/status"], verbs: ["*"] },
  ];
  await plane.grant(user, [
    { apiGroups: ["apiextensions.k8s.io"], resources: ["customresourcedefinitions"], verbs: READ },
  ]);
  await plane.grant(user, rules, namespace);
}

async function grantRoles(user, roles, namespace) {
  for (const role of roles) await bindRole(plane.api, { kind: "User", name: user.name }, role, namespace);
}

/** A tenant's sync, and the flags of its sidecar. With no roles, its reconciler has no rights at all yet. */
async function tenant(roles?: string[]) {
  const namespace = await plane.namespace();
  const user = plane.users.withNoRights();
  if (roles) await grantStockRights(user, namespace).then(() => grantRoles(user, roles, namespace));
  const reconciler = await Reconciler.create(plane.api, { namespace });
  const kubeconfig = plane.kubeconfig({ user });
  const flags = ["--kubeconfig", kubeconfig, "--sync-name=repo-sync", `--sync-namespace=${namespace}`];
  return {
    namespace,
    user,
    reconciler,
    flags,
    condition: await reconciler.record(),
    web: deployment(namespace, "web"),
  };
}

describe.concurrent("a sidecar", () => {
  test("with `edit` and the role for history is refused nothing, and stays on its sync", async ({ onTestFinished }) => {
    await installCrd(plane.api, historyCrd());
    for (const role of parseAllDocuments(read("manifests/history/roles.yaml"))) await plane.api.apply(role.toJS());
    const roles = [...EDIT, "config-sync-stabilizer:history-writer"];
    const { namespace, user, reconciler, flags, condition, web } = await tenant(roles);
    await installCrd(plane.api, crd("example.com", "Widget", { properties: { spec: { type: "object" } } }));
    await plane.grant(user, [{ apiGroups: ["example.com"], resources: ["widgets"], verbs: ["*"] }], namespace);
    const neighbour = await Reconciler.create(plane.api, { namespace, name: "neighbour" });
    await neighbour.commit(sha(0), [configMap(namespace, "theirs")]);
    const sidecar = await running(flags, onTestFinished);

    const objects = [web, secret(namespace, "key"), resource("example.com/v1", "Widget", namespace, "widget")];
    await reconciler.commit(sha(1), objects);
    await condition.until("Succeeded");
    await plane.api.waitFor(reconciler.group, (group) => entryOf(group, "web")?.status === "Current");
    await eventsOf(plane, namespace, 2);

    // A standalone controller would look at the claim's StorageClass, and at both objects outside.
    const data = claim(namespace, "data", { spec: { storageClassName: "lazy" } });
    const outside = [configMap("default", "far"), resource("scheduling.k8s.io/v1", "PriorityClass", undefined, "high")];
    await reconciler.commit(sha(2), [...objects, data, ...outside], { ready: false });
    await plane.api.waitFor(reconciler.group, (group) => {
      return ["far", "high"].every((name) => /outside/.test(entryOf(group, name)?.conditions?.[0]?.message));
    });
    await poll("the lookups of causes", async () => {
      const lists = await plane.audit.requests({ user: user.name, verb: "list" });
      return ["replicasets", "events"].every((name) => lists.some((request) => request.resource === name));
    });

    await sidecar.stop();
    expect(await plane.api.get(recordOf(reconciler.sync))).toMatchObject({ lastGood: sha(1) });
    const requests = await plane.audit.requests({ user: user.name });
    expect(requests.filter(({ code }) => code === 403)).toEqual([]);
    const beyond = requests.filter((request) => request.resource && request.namespace !== namespace);
    expect(new Set(beyond.map((request) => request.resource))).toEqual(new Set(["customresourcedefinitions"]));
    expect(requests.filter(({ name }) => name === "neighbour")).toEqual([]);
    expect(sidecar.logs.filter(({ level }) => level >= 40)).toEqual([]);
  });

  test("does without Events after one refusal", async ({ onTestFinished }) => {
    const { user, reconciler, flags, condition, web } = await tenant(["system:aggregate-to-view"]);
    const sidecar = await running(flags, onTestFinished);
    await sidecar.waitForLog("doing without Events");
    await reconciler.commit(sha(1), [web]);
    await condition.until("Succeeded");
    await setHealth(plane.api, web, "failed");
    await condition.until("Failed");
    await sidecar.stop();
    const refused = await plane.audit.requests({ user: user.name, code: 403 });
    expect(refused.filter(({ resource }) => resource !== RECORDS)).toMatchObject([{ resource: "events" }]);
  });

  test("outwaits missing rights, for its sync and then for its objects", async ({ onTestFinished }) => {
    const { namespace, user, reconciler, flags, condition, web } = await tenant();
    await reconciler.commit(sha(1), [web]);
    const sidecar = spawnCli(["run", ...flags]);
    onTestFinished(async () => void (await sidecar.stop("SIGKILL")));
    await sidecar.waitForLog(({ error }) => /forbidden/.test(error));
    await grantStockRights(user, namespace);
    await condition.until("Unobservable", { message: /forbidden/ });
    await grantRoles(user, EDIT, namespace);
    await condition.until("Succeeded");
    expect(await sidecar.stop()).toMatchObject({ code: 0 });
  });

  test.for([
    ["an unreachable server", async () => ({ server: `https://127.0.0.1:${await freePort()}` })],
    ["a token that is refused", async () => ({ credentials: { token: "expired" } })],
  ] as const)("outwaits %s, and still stops in good order", async ([, options], { onTestFinished }) => {
    const sidecar = spawnCli(["run", "--sync-name=root-sync", "--kubeconfig", plane.kubeconfig(await options())]);
    onTestFinished(async () => void (await sidecar.stop("SIGKILL")));
    await sidecar.waitForLog("watch blind");
    expect(await sidecar.stop()).toMatchObject({ code: 0 });
  });
});

describe.concurrent("a standalone controller over the same sync", () => {
  /** The sidecar may not read Deployments, so the two disagree about any inventory that has one. */
  async function both(onTestFinished) {
    const world = await tenant([]);
    const { namespace, user } = world;
    await plane.grant(user, [{ apiGroups: [""], resources: ["configmaps"], verbs: ["*"] }], namespace);
    const settings = configMap(namespace, "settings");
    const central = plane.users.withAllRights();
    const standalone = await running(
      ["--kubeconfig", plane.kubeconfig({ user: central }), "--namespace", namespace],
      onTestFinished,
    );
    await world.reconciler.commit(sha(1), [settings]);
    await world.condition.until("Succeeded", { message: /generation 1]$/ });
    const sidecar = await running(world.flags, onTestFinished);
    await world.condition.until("Succeeded", { message: /sidecar]$/ });
    await standalone.after(() => plane.api.patch(world.reconciler.sync, { metadata: { labels: { seen: "yes" } } }));
    const since = await plane.audit.mark();
    const centralWrites = () => plane.audit.writes({ user: central.name, name: "repo-sync", since });
    return { ...world, settings, sidecar, standalone, centralWrites };
  }

  test("leaves it and its group to the sidecar, although they disagree", async ({ onTestFinished }) => {
    const { reconciler, condition, web, settings, standalone, centralWrites } = await both(onTestFinished);
    await reconciler.commit(sha(2), [settings, web]);
    await condition.until("Unobservable", { commit: sha(2) });
    await plane.api.waitFor(reconciler.group, (group) => entryOf(group, "web")?.conditions);
    await standalone.after(() => setHealth(plane.api, web, "failed"));
    await reconciler.commit(sha(3), [settings]);
    await condition.until("Succeeded", { commit: sha(3), message: /sidecar]$/ });
    await standalone.stop();
    expect(await centralWrites()).toEqual([]);
  });

  test("takes over when the sidecar has been removed and cleaned up after", async ({ onTestFinished }) => {
    const { namespace, reconciler, condition, settings, sidecar } = await both(onTestFinished);
    await sidecar.stop();
    expect(await runCli(["clean", "--kubeconfig", plane.kubeconfig(), "-n", namespace])).toMatchObject({ code: 0 });
    await condition.until("Succeeded", { message: /generation 1]$/ });
    await plane.api.delete(settings);
    await plane.api.waitFor(reconciler.group, (group) => entryOf(group, "settings")?.status === "NotFound");
  });

  test("takes over once a dead sidecar's Succeeded is false", async ({ onTestFinished }) => {
    const { reconciler, condition, settings, sidecar } = await both(onTestFinished);
    await sidecar.stop("SIGKILL");
    await plane.api.delete(settings);
    expect((await condition.until("Failed")).message).not.toMatch(/sidecar]$/);
    await plane.api.waitFor(reconciler.group, (group) => entryOf(group, "settings")?.status === "NotFound");
  });
});
