// What one namespace holds can break or slow a request for all of them. The others carry on, and read none of its text.
import { describe, test, type TestContext } from "vitest";
import type { Exchange } from "../../support/exchange.ts";
import { claim, configMap, crd, deployment, installCrd, merge, poll, resource, sha } from "../../support/index.ts";
import { ApiProxy } from "../../support/proxy.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { conversionWebhook } from "../faults/support/backend.ts";
import { readiness, sharedController, type Tenant } from "./shared-controller.ts";

const plane = useControlPlane();
const SECRET = "secret-project";
const isWide = (resource: string) => (seen: Exchange) =>
  seen.resource === resource && !seen.url.includes("/namespaces/");
const failNaming = (seen: Exchange) =>
  seen.answer(500, JSON.stringify({ kind: "Status", message: `cannot decode ${SECRET}` }));

async function stage(context: TestContext, count: number) {
  const proxy = await ApiProxy.start(plane);
  context.onTestFinished(() => proxy.stop());
  const controller = sharedController(plane, context);
  const tenants = await Promise.all(Array.from({ length: count }, () => controller.addTenant()));
  const groups = await Promise.all(tenants.map(({ reconciler }) => plane.api.watch(reconciler.group)));
  return {
    ...{ proxy, tenants },
    start: (flags?: string[]) => controller.start({ server: proxy.server, flags }),

    /** Every version of a tenant's sync and group, and its Events. */
    async shownTo(tenant: Tenant): Promise<string> {
      const histories = [tenant.condition.history, groups[tenants.indexOf(tenant)]!];
      await Promise.all(histories.map((history) => history.catchUp()));
      const events = await plane.api.list("v1", "Event", tenant.namespace);
      return JSON.stringify([histories.map(({ versions }) => versions), events]);
    },
  };
}

/** Widgets that are stored in one version and read in another, by a webhook that refuses one name. */
async function convertedWidgets(context: TestContext, { namespace }: Tenant) {
  const group = `${namespace}.example`;
  const { conversion } = await conversionWebhook(plane, context, SECRET);
  const definition = crd(group, "Widget");
  const [template] = definition.spec.versions;
  definition.spec.versions = ["v1", "v2"].map((name) => ({ ...template, name, storage: name === "v1" }));
  await installCrd(plane.api, merge(definition, { spec: { conversion } }));
  return (tenant: Tenant, name = "w") => resource(`${group}/v1`, "Widget", tenant.namespace, name);
}

describe.concurrent("a conversion webhook refuses one unlisted object", () => {
  test.for([
    { when: "before the start", count: 4 },
    { when: "under a running watch", count: 10 },
    { when: "under a running watch", count: 2 },
  ])("$when, with $count tenants", async ({ when, count }, context) => {
    const { expect } = context;
    const { proxy, tenants, start, shownTo } = await stage(context, count);
    const [owner, ...others] = tenants as [Tenant, ...Tenant[]];
    const widgetOf = await convertedWidgets(context, owner);
    const refused = widgetOf(owner, SECRET);
    const all = (reason: string, commit: number, among = others) =>
      Promise.all(among.map(({ condition }) => condition.until(reason, { commit: sha(commit) })));
    await Promise.all(tenants.map((tenant) => tenant.commit(1, widgetOf(tenant))));
    if (when === "before the start") await plane.api.create(refused);
    const stabilizer = await start();
    await all("Succeeded", 1);
    if (when !== "before the start") await plane.api.create(refused);

    // For 30 s the server's watches are silent, so only direct reads can show this commit.
    await Promise.all(others.map((tenant) => tenant.commit(2, widgetOf(tenant))));
    await all("Succeeded", 2);
    // Then it refuses every watch of the kind, in any namespace, so only polling can show these changes.
    await proxy.until(() => proxy.seen({ verb: "watch", resource: "widgets" }).some(({ code }) => code === 429));
    await owner.condition.until("Unobservable", { message: new RegExp(`cannot convert \\S+${SECRET}`) });
    for (const [ready, reason] of [
      ["False", "InProgress"],
      ["True", "Succeeded"],
    ] as const) {
      await Promise.all(others.map((tenant) => plane.api.setStatus(widgetOf(tenant), readiness(ready))));
      await all(reason, 2);
    }

    await plane.api.delete(refused);
    await all("Succeeded", 1, [owner]);
    await proxy.until(
      () =>
        proxy.openWatches("widgets").length === (count > 3 ? 1 : count) &&
        (count < 4 || proxy.openWatches("widgets").every(isWide("widgets"))),
    );
    await plane.api.setStatus(widgetOf(owner), readiness("False"));
    await all("InProgress", 1, [owner]);
    const switches = stabilizer.logs.filter(({ msg }) => msg.startsWith("watching "));
    expect(switches).toHaveLength(count > 3 ? 2 : 0);
    for (const tenant of others) {
      expect(await tenant.condition.reasons()).not.toContain("Unobservable");
      expect(await shownTo(tenant)).not.toContain(SECRET);
    }
  });
});

describe.concurrent("the server's words go to the log, and to no tenant", () => {
  test.for([
    { what: "objects", resource: "configmaps", match: (seen: Exchange) => seen.resource === "configmaps" },
    { what: "groups", resource: "resourcegroups", match: isWide("resourcegroups") },
    { what: "syncs", resource: "reposyncs", match: isWide("reposyncs") },
  ])("if the cluster-wide watch of $what fails", async ({ resource, match }, context) => {
    const { proxy, tenants, start, shownTo } = await stage(context, 4);
    await Promise.all(tenants.map((each) => each.reconciler.commit(sha(1), [configMap(each.namespace, "c")])));
    const stabilizer = await start();
    await Promise.all(tenants.map(({ condition }) => condition.until("Succeeded")));
    const watch = await proxy.watchOf(resource);
    proxy.on(match, failNaming);
    watch.end();
    await tenants[0]!.condition.until("Unobservable", { message: /HTTP 500 .* to a request for all namespaces/ });
    await stabilizer.waitForLog(({ error }) => error?.includes(SECRET));
    await poll("the Event", async () => /"kind":"Event"/.test(await shownTo(tenants[0]!)));
    context.expect(await shownTo(tenants[0]!)).not.toContain(SECRET);
    // No namespace could be listed either, so there was no point in a watch for each.
    context.expect(proxy.seen({ verb: "watch", resource }).every(isWide(resource))).toBe(true);
  });

  test.for([
    { what: "a namespace's own list gets the watch cache's error", url: /configmaps/, code: 429, shown: /watch cache/ },
    { what: "discovery fails", url: /^\/api\/v1$/, code: 500, shown: /HTTP 500 .* to a request for discovery/ },
  ])("if $what", async ({ url, code, shown }, context) => {
    const { proxy, tenants, start, shownTo } = await stage(context, 1);
    const [tenant] = tenants as [Tenant];
    const message = `${code === 429 ? "storage is (re)initializing" : "failed"}: cannot convert ${SECRET}`;
    proxy.on(
      (seen) => url.test(seen.url),
      (seen) => seen.answer(code, JSON.stringify({ message })),
    );
    await tenant.reconciler.commit(sha(1), [configMap(tenant.namespace, "c")]);
    await start();
    await tenant.condition.until("Unobservable", { message: shown });
    context.expect(await shownTo(tenant)).not.toContain(SECRET);
  });
});

describe.concurrent("one namespace's direct reads hang", () => {
  test.for(["deployments", "resourcegroups"])(
    "of %s, and so does a list of all namespaces",
    async (plural, context) => {
      const { proxy, tenants, start } = await stage(context, 12);
      const [slow, ...others] = tenants as [Tenant, ...Tenant[]];
      const commit = (n: number) =>
        Promise.all(
          tenants.map(({ reconciler, namespace }) => reconciler.commit(sha(n), [deployment(namespace, "web")])),
        );
      await commit(1);
      const stabilizer = await start();
      await Promise.all(tenants.map(({ condition }) => condition.until("Succeeded")));

      // Writes are held too, since the reply to one is as good as a read.
      const release = proxy.hold(
        (seen) =>
          seen.verb !== "watch" &&
          seen.resource === plural &&
          (isWide(plural)(seen) || seen.url.includes(`/${slow.namespace}/`)),
      );
      // While it is stopped, so that all the reads are asked for together.
      stabilizer.process.kill("SIGSTOP");
      await commit(2);
      stabilizer.process.kill("SIGCONT");
      // Less than the 60 s after which a read is given up.
      await Promise.all(
        others.map(({ condition }) => condition.until("Succeeded", { commit: sha(2), timeout: 50_000 })),
      );
      context.expect(await slow.condition.reasons(sha(2))).not.toContain("Succeeded");
      release();
      await slow.condition.until("Succeeded", { commit: sha(2) });
    },
  );

  test("of the storage classes of 100 claims", async (context) => {
    const { proxy, tenants, start } = await stage(context, 2);
    const [slow, other] = tenants as [Tenant, Tenant];
    const late = { provisioner: "example.com/disk", volumeBindingMode: "WaitForFirstConsumer" };
    await plane.api.create(resource("storage.k8s.io/v1", "StorageClass", undefined, "late", late));
    const claimOf = ({ namespace }: Tenant, name: string) =>
      claim(namespace, name, { spec: { storageClassName: name } });
    await slow.reconciler.commit(
      sha(1),
      Array.from({ length: 100 }, (_, n) => claimOf(slow, `slow-${n}`)),
    );
    proxy.hold(({ name }) => name.startsWith("slow-"));
    await start();
    await proxy.until(() => proxy.held.length > 0);
    await other.reconciler.commit(sha(1), [claimOf(other, "late")]);
    await other.condition.until("Succeeded");
    context.expect(proxy.held.filter(({ ended }) => !ended).length).toBeLessThanOrEqual(8);
    context
      .expect(proxy.seen({ resource: "storageclasses" }).findIndex(({ name }) => name === "late"))
      .toBeLessThan(50);
  });
});
