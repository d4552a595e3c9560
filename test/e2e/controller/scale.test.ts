// What keeps a start cheap in a large cluster. Its speed is the benchmark's to show.
import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { StatusWatcher } from "../../../src/inventory/status-watcher/status-watcher.ts";
import { nextSeq } from "../../../src/kube/cache/sequence.ts";
import { openApi } from "../../../src/kube/connect.ts";
import { configMap, inventoryRef, resourceGroup, Signal, startStabilizer } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";

const plane = useControlPlane();

test("groups are listed in pages that shrink as the groups grow", async () => {
  const namespace = await plane.namespace();
  const objects = Array.from({ length: 2500 }, (_, n) => configMap(namespace, `settings-${n}`));
  const sizes = { a: 0, b: 0, c: 2500, d: 2500, e: 2500, f: 2500, g: 2500 };
  const limits = async () => {
    const user = plane.users.withAllRights();
    const flags = ["--kubeconfig", plane.kubeconfig({ user }), "--namespace", namespace, "--group-status", "never"];
    await (await startStabilizer(flags)).stop();
    const lists = await plane.audit.requests({ user: user.name, resource: "resourcegroups", verb: "list" });
    return lists.map(({ uri }) => Number(/limit=(\d+)/.exec(uri)![1]));
  };
  for (const [name, size] of Object.entries(sizes)) {
    await plane.api.create(resourceGroup(namespace, name, objects.slice(0, size)));
  }
  expect(await limits()).toEqual([2, 100]);
  for (const name of ["a", "b"]) await plane.api.delete(resourceGroup(namespace, name));
  expect(await limits()).toEqual([2, 2, 2]);
});

/** A store of its own, and a way to wait until its entries have been read after some point. */
async function openStore() {
  const user = plane.users.withAllRights();
  const api = await openApi({ kubeconfig: plane.kubeconfig({ user }) });
  onTestFinished(() => api.close());
  const log = { debug() {}, info() {}, warn() {}, error() {} };
  const store = new StatusWatcher(api, { statusOptions: {}, log, causeDelay: 1000, confined: false });
  const updated = new Signal();
  const holder = {};
  store.updates$.subscribe(() => updated.notify());
  const retain = (namespace, name) => {
    const reference = inventoryRef(configMap(namespace, name));
    const cacheEntry = store.retain(reference, holder);
    onTestFinished(() => store.release(reference, cacheEntry, holder));
    return cacheEntry;
  };
  const readAfter = (cacheEntries, since) =>
    updated.until(
      () => cacheEntries.every(({ readSeq, watchState }) => readSeq > since && watchState === "live"),
      () => "the entries to be read",
    );
  const lists = () => plane.audit.requests({ user: user.name, verb: "list" });
  return { store, retain, readAfter, lists, requests: vi.spyOn(api, "request") };
}

test("objects that are gathered over time are all served by their kind's first list", async () => {
  const { store, retain, readAfter, lists, requests } = await openStore();
  const cacheEntries = [];
  await store.gather(async () => {
    for (const name of ["a", "b"]) {
      cacheEntries.push(retain("default", name));
      await nextTurn();
      expect(requests).not.toHaveBeenCalled();
    }
  });
  await readAfter(cacheEntries, 0);
  expect(await lists()).toHaveLength(1);
});

test("one list across the cluster serves the namespaces that ask just after it began", async () => {
  const { retain, readAfter, lists } = await openStore();
  const cacheEntries = Array.from({ length: 30 }, (_, n) => retain(`team-${n}`, "settings"));
  await readAfter(cacheEntries, 0);
  const since = nextSeq();
  for (const start of [0, 10, 20]) {
    for (const cacheEntry of cacheEntries.slice(start, start + 10)) cacheEntry.ensureFresh(since);
    await nextTurn();
  }
  await readAfter(cacheEntries, since);
  expect(await lists()).toHaveLength(2);
});
