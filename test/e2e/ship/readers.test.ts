// The roles of manifests/readers, bound as the docs bind them.
import { beforeAll, describe, expect, test } from "vitest";
import { configMap, deployment, poll, Reconciler, runCli, setHealth, sha, type User } from "../../support/index.ts";
import { stage, useHistoryPlane } from "../history/scene.ts";
import { EXAMPLES, useOverlays } from "./overlays.ts";

const plane = useHistoryPlane();
const { shell, kubectl } = useOverlays(plane);

const cli = (user: User, namespace: string, ...args: string[]) =>
  runCli([...args, "--timeout", "80s", "--kubeconfig", plane.kubeconfig({ user, namespace })]);

async function may({ name }: User, what: string) {
  return (await shell(`kubectl auth can-i ${what} --as ${name}`)).code === 0;
}

async function bound(role: string, namespace: string, clusterWide: boolean): Promise<User> {
  const user = await plane.serviceAccount(namespace, "reader");
  const binding = clusterWide ? `clusterrolebinding ${namespace}` : `rolebinding verdicts -n ${namespace}`;
  await kubectl(`create ${binding} --clusterrole config-sync-stabilizer:${role} --serviceaccount ${namespace}:reader`);
  await poll("the binding", () => may(user, `watch reposyncs -n ${namespace}`));
  return user;
}

beforeAll(async () => {
  await kubectl("create namespace ci");
  await kubectl("create namespace shop");
  expect(await shell(`set -e\n${EXAMPLES["Bind the roles."]}`)).toMatchObject({ code: 0, stderr: "" });
});

test("the docs' bindings give a pipeline the cluster and a tenant its namespace, with no write and no Secret", async () => {
  const [pipeline, tenant] = [
    await plane.serviceAccount("ci", "pipeline"),
    await plane.serviceAccount("shop", "deployer"),
  ];
  await poll(
    "the bindings",
    async () => (await may(pipeline, "watch rootsyncs -A")) && may(tenant, "watch pods -n shop"),
  );
  expect(await may(pipeline, "list pods -n shop")).toBe(false);
  expect(await may(tenant, "list reposyncs -n ci")).toBe(false);
  expect(await may(tenant, "list secrets -n shop")).toBe(false);
  const { items } = JSON.parse(
    await kubectl("get clusterroles -l app.kubernetes.io/name=config-sync-stabilizer -o json"),
  );
  const verbs = items.flatMap(({ rules }: any) => rules.flatMap(({ verbs }: any) => verbs));
  expect(new Set(verbs)).toEqual(new Set(["get", "list", "watch"]));
});

describe.each([
  ["a pipeline", true],
  ["a tenant", false],
])("%s", (_, clusterWide) => {
  test("reads published verdicts and history", async () => {
    const { namespace, play } = await stage(plane);
    await play("Succeeded", "Failed");
    const user = await bound("published-verdicts", namespace, clusterWide);
    const waited = await cli(user, namespace, "wait", "repo-sync", "--commit", sha(2));
    expect(waited).toMatchObject({
      code: 2,
      stdout: expect.stringMatching(new RegExp(`last good.* ${sha(1).slice(0, 7)}`, "i")),
    });
    expect(waited.stderr).not.toContain("warning");
    expect(await cli(user, namespace, "status", "-n", namespace, "-o", "table")).toMatchObject({
      stdout: expect.stringContaining("1 sync: 1 Failed"),
      stderr: "",
    });
    expect((await cli(user, namespace, "history", "repo-sync", "-n", namespace)).stdout).toMatch(/Failed[^]*Succeeded/);
  });

  test("computes a live verdict, and is told what it lacks for a Secret", async () => {
    const namespace = await plane.namespace();
    const reconciler = await Reconciler.create(plane.api, { namespace });
    const objects = [deployment(namespace, "web"), configMap(namespace, "settings")];
    const user = await bound("live-verdicts", namespace, clusterWide);
    const wait = (commit: number) => cli(user, namespace, "wait", "repo-sync", "--commit", sha(commit));

    await reconciler.commit(sha(1), objects);
    expect(await wait(1)).toMatchObject({ code: 0, stderr: expect.not.stringContaining("warning") });
    await reconciler.commit(sha(2), objects, { ready: false });
    await setHealth(plane.api, objects[0]!, "failed");
    expect(await wait(2)).toMatchObject({ code: 2, stderr: expect.not.stringContaining("warning") });

    await reconciler.commit(sha(3), [{ apiVersion: "v1", kind: "Secret", metadata: { namespace, name: "key" } }]);
    expect((await cli(user, namespace, "status", "-n", namespace)).stdout).toMatch(/Unobservable[^]*secrets/);
  });
});
