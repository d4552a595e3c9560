// Replicas and shards. Times are taken from the Lease's own records, and order from the server's audit log.
import { describe, expect, test } from "vitest";
import { ApiProxy, configMap, deployment, entryOf, Reconciler, resource, resourceGroup } from "../../support/index.ts";
import { conditionOf, runCli, setHealth, sha, type AuditEntry } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { addressOf, running, scrape, SERVING } from "./observing.ts";

const plane = useControlPlane();

async function replica(namespace: string, finished, { server = plane.server, flags = [] as string[] } = {}) {
  const user = plane.users.withAllRights();
  const kubeconfig = plane.kubeconfig({ user, server, namespace });
  const all = ["--kubeconfig", kubeconfig, "--namespace", namespace, "--leader-elect", SERVING, ...flags];
  const stabilizer = await running(all, finished);
  const { identity, lease, msg: role } = await stabilizer.waitForLog(/^(leading|standing by)$/);
  return { stabilizer, identity, role, lease: lease.split("/")[1], user: user.name };
}

/** A leader behind a proxy, a standby, and a sync that has succeeded. */
async function pair({ onTestFinished }) {
  const namespace = await plane.namespace();
  const proxy = await ApiProxy.start(plane);
  onTestFinished(() => proxy.stop());
  const leader = await replica(namespace, onTestFinished, { server: proxy.server });
  const standby = await replica(namespace, onTestFinished);
  expect([leader.role, standby.role]).toEqual(["leading", "standing by"]);
  const lease = await plane.api.watch(resource("coordination.k8s.io/v1", "Lease", namespace, leader.lease));
  const reconciler = await Reconciler.create(plane.api, { namespace });
  const condition = await reconciler.record();
  const web = deployment(namespace, "web");
  await reconciler.commit(sha(1), [web]);
  await condition.until("Succeeded");
  await plane.api.waitFor(reconciler.group, (group) => entryOf(group, "web")?.status === "Current");
  await scrape(standby.stabilizer, (metrics) => metrics.sum("sync_objects", { status: "Current" }) === 1);

  /** Waits for the standby to take the Lease. Gives the record before that, and the milliseconds since it. */
  async function takeover() {
    await lease.until(({ spec }) => spec.holderIdentity === standby.identity);
    const index = lease.versions.findIndex(({ spec }) => spec.holderIdentity === standby.identity);
    const [last, taken] = [lease.versions[index - 1].spec, lease.versions[index].spec];
    return { last, took: Date.parse(taken.acquireTime) - Date.parse(last.renewTime) };
  }

  /** Every write of the old leader had ended before the standby took the Lease, which was the standby's first. */
  async function expectOneWriter() {
    const ofStatus = ({ resource }: AuditEntry) => resource !== "leases";
    const theirs = await plane.audit.writes({ user: standby.user });
    const taking = theirs.findIndex((write) => write.resource === "leases" && write.code === 200);
    expect(theirs.findIndex(ofStatus)).toBeGreaterThan(taking);
    const earlier = (await plane.audit.writes({ user: leader.user })).filter(ofStatus);
    expect(Math.max(...earlier.map(({ end }) => end!))).toBeLessThanOrEqual(theirs[taking].start);
  }

  return { namespace, proxy, leader, standby, lease, reconciler, condition, web, takeover, expectOneWriter };
}

describe.concurrent("replicas", () => {
  test("the standby is warm and silent, and replaces a killed leader within 20 s", async (context) => {
    const { leader, standby, condition, web, takeover, expectOneWriter } = await pair(context);
    const leading = [leader, standby].map(async ({ stabilizer }) => (await scrape(stabilizer)).sum("leader"));
    expect(await Promise.all(leading)).toEqual([1, 0]);
    expect((await fetch(`http://${await addressOf(standby.stabilizer)}/readyz`)).ok).toBe(true);

    await leader.stabilizer.stop("SIGKILL");
    await setHealth(plane.api, web, "failed");
    await scrape(standby.stabilizer, (metrics) => metrics.sum("sync_objects", { status: "Failed" }) === 1);
    const { took } = await takeover();
    await context.annotate(`replaced ${took} ms after the last renewal`);
    expect(took).toBeGreaterThanOrEqual(15_000);
    expect(took).toBeLessThan(20_000);

    await condition.until("Failed");
    await expectOneWriter();
    const requests = await plane.audit.requests({ user: standby.user });
    const since = requests.slice(requests.findIndex(({ verb }) => verb === "update"));
    expect(since.filter(({ verb, resource }) => verb === "watch" || resource === "deployments")).toEqual([]);
  });

  test("a stopped leader is replaced within 5 s, and the handover writes no status and no Event", async (context) => {
    const { leader, standby, takeover } = await pair(context);
    expect(await leader.stabilizer.stop()).toMatchObject({ code: 0 });
    const { last, took } = await takeover();
    const signalled = (await leader.stabilizer.waitForLog("stopping")).time;
    const sinceSignal = took + Date.parse(last.renewTime) - signalled;
    await context.annotate(`replaced ${sinceSignal} ms after the signal`);
    expect(last.holderIdentity).toBe("");
    expect(sinceSignal).toBeLessThan(5000);

    const line = await standby.stabilizer.waitForLog("leading");
    await standby.stabilizer.idle(standby.stabilizer.logs.indexOf(line));
    await standby.stabilizer.stop();
    const written = (await plane.audit.writes({ user: standby.user })).map((write) => write.resource);
    expect(new Set(written)).toEqual(new Set(["leases"]));
  });

  test("SIGTERM finishes the write in flight, and holds the Lease until then", async (context) => {
    const { proxy, leader, lease, condition, web, takeover, expectOneWriter } = await pair(context);
    const release = proxy.hold(({ method, url }) => method === "PATCH" && url.includes("/reposyncs/"));
    await setHealth(plane.api, web, "failed");
    await proxy.until(() => proxy.held.length > 0);
    const exit = leader.stabilizer.stop();
    const { time } = await leader.stabilizer.waitForLog("stopping");
    const { spec } = await lease.until(({ spec }) => Date.parse(spec.renewTime) > time);
    expect(spec.holderIdentity).toBe(leader.identity);

    release();
    expect(await exit).toMatchObject({ code: 0 });
    const last = (await plane.audit.writes({ user: leader.user, resource: "reposyncs" })).at(-1);
    expect([last.code, conditionOf(last.body).reason]).toEqual([200, "Failed"]);
    await takeover();
    await setHealth(plane.api, web, "ready");
    await condition.until("Succeeded");
    await expectOneWriter();
  });

  test("a leader that cannot renew stops writing before it is replaced, and then stands by", async (context) => {
    const { proxy, leader, standby, condition, web, takeover, expectOneWriter } = await pair(context);
    const release = proxy.hold(({ url }) => url.includes("/leases/"));
    await leader.stabilizer.waitForLog("no longer leading");
    await setHealth(plane.api, web, "failed");
    await takeover();
    await condition.until("Failed");
    release();
    expect((await scrape(leader.stabilizer)).sum("leader")).toBe(0);
    await expectOneWriter();

    await standby.stabilizer.stop();
    await setHealth(plane.api, web, "ready");
    await condition.until("Succeeded");
  });

  test("a frozen leader writes nothing when it thaws", async (context) => {
    const { proxy, leader, condition, web, takeover, expectOneWriter } = await pair(context);
    // It will learn of the failure, and not that its successor has reported it.
    proxy.hold(({ isWatch, url }) => isWatch && !url.includes("/deployments"));
    leader.stabilizer.process.kill("SIGSTOP");
    await setHealth(plane.api, web, "failed");
    await takeover();
    await condition.until("Failed");
    const thawed = leader.stabilizer.logs.length;
    leader.stabilizer.process.kill("SIGCONT");
    await leader.stabilizer.waitForLog("no longer leading");
    await scrape(leader.stabilizer, (metrics) => metrics.sum("sync_objects", { status: "Failed" }) === 1);
    await leader.stabilizer.waitForLog("pass finished", thawed);
    await leader.stabilizer.stop();
    await expectOneWriter();
  });

  test("without the right to a Lease, it says so in one line", async () => {
    const [namespace, user] = [await plane.namespace(), plane.users.withNoRights()];
    await plane.grant(user, [{ apiGroups: ["*"], resources: ["*"], verbs: ["list", "watch"] }]);
    const flags = ["--namespace", namespace, "--leader-elect", "--leader-elect-namespace", namespace];
    const { code, stderr } = await runCli(["run", "--kubeconfig", plane.kubeconfig({ user }), ...flags]);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/^.*cannot use the Lease .* grant get, create.*\n$/)]);
  });

  test("shards lead at once, each over its own syncs and groups, and a sync can change shards", async (context) => {
    const namespace = await plane.namespace();
    const shard = (selector) => replica(namespace, context.onTestFinished, { flags: ["--selector", selector] });
    const [east, rest] = [await shard("shard=east"), await shard("shard!=east")];
    const twin = await shard("shard in (east)");
    expect([east.role, rest.role, twin.role, twin.lease]).toEqual(["leading", "leading", "standing by", east.lease]);

    const labelled = { metadata: { labels: { shard: "east" } } };
    const moving = await Reconciler.create(plane.api, { namespace, name: "moving", sync: labelled });
    const plain = await Reconciler.create(plane.api, { namespace, name: "plain" });
    const commit = async (reconciler, id) => {
      const settings = configMap(namespace, `${reconciler.sync.metadata.name}-${id}`);
      await reconciler.commit(sha(id), [settings]);
      await (await reconciler.record()).until("Succeeded", { commit: sha(id) });
      await plane.api.waitFor(
        reconciler.group,
        (group) => entryOf(group, settings.metadata.name)?.status === "Current",
      );
    };
    await Promise.all([commit(moving, 1), commit(plain, 1)]);
    const kpt = await plane.api.create(resourceGroup(namespace, "kpt", [], labelled));
    await plane.api.waitFor(kpt, (group) => conditionOf(group, "Stalled"));
    const written = async ({ user }, since = 0) => {
      const writes = await plane.audit.writes({ user, since, subresource: "status" });
      return [...new Set(writes.map(({ resource, name }) => `${resource}/${name}`))].sort();
    };
    expect(await written(east)).toEqual(["reposyncs/moving", "resourcegroups/kpt", "resourcegroups/moving"]);
    expect(await written(rest)).toEqual(["reposyncs/plain", "resourcegroups/plain"]);

    await plane.api.patch(moving.sync, { metadata: { labels: { shard: "west" } } });
    await scrape(east.stabilizer, ({ text }) => !text.includes("moving"));
    const since = await plane.audit.mark();
    await commit(moving, 2);
    expect(await written(east, since)).toEqual([]);
  });
});
