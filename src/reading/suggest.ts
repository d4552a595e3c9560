import { distance } from "fastest-levenshtein";
import { GROUPS, SYNCS } from "../configsync/names.ts";
import { isShard } from "../configsync/shards.ts";
import type { Scope } from "../inventory/group-informers.ts";
import type { Api } from "../kube/api.ts";
import { list } from "../kube/list.ts";
import { identityOf, keyOf, type Identity, type Resource } from "../kube/resource.ts";
import type { JsonObject } from "../util/json.ts";

const SUGGESTED = 5;

function unlessShard(object: JsonObject): Identity | undefined {
  return isShard(object) ? undefined : identityOf(object);
}

/** Says that nothing has this name, and names the nearest that exist, as far as the user may see. */
export async function describeAbsence(api: Api, { namespace, name = "" }: Scope): Promise<string> {
  const read = async (resource: Resource, within?: string): Promise<Identity[]> =>
    (await list(api, resource, { namespace: within, metadataOnly: true }, unlessShard)).items;
  const lists = [...Object.values(SYNCS), GROUPS].map((resource) =>
    read(resource)
      .catch(() => (namespace ? read(resource, namespace) : []))
      .catch(() => []),
  );
  const existing = new Map((await Promise.all(lists)).flat().map((found) => [keyOf(found), found]));
  existing.delete(keyOf({ namespace: namespace ?? "", name }));
  const nearest = [...existing.values()]
    .map((found) => ({ found, gap: distance(name, found.name) + (found.namespace === namespace ? 0 : 0.5) }))
    .sort((a, b) => a.gap - b.gap)
    .slice(0, SUGGESTED)
    .map(({ found }) =>
      found.namespace === namespace ? found.name : `${found.name} (--namespace ${found.namespace})`,
    );
  const absence = `there is no sync named ${name}${namespace ? ` in namespace ${namespace}` : ""}`;
  return nearest.length > 0 ? `${absence}; did you mean ${nearest.join(", ")}?` : absence;
}
