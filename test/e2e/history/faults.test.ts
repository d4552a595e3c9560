// The record through kills, lost replies, changes of leader and edits.
import { expect, test } from "vitest";
import { FIELD_MANAGER } from "../../../src/configsync/names.ts";
import {
  conditionOf,
  configMap,
  failure,
  Reconciler,
  recordOf,
  setCondition,
  setHealth,
  sha,
} from "../../support/index.ts";
import type { Exchange } from "../../support/index.ts";
import { gapsIn, outline, prepare, RECORDS, stage, useHistoryPlane } from "./scene.ts";

const plane = useHistoryPlane();

const writeOf = (resource: string) => ({ verb: "write", resource }) as const;

test("through 200 commits, with kills and lost replies, it has each condition that was published", async () => {
  const scene = await stage(plane);
  const { proxy } = scene;
  let stabilizer = scene.stabilizer;
  let restarted: Promise<unknown> = Promise.resolve();
  const done = { kills: 0, lostReplies: 0 };
  const loseReply = async (exchange: Exchange) => {
    await exchange.commit();
    exchange.cut();
    done.lostReplies++;
  };
  const kill = (stored: boolean) => (exchange: Exchange) => {
    const dead = stabilizer.stop("SIGKILL").then(() => (stored ? exchange.commit() : undefined));
    done.kills++;
    return (restarted = dead.then(async () => (stabilizer = await scene.run())));
  };
  const faults = [
    () => proxy.on(writeOf(RECORDS), loseReply, 1),
    () => proxy.on(writeOf("reposyncs"), kill(true), 1),
    () => proxy.on(writeOf("reposyncs"), loseReply, 1),
    () => proxy.on(writeOf(RECORDS), kill(false), 1),
    () => proxy.on(writeOf(RECORDS), loseReply, 2),
    () => proxy.on(writeOf(RECORDS), kill(true), 1),
  ];

  // The outcomes repeat every 7 commits and the faults every 24, so that each fault meets each outcome.
  const outcomes = ["Succeeded", "Failed", "Blocked", "Succeeded", "Failed", "Succeeded", "InProgress"] as const;
  for (let n = 1; n <= 200; n++) {
    if (n % 4 === 0) faults[(n / 4) % faults.length]!();
    const outcome = outcomes[n % outcomes.length]!;
    await scene.land(sha(n), outcome);
    // Each fault has had its turn before the next is set.
    if (n % 4 === 3 || n === 200) await scene.recorded(sha(n), outcome).then(() => restarted);
  }

  expect(await scene.disagreements()).toEqual([]);
  const { rollouts } = await scene.recorded(sha(200), "Failed");
  expect([rollouts.length, rollouts[0].number]).toEqual([50, 200]);
  expect(done).toEqual({ kills: 25, lostReplies: 33 });
}, 900_000);

test("commits that came and went while nobody watched are a gap, and are not made up", async () => {
  const scene = await stage(plane);
  const before = await scene.play("Succeeded");
  await scene.stabilizer.stop("SIGKILL");
  await scene.reconciler.commit(sha(2), [scene.web("app:2")]);
  await scene.reconciler.commit(sha(3), [scene.web("app:3")]);
  await scene.run();

  const record = await scene.recorded(sha(3), "Succeeded");
  expect(outline(record)).toEqual(["3 Succeeded", "1 Succeeded"]);
  expect(gapsIn(record)).toEqual([{ from: before.rollouts[0].transitions.at(-1).time, to: expect.any(String) }]);
  expect(record.rollouts[0].changes.unknown).toEqual(["changed", "added", "pruned"]);
});

test("a restart at rest leaves no gap, and still knows what the next commit changes", async () => {
  const scene = await stage(plane);
  await scene.play("Succeeded");
  await scene.stabilizer.stop("SIGKILL");
  await (await scene.run()).idle();
  await scene.land(sha(2), "Succeeded", [scene.web("app:2")]);

  const record = await scene.recorded(sha(2), "Succeeded");
  expect(gapsIn(record)).toEqual([]);
  expect(record.rollouts[0].changes).toMatchObject({ changed: [{ images: [{ before: "app:1" }] }], unknown: [] });
});

test("the next leader records what the last one published and did not write", async () => {
  const scene = await prepare(plane);
  await scene.record();
  const flags = ["--leader-elect", "--leader-elect-namespace", scene.namespace];
  const first = await scene.run(...flags);
  await scene.play("Succeeded");
  await scene.run(...flags);

  const restore = scene.proxy.on(writeOf(RECORDS), () => {});
  await scene.land(sha(2), "Failed");
  await scene.land(sha(3), "Succeeded");
  await first.stop("SIGKILL");
  restore();

  const record = await scene.recorded(sha(3), "Succeeded");
  expect(outline(record)).toEqual(["3 Succeeded", "2 Failed", "1 Succeeded"]);
  expect(record.rollouts[1].problems).toMatchObject([{ name: "web", failed: true }]);
  expect(await scene.disagreements()).toEqual([]);
});

test("another process's conditions are recorded, even if a relist skips them", async () => {
  const scene = await stage(plane);
  const { api, proxy, reconciler, condition } = scene;
  await scene.play("Succeeded");
  const succeeded = condition.latest!;
  await setHealth(api, scene.web(""), "failed");
  await scene.recorded(sha(1), "Failed");

  // While the controller sees and writes nothing, the last patches of an earlier leader arrive.
  const watch = await proxy.watchOf("reposyncs");
  proxy.hold((exchange) => exchange === watch || (exchange.verb === "write" && exchange.resource === "reposyncs"));
  const release = proxy.hold({ resource: "deployments" });
  await setHealth(api, scene.web(""), "ready");
  for (const late of [{ ...succeeded, status: "True", reason: "InProgress" }, succeeded]) {
    const publish = ({ status }: any) => setCondition(status, late);
    await api.update(reconciler.sync, publish, { manager: FIELD_MANAGER, subresource: "status" });
  }
  // The list of conditions is atomic, so after this nothing shows who wrote ours.
  await reconciler.updateSyncStatus((status) => setCondition(status, { type: "Audited", status: "True" }));
  watch.end(`${JSON.stringify({ type: "ERROR", object: failure(410, "Expired") })}\n`);
  await proxy.until(() => proxy.held.some(({ verb }) => verb === "write"));
  release();

  const [{ transitions }] = (await scene.recorded(sha(1), "Succeeded")).rollouts;
  expect(transitions.slice(-3).map(({ reason }: any) => reason)).toEqual(["Failed", "InProgress", "Succeeded"]);
});

test("a record that hangs delays no condition, and catches up", async () => {
  const scene = await stage(plane);
  const release = scene.proxy.hold({ resource: RECORDS });
  for (const n of [1, 2, 3]) await scene.land(sha(n), n === 2 ? "Failed" : "Succeeded");
  expect(scene.proxy.held).toHaveLength(1);
  release();

  expect(outline(await scene.recorded(sha(3), "Succeeded"))).toEqual(["3 Succeeded", "2 Failed", "1 Succeeded"]);
  expect(await scene.disagreements()).toEqual([]);
});

/** Twenty syncs have Succeeded, and the server answers 503 to all that is waiting to be recorded. */
async function twentyUnrecorded() {
  const scene = await stage(plane);
  const { api, namespace, proxy } = scene;
  const mend = proxy.on({ resource: RECORDS }, (exchange) => exchange.answer(503, "unavailable"));
  const syncs = await Promise.all(
    Array.from({ length: 20 }, async (_, n) => {
      const other = await Reconciler.create(api, { namespace, name: `other-${n}` });
      await other.commit(sha(1), [configMap(namespace, `other-${n}`)]);
      await api.waitFor(other.sync, (sync) => conditionOf(sync)?.reason === "Succeeded");
      await proxy.until(() => proxy.seen({ resource: RECORDS, name: `other-${n}` }).length > 1);
      return other.sync;
    }),
  );
  const allRecorded = () =>
    Promise.all(syncs.map((sync) => api.waitFor(recordOf(sync), ({ lastGood }: any) => lastGood === sha(1))));
  return { ...scene, mend, allRecorded };
}

test("a server that fails for every record gets one log line", async () => {
  const { stabilizer, mend, allRecorded } = await twentyUnrecorded();
  mend();
  await allRecorded();
  await stabilizer.waitForLog("history written again");

  const lines = stabilizer.logs.filter(({ level, msg }) => level > 20 && msg.includes("history"));
  expect(lines.map(({ msg }) => msg)).toEqual(["cannot write history", "history written again"]);
});

test("while the syncs cannot be watched either, their records share one back-off", async () => {
  const { proxy, stabilizer, mend, allRecorded } = await twentyUnrecorded();
  const watch = await proxy.watchOf("reposyncs");
  const mendSyncs = proxy.on({ resource: "reposyncs" }, (exchange) => exchange.answer(503, "unavailable"));
  watch.cut();
  await stabilizer.waitForLog("watch broken");
  // The watch backs off as the records do. By itself, each record would be tried at least once in that time.
  const since = Date.now();
  await proxy.until(() => proxy.seen({ resource: "reposyncs" }, since).length >= 5);
  expect(proxy.seen({ resource: RECORDS }, since).length).toBeLessThan(20);

  mend();
  mendSyncs();
  await allRecorded();
});

test("a sync that flaps is written at a bounded rate, and a stop writes the rest", async () => {
  const scene = await stage(plane);
  await scene.play("Succeeded");
  const [since, began] = [await plane.audit.mark(), Date.now()];
  for (let flap = 0; flap < 15; flap++) {
    for (const [health, reason] of [["failed", "Failed"] as const, ["ready", "Succeeded"] as const]) {
      await setHealth(scene.api, scene.web(""), health);
      await scene.condition.until(reason);
    }
  }
  await scene.stabilizer.stop();

  const writes = await plane.audit.writes({ since, resource: RECORDS, namespace: scene.namespace });
  expect(writes.length).toBeLessThanOrEqual(6 + (Date.now() - began) / 10_000 + 1);
  const [rollout] = (await scene.api.get(scene.ref)).rollouts;
  expect(rollout.transitions.length + rollout.omittedTransitions).toBe((await scene.condition.reasons(sha(1))).length);
  expect(rollout).toMatchObject({ outcome: "Succeeded", reason: "Succeeded", transitions: { length: 20 } });
});

test("a later version's fields are kept, and so is an edit that comes during a write", async () => {
  const scene = await stage(plane);
  await scene.play("Failed");
  await scene.api.update(scene.ref, (record: any) => {
    const [rollout] = record.rollouts;
    for (const part of [
      record,
      record.failingSince,
      rollout,
      rollout.transitions[0],
      rollout.problems[0],
      rollout.changes,
    ])
      part.future = { sent: [1] };
  });
  const trapped = scene.proxy.trap(writeOf(RECORDS));
  await scene.land(sha(2), "Blocked");
  const write = await trapped;
  await scene.api.patch(scene.ref, { metadata: { labels: { team: "shop" } } });
  await write.forward();

  const record = await scene.recorded(sha(2), "Blocked");
  const future = { future: { sent: [1] } };
  expect(write.code).toBe(409);
  expect(record).toMatchObject({ ...future, failingSince: future, metadata: { labels: { team: "shop" } } });
  const { transitions, problems, ...rest } = record.rollouts[1];
  expect([rest, transitions[0], problems[0]]).toMatchObject([{ ...future, changes: future }, future, future]);
});

const deep = (levels: number): object => (levels === 0 ? {} : { deeper: deep(levels - 1) });
const NONSENSE = {
  "empty entries": { rollouts: Array(3000).fill({}), failingSince: {} },
  "a version from the future": { observedResourceVersion: "9".repeat(18) },
  "words for times": {
    rollouts: [{ commit: "x", startedAt: "soon", number: -4, transitions: [{ time: "\u001b[2J" }] }],
  },
  "a megabyte of its own": { filler: "x".repeat(1_000_000), nested: deep(500) },
};

test.each(Object.entries(NONSENSE))("a record with %s harms no other sync, and is written again", async (_, fields) => {
  const scene = await stage(plane);
  const { api, namespace } = scene;
  const neighbour = await Reconciler.create(api, { namespace, name: "neighbour" });
  await scene.play("Succeeded");
  await api.update(scene.ref, (record) => Object.assign(record, fields));
  expect((await scene.cli(["history"])).code).toBe(0);

  await scene.land(sha(2), "Failed");
  await neighbour.commit(sha(1), [configMap(namespace, "settings")]);
  expect(outline(await scene.recorded(sha(2), "Failed"))[0]).toBe("2 Failed");
  await api.waitFor(recordOf(neighbour.sync), ({ lastGood }: any) => lastGood === sha(1));
  scene.stabilizer.assertRunning();
});

test("a record that is deleted starts again at the next transition", async () => {
  const scene = await stage(plane);
  await scene.play("Succeeded");
  await scene.api.delete(scene.ref);
  await setHealth(scene.api, scene.web(""), "failed");

  const record = await scene.recorded(sha(1), "Failed");
  expect(outline(record)).toEqual(["1 Failed"]);
  expect(gapsIn(record)).toHaveLength(1);
});
