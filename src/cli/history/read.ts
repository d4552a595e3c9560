import { SYNCS } from "../../configsync/names.ts";
import type { Cluster, Connection } from "../../engine/clusters.ts";
import { listHistories, type OwnedHistory } from "../../history/reader.ts";
import { EMPTY_HISTORY } from "../../history/record.ts";
import { belongsTo, HISTORIES, HOW_TO_INSTALL, type Owner } from "../../history/store.ts";
import type { Scope } from "../../inventory/group-informers.ts";
import type { Api } from "../../kube/api.ts";
import { hasCode } from "../../kube/errors.ts";
import { list } from "../../kube/list.ts";
import { identityOf, keyOf, nameSelector } from "../../kube/resource.ts";
import { crdNameOf } from "../../kube/schema.ts";
import { Deadline } from "../../reading/deadline.ts";
import { compareSyncs } from "../../reading/order.ts";
import type { ContextResult } from "../../reading/read.ts";
import { describeAbsence } from "../../reading/suggest.ts";
import { messageOf, UserError } from "../../util/errors.ts";

export interface ClusterHistories extends ContextResult {
  /** RootSyncs first, and then by name. A sync that has no record has an empty history. */
  readonly syncs: readonly OwnedHistory[];
  /** The API server's time. */
  readonly now: number;
}

/** Never rejects: what goes wrong in one context is its error. */
export async function readHistories(cluster: Cluster, scope: Scope, timeout: number): Promise<ClusterHistories> {
  const { context } = cluster;
  let connection: Connection | undefined;
  try {
    connection = cluster.connect();
    const found = await new Deadline(connection.api, timeout).within(read(connection, scope));
    return { context, ...found, now: connection.api.clock.now() };
  } catch (error) {
    return { context, syncs: [], error: messageOf(error), now: 0 };
  } finally {
    connection?.api.close();
  }
}

async function read(connection: Connection, scope: Scope): Promise<Pick<ClusterHistories, "syncs" | "confinedTo">> {
  const { api, namespace } = connection;
  let records: OwnedHistory[];
  try {
    records = await api.persist(() => listHistories(api, scope));
  } catch (error) {
    // A user who may not read every namespace gets the context's own, as with kubectl.
    if (!hasCode(error, 403) || scope.namespace || !namespace) throw explain(error, scope);
    return { ...(await read(connection, { ...scope, namespace })), confinedTo: namespace };
  }

  const byKey = new Map(records.map((record) => [keyOf(record.owner), record]));
  const { owners, complete } = await listOwners(api, scope);
  for (const owner of owners) {
    const record = byKey.get(keyOf(owner));
    if (record && record.owner.uid !== "" && record.owner.kind !== owner.kind) continue;
    byKey.set(keyOf(owner), {
      owner,
      history: record && belongsTo(record.owner, owner) ? record.history : EMPTY_HISTORY,
    });
  }
  if (byKey.size === 0 && scope.name && complete) throw new UserError(await describeAbsence(api, scope));
  return { syncs: [...byKey.values()].sort((a, b) => compareSyncs(a.owner, b.owner)) };
}

/** The syncs that the user may list. The role `view` shows records, but no syncs, so the records are enough. */
async function listOwners(api: Api, { namespace, name }: Scope): Promise<{ owners: Owner[]; complete: boolean }> {
  const options = { namespace, fieldSelector: name && nameSelector(name), metadataOnly: true };
  const lists = await Promise.all(
    (["RepoSync", "RootSync"] as const).map((kind) =>
      list(api, SYNCS[kind], options, (object) => ({ ...identityOf(object), kind })).catch((error: unknown) => {
        if (!hasCode(error, 403, 404)) throw error;
      }),
    ),
  );
  return { owners: lists.flatMap((listing) => listing?.items ?? []), complete: lists.some(Boolean) };
}

function explain(error: unknown, { namespace }: Scope): unknown {
  const crd = crdNameOf(HISTORIES);
  if (hasCode(error, 404))
    return new UserError(`the CRD ${crd} is not installed; to keep history, run ${HOW_TO_INSTALL}`);
  if (!hasCode(error, 403)) return error;
  const where = namespace ? `in namespace ${namespace}` : "in all namespaces";
  return new UserError(
    `forbidden to list ${crd} ${where}; ask for the role view, or pass a --namespace that you may read`,
  );
}
