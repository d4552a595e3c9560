// One change that concerns many inventories. The work is counted here, and timed in the benchmark.
import { expect, onTestFinished, test, vi } from "vitest";
import { Engine } from "../../../src/engine/engine.ts";
import { SyncInformers } from "../../../src/engine/sync-informers.ts";
import { tenancy } from "../../../src/inventory/access.ts";
import { WORK_PER_TURN } from "../../../src/inventory/backlog.ts";
import { openApi } from "../../../src/kube/connect.ts";
import { silent } from "../../../src/util/log.ts";
import { configMap, inventoryRef, resourceGroup, Signal } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { parent, range } from "./groups.ts";

const plane = useControlPlane();
const [PARENTS, ENTRIES] = [60, 400];

/** An engine with every parent of one group Succeeded. With `evaluated`, only so many of them are being evaluated. */
async function start(evaluated = PARENTS, namespaceLimit?: number) {
  const namespace = await plane.namespace();
  const objects = range(ENTRIES).map((n) => configMap(namespace, `settings-${n}`));
  const large = resourceGroup(namespace, "large", objects);
  const parents = range(PARENTS).map((n) => parent(namespace, `parent-${String(n).padStart(2, "0")}`, [large]));
  await Promise.all([...objects, large, ...parents].map((object) => plane.api.create(object)));

  const api = await openApi({ kubeconfig: plane.kubeconfig() });
  const engine = new Engine(api, new SyncInformers(api, { namespace, namespaceLimit, log: silent }), {
    ...{ log: silent, access: tenancy([]), statusOptions: {}, confined: false, causeDelay: 1000, loneGroups: true },
    timing: { deadline: 0, soak: 0, grace: 0, failAfter: 0 },
  });
  onTestFinished(() => {
    engine.stop();
    api.close();
  });
  const emitted = new Signal();
  const reasons = new Map<unknown, string | undefined>();
  engine.statuses$.subscribe(({ session, status }) => {
    reasons.set(session, status?.reason);
    emitted.notify();
  });
  await engine.informers.start();
  await engine.start();
  const sessions = engine.sessions().filter(({ reference }) => reference.name !== "large");
  for (const session of sessions.slice(0, -evaluated)) engine.inventories.retain(session.reference);
  for (const session of sessions.slice(-evaluated)) engine.startEvaluating(session, () => undefined);
  const untilAll = (reason) =>
    emitted.until(
      () => sessions.slice(-evaluated).every((session) => reasons.get(session) === reason),
      () => `${reason}, and not ${[...reasons.values()]}`,
    );
  await untilAll("Succeeded");
  await engine.inventories.caughtUp();
  return { engine, namespace, objects, large, sessions, untilAll };
}

const addEntry = (group, object) =>
  plane.api.patch(group, [{ op: "add", path: "/spec/resources/-", value: inventoryRef(object) }]);

/** What `read` gives just after the engine has heard of the next change of a group, in that same turn. */
const onGroupChange = <T>(engine: Engine, read: () => T) =>
  new Promise<T>((resolve) => {
    const subscription = engine.informers.groups.main.changes$.subscribe(() => {
      subscription.unsubscribe();
      resolve(read());
    });
  });

test("a change of a shared subgroup rebuilds each inventory once, and only a turn's share of them at once", async () => {
  const { engine, large } = await start(1);
  const retain = vi.spyOn(engine.inventories.objects, "retain");
  const atOnce = onGroupChange(engine, () => retain.mock.calls.length);
  await plane.api.patch(large, [{ op: "remove", path: "/spec/resources/0" }]);
  expect(await atOnce).toBeLessThan(WORK_PER_TURN + ENTRIES);
  await engine.inventories.caughtUp();
  expect(retain).toHaveBeenCalledTimes(PARENTS * (ENTRIES - 1));
});

test("a watch that goes blind reaches the inventories a turn's share at a time", async () => {
  const { engine, untilAll } = await start();
  const [health] = engine.inventories.objects.watches();
  let routed = 0;
  engine.inventories.changes$.subscribe((change) => (routed += change.type === "objects" ? change.members.length : 0));
  health!.markFailed(Object.assign(new Error("refused"), { code: 403 }) as any, true);
  expect(routed).toBeGreaterThan(0);
  expect(routed).toBeLessThan(WORK_PER_TURN + ENTRIES);
  await untilAll("Unobservable");
});

test("no sync is still Succeeded while the change that ends that waits for its turn", async () => {
  const { engine, namespace, large, sessions, untilAll } = await start();
  const succeeded = () =>
    sessions.filter((session) => engine.currentEvaluation(session, engine.clock.now()).status?.reason === "Succeeded");
  expect(succeeded()).toHaveLength(PARENTS);
  const afterwards = onGroupChange(engine, succeeded);
  await addEntry(large, configMap("elsewhere", "settings"));
  expect(await afterwards).toEqual([]);

  await plane.api.patch(large, [{ op: "remove", path: `/spec/resources/${ENTRIES}` }]);
  await untilAll("Succeeded");
  const [health] = engine.inventories.objects.watches();
  expect(health!.namespace).toBe(namespace);
  health!.markFailed(Object.assign(new Error("refused"), { code: 403 }) as any, true);
  expect(succeeded()).toEqual([]);
});

test("the entries of groups that do not fit in the limit are not kept in memory", async () => {
  const limit = 26_000;
  const { engine, namespace, untilAll } = await start(1, limit);
  const absent = range(10_000).map((n) => configMap(namespace, `absent-${n}`));
  const names = range(3).map((n) => `flood-${n}`);
  for (const name of names) await plane.api.create(resourceGroup(namespace, name, absent));
  const main = engine.informers.groups.main.informer;
  await Promise.all(names.map((name) => main.readLive({ namespace, name })));
  await untilAll("Unobservable");
  expect([...main.values()].flatMap(({ items }) => items).length).toBeLessThanOrEqual(limit);
});
