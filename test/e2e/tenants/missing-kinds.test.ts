// However many kinds a group lists that are missing or failing, they cost the server a bounded number of requests.
import { describe, test, type TestContext } from "vitest";
import { crd, deployment, installCrd, resource, sha, type KubeObject } from "../../support/index.ts";
import type { Exchange } from "../../support/exchange.ts";
import { ApiProxy } from "../../support/proxy.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { aggregatedApi } from "../faults/support/backend.ts";
import { sharedController } from "./shared-controller.ts";

const plane = useControlPlane();
const isDiscovery = ({ verb, resource }: Exchange) => verb === "get" && resource === "";
const many = (length: number, namespace: string, type: (n: number) => [string, string]) =>
  Array.from({ length }, (_, n) => resource(...type(n), namespace, "x"));

async function stage(context: TestContext) {
  const proxy = await ApiProxy.start(plane);
  context.onTestFinished(() => proxy.stop());
  const controller = sharedController(plane, context);
  const [owner, neighbour] = [await controller.addTenant(), await controller.addTenant()];
  return {
    ...{ proxy, owner, neighbour },
    start: () => controller.start({ server: proxy.server }),

    /** The rate of the matching requests from `since` on, once there have been this many. */
    async rateOf(match: (seen: Exchange) => unknown, since: number, count = 20) {
      await proxy.until(() => proxy.seen(match, since).length >= count);
      const rate = proxy.seen(match, since).length / ((Date.now() - since) / 1000);
      console.log(`${context.task.name}: ${rate.toFixed(2)} requests a second`);
      return rate;
    },

    /** The neighbour lists an object before its CRD exists, in a new API group or in this one. */
    async findsNewCrd(group = `${neighbour.namespace}.example`) {
      const widget = resource(`${group}/v1`, "Widget", neighbour.namespace, "w");
      await neighbour.list(1, [widget]);
      await neighbour.condition.until("Failed", { message: /not found/ });
      await installCrd(plane.api, crd(group, "Widget"));
      const installedAt = Date.now();
      const found = await proxy.watchOf("widgets");
      console.log(`${context.task.name}: a new CRD was watched after ${found.at - installedAt} ms`);
      // Rounds of discovery, and not seconds, since the machine may be busy.
      context.expect(proxy.seen(({ url, at }) => url === "/apis" && at < found.at, installedAt).length).toBeLessThan(6);
      await neighbour.commit(2, widget);
      await neighbour.condition.until("Succeeded", { commit: sha(2) });
    },
  };
}

describe.concurrent("a group that lists", () => {
  test.for(["API groups that do not exist", "unknown kinds in every real API group"])(
    "2,000 %s",
    async (what, context) => {
      const scene = await stage(context);
      const { namespace } = scene.owner;
      const own = `${namespace}.example`;
      await installCrd(plane.api, crd(own, "Gadget"));
      const { groups } = await plane.api.request("GET", "/apis");
      const real = ["v1", ...groups.map((group: any) => group.preferredVersion.groupVersion)].filter(
        (each) => !each.includes("aggregated"),
      );
      const absent = what.startsWith("API");
      await scene.owner.list(
        1,
        many(2000, namespace, (n) => [absent ? `g${n}.example/v1` : real[n % real.length], `K${n}`]),
      );
      const began = Date.now();
      const stabilizer = await scene.start();
      await scene.owner.condition.until("Failed", { message: /^0\/2000 ready, 2000 failed/ });
      context.expect(await scene.rateOf(isDiscovery, began, 30)).toBeLessThanOrEqual(2);
      await scene.findsNewCrd(absent ? undefined : own);
      context.expect(stabilizer.logs.filter(({ level }) => level > 20).length).toBeLessThan(30);
    },
  );

  test("2,000 kinds of an aggregated API that is down", async (context) => {
    const scene = await stage(context);
    const { object, die } = await aggregatedApi(plane, context, scene.owner.namespace);
    die();
    await scene.owner.list(
      1,
      many(2000, scene.owner.namespace, (n) => [object.apiVersion, `K${n}`]),
    );
    const began = Date.now();
    const stabilizer = await scene.start();
    await scene.owner.condition.until("Unobservable", { message: /2000 unknown.*HTTP 503/ });
    context.expect(await scene.rateOf(isDiscovery, began)).toBeLessThanOrEqual(2);
    await scene.findsNewCrd();
    context.expect(await scene.owner.condition.reasons()).not.toContain("Failed");
    context.expect(stabilizer.logs.filter(({ level }) => level > 20).length).toBeLessThan(200);
  });

  test("a kind whose API group never answers", async (context) => {
    const scene = await stage(context);
    await scene.owner.list(1, [resource("batch/v1", "Unknown", scene.owner.namespace, "x")]);
    scene.proxy.hold(({ url }) => url === "/apis/batch/v1");
    await scene.start();
    await scene.findsNewCrd();
    await scene.owner.condition.until("Unobservable");
    context.expect(await scene.owner.condition.reasons()).not.toContain("Failed");
  });

  test("every kind there is, and all are forbidden", async (context) => {
    const scene = await stage(context);
    const { proxy, owner, neighbour } = scene;
    const objects: KubeObject[] = [];
    for (const apiVersion of ["v1", "apps/v1", "batch/v1", "networking.k8s.io/v1", "rbac.authorization.k8s.io/v1"]) {
      const { resources } = await plane.api.request("GET", `/${apiVersion === "v1" ? "api" : "apis"}/${apiVersion}`);
      const watchable = resources.filter((each: any) => each.namespaced && each.verbs.includes("watch"));
      for (const { kind } of watchable) objects.push(resource(apiVersion, kind, owner.namespace, "x"));
    }
    const within = (namespace: string) => (seen: Exchange) =>
      seen.verb === "list" &&
      seen.url.includes(`/${namespace}/`) &&
      seen.resource !== "resourcegroups" &&
      seen.resource !== "reposyncs";
    const forbid = (namespace: string) => proxy.on(within(namespace), (list) => list.refuse(403, "Forbidden"));
    const [allowOwner, allowNeighbour] = [forbid(owner.namespace), forbid(neighbour.namespace)];
    await owner.list(1, objects);
    await neighbour.reconciler.commit(sha(1), [deployment(neighbour.namespace, "web")]);
    await scene.start();

    // Each kind's first three attempts follow its own back-off.
    await proxy.until(() => proxy.seen(within(owner.namespace)).length >= 3 * objects.length + 3);
    context.expect(await scene.rateOf(within(owner.namespace), Date.now(), 10)).toBeLessThan(1.5);
    allowNeighbour();
    const allowedAt = Date.now();
    await neighbour.condition.until("Succeeded");
    const [retry] = proxy.seen(within(neighbour.namespace), allowedAt);
    const ahead = proxy.seen(within(owner.namespace), allowedAt).filter(({ at }) => at < retry!.at);
    context.expect(ahead.length).toBeLessThan(objects.length / 2 + 2);

    allowOwner();
    await owner.condition.until("Failed", { message: /^\d+\/\d+ ready, \d+ failed\./ });
  });
});

describe.concurrent("the index of API groups", () => {
  test.for([
    { what: "lags, and lacks most of them", keep: (name: string) => name === "kpt.dev" },
    { what: "is of the form before aggregated discovery", keep: undefined },
  ])("$what, and no object is taken for missing", async ({ keep }, context) => {
    const { proxy, owner, start } = await stage(context);
    const accept = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";
    const index = await plane.api.request("GET", "/apis", undefined, keep ? { accept } : {});
    if (keep) index.items = index.items.filter(({ metadata }: any) => keep(metadata.name));
    proxy.on(
      ({ url }) => url === "/apis",
      (seen) => seen.answer(200, JSON.stringify(index)),
    );
    await owner.reconciler.commit(sha(1), [
      deployment(owner.namespace, "web"),
      resource("rbac.authorization.k8s.io/v1", "Role", owner.namespace, "role"),
      resource("coordination.k8s.io/v1", "Lease", owner.namespace, "lease"),
      resource("networking.k8s.io/v1", "NetworkPolicy", owner.namespace, "policy", { spec: { podSelector: {} } }),
    ]);
    await start();
    await owner.condition.until("Succeeded");
    context.expect(await owner.condition.reasons()).not.toContain("Failed");
  });
});
