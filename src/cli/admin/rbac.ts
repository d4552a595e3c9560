import { stringify } from "yaml";
import { parseGroup, type Group, type InventoryEntry } from "../../configsync/group.ts";
import { joinAllShards } from "../../configsync/join-shards.ts";
import { GROUPS } from "../../configsync/names.ts";
import { describeKind, describeReference, faultOf, type ObjectReference } from "../../configsync/reference.ts";
import { tenancy } from "../../inventory/access.ts";
import { searchedNamespaces } from "../../inventory/owned/namespaces.ts";
import type { Api } from "../../kube/api.ts";
import { openApi } from "../../kube/connect.ts";
import { Discovery } from "../../kube/discovery.ts";
import { hasCode } from "../../kube/errors.ts";
import { list } from "../../kube/list.ts";
import { identityOf, keyOf, type Resource } from "../../kube/resource.ts";
import { messageOf, UserError } from "../../util/errors.ts";
import { asObject, type JsonObject } from "../../util/json.ts";
import type { RbacFlags } from "./flags.ts";
import { warn } from "./print.ts";
import { rolesFor, type Need } from "./roles.ts";

const NAMESPACES: Resource = { group: "", version: "v1", kind: "Namespace", plural: "namespaces", namespaced: false };

interface Inventory {
  readonly namespace: string;
  readonly name: string;
  /** One inventory entry for each combination of kind and namespace. */
  readonly samples: readonly ObjectReference[];
  /** Where the workloads of its cluster-scoped objects are looked for. */
  readonly namespaces: readonly string[];
}

/** Each kind's API resource, or the error from discovery. */
type Kinds = ReadonlyMap<string, Resource | Error>;

export async function rbac(flags: RbacFlags): Promise<void> {
  const api = await openApi(flags);
  const inventories = await readInventories(api);
  const [kinds, namespaces] = await Promise.all([discover(api, inventories), readNamespaces(api)]);
  const access = tenancy(flags.trustNamespace ?? []);
  const needs: Need[] = [];
  const warnings = new Set<string>();

  for (const inventory of inventories) {
    for (const reference of inventory.samples) {
      const resource = kinds.get(describeKind(reference));
      if (!resource || resource instanceof Error) {
        warnings.add(`left out ${describeKind(reference)}: ${messageOf(resource)}; run this again once it is served`);
        continue;
      }
      const { namespace } = reference;
      const subject = `left out ${describeReference(reference)} of the group ${keyOf(inventory)}`;
      // Take the scope from discovery: a tenant could list a cluster-scoped kind with its own namespace.
      if (resource.namespaced !== (namespace !== "")) {
        warnings.add(`${subject}: ${namespace ? "its kind is cluster-scoped" : "it has no namespace"}; mend the entry`);
      } else if (!access(inventory.namespace, namespace)) {
        warnings.add(`${subject}: it is outside that namespace; --trust-namespace ${inventory.namespace} allows it`);
      } else if (namespace && namespaces?.has(namespace) === false) {
        warnings.add(`left out the namespace ${namespace}, which cannot hold a Role; run this again once it exists`);
      } else {
        const ownsIn = namespace
          ? [namespace]
          : inventory.namespaces.filter((each) => !each || (namespaces?.has(each) ?? true));
        needs.push({ namespace, resource, ownsIn, trusted: access(inventory.namespace, "") });
      }
    }
  }

  warnings.forEach(warn);
  // kubectl reads YAML 1.1, where a bare `no` or `on` is not a string.
  const options = { version: "1.1", aliasDuplicateObjects: false } as const;
  const roles = rolesFor(needs, flags.serviceAccount, flags.extras);
  process.stdout.write(roles.map((role) => stringify(role, options)).join("---\n"));
}

async function readInventories(api: Api): Promise<Inventory[]> {
  const transform = (object: JsonObject): Group => {
    const group = parseGroup(object);
    return { ...group, status: {}, items: samplesOf(group.items.filter((member) => !faultOf(member))) };
  };
  try {
    const groups = joinAllShards((await list(api, GROUPS, { pageSize: 50 }, transform)).items);
    return groups.map(({ namespace, name, items }) => {
      return { namespace, name, samples: samplesOf(items, false), namespaces: searchedNamespaces(items) };
    });
  } catch (error) {
    if (!hasCode(error, 404)) throw error;
    throw new UserError(`${api.server} has no ResourceGroup CRD; install Config Sync, or check --context`);
  }
}

/** One entry for each combination of kind and namespace, and with `everyNamespace`, each Namespace as well. */
function samplesOf(items: readonly InventoryEntry[], everyNamespace = true): InventoryEntry[] {
  const keyOfSample = (item: InventoryEntry): string =>
    `${describeKind(item)} ${everyNamespace && item.kind === "Namespace" ? item.name : item.namespace}`;
  return [...new Map(items.map((item) => [keyOfSample(item), item])).values()];
}

async function discover(api: Api, inventories: readonly Inventory[]): Promise<Kinds> {
  const discovery = new Discovery(api);
  const wanted = new Map(inventories.flatMap(({ samples }) => samples.map((sample) => [describeKind(sample), sample])));
  const lookUps = [...wanted].map(async ([key, { group, kind }]) => {
    const found = await discovery.find(group, kind).catch((error: unknown) => {
      // Skipping a kind after any other error would leave out needed rules. 503 means an aggregated API is down.
      if (!hasCode(error, 404, 503)) throw error;
      return error as Error;
    });
    return [key, found] as const;
  });
  return new Map(await Promise.all(lookUps));
}

/** The namespaces that are not being deleted. Undefined if the caller may not list namespaces. */
async function readNamespaces(api: Api): Promise<Set<string> | undefined> {
  const transform = (object: JsonObject): string | undefined =>
    asObject(object.metadata).deletionTimestamp ? undefined : identityOf(object).name;
  try {
    return new Set((await list(api, NAMESPACES, { metadataOnly: true }, transform)).items);
  } catch (error) {
    if (hasCode(error, 403)) return undefined;
    throw error;
  }
}
