// What the record says of each rollout.
import { expect, test } from "vitest";
import { configMap, deployment, setCondition, setHealth, sha } from "../../support/index.ts";
import { gapsIn, outline, RECORDS, stage, useHistoryPlane } from "./scene.ts";

const plane = useHistoryPlane({ controllerManager: ["garbagecollector"] });

test("it has each rollout's outcome and last reason, and the last good commit", async () => {
  const scene = await stage(plane);
  const failing = await scene.play("Succeeded", "InProgress", "Blocked", "Failed");
  expect(outline(failing)).toEqual(["4 Failed", "3 Blocked", "2 Superseded then InProgress", "1 Succeeded"]);
  expect(failing.lastGood).toBe(sha(1));
  expect(failing.failingSince).toEqual({ commit: sha(3), time: failing.rollouts[1].transitions.at(-1).time });
  expect(gapsIn(failing)).toEqual([]);

  await setHealth(scene.api, scene.web(""), "ready");
  const recovered = await scene.recorded(sha(4), "Succeeded");
  expect(outline(recovered)[0]).toBe("4 Failed then Succeeded");
  expect([recovered.lastGood, recovered.failingSince]).toEqual([sha(4), undefined]);

  await scene.land(sha(5), "Succeeded");
  await setHealth(scene.api, scene.web(""), "failed");
  const regressed = await scene.recorded(sha(5), "Failed");
  expect(outline(regressed)[0]).toBe("5 Succeeded then Failed");
  expect(regressed.lastGood).toBe(sha(4));
  expect(await scene.disagreements()).toEqual([]);
});

test("a rollback, a new spec and a failed fetch are rollouts of their own, and a re-sync is none", async () => {
  const scene = await stage(plane);
  const { reconciler, condition, web } = scene;
  await scene.play("Succeeded", "Failed");
  await scene.land(sha(1), "Succeeded", [web("app:1")]);
  await scene.stabilizer.after(() => reconciler.commit(sha(1), [web("app:1")]));
  await reconciler.changeSpec({ git: { dir: "prod" } });
  await reconciler.commit(sha(1), [web("app:prod")]);
  await condition.until("Succeeded", { message: /generation 2/ });
  await reconciler.failFetch();

  const record = await scene.recorded("", "Blocked");
  expect(outline(record)).toEqual(["none Blocked", "1 Succeeded", "1 Succeeded", "2 Failed", "1 Succeeded"]);
  expect(record.rollouts.map(({ generation }: any) => generation)).toEqual([2, 2, 1, 1, 1]);
  expect(record.rollouts[0].problems).toMatchObject([
    { kind: "RepoSync", name: "repo-sync", message: expect.stringContaining("repository not found") },
  ]);
  expect(record.rollouts[1].changes.changed).toMatchObject([{ images: [{ before: "app:1", after: "app:prod" }] }]);
  expect(record.lastGood).toBe(sha(1));
});

test("it has what a commit added, pruned and changed, with images", async () => {
  const scene = await stage(plane);
  const { namespace, web } = scene;
  const [api, cache] = [deployment(namespace, "api"), deployment(namespace, "cache", { image: "redis:7" })];
  await scene.land(sha(1), "Succeeded", [web("app:1"), api, configMap(namespace, "old")]);
  await scene.land(sha(2), "Succeeded", [web("app:2"), api, cache]);
  await scene.land(sha(3), "Succeeded", [web("app:2"), deployment(namespace, "api", { replicas: 3 }), cache]);

  const [third, second, first] = (await scene.recorded(sha(3), "Succeeded")).rollouts;
  const workload = (name: string) => ({ group: "apps", kind: "Deployment", namespace, name });
  expect(first.changes.added.map(({ name }: any) => name).sort()).toEqual(["api", "old", "web"]);
  expect(second.changes).toEqual({
    changed: [{ ...workload("web"), images: [{ container: "app", before: "app:1", after: "app:2" }] }],
    added: [{ ...workload("cache"), images: [{ container: "app", after: "redis:7" }] }],
    pruned: [{ group: "", kind: "ConfigMap", namespace, name: "old" }],
    unknown: [],
    comparedWith: sha(1),
  });
  expect(third.changes).toEqual({
    changed: [workload("api")],
    added: [],
    pruned: [],
    unknown: [],
    comparedWith: sha(2),
  });
});

test("an autoscaler's change is not the next commit's", async () => {
  const scene = await stage(plane);
  const unscaled = deployment(scene.namespace, "web", { spec: { replicas: undefined } });
  await scene.land(sha(1), "Succeeded", [unscaled]);
  await scene.stabilizer.after(() => scene.api.patch(unscaled, { spec: { replicas: 5 } }, { manager: "autoscaler" }));
  await scene.land(sha(2), "Succeeded", [unscaled]);
  expect((await scene.recorded(sha(2), "Succeeded")).rollouts[0].changes).toMatchObject({ changed: [], unknown: [] });
});

test("the problems are those of the worst moment, and say what was inherited", async () => {
  const scene = await stage(plane);
  const { api, namespace, condition } = scene;
  const [web, worker] = [scene.web("app:1"), deployment(namespace, "worker")];
  await scene.land(sha(1), "Failed", [web, worker]);
  await setHealth(api, worker, "failed");
  await condition.until("Failed", { message: /2 failed/ });
  await setHealth(api, worker, "ready");
  await condition.until("Failed", { message: /1 failed/ });

  await scene.reconciler.begin(sha(2), [web, worker]);
  await setHealth(api, worker, "ready");
  await setHealth(api, web, "failed");
  await scene.reconciler.finish({ web: { reconcile: "Timeout" } });
  await condition.until("InProgress", { commit: sha(2), message: /inherited a failure/ });

  const { rollouts } = await (await scene.record()).until(({ rollouts }: any) => rollouts[0].problems[0]?.inherited);
  const problem = { group: "apps", kind: "Deployment", namespace, message: "progress deadline exceeded" };
  expect(rollouts[1].worst.reason).toBe("Failed");
  expect(rollouts[1].problems).toEqual([
    { ...problem, name: "web", failed: true, inherited: false },
    { ...problem, name: "worker", failed: true, inherited: false },
  ]);
  expect(rollouts[0].problems[0]).toMatchObject({ name: "web", inherited: true });
});

test("a condition that was edited by hand is not recorded", async () => {
  const scene = await stage(plane);
  await scene.play("Failed");
  const forged = { ...scene.condition.latest!, reason: "Succeeded", message: "1/1 ready [generation 1]" };
  await scene.reconciler.updateSyncStatus((status) => setCondition(status, forged));
  await scene.condition.history.catchUp();
  await scene.condition.until("Failed");
  await scene.land(sha(2), "InProgress");

  const record = await scene.recorded(sha(2), "InProgress");
  expect(record.lastGood).toBeUndefined();
  expect(record.rollouts[1].transitions.map(({ reason }: any) => reason)).not.toContain("Succeeded");
});

test("a re-sync and a restart write nothing", async () => {
  const scene = await stage(plane);
  await scene.play("Succeeded");
  const since = await plane.audit.mark();
  await scene.stabilizer.after(() => scene.reconciler.commit(sha(1), [scene.web("app:1")]));
  await scene.stabilizer.stop();
  const restarted = await scene.run();
  await restarted.idle();
  await restarted.stop();

  const requests = await plane.audit.requests({ since, resource: RECORDS, namespace: scene.namespace });
  expect(requests.map(({ verb }) => verb)).toEqual(["get"]);
});

test("the record is its sync's: it goes with it, and a new sync of that name starts afresh", async () => {
  const scene = await stage(plane);
  const { metadata } = await scene.play("Succeeded");
  const { uid } = (await scene.api.get(scene.reconciler.sync)).metadata;
  expect(metadata.ownerReferences).toEqual([
    { apiVersion: "configsync.gke.io/v1beta1", kind: "RepoSync", name: "repo-sync", uid },
  ]);
  await scene.api.delete(scene.reconciler.sync);
  await (await scene.record()).untilGone();

  await scene.api.create(scene.reconciler.sync);
  await scene.reconciler.observeSpec();
  await scene.land(sha(2), "Succeeded");
  expect(outline(await scene.recorded(sha(2), "Succeeded"))).toEqual(["2 Succeeded"]);
});

test("large rollouts stay within 256 KiB, and the last good one outlives 50 others", async () => {
  const scene = await stage(plane);
  const { namespace, reconciler } = scene;
  await scene.play("Succeeded");
  // Go's encoder writes each `<` as six bytes.
  const error = (n: number) => ({ code: "2009", errorMessage: `KNV2009: ${n} ${"<".repeat(2000)}` });
  for (let n = 2; n <= 56; n++) {
    await reconciler.begin(sha(n), [scene.web(`app:${n}`), configMap(namespace, `${"long-".repeat(45)}${n}`)]);
    await reconciler.finishInventory({ web: { actuation: "Failed" } });
    await reconciler.finishSync([error(n)]);
    await scene.condition.until("Blocked", { commit: sha(n) });
  }

  const { rollouts, lastGood } = await scene.recorded(sha(56), "Blocked");
  const numbers = rollouts.map(({ number }: any) => number);
  expect(numbers).toEqual([...Array.from({ length: 49 }, (_, index) => 56 - index), 1]);
  expect(lastGood).toBe(sha(1));
  const path = `${await scene.api.collection(scene.ref)}/repo-sync`;
  const { length } = Buffer.concat(await (await scene.api.open("GET", path)).toArray());
  expect(length).toBeGreaterThan(200 * 1024);
  expect(length).toBeLessThanOrEqual(256 * 1024);
});
