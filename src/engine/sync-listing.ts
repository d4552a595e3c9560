// Lists the syncs and groups in a scope once, with no watch. It takes up to three lists however many there are.
import { parseGroup, type Group } from "../configsync/group.ts";
import { joinAllShards } from "../configsync/join-shards.ts";
import { GROUPS, kindIn, SYNCS, type SyncKind } from "../configsync/names.ts";
import { shardSelector } from "../configsync/shards.ts";
import type { Scope } from "../inventory/group-informers.ts";
import type { Api } from "../kube/api.ts";
import { hasCode } from "../kube/errors.ts";
import type { LabelSelector } from "../kube/label-selector.ts";
import { list, type ListOptions, type Transform } from "../kube/list.ts";
import { keyOf, nameSelector, type Resource } from "../kube/resource.ts";
import { crdNameOf } from "../kube/schema.ts";
import { parseSync, type Sync } from "../stabilizing/sync.ts";
import { UserError } from "../util/errors.ts";
import type { Connection } from "./clusters.ts";
import type { SyncWithGroup } from "./report/sync-report.ts";

export interface SyncScope extends Scope {
  readonly labels?: LabelSelector;
}

export interface SyncListing {
  readonly scope: SyncScope;
  /** False if the groups were not listed. A group that has no sync is then no part of the listing. */
  readonly withGroups: boolean;
  /** The kinds of sync that the cluster has and the user may list. */
  readonly kinds: readonly SyncKind[];
  readonly syncs: readonly SyncWithGroup[];
}

export interface ListingOptions {
  /** Lists groups only if a name is no sync's, or if there is no kind of sync to list. */
  readonly syncsFirst?: boolean;
  /**
   * Takes the RepoSyncs from the API server's watch cache, as a watch would, which halves the server's time. The
   * RootSyncs are still read from etcd, so a server that has lost it gives an error and not old verdicts.
   */
  readonly cached?: boolean;
}

export class ForbiddenError extends UserError {}

const KINDS = ["RootSync", "RepoSync"] as const;

export async function listSyncs(api: Api, scope: SyncScope, options: ListingOptions = {}): Promise<SyncListing> {
  const { syncsFirst, cached } = options;
  const { namespace, name, labels } = scope;
  const selection = { namespace, fieldSelector: name && nameSelector(name), pageSize: 500 };
  const read = <T>(resource: Resource, transform: Transform<T>, more?: ListOptions): Promise<T[] | 403 | 404> =>
    list(api, resource, { ...selection, ...more }, transform).then(
      ({ items }) => items,
      (error: unknown) => {
        if (hasCode(error, 403, 404)) return hasCode(error, 403) ? 403 : 404;
        throw error;
      },
    );
  const [earlyGroups, ...lists] = await Promise.all([
    syncsFirst ? undefined : read(GROUPS, parseGroup),
    ...KINDS.map((kind) =>
      read(SYNCS[kind], (object) => parseSync(kind, object), {
        labelSelector: labels?.text,
        cached: cached && kind === "RepoSync",
      }),
    ),
  ]);
  const syncs = lists.flatMap((items) => (Array.isArray(items) ? items : []));
  const withGroups = !syncsFirst || (name !== undefined && syncs.length === 0) || lists.every((each) => each === 404);
  const groups = earlyGroups ?? (withGroups ? await read(GROUPS, parseGroup) : []);

  // A kpt user needs no permission for syncs, and nobody needs it for the kind that does not belong in their namespace.
  const kpt = name !== undefined && Array.isArray(groups) && groups.length > 0 && !groups.some((g) => g.managed);
  const needed = (kind: SyncKind): boolean => !kpt && (namespace === undefined || kind === kindIn(namespace));
  const forbidden = KINDS.filter((kind, index) => lists[index] === 403 && needed(kind)).map((kind) => SYNCS[kind]);
  if (forbidden.length > 0 || groups === 403) throw refusal(groups === 403 ? [...forbidden, GROUPS] : forbidden, scope);
  if (groups === 404) {
    throw new UserError(`the CRD ${crdNameOf(GROUPS)} is not installed; install Config Sync, or check the context`);
  }
  const kinds = KINDS.filter((_, index) => Array.isArray(lists[index]));
  // A list by name does not have that group's shards.
  const shardLists = (name === undefined ? [] : groups.filter(({ manifest }) => manifest)).map((group) => {
    const options = { namespace: group.namespace, labelSelector: shardSelector(group.name), pageSize: 100 };
    return list(api, GROUPS, options, parseGroup);
  });
  const shards = (await Promise.all(shardLists)).flatMap(({ items }) => items);
  return { scope, withGroups, kinds, syncs: pair(syncs, joinAllShards([...groups, ...shards]), scope) };
}

/** A user who may not read every namespace gets the context's own, as with kubectl. */
export async function listAllowedSyncs(
  { api, namespace }: Connection,
  scope: SyncScope,
  options?: ListingOptions,
): Promise<SyncListing> {
  try {
    return await api.persist(() => listSyncs(api, scope, options));
  } catch (error) {
    if (!(error instanceof ForbiddenError) || scope.namespace || !namespace) throw error;
    return api.persist(() => listSyncs(api, { ...scope, namespace }, options));
  }
}

/** Whether a group with no sync in the scope belongs to it. A reconciler's group goes by the labels of its sync. */
export function includesLoneGroup({ labels }: SyncScope, group: Group): boolean {
  return !labels || (!group.managed && labels.matches(group.labels));
}

function pair(syncs: readonly Sync[], groups: readonly Group[], scope: SyncScope): SyncWithGroup[] {
  const byKey = new Map(groups.map((group) => [keyOf(group), group]));
  const owned = new Set(syncs.map(keyOf));
  return [
    ...syncs.map((sync) => ({ namespace: sync.namespace, name: sync.name, sync, group: byKey.get(keyOf(sync)) })),
    ...groups
      .filter((group) => !owned.has(keyOf(group)) && includesLoneGroup(scope, group))
      .map((group) => ({ namespace: group.namespace, name: group.name, sync: undefined, group })),
  ];
}

function refusal(resources: readonly Resource[], { namespace }: Scope): UserError {
  const where = namespace ? `in namespace ${namespace}` : "in all namespaces";
  const names = resources.map(crdNameOf).join(", ");
  return new ForbiddenError(
    `forbidden to list ${names} ${where}; ask for list and watch, or pass a --namespace that you may read`,
  );
}
