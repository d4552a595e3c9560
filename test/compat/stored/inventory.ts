// The calls that make the sample inventory, and those that carry on from it.
import { resourceGroup, type ControlPlane, type KubeObject, type User } from "../../support/index.ts";
import { importLibrary } from "../build.ts";
import { SHOP } from "../cluster.ts";
import { FIRST, SECOND } from "../scenes.ts";

export const INVENTORY = resourceGroup(SHOP, "inventory");

export interface Call {
  method: "apply" | "applyWithPrune";
  update: object;
}

const member = (name: string, progress = {}) => ({ kind: "ConfigMap", namespace: SHOP, name, ...progress });

export const FIRST_CALL: Call = {
  method: "applyWithPrune",
  update: {
    commit: FIRST,
    labels: { team: "shop", tier: "web" },
    annotations: { "example.com/ticket": "first" },
    objects: [
      { kind: "Namespace", name: SHOP, actuation: "Succeeded", reconcile: "Succeeded" },
      { ...member("slow", { actuation: "Succeeded", reconcile: "Timeout" }), group: "apps", kind: "Deployment" },
      member("pending"),
      member("skipped", { actuation: "Skipped", reconcile: "Skipped" }),
      member("rejected", { actuation: "Failed" }),
      member("unhealthy", { actuation: "Succeeded", reconcile: "Failed", status: "Failed" }),
      member("pruned", { strategy: "Delete", actuation: "Succeeded", reconcile: "Succeeded" }),
    ],
  },
};

/** What another writer adds, and the client must keep. */
export const FOREIGN = {
  metadata: { labels: { owner: "platform" } },
  spec: { subgroups: [{ namespace: SHOP, name: "part" }] },
};

export const LATER_CALLS: Call[] = [
  { method: "apply", update: { commit: FIRST, objects: [member("added")], labels: { team: "store" } } },
  { method: "apply", update: { commit: SECOND, objects: [member("pending", { actuation: "Succeeded" })] } },
  { method: "applyWithPrune", update: { commit: SECOND, objects: [member("added")], annotations: {} } },
];

/** Makes one call, as a newly started program does, and gives what the group holds afterwards. */
export async function makeCall(plane: ControlPlane, { method, update }: Call, user?: User) {
  const { connect, InventoryClient } = await importLibrary();
  const connection = await connect({ kubeconfig: plane.kubeconfig({ user }) });
  await new InventoryClient(connection, INVENTORY.metadata)[method](update).finally(() => connection.close());
  const { metadata, spec, status }: KubeObject = await plane.api.get(INVENTORY);
  return { labels: metadata.labels, annotations: metadata.annotations, spec, status };
}
