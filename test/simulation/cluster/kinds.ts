import { getOrCreate } from "../../../src/util/collections.ts";
import { serverNow } from "../virtual-time.ts";

export type Json = any;

export interface Ref {
  readonly group: string;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

export const SYNC: Ref = {
  group: "configsync.gke.io",
  kind: "RootSync",
  namespace: "config-management-system",
  name: "root-sync",
};
export const GROUP: Ref = { ...SYNC, group: "kpt.dev", kind: "ResourceGroup" };

export const WIDGETS: Ref = { group: "", kind: "CustomResourceDefinition", namespace: "", name: "widgets.example.com" };

/** The API version of each kind that the server has. */
export const API_VERSIONS: Record<string, string> = {
  RootSync: "configsync.gke.io/v1beta1",
  RepoSync: "configsync.gke.io/v1beta1",
  ResourceGroup: "kpt.dev/v1alpha1",
  CustomResourceDefinition: "apiextensions.k8s.io/v1",
  Deployment: "apps/v1",
  ReplicaSet: "apps/v1",
  StatefulSet: "apps/v1",
  DaemonSet: "apps/v1",
  ConfigMap: "v1",
  Pod: "v1",
  Event: "v1",
  Widget: "example.com/v1",
};

export const pluralOf = (kind: string) => `${kind.toLowerCase()}s`;
export const keyOf = ({ kind, name }: Pick<Ref, "kind" | "name">) => `${kind}/${name}`;

const timestamps = new Map<number, string>();

/** The time, as a machine writes it whose clock is this far ahead. */
export function timestamp(skew = 0): string {
  const second = Math.floor((serverNow() + skew) / 1000);
  return getOrCreate(timestamps, second, () => new Date(second * 1000).toISOString().replace(".000", ""));
}

export function conditionOf(object: Json, type: string): Json {
  return object?.status?.conditions?.find((condition: Json) => condition.type === type);
}

/** Equality of JSON, in which a field that is undefined is absent. */
export function same(a: Json, b: Json): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || !a || !b || a.length !== b.length) return false;
  for (const key in a) if (!same(a[key], b[key])) return false;
  for (const key in b) if (a[key] === undefined && b[key] !== undefined) return false;
  return true;
}

/** The discovery documents, by path. */
export const DISCOVERY = new Map<string, Json>();
for (const [kind, apiVersion] of Object.entries(API_VERSIONS)) {
  const [group, version] = apiVersion.split("/");
  if (version) DISCOVERY.set(`/apis/${group}`, { preferredVersion: { version }, versions: [{ version }] });
  const path = `/${version ? "apis" : "api"}/${apiVersion}`;
  const resource = { kind, name: pluralOf(kind), namespaced: kind !== "CustomResourceDefinition" };
  DISCOVERY.set(path, { resources: [...(DISCOVERY.get(path)?.resources ?? []), resource] });
}

/** The aggregated discovery document, of the API groups that are served. */
export function discoveryIndex(isServed: (group: string) => boolean): Json {
  const groupVersions = [...new Set(Object.values(API_VERSIONS))].map((each) => each.split("/"));
  const items = groupVersions
    .filter(([group, version]) => version && isServed(group!))
    .map(([name, version]) => {
      const resources = DISCOVERY.get(`/apis/${name}/${version}`).resources.map((each: Json) => ({
        resource: each.name,
        responseKind: { kind: each.kind },
        scope: each.namespaced ? "Namespaced" : "Cluster",
      }));
      return { metadata: { name }, versions: [{ version, freshness: "Current", resources }] };
    });
  return { items };
}

/** As much of each CRD as a client can learn anything from. */
export function definitions(extended: boolean): { ref: Ref; spec: Json }[] {
  const keyed = { "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"] };
  const sync = { conditions: { ...keyed, items: { properties: { observedGeneration: {} } } } };
  const group = {
    conditions: keyed,
    observedGenerations: { properties: { reconciler: {}, resourceGroupController: {} } },
  };
  return Object.entries({ RootSync: sync, RepoSync: sync, ResourceGroup: group, Widget: {} }).map(([kind, fields]) => {
    const [apiGroup, name] = API_VERSIONS[kind]!.split("/");
    const status = { properties: extended ? fields : { conditions: {} } };
    return {
      ref: { group: "", kind: "CustomResourceDefinition", namespace: "", name: `${pluralOf(kind)}.${apiGroup}` },
      spec: { versions: [{ name, schema: { openAPIV3Schema: { properties: { status } } } }] },
    };
  });
}
