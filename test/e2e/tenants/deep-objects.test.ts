// Whatever throws while one object is handled makes that object Unknown, and no other.
import { describe, test } from "vitest";
import { Informer } from "../../../src/kube/cache/informer.ts";
import { openApi } from "../../../src/kube/connect.ts";
import { identityOf } from "../../../src/kube/resource.ts";
import { silent } from "../../../src/util/log.ts";
import { configMap, crd, installCrd, poll, resource, runCli, sha, type KubeObject } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { readiness, sharedController } from "./shared-controller.ts";

const plane = useControlPlane();
const NESTED = `${"[".repeat(6000)}${"]".repeat(6000)}`;

/** As bytes, since JSON.stringify cannot encode such a value. */
async function nest(object: KubeObject, field: "spec" | "status") {
  const path = `${await plane.api.collection(object)}/${object.metadata.name}${field === "status" ? "/status" : ""}`;
  const stored = await plane.api.get(object);
  const json = JSON.stringify({ ...stored, [field]: { ...stored[field], deep: "NESTED" } });
  await plane.api.request("PUT", path, Buffer.from(json.replace('"NESTED"', NESTED)));
}

describe.concurrent("an unready custom resource that nests 6,000 deep", () => {
  test.for([
    { field: "spec", rule: false, message: /w: cannot be judged: it is nested too deeply/ },
    { field: "status", rule: false, message: /w: cannot be judged: it is nested too deeply/ },
    { field: "status", rule: true, message: /w: its rule's current cannot be evaluated/ },
  ] as const)("in its $field, with a rule: $rule", async ({ field, rule, message }, context) => {
    const controller = sharedController(plane, context);
    const [owner, neighbour] = [await controller.addTenant(), await controller.addTenant()];
    const apiVersion = `${owner.namespace}.example/v1`;
    await installCrd(plane.api, crd(`${owner.namespace}.example`, "Widget"));
    const deep = resource(apiVersion, "Widget", owner.namespace, "w");
    const plain = resource(apiVersion, "Widget", neighbour.namespace, "w");
    const rules = JSON.stringify([{ apiVersion, kind: "Widget", current: "status.conditions[0].status == 'True'" }]);
    const flags = rule ? ["--rules", plane.writeFile(`${owner.namespace}.json`, rules)] : [];
    // Without a watch of all namespaces, the two would share no list.
    const others = await Promise.all([1, 2].map(() => controller.addTenant()));
    for (const other of others) await other.commit(1, resource(apiVersion, "Widget", other.namespace, "w"));

    const first = await controller.start({ flags });
    await owner.commit(1, deep, "False");
    await owner.condition.until("InProgress");
    await nest(deep, field);
    await owner.condition.until("Unobservable", { message });
    await neighbour.commit(1, plain);
    await neighbour.condition.until("Succeeded");
    first.assertRunning();

    await first.stop();
    await neighbour.commit(2, plain);
    const second = await controller.start({ flags });
    await neighbour.condition.until("Succeeded", { commit: sha(2) });
    const status = await runCli(["status", "--kubeconfig", plane.kubeconfig(), "--namespace", owner.namespace]);
    context.expect(status.stdout).toContain("Unobservable");

    if (field === "spec") await plane.api.update(deep, (object) => (object.spec = {}));
    await plane.api.setStatus(deep, readiness("True"));
    await owner.condition.until("Succeeded");
    second.assertRunning();
    context.expect(await neighbour.condition.reasons()).not.toContain("Unobservable");
  });
});

test("an object that an informer cannot parse is blind, in a list, an event and a read", async (context) => {
  const namespace = await plane.namespace();
  const named = (name: string) => ({ namespace, name });
  const create = (name: string, key: string) => plane.api.apply(configMap(namespace, name, { data: { key } }));
  const api = await openApi({ kubeconfig: plane.kubeconfig() });
  const informer = new Informer(api, {
    resource: { group: "", version: "v1", kind: "ConfigMap", plural: "configmaps", namespaced: true },
    namespace,
    log: silent,
    parse: (object: any) => ({ ...identityOf(object), value: JSON.parse(object.data.key) }),
  });
  context.onTestFinished(() => (informer.stop(), api.close()));
  await Promise.all([create("listed", "{"), create("good", "1"), create("changed", "2")]);
  informer.start();
  await informer.waitForList(() => true);
  await create("changed", "{");
  await poll("the event", () => informer.healthOf(named("changed")).state === "blind");
  await informer.readLive(named("listed"));

  context.expect([...informer.values()].map(({ name }) => name)).toEqual(["good"]);
  context.expect(informer.healthOf(named("good")).state).toBe("live");
  context.expect(informer.healthOf(named("listed")).problem).toContain(`${namespace}/listed cannot be read`);
  await create("listed", "3");
  await poll("the mended object", () => informer.get(named("listed"))?.value === 3);
  context.expect(informer.healthOf(named("listed")).state).toBe("live");
});
