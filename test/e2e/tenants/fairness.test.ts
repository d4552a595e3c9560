// One namespace has far more work than the others, and none of its requests is answered.
import { expect, test } from "vitest";
import { ApiProxy, deployment, pod, Reconciler, setHealth, sha } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { eventsOf } from "../ship/observing.ts";
import { sharedController } from "./shared-controller.ts";

const plane = useControlPlane({ audit: false });
const times = <T>(count: number, make: (n: number) => T) => Array.from({ length: count }, (_, n) => make(n));

async function scene(context) {
  const proxy = await ApiProxy.start(plane);
  context.onTestFinished(() => proxy.stop());
  const controller = sharedController(plane, context);
  const [noisy, quiet] = [await controller.addTenant("noisy"), await controller.addTenant("quiet")];
  const fromNoisy = ({ url }) => url.includes(`/${noisy.namespace}/`);

  /** The quiet tenant gets a verdict with its cause, and an Event. */
  async function quietTenantIsServed() {
    const app = pod(quiet.namespace, "app");
    await quiet.reconciler.begin(sha(1), [app]);
    const state = { waiting: { reason: "ErrImagePull", message: "app:1: not found" } };
    await plane.api.setStatus(app, { containerStatuses: [{ name: "app", image: "app:1", state }] });
    await quiet.reconciler.finish();
    await quiet.condition.until("InProgress", { message: /app:1 not found/ });
    await eventsOf(plane, quiet.namespace, 1);
  }
  return { proxy, controller, noisy, fromNoisy, quietTenantIsServed };
}

test("300 failing Deployments share a few look-ups", async (context) => {
  const { proxy, controller, noisy, fromNoisy, quietTenantIsServed } = await scene(context);
  const annotations = { "deployment.kubernetes.io/revision": "1" };
  const failing = times(300, (n) => deployment(noisy.namespace, `web-${n}`, { metadata: { annotations } }));
  await noisy.reconciler.commit(sha(1), failing, { ready: false });
  await Promise.all(failing.map((each) => setHealth(plane.api, each, "failed")));
  const isLookup = (request) => fromNoisy(request) && request.resource === "replicasets";
  proxy.hold(isLookup);
  await controller.start({ server: proxy.server });
  await proxy.until(() => proxy.held.length > 0);

  await quietTenantIsServed();
  // Four batches at once, each of at most two requests.
  expect(proxy.seen(isLookup).filter(({ ended }) => !ended).length).toBeLessThanOrEqual(8);
});

test.for([
  ["status writes", /\/status/, 12],
  ["Events", /\/events/, 2],
] as const)("%s that hang, as behind a webhook, leave room for other namespaces", async ([, path, share], context) => {
  const { proxy, controller, noisy, fromNoisy, quietTenantIsServed } = await scene(context);
  const sync = { metadata: { labels: noisy.reconciler.sync.metadata.labels } };
  await Promise.all(
    times(40, (n) => Reconciler.create(plane.api, { namespace: noisy.namespace, name: `s${n}`, sync })),
  );
  proxy.hold((request) => fromNoisy(request) && request.verb === "write" && path.test(request.url));
  await controller.start({ server: proxy.server });
  await proxy.until(() => proxy.held.length >= share);

  await quietTenantIsServed();
  expect(proxy.held.filter(({ ended }) => !ended).length).toBeLessThanOrEqual(share);
});

test("an escape character in a commit stays text in the Event and the log", async (context) => {
  const controller = sharedController(plane, context);
  const { namespace, reconciler, condition } = await controller.addTenant();
  const commit = "1.0\u001b[2J\u009b2J\u202e";
  await reconciler.commit(commit, []);
  const stabilizer = await controller.start();
  await condition.until("Succeeded", { commit });

  const [event] = await eventsOf(plane, namespace, 1);
  expect(event.message).toBe("Commit 1.0\\u001b[2J\\u009b2J\\u202e: 0/0 ready");
  await stabilizer.waitForLog((line) => line.commit === commit);
  expect(stabilizer.stderr).toContain('"1.0\\u001b[2J\\u009b2J\\u202e"');
});
