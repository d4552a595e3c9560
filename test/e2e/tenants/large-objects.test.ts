// Objects that no group lists must not decide how much memory the controller needs.
import { buffer } from "node:stream/consumers";
import { beforeAll, describe, expect, test } from "vitest";
import { peakMiB } from "../../../bench/usage.ts";
import { deployment, setHealth, sha, type KubeObject, type Stabilizer } from "../../support/index.ts";
import { ApiProxy } from "../../support/proxy.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { sharedController, type Tenant } from "./shared-controller.ts";

const plane = useControlPlane();
const LIMIT_MIB = 150;
const NAMESPACES = 50;
const large: KubeObject[] = [];

async function succeed({ namespace, reconciler, condition }: Tenant, commit: number, others: KubeObject[] = []) {
  await reconciler.commit(sha(commit), [deployment(namespace, "web"), ...others]);
  await condition.until("Succeeded", { commit: sha(commit) });
}

function expectSmall(stabilizer: Stabilizer) {
  console.log(`peak: ${peakMiB(stabilizer).toFixed(0)} MiB`);
  expect(peakMiB(stabilizer)).toBeLessThan(LIMIT_MIB);
}

/** A listed Deployment in each namespace that has large ones. */
const listedEverywhere = () =>
  large.slice(0, NAMESPACES).map(({ metadata }) => deployment(metadata.namespace!, "listed"));
const TRUSTING = ["--trust-namespace", "*"];

describe.runIf(process.platform === "linux")("250 unlisted Deployments of 1 MB", () => {
  beforeAll(async () => {
    const container = { env: [{ name: "PADDING", value: "x".repeat(1_000_000) }] };
    const namespaces = await Promise.all(Array.from({ length: NAMESPACES }, () => plane.namespace("large")));
    for (let n = 0; n < 250; n++) {
      large.push(deployment(namespaces[n % NAMESPACES]!, `large-${n}`, { container }));
      await plane.api.create(large[n]!);
    }
  });

  test("in one list, in direct reads, and in a burst of changes", async (context) => {
    const controller = sharedController(plane, context);
    const tenant = await controller.addTenant();
    const stabilizer = await controller.start({ flags: TRUSTING });
    await succeed(tenant, 1, listedEverywhere());
    await succeed(tenant, 2, listedEverywhere());

    stabilizer.process.kill("SIGSTOP");
    for (const object of large.slice(0, 150)) await plane.api.patch(object, { metadata: { labels: { new: "yes" } } });
    await setHealth(plane.api, deployment(tenant.namespace, "web"), "failed");
    stabilizer.process.kill("SIGCONT");
    await tenant.condition.until("Failed");
    expectSmall(stabilizer);
  });

  test("in a compressed list", async (context) => {
    const proxy = await ApiProxy.start(plane);
    context.onTestFinished(() => proxy.stop());
    const encodings: unknown[] = [];
    // The controller asks for no compression on loopback.
    proxy.on({ verb: "list", resource: "deployments" }, async (list) => {
      const reply = await plane.api.open("GET", list.url, undefined, { "accept-encoding": "gzip" });
      const encoding = reply.headers["content-encoding"];
      encodings.push(encoding);
      list.answer(reply.statusCode!, (await buffer(reply)) as any, encoding ? { "content-encoding": encoding } : {});
    });
    const controller = sharedController(plane, context);
    const tenant = await controller.addTenant();
    const stabilizer = await controller.start({ server: proxy.server, flags: TRUSTING });
    await succeed(tenant, 1, listedEverywhere());
    expect(encodings).toContain("gzip");
    expectSmall(stabilizer);
  });

  test("in 50 lists at once, where no list of all namespaces is allowed", async (context) => {
    const proxy = await ApiProxy.start(plane);
    context.onTestFinished(() => proxy.stop());
    proxy.on(
      ({ url }) => url.startsWith("/apis/apps/v1/deployments"),
      (wide) => wide.refuse(403, "Forbidden"),
    );
    const controller = sharedController(plane, context);
    const tenant = await controller.addTenant();
    const stabilizer = await controller.start({ server: proxy.server, flags: TRUSTING });
    await succeed(tenant, 1, listedEverywhere());
    expect(proxy.openWatches("deployments")).toHaveLength(NAMESPACES + 1);

    stabilizer.process.kill("SIGSTOP");
    for (const object of large.slice(0, 150)) await plane.api.patch(object, { metadata: { labels: { new: "too" } } });
    await setHealth(plane.api, deployment(tenant.namespace, "web"), "failed");
    stabilizer.process.kill("SIGCONT");
    await tenant.condition.until("Failed");
    expectSmall(stabilizer);
  });
});
