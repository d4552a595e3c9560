import { keyOf, type NamespacedName } from "../kube/resource.ts";

interface Listed extends NamespacedName {
  /** A group that has no sync has none. */
  readonly kind?: string;
}

/** RootSyncs come first, as in nomos, and then the others by namespace and name. */
export function compareSyncs(a: Listed, b: Listed): number {
  const key = (sync: Listed): string => `${sync.kind === "RootSync" ? 0 : 1}${keyOf(sync)}`;
  return key(a) < key(b) ? -1 : 1;
}
