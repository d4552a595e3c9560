// What must not get out: another namespace's objects to a tenant, and credentials or data to the log.
import { expect, test } from "vitest";
import { configMap, deployment, entryOf, FULL_RIGHTS_GROUP, namespace, Reconciler } from "../../support/index.ts";
import { resourceGroup, ROOT_NAMESPACE, secret, setHealth, sha, spawnCli } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { eventsOf, running, scrape, SERVING } from "./observing.ts";

const plane = useControlPlane();

/** A sync whose inventory lists a Secret and a Namespace of someone else's. */
async function reaching(home: string, name: string) {
  const other = await plane.namespace();
  const reconciler = await Reconciler.create(plane.api, { namespace: home, name });
  await reconciler.commit(sha(1), [configMap(home, name), secret(other, "key"), namespace(other)]);
  return { other, reconciler, condition: await reconciler.record() };
}

test("a tenant learns nothing of other namespaces, even where the controller watches them for someone else", async () => {
  const [home, trusted] = [await plane.namespace(), await plane.namespace()];
  const [tenant, partner, root] = [
    await reaching(home, "tenant"),
    await reaching(trusted, "partner"),
    await reaching(ROOT_NAMESPACE, "root"),
  ];
  const probes = [secret(root.other, "key"), secret(root.other, "absent")];
  const subgroups = [{ namespace: ROOT_NAMESPACE, name: "root" }];
  const prying = await plane.api.create(resourceGroup(home, "prying", probes, { spec: { subgroups } }));
  const user = plane.users.withAllRights();
  await running(["--kubeconfig", plane.kubeconfig({ user }), "--trust-namespace", trusted]);

  await partner.condition.until("Succeeded");
  await root.condition.until("Succeeded");
  await tenant.condition.until("Unobservable", { message: /outside the group's namespace.*--trust-namespace/ });
  expect(await plane.audit.requests({ user: user.name, namespace: tenant.other })).toEqual([]);

  const group = await plane.api.waitFor(prying, (group) => entryOf(group, "key"));
  expect(entryOf(group, "key")).toMatchObject({ status: "Unknown" });
  expect(entryOf(group, "absent")).toEqual({ ...entryOf(group, "key"), name: "absent" });
  expect(group.status.subgroupStatuses).toMatchObject([{ name: "root", status: "Unknown" }]);
});

test("`--trust-namespace '*'` trusts every tenant", async () => {
  const home = await plane.namespace();
  const { condition } = await reaching(home, "tenant");
  await running(["--kubeconfig", plane.kubeconfig(), "--namespace", home, "--trust-namespace", "*"]);
  expect((await condition.until("Succeeded")).message).toMatch(/^3\/3 ready/);
});

test("logs, metrics and Events hold no credential and no object's data", async () => {
  const home = await plane.namespace();
  const user = plane.users.withAllRights();
  const { cert, key } = plane.authority.issue(user.name, [FULL_RIGHTS_GROUP]);
  const credentials = { token: user.token, "client-certificate-data": btoa(cert), "client-key-data": btoa(key) };
  const server = plane.server.replace("//", "//someone:PRIVATE@");
  const kubeconfig = plane.kubeconfig({ credentials, server, namespace: home });
  const stabilizer = await running(["--kubeconfig", kubeconfig, "--namespace", home, "--leader-elect", SERVING]);

  const reconciler = await Reconciler.create(plane.api, { namespace: home });
  const condition = await reconciler.record();
  const metadata = { annotations: { "kubectl.kubernetes.io/last-applied-configuration": "PRIVATE" } };
  const web = deployment(home, "web", { metadata });
  web.spec.template.spec.containers[0].env = [{ name: "PASSWORD", value: "PRIVATE" }];
  const data = [
    secret(home, "key", { metadata, data: { key: btoa("PRIVATE") } }),
    configMap(home, "settings", { data: { key: "PRIVATE" } }),
  ];
  await reconciler.commit(sha(1), [web, ...data]);
  await condition.until("Succeeded");
  await setHealth(plane.api, web, "failed");
  await condition.until("Failed");
  const events = await eventsOf(
    plane,
    home,
    (await condition.reasons()).filter((r, n, all) => r !== all[n - 1]).length,
  );
  const { text } = await scrape(stabilizer);
  const { stdout, stderr } = await stabilizer.stop();

  // A password in the address goes before the token, so the token is only sent, and refused, without one.
  const refusals = await Promise.all(
    [server, plane.server].map(async (server) => {
      const refused = spawnCli(["run", "--log-level=debug", "--sync-name=root-sync"], {
        env: { KUBECONFIG: plane.kubeconfig({ server, credentials: { token: "PRIVATE" } }) },
      });
      await refused.waitForLog("watch blind").finally(() => refused.stop());
      return refused.stderr;
    }),
  );
  expect(refusals[1]).toContain("rejected the credentials");

  const everything = [stderr, ...refusals, text, JSON.stringify(events)].join("\n");
  const secrets = ["PRIVATE", btoa("PRIVATE"), user.token, btoa(key).slice(40, 80), key.split("\n")[1]];
  expect(secrets.filter((value) => everything.includes(value))).toEqual([]);
  expect([stdout, stabilizer.logs.length]).toEqual(["", stderr.trimEnd().split("\n").length]);
  expect(new Set(stabilizer.logs.map(({ level }) => level))).toEqual(new Set([20, 30]));
});

test.for([
  ["info", [30]],
  ["warn", []],
] as const)("--log-level=%s leaves the lower levels out", async ([level, levels]) => {
  const home = await plane.namespace();
  const condition = await (await Reconciler.create(plane.api, { namespace: home })).record();
  const stabilizer = spawnCli(["run", "--kubeconfig", plane.kubeconfig(), "--namespace", home, "--log-level", level]);
  await condition.until("Pending").finally(() => stabilizer.stop());
  expect([...new Set(stabilizer.logs.map((line) => line.level))]).toEqual(levels);
});
