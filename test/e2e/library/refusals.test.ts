import { expect, test } from "vitest";
import { connect, InventoryClient } from "../../../src/index.ts";
import { poll } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { DONE, GROUP_CRD, member, useClients } from "./flavours.ts";

const plane = useControlPlane();
const newClient = useClients(plane);
const web = { group: "apps", kind: "Deployment", namespace: "shop", name: "web" };

test.for<[object, RegExp]>([
  [{ objects: [web, { ...web, strategy: "Delete" }] }, /objects\[1\], "Deployment shop\/web", .*duplicate/],
  [{ objects: [{ ...web, group: "apps/v1" }] }, /"Deployment shop\/web", .*without a version/],
  [{ objects: [{ ...web, group: undefined, apiVersion: "apps/v1" }] }, /"Deployment shop\/web", .*no group/],
  [{ objects: [{ ...web, kind: "" }] }, /shop\/web.*no kind/],
  [{ objects: [{ ...web, name: "a/b\n" }] }, /^[^\n]*its name is malformed$/],
  [{ objects: [{ ...web, namespace: 7 }] }, /its namespace is not a string/],
  [{ objects: [{ ...web, actuation: "Done" }] }, /shop\/web.*one of Pending, Succeeded, Skipped, Failed; got "Done"/],
  [{ objects: [null] }, /objects\[0\] must be/],
  [{ objects: undefined }, /objects must be an array/],
  [{ commit: "" }, /commit must name/],
  [{ commit: "abc\n" }, /commit must name/],
  [{ labels: { team: "two words" } }, /the label "team" must be at most 63/],
  [{ labels: { "a/b/c": "" } }, /the label "a\/b\/c" has a malformed key/],
  [{ annotations: { count: 3 } }, /the annotation "count" must be a string/],
  [{ annotations: { note: "x".repeat(300_000) } }, /would take 300\d{3} bytes, and the limit is 262144/],
])("%# is refused before any write", async ([fault, message]) => {
  const { client, writes } = await newClient();
  await client.apply({ commit: "c1", objects: [{ ...web, ...DONE }] });
  const since = await plane.audit.mark();
  await expect(client.apply({ commit: "c2", objects: [web], ...fault })).rejects.toThrow(message);
  expect(await writes(since)).toEqual([]);
});

test("the largest inventory that is accepted can be stored and finished, and one more member is refused", async () => {
  const { client, group, namespace, writes } = await newClient();
  const members = (count: number, extra = {}) =>
    Array.from({ length: count }, (_, n) => member(namespace, `${"x".repeat(200)}-${100_000 + n}`, extra));
  const sizeOf = async (count: number) => {
    const { message } = await client.applyWithPrune({ commit: "c1", objects: members(count) }).catch((error) => error);
    expect(message).toMatch(`is too large: ${count} objects would take`);
    return Number(/(\d+) bytes, and etcd's limit is 1572864 bytes/.exec(message)![1]);
  };
  const size = await sizeOf(4000);
  const each = (await sizeOf(4001)) - size;
  expect(await writes()).toEqual([]);

  // The server's own metadata, which a group has once it is stored, takes the room of two members.
  const most = 4000 - Math.ceil((size - 1.5 * 2 ** 20) / each) - 2;
  await client.applyWithPrune({ commit: "c1", objects: members(most) });
  const stored = await client.applyWithPrune({ commit: "c1", objects: members(most, DONE) });
  expect(JSON.stringify(stored).length).toBeGreaterThan(1.4 * 2 ** 20);
  await expect(client.apply({ commit: "c2", objects: members(most + 3).slice(most) })).rejects.toThrow(/too large/);
  expect(await plane.api.get(group)).toEqual(stored);
});

test("a wrong name, namespace or connection is named", async () => {
  const { client, connection, namespace } = await newClient();
  const call = { commit: "c1", objects: [] };
  expect(() => new InventoryClient(connection, { namespace, name: "Bad Name" })).toThrow(/got ".*" and "Bad Name"/);
  expect(() => new InventoryClient(Promise.resolve(connection) as any, { namespace, name: "a" })).toThrow(
    /await connect/,
  );
  const long = new InventoryClient(connection, { namespace, name: "x".repeat(63) });
  await expect(long.apply(call)).rejects.toThrow(/longer than a label's 63 characters/);
  const homeless = new InventoryClient(connection, { namespace: "nowhere", name: "a" });
  await expect(homeless.apply(call)).rejects.toThrow(/nowhere\/a: its namespace does not exist/);
  await expect(connect({ kubeconfig: "kind: Config\nusers: [secret]" })).rejects.toThrow(
    /^kubeconfig must be the path/,
  );
  connection.close();
  await expect(client.apply(call)).rejects.toThrow(/the connection is not open/);
});

// These two change the CRD, so they come last.
test("a CRD that drops actuations is reported, not written to for ever", async () => {
  const { client, group, namespace } = await newClient();
  const path = "/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/resourceStatuses/items/properties";
  await client.apply({ commit: "c1", objects: [member(namespace, "a")] });
  await plane.api.patch(GROUP_CRD, [{ op: "remove", path: `${path}/actuation` }]);
  await poll("the new schema", async () => !(await plane.api.get(group)).status.resourceStatuses[0].actuation);
  const call = client.apply({ commit: "c1", objects: [member(namespace, "a", DONE)] });
  await expect(call).rejects.toThrow(/did not store the status .* outdated ResourceGroup CRD/);
});

test("a missing CRD is named", async () => {
  const { client, group } = await newClient();
  const collection = await plane.api.collection(group);
  await plane.api.delete(GROUP_CRD);
  await poll("the kind to go", () =>
    plane.api.request("GET", collection).then(
      () => false,
      ({ code }) => code === 404,
    ),
  );
  await expect(client.apply({ commit: "c1", objects: [] })).rejects.toThrow(
    /has no CRD resourcegroups.kpt.dev; install/,
  );
});
