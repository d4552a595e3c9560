import { expect, test } from "vitest";
import { configMap, configSyncCrds, deployment, entryOf, job, pod, Reconciler, setHealth, sha } from "./index.ts";
import { sharedPath, statefulSet } from "./index.ts";
import { useControlPlane } from "./vitest.ts";

const plane = useControlPlane();

test("the audit log holds each write of a user, with its body and outcome", async () => {
  const namespace = await plane.namespace();
  const user = plane.users.withNoRights();
  const client = plane.client(user);
  const settings = configMap(namespace, "settings");
  await expect(client.create(settings)).rejects.toMatchObject({ code: 403 });
  await plane.grant(user, [{ apiGroups: [""], resources: ["configmaps"], verbs: ["create", "patch"] }], namespace);
  const since = await plane.audit.mark();
  await client.apply(settings);
  expect(await plane.audit.writes({ user: user.name })).toMatchObject([{ code: 403 }, { code: 201, body: settings }]);
  expect(await plane.audit.writes({ user: user.name, since })).toHaveLength(1);
  client.close();
});

test("the reconciler model applies, rejects and prunes", async () => {
  const namespace = await plane.namespace();
  const reconciler = await Reconciler.create(plane.api, { namespace });
  const old = configMap(namespace, "old");
  const workloads = [deployment, statefulSet, job, pod].map((build) => build(namespace, build.name.toLowerCase()));
  await reconciler.commit(sha(1), [old, ...workloads]);
  await reconciler.commit(sha(2), [configMap(namespace, "bad", { data: { "not a key": "" } }), ...workloads]);
  expect(await plane.api.find(old)).toBeUndefined();
  expect(entryOf(await plane.api.get(reconciler.group), "bad").actuation).toBe("Failed");
  const { status } = await plane.api.get(reconciler.sync);
  expect(status).toMatchObject({ lastSyncedCommit: sha(1), sync: { commit: sha(2), errors: [{ code: "2009" }] } });
});

test("objects, watches and service-account tokens survive a restart of both servers", async () => {
  const namespace = await plane.namespace();
  const client = plane.client(await plane.serviceAccount(namespace, "robot"));
  const web = await plane.api.create(deployment(namespace, "web"));
  const history = await plane.api.watch(web);
  await plane.stopApiServer();
  await plane.restartEtcd();
  await plane.startApiServer();
  await setHealth(plane.api, web, "ready");
  await history.until(({ status }) => status.readyReplicas === 2);
  await expect(client.get(web)).rejects.toMatchObject({ code: 403 });
  client.close();
});

test("our CRDs have the upstream status schema and columns", ({ skip }) => {
  skip(!sharedPath("upstream-crds"), "../shared/upstream-crds is not there");
  const essence = (source) =>
    configSyncCrds(source).map(({ spec }) => {
      const { name, schema, additionalPrinterColumns } = spec.versions.find(({ storage }) => storage);
      const kept = [name, schema.openAPIV3Schema.properties.status, additionalPrinterColumns];
      return JSON.parse(JSON.stringify(kept, (key, value) => (key === "description" ? undefined : value)));
    });
  expect(essence("own")).toEqual(essence("upstream"));
});
