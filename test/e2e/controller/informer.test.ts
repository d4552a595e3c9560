import { test } from "vitest";
import { Informer } from "../../../src/kube/cache/informer.ts";
import { openApi } from "../../../src/kube/connect.ts";
import { intercepted } from "../../../src/kube/intercepted.ts";
import { identityOf } from "../../../src/kube/resource.ts";
import { silent } from "../../../src/util/log.ts";
import { configMap, poll } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";

const plane = useControlPlane();

test("the event that repeats our own write of a large object is skipped, and no other", async (context) => {
  const named = { namespace: await plane.namespace(), name: "large" };
  const object = (writer: string) =>
    configMap(named.namespace, named.name, { data: { writer, padding: "x".repeat(500_000) } });
  const api = await openApi({ kubeconfig: plane.kubeconfig() });
  let openWatch!: () => void;
  const watchMayOpen = new Promise<void>((resolve) => (openWatch = resolve));
  const events: string[] = [];
  const observed = intercepted(api, {
    async stream(request, { opened, line }) {
      await watchMayOpen;
      const record = (text: string) => {
        const event = JSON.parse(text);
        if (event.type !== "BOOKMARK") events.push(`${event.type} ${event.object.data.writer}`);
        line(text);
      };
      return api.stream(request, { opened, line: record });
    },
  });
  const informer = new Informer(observed, {
    resource: { group: "", version: "v1", kind: "ConfigMap", plural: "configmaps", namespaced: true },
    namespace: named.namespace,
    log: silent,
    parse: (stored: any) => ({ ...identityOf(stored), writer: stored.data.writer }),
  });
  context.onTestFinished(() => (informer.stop(), api.close()));
  await plane.api.apply(object("first"));
  informer.start();
  await informer.waitForList(() => true);

  await informer.write(() => plane.api.apply(object("us")));
  await plane.api.apply(object("another"));
  openWatch();
  await poll("the other writer's change", () => informer.get(named)?.writer === "another");
  await plane.api.delete(object("another"));
  await poll("the deletion", () => informer.get(named) === undefined);

  context.expect(events).toEqual(["MODIFIED another", "DELETED another"]);
});
