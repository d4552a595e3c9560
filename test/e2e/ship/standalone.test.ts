// The standalone manifests, and the controller with their account and their flags.
import { beforeAll, expect, test } from "vitest";
import { claim, configMap, crd, deployment, entryOf, installCrd, merge, namespace, poll } from "../../support/index.ts";
import { Reconciler, resource, runCli, secret, setHealth, sha } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { addressOf, eventsOf, running, SERVING } from "./observing.ts";
import { admitPod, IMAGE, ofKind, useOverlays } from "./overlays.ts";

const HOME = "config-sync-stabilizer";
const plane = useControlPlane();
const { kubectl, render } = useOverlays(plane);

// A dry run does not create the namespace that the rest goes into.
beforeAll(() => kubectl("apply -k manifests/account"));

async function awaitRight(user: string, resourceAttributes: object, allowed = true) {
  const review = { spec: { user, resourceAttributes } };
  const ask = () => plane.api.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", review);
  await poll(`the rights of ${user}`, async () => (await ask()).status.allowed === allowed);
}

/** Starts what the Deployment's pod would, but on loopback. */
async function startAsDeployed(name = HOME) {
  const { spec } = (await plane.api.get(resource("apps/v1", "Deployment", HOME, name))).spec.template;
  const user = await plane.serviceAccount(HOME, spec.serviceAccountName);
  const [container] = spec.containers;
  const [command, ...flags] = container.args;
  expect(command).toBe("run");
  const since = await plane.audit.mark();
  const stabilizer = await running([...flags, SERVING, "--kubeconfig", plane.kubeconfig({ user, namespace: HOME })]);
  return { stabilizer, container, audited: { user: user.name, since } };
}

test.for(["install", "narrow", "east"])("the server accepts %s, and admits its pods as restricted", async (overlay) => {
  await kubectl(`apply -k ${overlay} --dry-run=server --validate=strict`);
  const objects = await render(overlay);
  const { replicas, selector, template } = ofKind(objects, "Deployment").spec;
  const [{ image, args, ports }] = (await admitPod(plane, HOME, template)).spec.containers;
  expect([replicas, image]).toEqual([2, IMAGE]);
  expect(args).toEqual(expect.arrayContaining(["--leader-elect", `--metrics-address=:${ports[0].containerPort}`]));

  const instance = overlay === "east" ? "east" : HOME;
  expect(selector.matchLabels["app.kubernetes.io/instance"]).toBe(instance);
  expect(ofKind(objects, "PodDisruptionBudget").spec.selector).toEqual(selector);
  expect(template.spec.topologySpreadConstraints[0].labelSelector).toEqual(selector);

  const lax = merge(template, { spec: { securityContext: { runAsNonRoot: false } } });
  await expect(admitPod(plane, HOME, lax)).rejects.toThrow(/violates PodSecurity "restricted/);
});

test("the account may write three statuses, histories, Events and Leases, and nothing else", async () => {
  const objects = await render("install");
  const bound = objects.filter(({ metadata }) => objects.some(({ roleRef }) => roleRef?.name === metadata.name));
  const rights = bound.flatMap(({ metadata, rules = [] }) =>
    rules.flatMap(({ resources, verbs }) =>
      resources.flatMap((name) => verbs.map((verb) => `${verb} ${name} ${metadata.namespace ?? "everywhere"}`)),
    ),
  );
  expect(rights.filter((right) => !/^(list|watch) /.test(right)).sort()).toEqual([
    "create events everywhere",
    `create leases ${HOME}`,
    "create rollouthistories everywhere",
    "get customresourcedefinitions everywhere",
    `get leases ${HOME}`,
    "get rollouthistories everywhere",
    "get storageclasses everywhere",
    "patch reposyncs/status everywhere",
    "patch resourcegroups/status everywhere",
    "patch rootsyncs/status everywhere",
    `update leases ${HOME}`,
    "update rollouthistories everywhere",
  ]);
});

test("with the account's token it does its whole job, and is refused nothing", async () => {
  await kubectl("apply -k install");
  await awaitRight(`system:serviceaccount:${HOME}:${HOME}`, { verb: "list", resource: "secrets" });
  await installCrd(plane.api, crd("example.com", "Widget"));
  const { stabilizer, container, audited } = await startAsDeployed();
  for (const { httpGet } of [container.readinessProbe, container.livenessProbe]) {
    expect(httpGet.port).toBe(container.ports[0].name);
    expect((await fetch(`http://${await addressOf(stabilizer)}${httpGet.path}`)).status).toBe(200);
  }

  const root = await Reconciler.create(plane.api);
  const condition = await root.record();
  const web = deployment("shop", "web");
  const widget = resource("example.com/v1", "Widget", "shop", "widget");
  const lazy = { provisioner: "example.com/disk", volumeBindingMode: "WaitForFirstConsumer" };
  await root.begin(sha(1), [
    namespace("shop"),
    resource("storage.k8s.io/v1", "StorageClass", undefined, "lazy", lazy),
    claim("shop", "data", { spec: { storageClassName: "lazy" } }),
    secret("shop", "key"),
    widget,
    web,
  ]);
  await plane.api.setStatus(widget, { conditions: [{ type: "Ready", status: "True" }] });
  await setHealth(plane.api, web, "ready");
  await root.finish();
  await condition.until("Succeeded");
  await plane.api.waitFor(root.group, (group) => entryOf(group, "data")?.status === "Current");

  await setHealth(plane.api, web, "failed");
  await condition.until("Failed");
  await poll(
    "the lookup of a cause",
    async () => (await plane.audit.requests({ ...audited, resource: "replicasets" })).length,
  );

  const tenant = await Reconciler.create(plane.api, { namespace: "shop" });
  await tenant.commit(sha(2), [configMap("shop", "settings")]);
  await (await tenant.record()).until("Succeeded");
  await eventsOf(plane, "shop", 1);

  expect(await stabilizer.stop()).toMatchObject({ code: 0 });
  expect(await plane.audit.requests({ ...audited, code: 403 })).toEqual([]);
  const written = (await plane.audit.writes(audited)).map((write) => `${write.resource}/${write.subresource ?? ""}`);
  expect(new Set(written)).toEqual(
    new Set([
      "rootsyncs/status",
      "reposyncs/status",
      "resourcegroups/status",
      "rollouthistories/",
      "events/",
      "leases/",
    ]),
  );
  expect(await kubectl("get rollouthistories --namespace shop")).toMatch(
    new RegExp(`^NAME +COMMIT +REASON +STARTED +LAST GOOD\nrepo-sync +${sha(2)} +Succeeded +\\w+ +${sha(2)}\n$`),
  );
  expect((await plane.api.get(resource("coordination.k8s.io/v1", "Lease", HOME, HOME))).spec.holderIdentity).toBe("");
});

test("a shard works without the right to read everything, given the roles that `rbac` prints", async () => {
  await kubectl("delete -k manifests/read-everything --ignore-not-found");
  await kubectl("apply -k east");
  const home = await plane.namespace();
  const labelled = { metadata: { labels: { shard: "east" } } };
  const reconciler = await Reconciler.create(plane.api, { namespace: home, sync: labelled });
  await reconciler.commit(sha(1), [deployment(home, "web")]);
  await kubectl("apply -f -", (await runCli(["rbac", "--kubeconfig", plane.kubeconfig()])).stdout);
  const account = `system:serviceaccount:${HOME}:${HOME}`;
  await awaitRight(account, { verb: "list", resource: "secrets" }, false);
  await awaitRight(account, { verb: "watch", group: "apps", resource: "deployments", namespace: home });

  const { stabilizer, audited } = await startAsDeployed(`${HOME}-east`);
  expect(await stabilizer.waitForLog("started")).toMatchObject({ selector: "shard=east" });
  await (await reconciler.record()).until("Succeeded");
  expect(await plane.audit.requests({ ...audited, code: 403 })).toEqual([]);
});
