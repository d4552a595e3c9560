import { SYSTEM_NAMESPACE } from "../configsync/names.ts";

/** Whether a group in one namespace may learn about objects in another. A cluster-scoped object's namespace is empty. */
export type Access = (groupNamespace: string, objectNamespace: string) => boolean;

/** For a caller who reads with their own permissions, which the API server enforces. */
export const UNRESTRICTED: Access = () => true;

/** Keeps tenants from using our permissions to read outside their namespace. `*` trusts every namespace. */
export function tenancy(trusted: readonly string[]): Access {
  const everywhere = new Set([SYSTEM_NAMESPACE, ...trusted]);
  return (group, object) => group === object || everywhere.has(group) || everywhere.has("*");
}

/** For a RepoSync's sidecar, which asks for nothing outside its namespace. */
export function confinedTo(namespace: string): Access {
  return (_, object) => object === namespace;
}
