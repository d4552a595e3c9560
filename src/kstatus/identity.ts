import { asString, type JsonObject } from "../util/json.ts";

/** The groups that Kubernetes serves itself. Other groups under `k8s.io`, such as the Gateway API's, are CRDs. */
const BUILT_IN_GROUPS = new Set([
  ...["", "apps", "autoscaling", "batch", "extensions", "policy"],
  ...[
    "admissionregistration",
    "apiextensions",
    "apiregistration",
    "certificates",
    "coordination",
    "discovery",
    "events",
    "flowcontrol.apiserver",
    "internal.apiserver",
    "networking",
    "node",
    "rbac.authorization",
    "resource",
    "scheduling",
    "storage",
    "storagemigration",
  ].map((name) => `${name}.k8s.io`),
]);

export function isBuiltInGroup(group: string): boolean {
  return BUILT_IN_GROUPS.has(group);
}

export interface GroupKind {
  readonly group: string;
  readonly kind: string;
}

/** As in Go, an `apiVersion` with several slashes names no kind at all. */
export function groupKindOf(object: JsonObject): GroupKind {
  const apiVersion = asString(object.apiVersion);
  const slash = apiVersion.indexOf("/");
  if (slash !== apiVersion.lastIndexOf("/")) return { group: "", kind: "" };
  return { group: slash < 0 ? "" : apiVersion.slice(0, slash), kind: asString(object.kind) };
}

/** `apps/Deployment`, or `Pod` for the core group. */
export function kindKey({ group, kind }: GroupKind): string {
  return group === "" ? kind : `${group}/${kind}`;
}
