// That nothing is lost or doubled, seen at a webhook.
import { expect, test } from "vitest";
import { configMap, deployment, recordOf, Reconciler, setHealth, sha } from "../../support/index.ts";
import { RECORDS, useHistoryPlane } from "../history/scene.ts";
import { DOCUMENTED, scrape, SERVING } from "../ship/observing.ts";
import { Receiver } from "./receiver.ts";
import { endingsAt, newKey, notifyScene } from "./scene.ts";

const plane = useHistoryPlane();

async function staged(...flags: string[]) {
  const scene = await notifyScene(plane);
  const hook = await scene.webhook();
  const stabilizer = await scene.notifying([hook.destination], ...flags);
  const again = (...more: string[]) => scene.notifying([hook.destination], ...flags, ...more);
  return { ...scene, ...hook, stabilizer, again };
}

const idsAt = ({ requests }) => requests.map(({ json }) => json.id);

test("a webhook gets each change of reason as a signed CloudEvent, and history shows it", async () => {
  const { receiver, namespace, condition, play, settled, cli, disagreements } = await staged();
  await play("Succeeded", "Failed");
  await settled(sha(2), "Failed");

  const events = receiver.taken.map(({ json }) => json);
  const reasons = events.map(({ data }) => data.reason);
  expect(events.map(({ data }) => data.previousReason)).toEqual([null, ...reasons.slice(0, -1)]);
  expect(endingsAt(receiver)).toEqual([
    [sha(1), "Succeeded"],
    [sha(2), "Failed"],
  ]);
  expect(events.at(-1)).toEqual({
    ...{ specversion: "1.0", id: expect.any(String), datacontenttype: "application/json" },
    type: "io.config-sync-stabilizer.reason-changed.v1",
    source: `/clusters/prod-eu/namespaces/${namespace}/reposyncs/repo-sync`,
    time: (await condition.until("Failed")).lastUpdateTime,
    data: {
      ...{ cluster: "prod-eu", kind: "RepoSync", namespace, name: "repo-sync", commit: sha(2), lastGood: sha(1) },
      ...{ reason: "Failed", previousReason: reasons.at(-2), message: expect.stringMatching(/^0\/1 ready, 1 failed/) },
      problems: [expect.objectContaining({ kind: "Deployment", name: "web", failed: true })],
    },
  });
  expect(await disagreements()).toEqual([]);

  expect((await cli(["history", "--commit", sha(2)])).stdout).toMatch(
    /Failed to audit: delivered at \S+ \(204 No Content\)/,
  );
  const [{ syncs }] = JSON.parse((await cli(["history", "--commit", sha(2), "-o", "json"])).stdout).clusters;
  const last = { id: events.at(-1).id, reason: "Failed", destination: "audit", state: "delivered" };
  expect(syncs[0].rollouts[0].deliveries.at(-1)).toMatchObject(last);
});

test("a first install, a restart and a changed message send nothing, and write nothing for it", async () => {
  const scene = await notifyScene(plane);
  const { api, namespace, proxy } = scene;
  const [web, db] = [scene.web("app:1"), deployment(namespace, "db")];
  await scene.reconciler.commit(sha(1), [web, db]);
  await setHealth(api, web, "failed");
  const [healthy, unfetched] = await Promise.all(
    ["healthy", "unfetched"].map((name) => Reconciler.create(api, { namespace, name })),
  );
  await healthy!.commit(sha(1), [configMap(namespace, "settings")]);
  await unfetched!.failFetch();
  const { receiver, destination } = await scene.webhook();

  const first = await scene.notifying([destination]);
  await scene.recorded(sha(1), "Failed");
  for (const { sync } of [healthy!, unfetched!]) {
    expect(await api.waitFor(recordOf(sync), ({ rollouts }) => rollouts[0]?.outcome)).not.toHaveProperty(
      "notifications",
    );
  }
  await setHealth(api, db, "failed");
  await (await scene.record()).until(({ rollouts }) => rollouts[0].problems.length === 2);
  await first.stop();
  const writes = () => proxy.seen({ resource: RECORDS }).filter(({ verb }) => verb !== "get").length;
  const before = writes();
  await (await scene.notifying([destination])).stop();
  expect(writes()).toBe(before);

  await scene.notifying([destination]);
  for (const object of [web, db]) await setHealth(api, object, "ready");
  await scene.settled(sha(1), "Succeeded");
  expect(receiver.requests.map(({ json: { data } }) => [data.previousReason, data.reason])).toEqual([
    ["Failed", "Succeeded"],
  ]);
});

test("a dead receiver delays nothing else, and gets every ending in order after a kill", async () => {
  const scene = await notifyScene(plane);
  const [dead, alive] = [await scene.webhook("dead"), await scene.webhook("alive")];
  const start = () => scene.notifying([dead.destination, alive.destination], SERVING);
  dead.receiver.intercept = () => ({ status: 503 });
  const first = await start();
  await scene.play("Succeeded", "Failed", "Succeeded", "Blocked");
  await alive.receiver.until(() => endingsAt(alive.receiver).length === 4);
  const metrics = await scrape(first, (each) => each.sum("notifications_waiting", { destination: "alive" }) === 0);
  expect(metrics.sum("notifications_waiting", { destination: "dead" })).toBe(alive.receiver.taken.length);
  expect(metrics.sum("notification_retries_total", { destination: "dead" })).toBeGreaterThan(0);
  expect(metrics.sum("notification_oldest_waiting_seconds", { destination: "dead" })).toBeGreaterThan(0);
  expect(first.logs.filter(({ level }) => level >= 40).map(({ msg }) => msg)).toEqual([
    "cannot deliver a notification; retrying",
  ]);
  expect((await scene.cli(["history", "--commit", sha(1)])).stdout).toMatch(
    /to dead: waiting since \S+ \(503 Service Unavailable\)/,
  );

  await first.stop("SIGKILL");
  dead.receiver.intercept = undefined;
  await start();
  await scene.settled(sha(4), "Blocked");
  expect(dead.receiver.taken.map(({ json }) => json)).toEqual(alive.receiver.taken.map(({ json }) => json));
});

test("a kill between sending and recording repeats that one, under its id, and a stop in good order repeats none", async () => {
  const { receiver, stabilizer, again, play, land, settled } = await staged();
  let release = receiver.hold();
  await play("Succeeded");
  await receiver.until(() => receiver.requests.length > 0);
  await stabilizer.stop("SIGKILL");
  release();
  const second = await again();
  await settled(sha(1), "Succeeded");
  expect(receiver.requests[1]!.text).toBe(receiver.requests[0]!.text);

  const sent = receiver.requests.length;
  release = receiver.hold();
  await land(sha(2), "Blocked");
  await receiver.until(() => receiver.requests.length > sent);
  const stopped = second.stop();
  await second.waitForLog("stopping");
  release();
  await stopped;
  await again();
  await settled(sha(2), "Blocked");
  const ids = idsAt(receiver).slice(1);
  expect(ids).toEqual([...new Set(ids)]);
});

test("a standby sends nothing, and takes over what the leader could not send", async () => {
  const election = ["--leader-elect", "--leader-elect-namespace=default"];
  const { receiver, stabilizer, again, play, settled } = await staged(...election);
  const standby = await again();
  receiver.intercept = () => ({ status: 500 });
  await play("Succeeded", "Failed");
  await stabilizer.waitForLog("cannot deliver a notification; retrying");
  expect(standby.stderr).not.toContain("notification");
  await stabilizer.stop();
  receiver.intercept = undefined;
  await settled(sha(2), "Failed");
  expect(endingsAt(receiver)).toEqual([
    [sha(1), "Succeeded"],
    [sha(2), "Failed"],
  ]);
});

test("a final refusal is recorded and counted, and is not repeated", async () => {
  const { receiver, stabilizer, play, settled } = await staged(SERVING);
  receiver.intercept = ({ json }) => (json.data.reason === "Failed" ? { status: 422, body: "no thanks" } : undefined);
  await play("Failed", "Succeeded");
  const refused = (await settled(sha(2), "Succeeded")).filter(({ state }) => state !== "delivered");
  expect(refused).toMatchObject([{ reason: "Failed", state: "refused", detail: "422 Unprocessable Entity" }]);
  expect(idsAt(receiver)).toEqual([...new Set(idsAt(receiver))]);
  expect(await stabilizer.waitForLog("notification refused")).toMatchObject({
    answer: expect.stringContaining("no thanks"),
  });
  const metrics = await scrape(stabilizer);
  const counts = ["refused", "delivered"].map((outcome) => metrics.sum("notifications_total", { outcome }));
  expect(counts).toEqual([1, receiver.taken.length]);
  expect(metrics.families).toEqual(DOCUMENTED);
});

test("the file is reloaded, a bad one is refused with its line, and a key is rotated with both in the file", async () => {
  const { receiver, destination, signing, stabilizer, ...scene } = await staged(SERVING);
  scene.write("notify.yaml", "cluster: prod-eu\ndestinations:\n  - name: audit\n    type: pigeon\n");
  const { error } = await stabilizer.waitForLog("keeping the last good notification file");
  expect(error).toMatch(/notify.yaml:4: "type" must be one of/);
  const next = newKey();
  scene.write("audit", `${signing.key}\n${next}\n`);
  await scene.land(sha(1), "Succeeded");
  await scene.settled(sha(1), "Succeeded");
  signing.key = next;
  await scene.land(sha(2), "Blocked");
  await scene.settled(sha(2), "Blocked");
  expect(receiver.taken).toEqual(receiver.requests);

  // The file comes before its secret, and replaces a destination that has something waiting.
  receiver.intercept = () => ({ status: 503 });
  await scene.land(sha(3), "Succeeded");
  await scene.recorded(sha(3), "Succeeded");
  const added = await scene.webhook("added");
  const since = stabilizer.logs.length;
  scene.configure({ ...added.destination, secretFile: "./late" });
  expect((await stabilizer.waitForLog(/^keeping/, since)).error).toMatch(
    /cannot read the secretFile .\/late: there is no such/,
  );
  scene.write("late", added.signing.key);
  await stabilizer.waitForLog("notification file reloaded");
  const dropped = (await scene.settled(sha(3), "Succeeded")).filter(({ state }) => state === "dropped");
  expect(dropped.at(-1)).toMatchObject({ destination: destination.name, reason: "Succeeded" });
  await scrape(stabilizer, (metrics) => metrics.sum("notifications_total", { outcome: "dropped" }) === dropped.length);
  await scene.land(sha(4), "Blocked");
  await scene.settled(sha(4), "Blocked");
  expect(endingsAt(added.receiver)).toEqual([[sha(4), "Blocked"]]);
});

test("a sync that is deleted leaves no commit pending, and what was waiting is still sent", async () => {
  const scene = await notifyScene(plane);
  const [host, hook] = [await Receiver.start(), await scene.webhook()];
  const marks = scene.gitHost(host);
  const stabilizer = await scene.notifying([marks, hook.destination], SERVING);
  hook.receiver.intercept = () => ({ status: 503 });
  await scene.play("Blocked", "InProgress");
  await host.until(() => host.taken.at(-1)?.path.endsWith(sha(2)));

  await scene.api.delete(scene.reconciler.sync);
  await host.until(() => host.taken.at(-1)!.json.state === "error");
  expect(host.taken.at(-1)).toMatchObject({
    path: expect.stringContaining(sha(2)),
    json: { description: "The sync was deleted before this commit had a result" },
  });
  hook.receiver.intercept = undefined;
  const metrics = await scrape(stabilizer, (each) => each.sum("notifications_waiting") === 0);
  expect(endingsAt(hook.receiver)).toEqual([[sha(1), "Blocked"]]);
  expect(metrics.sum("notifications_total", { outcome: "dropped" })).toBe(0);
});

test("a sync that moves to another shard is not taken for deleted, and that shard marks its commit", async () => {
  const scene = await notifyScene(plane);
  const host = await Receiver.start();
  const marks = scene.gitHost(host);
  for (const tier of ["prod", "dev"]) await scene.notifying([marks], `--selector=tier=${tier}`);
  await scene.play("InProgress");
  await scene.settled(sha(1), "InProgress");
  await scene.api.patch(scene.reconciler.sync, { metadata: { labels: { tier: "dev" } } });
  await setHealth(scene.api, scene.web("app:1"), "ready");
  await scene.settled(sha(1), "Succeeded");
  expect(host.requests.map(({ json }) => json.state)).toEqual(["pending", "success"]);
});

test("a sidecar sends for its own sync, and the standalone controller beside it does not", async () => {
  const scene = await notifyScene(plane);
  const [own, shared] = [await scene.webhook("own"), await scene.webhook("shared")];
  await scene.sidecar([own.destination]);
  await scene.condition.until("Pending");
  await scene.run(
    "--notify",
    scene.write("shared.yaml", JSON.stringify({ cluster: "x", destinations: [shared.destination] })),
  );
  await scene.play("Succeeded", "Failed");
  await scene.settled(sha(2), "Failed");
  expect(endingsAt(own.receiver)).toHaveLength(2);
  expect(shared.receiver.requests).toEqual([]);
});
