// Finds the one sync that `wait` is meant for, from as much of its name as was given.
import { SYSTEM_NAMESPACE } from "../../configsync/names.ts";
import type { Connection } from "../../engine/clusters.ts";
import type { SyncWithGroup } from "../../engine/report/sync-report.ts";
import { ForbiddenError, listSyncs, type SyncListing } from "../../engine/sync-listing.ts";
import type { Scope } from "../../inventory/group-informers.ts";
import type { NamespacedName } from "../../kube/resource.ts";
import { UserError } from "../../util/errors.ts";
import { listSome } from "../../util/text.ts";

const ROOT_SYNC = "root-sync";
const REPO_SYNC = "repo-sync";

export interface Resolution {
  readonly target: NamespacedName;
  /** Its scope is the target, unless the namespace has no sync to take yet. Then it is the namespace. */
  readonly found: SyncListing;
}

export function defaultTarget({ namespace = SYSTEM_NAMESPACE, name = ROOT_SYNC }: Scope): NamespacedName {
  return { namespace, name };
}

/** A group that a reconciler manages does not count without its sync, since a deleted sync may have left it behind. */
export function canBeAwaited({ sync, group }: SyncWithGroup): boolean {
  return sync !== undefined || !group?.managed;
}

/** Whether `wait` takes this when it is given the namespace and no name. */
export function isTakenWithoutName(subject: SyncWithGroup): boolean {
  return subject.sync !== undefined || (subject.name === ROOT_SYNC && canBeAwaited(subject));
}

/** With no namespace, the sync is looked for among the RootSyncs, and then in the context's namespace. */
export async function resolveTarget(connection: Connection, given: Scope): Promise<Resolution> {
  if (given.namespace) return inNamespace(connection, given.namespace, given.name);
  const lookInSystem = (): Promise<Resolution | ForbiddenError> =>
    unlessForbidden(lookUp(connection, defaultTarget(given)));
  const system = await lookInSystem();
  const refused = system instanceof ForbiddenError;
  // With no name either, only a user who may not read RootSyncs can mean anything but root-sync.
  if (!refused && (exists(system) || given.name === undefined)) return system;
  if (connection.namespace === SYSTEM_NAMESPACE) return orThrow(system);

  const own = await unlessForbidden(inNamespace(connection, connection.namespace || "default", given.name));
  const isRepoSync = connection.namespace !== "" && given.name === REPO_SYNC;
  if (own instanceof ForbiddenError) return orThrow(isRepoSync ? own : system);
  // A server that is starting refuses everyone for a moment, and that must not change which sync is awaited.
  if (refused && !((await lookInSystem()) instanceof ForbiddenError)) return resolveTarget(connection, given);
  // A sync that is in neither namespace yet is awaited in the one where it is likely to appear.
  return exists(own) || isRepoSync || (refused && connection.namespace !== "") ? own : orThrow(system);
}

/** With no name, it is root-sync if that exists, and otherwise the namespace's only sync. */
async function inNamespace(connection: Connection, namespace: string, name: string | undefined): Promise<Resolution> {
  const named = await lookUp(connection, defaultTarget({ namespace, name }));
  if (name !== undefined || exists(named)) return named;
  // A role may allow only some names.
  const all = await unlessForbidden(listSyncs(connection.api, { namespace }, { syncsFirst: true }));
  if (all instanceof ForbiddenError) return named;
  const names = [...new Set(all.syncs.filter(isTakenWithoutName).map((each) => each.name))];
  const only = names.length === 1 ? names[0] : names.find((each) => each === ROOT_SYNC);
  if (only) return lookUp(connection, { namespace, name: only });
  if (namespace === SYSTEM_NAMESPACE) return named;
  if (names.length === 0) return { target: named.target, found: { ...all, withGroups: true } };
  throw new UserError(`namespace ${namespace} has ${names.length} syncs (${listSome(names)}); name one, or pass --all`);
}

async function lookUp({ api }: Connection, target: NamespacedName): Promise<Resolution> {
  return { target, found: await listSyncs(api, target) };
}

function exists({ found }: Resolution): boolean {
  return found.scope.name !== undefined && found.syncs.some(canBeAwaited);
}

function unlessForbidden<T>(read: Promise<T>): Promise<T | ForbiddenError> {
  return read.catch((error: unknown) => {
    if (error instanceof ForbiddenError) return error;
    throw error;
  });
}

function orThrow(result: Resolution | ForbiddenError): Resolution {
  if (result instanceof ForbiddenError) throw result;
  return result;
}
