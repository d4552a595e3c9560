// Builders of groups that name each other, and of the syncs that go with them.
import { Reconciler, resourceGroup, sha, type Api, type KubeObject, type Ref } from "../../support/index.ts";

export const range = (length: number) => Array.from({ length }, (_, index) => index);

export const subgroupsOf = (groups: Ref[]) =>
  groups.map(({ metadata }) => ({ namespace: metadata.namespace, name: metadata.name }));

export const parent = (namespace: string, name: string, subgroups: Ref[], objects: Ref[] = []) =>
  resourceGroup(namespace, name, objects, { spec: { subgroups: subgroupsOf(subgroups) } });

/** Gives a group that no reconciler manages a sync that has applied a commit, and records the sync's condition. */
export async function syncFor(api: Api, { metadata: { namespace, name } }: KubeObject) {
  const reconciler = await Reconciler.create(api, { namespace, name });
  reconciler.current = sha(1);
  await reconciler.finishSync();
  return reconciler.record();
}
