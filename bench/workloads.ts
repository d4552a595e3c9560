// What each workload holds, and how it is put into a control plane as a stock reconciler would have left it.
import PQueue from "p-queue";
import { bringUp, installKinds, oneOfEach } from "./kinds.ts";
import * as kit from "../test/support/index.ts";
import type { Api, KubeObject, Ref } from "../test/support/index.ts";

export interface Shape {
  readonly syncs: number;
  /** In each sync. */
  readonly objects: number;
  /** One object in this many is a Deployment, and the rest are ConfigMaps of 1 KiB. */
  readonly deploymentEvery?: number;
  /** ConfigMaps of 20 KiB that no group lists, in the namespace of the first sync's objects. */
  readonly bystanders?: number;
  /** Whether each sync has one object of each of a hundred kinds instead. */
  readonly mixed?: boolean;
  /** Whether the inventory is left for the sharding client to write. Its objects have no tokens. */
  readonly sharded?: boolean;
}

export interface Tenant {
  readonly sync: KubeObject;
  readonly group: KubeObject;
  readonly namespace: string;
  readonly members: readonly Ref[];
  readonly deployments: readonly Ref[];
  /** Set if the inventory is sharded. */
  readonly shards?: number;
}

export const COMMIT = kit.sha("bench");

export async function inParallel<T>(items: readonly T[], action: (item: T, index: number) => unknown, concurrency = 8) {
  await new PQueue({ concurrency }).addAll(items.map((item, index) => async () => void (await action(item, index))));
}

export const range = (length: number): number[] => Array.from({ length }, (_, index) => index);

/** A lone sync is a RootSync. Several are RepoSyncs, each in a namespace of its own. */
function tenantsOf(api: Api, { syncs, objects, deploymentEvery = 10, mixed }: Shape): Tenant[] {
  return range(syncs).map((index) => {
    const namespace = `team-${index}`;
    const { sync, group } = new kit.Reconciler(api, syncs === 1 ? {} : { namespace });
    if (mixed) {
      const members = oneOfEach(namespace);
      return { sync, group, namespace, members, deployments: members.slice(0, 1) };
    }
    const members = range(objects).map((n): Ref => {
      // Counted across syncs, so that the proportion holds for a sync of 25 too.
      return (index * objects + n) % deploymentEvery === 0
        ? { apiVersion: "apps/v1", kind: "Deployment", metadata: { namespace, name: `service-${n}` } }
        : { apiVersion: "v1", kind: "ConfigMap", metadata: { namespace, name: `settings-${n}` } };
    });
    return { sync, group, namespace, members, deployments: members.filter(kit.isWorkload) };
  });
}

const configMap = (namespace: string, name: string, bytes: number): KubeObject =>
  kit.configMap(namespace, name, {
    data: {
      key: kit
        .sha(name)
        .repeat(Math.ceil(bytes / 40))
        .slice(0, bytes),
    },
  });

async function createMember(api: Api, shape: Shape, { group, namespace }: Tenant, member: Ref): Promise<void> {
  const name = member.metadata.name!;
  const annotations = {
    ...(!shape.sharded && { [kit.TOKEN]: COMMIT }),
    [kit.OWNING_INVENTORY]: group.metadata.labels[kit.INVENTORY_ID],
  };
  const plain = () => (kit.isWorkload(member) ? kit.deployment(namespace, name) : configMap(namespace, name, 1024));
  const object = shape.mixed ? (member as KubeObject) : plain();
  await api.create(kit.merge(object, { metadata: { annotations, labels: kit.MANAGED_BY } }));
  await bringUp(api, object);
}

export async function load(api: Api, shape: Shape, progress: (text: string) => void): Promise<Tenant[]> {
  const tenants = tenantsOf(api, shape);
  if (shape.mixed) await installKinds(api);
  await inParallel(tenants, async ({ sync, group, namespace, members }) => {
    await api.create(kit.namespace(namespace));
    await api.create(sync);
    if (shape.sharded) return;
    await api.create({ ...group, spec: { resources: members.map(kit.inventoryRef) } }, { manager: "reconciler" });
  });
  const members = tenants.flatMap((tenant) => tenant.members.map((member) => ({ tenant, member })));
  await inParallel(members, ({ tenant, member }, index) => {
    if (index % 10_000 === 0) progress(`loading objects, ${index} of ${members.length}`);
    return createMember(api, shape, tenant, member);
  });
  await inParallel(range(shape.bystanders ?? 0), (n) =>
    api.create(configMap(tenants[0]!.namespace, `bystander-${n}`, 20 * 1024)),
  );
  return tenants;
}

/** Puts every status back to where the reconciler has finished and no controller has written. Shards are left alone. */
export function resetStatuses(api: Api, tenants: readonly Tenant[]): Promise<void> {
  const replace = (ref: Ref, manager: string, value: object): Promise<unknown> =>
    api.patch(ref, [{ op: "add", path: "/status", value }], { manager, subresource: "status" });
  const gitStatus = { repo: "https://git.example/fleet", branch: "main", dir: ".", revision: "HEAD" };
  const section = { commit: COMMIT, gitStatus, lastUpdate: kit.now(), errorSummary: {} };
  const status = {
    observedGeneration: 1,
    lastSyncedCommit: COMMIT,
    source: section,
    rendering: section,
    sync: section,
  };
  kit.setCondition(status, {
    type: "Syncing",
    status: "False",
    reason: "Sync",
    message: "Sync Completed",
    commit: COMMIT,
  });
  const outcome = { strategy: "Apply", actuation: "Succeeded", reconcile: "Succeeded", status: "Unknown" };
  return inParallel(tenants, async ({ sync, group, members, shards }) => {
    const resourceStatuses = members.map((member) => ({ ...kit.inventoryRef(member), ...outcome }));
    if (!shards) await replace(group, "reconciler", { observedGeneration: 1, resourceStatuses });
    await replace(sync, "configsync.gke.io", status);
    // A record from the run before would make the controller look for the conditions that it has missed.
    const { apiVersion, metadata } = kit.recordOf(sync);
    await api
      .request("DELETE", `/apis/${apiVersion}/namespaces/${metadata.namespace}/rollouthistories/${metadata.name}`)
      .catch((error) => (error.code === 404 ? undefined : Promise.reject(error)));
  });
}
