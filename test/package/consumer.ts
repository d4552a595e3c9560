// A user's program. The package test compiles it against the installed package alone, and runs it.
import { computeStatus, connect, InventoryClient } from "config-sync-stabilizer";
import type { Connection, InventoryObject, ResourceGroup, Status, Verdict } from "config-sync-stabilizer";

export async function main(kubeconfig: string, namespace: string) {
  // Never closed, since an idle connection must not keep the program alive.
  const connection: Connection = await connect({ kubeconfig });
  const inventory = new InventoryClient(connection, { namespace, name: "repo-sync" }, { shard: true });
  const objects: InventoryObject[] = [{ kind: "ConfigMap", namespace, name: "settings", actuation: "Succeeded" }];
  await inventory.apply({ commit: "c1", objects, labels: { team: "shop" } });
  const group: ResourceGroup = await inventory.applyWithPrune({ commit: "c2", objects });
  const stored: InventoryObject[] = await inventory.read();
  const verdict: Verdict = computeStatus({ apiVersion: "v1", kind: "Pod", metadata: { name: "web" } });
  const status: Status = verdict.status;
  return {
    actuation: group.status?.resourceStatuses?.[0]?.actuation,
    generation: inventory.latest?.metadata.generation,
    names: stored.map(({ name }) => name),
    status,
  };
}

/** Compiles only if the types are more than `any`. */
export function misuse(inventory: InventoryClient) {
  // @ts-expect-error: there is no such actuation
  void inventory.apply({ commit: "c1", objects: [{ kind: "Pod", name: "web", actuation: "Done" }] });
  // @ts-expect-error: the connection must be awaited
  new InventoryClient(connect(), { namespace: "shop", name: "web" });
  // @ts-expect-error: there is no such status
  return computeStatus({}).status === "Healthy";
}
