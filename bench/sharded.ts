// One inventory that the library's client has sharded, and a commit to all of it.
import { connect, InventoryClient, type InventoryObject } from "../src/index.ts";
import * as kit from "../test/support/index.ts";
import type { ControlPlane } from "../test/support/index.ts";
import type { Tenant } from "./workloads.ts";

export interface ShardedCommit {
  /** The client's two calls: the one that makes every object Pending, and the one that reports them all as applied. */
  readonly callSeconds: number;
  /** From the end of the apply. */
  readonly succeededSeconds: number;
}

const PATIENCE = 600_000;

async function write(plane: ControlPlane, tenant: Tenant, commit: string, report: Partial<InventoryObject>) {
  const connection = await connect({ kubeconfig: plane.kubeconfig() });
  const { namespace, name } = tenant.sync.metadata;
  const client = new InventoryClient(connection, { namespace: namespace!, name: name! }, { shard: true });
  const objects = tenant.members.map((member) => ({ ...kit.inventoryRef(member), ...report }));
  return client.applyWithPrune({ commit, objects }).finally(() => connection.close());
}

/** Writes the inventory. The tenant that it gives has the shard of its first Deployment as its group. */
export async function shard(plane: ControlPlane, tenant: Tenant, commit: string): Promise<Tenant> {
  await write(plane, tenant, commit, { actuation: "Succeeded" });
  const groups = await plane.api.list(tenant.group.apiVersion, tenant.group.kind, tenant.group.metadata.namespace);
  const timed = tenant.deployments[0]!.metadata.name;
  const group = groups.find(({ spec }) => spec.resources.some(({ name }) => name === timed))!;
  return { ...tenant, group, shards: groups.length - 1 };
}

export async function commitToShards(plane: ControlPlane, tenant: Tenant, commit = kit.sha(2)): Promise<ShardedCommit> {
  const reconciler = new kit.Reconciler(plane.api);
  const condition = await reconciler.record();
  await reconciler.startCommit(commit);
  const startedAt = performance.now();
  await write(plane, tenant, commit, {});
  await write(plane, tenant, commit, { actuation: "Succeeded" });
  const appliedAt = performance.now();
  await reconciler.finishSync();
  await condition.until("Succeeded", { commit, timeout: PATIENCE });
  condition.stop();
  return { callSeconds: (appliedAt - startedAt) / 1000, succeededSeconds: (performance.now() - appliedAt) / 1000 };
}
