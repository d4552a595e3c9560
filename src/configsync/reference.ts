/** An entry of an inventory. The namespace is empty for a cluster-scoped object, and the group for a core one. */
export interface ObjectReference {
  readonly group: string;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

export function referenceKey({ group, kind, namespace, name }: ObjectReference): string {
  return `${group}/${kind}/${namespace}/${name}`;
}

/** `Deployment shop/web`, or `Namespace shop`. */
export function describeReference({ kind, namespace, name }: ObjectReference): string {
  return `${kind} ${namespace ? `${namespace}/` : ""}${name}`;
}

const GROUP = /^(?=.{1,253}$)[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/;
const KIND = /^[A-Za-z][-A-Za-z0-9]{0,62}$/;
const NAMESPACE = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;
/** What the API server asks of every name. Most kinds ask more, but RBAC's do not. */
const NAME = /^(?!\.\.?$)[^/%]{1,1024}$/;

/** Why a reference cannot name an object, or undefined if it can. */
export function faultOf({ group, kind, namespace, name }: ObjectReference): string | undefined {
  if (!KIND.test(kind)) return kind ? "its kind is malformed" : "it has no kind";
  if (!NAME.test(name)) return name ? "its name is malformed" : "it has no name";
  if (group && !GROUP.test(group)) return "its group is malformed (give it without a version)";
  if (namespace && !NAMESPACE.test(namespace)) return "its namespace is malformed";
  return undefined;
}
