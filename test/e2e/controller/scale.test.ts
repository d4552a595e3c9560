// What keeps a start cheap in a large cluster. Its speed is the benchmark's to show.
import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { StatusWatcher } from "../../../src/inventory/status-watcher/status-watcher.ts";
import { nextSeq } from "../../../src/kube/cache/sequence.ts";
import { openApi } from "../../../src/kube/connect.ts";
import { configMap, inventoryRef, Signal } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";

const plane = useControlPlane();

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
