// From the kinds that inventories list to the roles that let the controller read them.
import type { Resource } from "../../kube/resource.ts";
import { groupBy } from "../../util/collections.ts";
import type { JsonObject } from "../../util/json.ts";
import type { ServiceAccount } from "./command.ts";

/** A kind that the controller watches: in one namespace, or with "" a cluster-scoped one. */
export interface Need {
  readonly namespace: string;
  readonly resource: Pick<Resource, "group" | "kind" | "plural">;
  /** Whether the group that lists it may look beyond its own namespace. */
  readonly trusted: boolean;
}

interface Right {
  readonly namespace: string;
  readonly group: string;
  readonly plural: string;
  readonly verb: string;
}

const RBAC = "rbac.authorization.k8s.io";
const LABELS = {
  "app.kubernetes.io/name": "config-sync-stabilizer",
  "app.kubernetes.io/component": "inventory-reader",
};

const CLAIM = "/PersistentVolumeClaim";
const WORKLOADS = [
  ...["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"].map((kind) => `apps/${kind}`),
  ...["batch/Job", "/Pod", "/ReplicationController"],
];

/** What the controller reads to explain a verdict, and the kinds for which it does. */
const EXTRAS = [
  { kinds: WORKLOADS, right: { group: "", plural: "pods", verb: "list" } },
  { kinds: ["apps/Deployment"], right: { group: "apps", plural: "replicasets", verb: "list" } },
  { kinds: [...WORKLOADS, CLAIM], right: { group: "", plural: "events", verb: "list" } },
  // This tells that an unbound claim only waits for its first consumer, and so do its Events.
  { kinds: [CLAIM], right: { group: "storage.k8s.io", plural: "storageclasses", verb: "get", namespace: "" } },
];

function rightsFor({ namespace, resource: { group, kind, plural }, trusted }: Need, extras: boolean): Right[] {
  const explaining = EXTRAS.filter(({ kinds }) => extras && kinds.includes(`${group}/${kind}`));
  return [
    ...["list", "watch"].map((verb) => ({ namespace, group, plural, verb })),
    ...explaining.map(({ right }) => ({ namespace, ...right })),
  ].filter((right) => trusted || right.namespace === namespace);
}

/** A role and a binding for each namespace, and always for the cluster, so that applying them narrows an earlier one. */
export function rolesFor(needs: readonly Need[], account: ServiceAccount, extras: boolean): JsonObject[] {
  const rights = needs.flatMap((need) => rightsFor(need, extras));
  const byNamespace = new Map<string, Right[]>([["", []], ...sortedGroups(rights, ({ namespace }) => namespace)]);
  // A second installation must not take over the first one's bindings.
  const prefix = account.namespace === account.name ? account.name : `${account.namespace}:${account.name}`;
  const name = `${prefix}:inventory-reader`;

  return [...byNamespace].flatMap(([namespace, granted]) => {
    const kind = namespace ? "Role" : "ClusterRole";
    const metadata = { name, ...(namespace && { namespace }), labels: LABELS };
    return [
      { apiVersion: `${RBAC}/v1`, kind, metadata, rules: rulesFor(granted) },
      {
        apiVersion: `${RBAC}/v1`,
        kind: `${kind}Binding`,
        metadata,
        roleRef: { apiGroup: RBAC, kind, name },
        subjects: [{ kind: "ServiceAccount", ...account }],
      },
    ];
  });
}

/** One rule for the resources of a group that need the same verbs. */
function rulesFor(rights: readonly Right[]): JsonObject[] {
  return sortedGroups(rights, ({ group }) => group).flatMap(([group, ofGroup]) => {
    const resources = sortedGroups(ofGroup, ({ plural }) => plural).map(([plural, ofResource]) => ({
      plural,
      verbs: [...new Set(ofResource.map(({ verb }) => verb))].sort().join(),
    }));
    return sortedGroups(resources, ({ verbs }) => verbs).map(([verbs, alike]) => ({
      apiGroups: [group],
      resources: alike.map(({ plural }) => plural),
      verbs: verbs.split(","),
    }));
  });
}

function sortedGroups<T>(items: readonly T[], keyOf: (item: T) => string): [string, T[]][] {
  return [...groupBy(items, keyOf)].sort(([one], [other]) => (one < other ? -1 : 1));
}
