// What keeps a start cheap in a large cluster. Its speed is the benchmark's to show.
import { expect, test, vi } from "vitest";
import { ObjectStore } from "../../../src/inventory/objects/object-store.ts";
import { openApi } from "../../../src/kube/connect.ts";
import { configMap, inventoryRef, resourceGroup, startStabilizer } from "../../support/index.ts";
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

test("objects that are gathered over time are all served by their kind's first list", async ({ onTestFinished }) => {
  const namespace = await plane.namespace();
  const objects = await Promise.all(["a", "b"].map((name) => plane.api.create(configMap(namespace, name))));
  const user = plane.users.withAllRights();
  const api = await openApi({ kubeconfig: plane.kubeconfig({ user }) });
  onTestFinished(() => api.close());
  const requests = vi.spyOn(api, "request");
  const log = { debug() {}, info() {}, warn() {}, error() {} };
  const store = new ObjectStore(api, { judging: {}, log, causeDelay: 1000, confined: false });

  const seen: Promise<void>[] = [];
  await store.gather(async () => {
    for (const reference of objects.map(inventoryRef)) {
      seen.push(
        new Promise((resolve) => {
          const listener = { slotUpdated: () => slot.observation?.uid && resolve() };
          const slot = store.retain(reference, listener);
          onTestFinished(() => store.release(reference, slot, listener));
        }),
      );
      await new Promise((resolve) => setImmediate(resolve));
      expect(requests).not.toHaveBeenCalled();
    }
  });
  await Promise.all(seen);
  expect(await plane.audit.requests({ user: user.name, verb: "list" })).toHaveLength(1);
});
