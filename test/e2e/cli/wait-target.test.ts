// Which sync `wait` takes when it is given only part of the name.
import { beforeAll, expect, test } from "vitest";
import { resourceGroup, ROOT_NAMESPACE, sha, type User } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { tenant } from "./fleet.ts";
import { proxyTo, READ_SYNCS, start } from "./scene.ts";

const plane = useControlPlane();

const wait = (flags: string[], context: { user?: User; namespace?: string; server?: string } = {}) =>
  start(["wait", "--commit", sha(1), "--kubeconfig", plane.kubeconfig(context), ...flags]);
const taken = async (...args: Parameters<typeof wait>) => {
  const { stdout, stderr } = await wait(...args).waitForExit();
  return /^\w+: \w+ ([^\s,]+)/.exec(stdout)?.[1] ?? stderr;
};

async function tenantUser(namespace: string, rules: any[] = READ_SYNCS) {
  const user = plane.users.withNoRights();
  await plane.grant(user, rules, namespace);
  return user;
}

beforeAll(async () => {
  for (const name of ["root-sync", "platform"]) await tenant(plane, "Failed", { namespace: ROOT_NAMESPACE, name });
});

test("a namespace alone means its root-sync, or else its only sync", async () => {
  const { namespace, key } = await tenant(plane, "Succeeded", { name: "shop" });
  await plane.api.create(resourceGroup(namespace, "package", []));
  expect(await taken(["-n", namespace])).toBe(key);
  await tenant(plane, "Succeeded", { namespace, name: "pay" });
  expect(await taken(["-n", namespace])).toBe(
    `error: namespace ${namespace} has 2 syncs (pay, shop); name one, or pass --all\n`,
  );
  await tenant(plane, "Succeeded", { namespace, name: "root-sync" });
  expect(await taken(["-n", namespace])).toBe(`${namespace}/root-sync`);
  expect(await taken(["-n", ROOT_NAMESPACE])).toBe(`${ROOT_NAMESPACE}/root-sync`);
});

test("a name that is given is never swapped for the only sync", async () => {
  const { namespace } = await tenant(plane, "Succeeded");
  await wait(["root-sync", "-n", namespace]).waitForOutput(/there is no sync named root-sync/);
});

test("an empty namespace is watched until it has a sync", async () => {
  const namespace = await plane.namespace();
  const waiting = wait(["-n", namespace]);
  await waiting.waitForOutput(new RegExp(`there is no sync in namespace ${namespace}`));
  const { key } = await tenant(plane, undefined, { namespace, name: "shop" });
  expect(await waiting.waitForExit()).toMatchObject({ code: 0, stdout: expect.stringContaining(key) });
});

test("a role that allows only the name root-sync still waits for it", async () => {
  const namespace = await plane.namespace();
  const rules = READ_SYNCS.map((rule) => ({ ...rule, resourceNames: ["root-sync"] }));
  const waiting = wait(["-n", namespace], { user: await tenantUser(namespace, rules) });
  await waiting.waitForOutput(/there is no sync named root-sync/);
});

test("a name alone is a RootSync's, or else is in the context's namespace", async () => {
  const { namespace, key } = await tenant(plane, "Succeeded");
  await tenant(plane, "Succeeded", { namespace, name: "platform" });
  const user = await tenantUser(namespace);
  expect(await taken(["repo-sync"], { namespace })).toBe(key);
  expect(await taken(["repo-sync"], { namespace, user })).toBe(key);
  expect(await taken(["platform"], { namespace })).toBe(`${ROOT_NAMESPACE}/platform`);
  expect(await taken(["platform"], { namespace, user })).toBe(`${namespace}/platform`);
  expect(await taken(["repo-sync", "-n", ROOT_NAMESPACE], { namespace, user })).toMatch(/^error: forbidden/);
  expect(await taken(["repo-sync"], { user })).toMatch(/^error: forbidden .* --namespace/);
});

test("a name that is nowhere yet is awaited where it is likely to appear", async () => {
  const namespace = await plane.namespace();
  await wait(["repo-sync"], { namespace }).waitForOutput(new RegExp(`Waiting: RepoSync ${namespace}/repo-sync`));
  await wait(["second"], { namespace }).waitForOutput(new RegExp(`Waiting: RootSync ${ROOT_NAMESPACE}/second`));
});

test("with neither, it is root-sync for whoever may read it, and a tenant's only sync otherwise", async () => {
  const { namespace, key } = await tenant(plane, "Succeeded");
  expect(await taken([], { namespace })).toBe(`${ROOT_NAMESPACE}/root-sync`);
  expect(await taken([], { namespace, user: await tenantUser(namespace) })).toBe(key);

  const proxy = await proxyTo(plane);
  proxy.on({ verb: "list", resource: "rootsyncs" }, (first) => first.refuse(403, "Forbidden"), 1);
  expect(await taken([], { namespace, server: proxy.server })).toBe(`${ROOT_NAMESPACE}/root-sync`);
});
