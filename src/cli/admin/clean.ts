import PQueue from "p-queue";
import { GROUPS, SYNCS } from "../../configsync/names.ts";
import { isShard } from "../../configsync/shards.ts";
import { HISTORIES } from "../../history/store.ts";
import type { Api } from "../../kube/api.ts";
import { openApi } from "../../kube/connect.ts";
import { hasCode } from "../../kube/errors.ts";
import { list } from "../../kube/list.ts";
import { identityOf, keyOf, pathOf, type Resource } from "../../kube/resource.ts";
import { groupBy } from "../../util/collections.ts";
import { messageOf, UserError } from "../../util/errors.ts";
import { asObject, asObjects, asString, type JsonObject } from "../../util/json.ts";
import { edit } from "./edit.ts";
import type { CleanFlags } from "./flags.ts";
import { groupLeftovers, syncLeftovers } from "./leftovers.ts";
import { print } from "./print.ts";

const KINDS = [
  ...Object.values(SYNCS).map((resource) => ({ resource, decide: syncLeftovers })),
  { resource: GROUPS, decide: groupLeftovers },
];

/** What is removed from the objects of one kind. */
interface Removal {
  readonly resource: Resource;
  readonly find: () => Promise<JsonObject[]>;
  /** Says what it removed, if anything. */
  readonly remove: (object: JsonObject) => Promise<readonly string[] | undefined>;
}

/** Continues after a failure and reports it at the end, so that as many stale conditions as possible are removed. */
export async function clean(flags: CleanFlags): Promise<void> {
  const api = await openApi(flags);
  const queue = new PQueue({ concurrency: 8 });
  const failures: string[] = [];
  let cleaned = 0;

  for (const { resource, find, remove } of removalsFor(api, flags)) {
    const objects = await find().catch((error: unknown) => {
      // With a 404 the CRD is gone, and its objects with it.
      if (hasCode(error, 403)) failures.push(messageOf(error));
      else if (!hasCode(error, 404)) throw error;
      return [];
    });
    const results = await queue.addAll(
      objects.map((object) => async () => {
        const parts = await remove(object).catch((error: unknown) => {
          if (!hasCode(error, 404)) failures.push(`${resource.kind} ${keyOf(identityOf(object))}: ${messageOf(error)}`);
        });
        return (parts ?? []).map((part) => ({ key: inventoryKeyOf(object), part }));
      }),
    );
    for (const [key, removed] of groupBy(results.flat(), (result) => result.key)) {
      const parts = [...new Set(removed.map(({ part }) => part))].join(" and ");
      print(`${resource.kind} ${key}: ${flags.dryRun ? "would remove" : "removed"} ${parts}`);
      cleaned++;
    }
  }

  if (failures.length > 0) {
    const more = failures.length > 1 ? ` (and ${failures.length - 1} more)` : "";
    throw new UserError(`not everything was cleaned: ${failures[0]}${more}; check your rights, or pass --namespace`);
  }
  if (cleaned === 0) print("nothing to clean");
}

/** A shard is reported as part of the group that owns it. */
function inventoryKeyOf(object: JsonObject): string {
  const { namespace, name } = identityOf(object);
  const owners = isShard(object) ? asObjects(asObject(object.metadata).ownerReferences) : [];
  const owner = owners.find(({ kind }) => kind === GROUPS.kind);
  return keyOf({ namespace, name: asString(owner?.name) || name });
}

function removalsFor(api: Api, { namespace, dryRun, history }: CleanFlags): Removal[] {
  const statuses = KINDS.map(({ resource, decide }): Removal => {
    const transform = (object: JsonObject): JsonObject | undefined => decide(object) && object;
    return {
      resource,
      find: async () => (await list(api, resource, { namespace, pageSize: 50 }, transform)).items,
      remove: async (object) => (await edit(api, { resource, decide, subresource: "status", dryRun }, object))?.parts,
    };
  });
  const histories: Removal = {
    resource: HISTORIES,
    find: async () => (await list(api, HISTORIES, { namespace, metadataOnly: true }, (object) => object)).items,
    remove: async (object) => {
      const { namespace, name } = identityOf(object);
      if (!dryRun) await api.request({ method: "DELETE", path: pathOf(HISTORIES, namespace, name) });
      return ["the record"];
    },
  };
  return history ? [...statuses, histories] : statuses;
}
