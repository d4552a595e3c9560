// A sync's objects, with what they own down to the Pods. It does no I/O: `OwnedBy` answers from a cache.
import { referenceKey, type ObjectReference } from "../../configsync/reference.ts";
import { worstFirst, type ObjectRow } from "../../engine/report/sync-report.ts";
import { PODS, type Resource } from "../../kube/resource.ts";
import { isDNS1123Label } from "../../kube/validation.ts";
import { remarkOn } from "../../reading/wording.ts";
import { formatCause, parseDependent, parseProblem } from "../../stabilizing/message.ts";
import { PATH_SEPARATOR, type TreeNode } from "../protocol.ts";
import type { Found } from "./cluster-reader.ts";
import { kindsOwnedBy, type Dependent } from "./dependent.ts";

export type OwnedBy = (owner: ObjectReference, resource: Resource) => Found<Dependent>;

/** What is under the objects in the way is read unasked in this many namespaces, since each costs a few watches. */
const NAMESPACES_OPENED = 10;

/** It is encoded so that it holds no separator, and nothing that would be escaped on its way to the page. */
export function nodeKeyOf(reference: ObjectReference): string {
  return encodeURI(referenceKey(reference));
}

/** `opened` has the keys of the inventory's objects that the user has opened. */
export function treeOf(rows: readonly ObjectRow[], opened: ReadonlySet<string>, ownedBy: OwnedBy): TreeNode[] {
  const owners = rows.filter((row) => row.rank !== undefined && ownsAny(row)).sort(worstFirst);
  const namespaces = new Set([...new Set(owners.map(namespaceBelow))].slice(0, NAMESPACES_OPENED));
  return rows.flatMap((row) => {
    const top = topOf(row);
    if (!ownsAny(row)) return top;
    const read = opened.has(top.key) || (row.rank !== undefined && namespaces.has(namespaceBelow(row)));
    return withNamedCause(row, branchOf(top, read ? ownedBy : undefined, row));
  });
}

/** A cluster-scoped object has only the dependents that its verdict names. */
function ownsAny(row: ObjectRow): boolean {
  return row.children.length > 0 || kindsToRead(row).length > 0;
}

function kindsToRead(owner: ObjectReference): readonly Resource[] {
  // Whoever writes an inventory can put anything there, and an empty namespace would mean all of them.
  return isDNS1123Label(owner.namespace) ? kindsOwnedBy(owner) : [];
}

function namespaceBelow({ namespace, children }: ObjectRow): string {
  return children[0]?.namespace ?? namespace;
}

function topOf(row: ObjectRow): TreeNode {
  const { group, kind, namespace, name, status, rank, basis, strategy, actuation, reconcile, crashed } = row;
  return {
    ...{ key: nodeKeyOf(row), group, kind, namespace, name, status, message: remarkOn(row), rank },
    ...{ basis, strategy, actuation, reconcile, crashed },
    label: status === "NotFound" && strategy === "Delete" ? "pruned" : undefined,
  };
}

/** A node, and then all that are under it. Without `ownedBy`, those are only the ones that the verdict names. */
function branchOf(node: TreeNode, ownedBy: OwnedBy | undefined, row: ObjectRow): TreeNode[] {
  const isTop = !node.key.includes(PATH_SEPARATOR);
  const kinds = kindsToRead(node);
  if (!isTop && kinds.length === 0) return [node];
  const lists = ownedBy ? kinds.map((resource) => ({ resource, ...ownedBy(node, resource) })) : [];
  // What a failing watch last saw is left out, since it may no longer be true.
  const found = lists.flatMap(({ state, error, items }) => (state === "ready" && !error ? items : []));
  const children = new Map(found.map((dependent) => [referenceKey(dependent), childOf(node, dependent, row)]));
  // The verdict's own status of a dependent counts, since it takes in how long its Pods have been stuck.
  for (const child of isTop ? row.children : []) {
    children.set(referenceKey(child), { ...children.get(referenceKey(child)), ...childOf(node, child, row) });
  }

  const retired = new Set(found.filter((dependent) => dependent.retired).map(referenceKey));
  const below = [...children].flatMap(([key, child]) => {
    const branch = branchOf(child, ownedBy, row);
    return retired.has(key) && branch.length === 1 ? [] : branch;
  });
  const loading = lists.some(({ state, error }) => state === "loading" && !error);
  const self: TreeNode = {
    ...node,
    rank: node.rank ?? below.find(({ rank }) => rank !== undefined)?.rank,
    dependents: !ownedBy ? "unread" : loading ? "loading" : "read",
    dependentsError: errorOf(lists, node.namespace),
  };
  return [self, ...below];
}

type Child = ObjectReference & Pick<Dependent, "status" | "message" | "label" | "pod">;

function childOf(parent: TreeNode, child: Child, row: ObjectRow): TreeNode {
  const { group, kind, namespace, name, status, message, label, pod } = child;
  const container = pod?.cause?.crashedContainer;
  // A Pod that is ready between two crashes is still stuck.
  const unwell = pod?.stuck !== undefined || (status !== "Current" && status !== "Terminating");
  return {
    ...{ key: parent.key + PATH_SEPARATOR + nodeKeyOf(child), group, kind, namespace, name, status, message, label },
    rank: row.rank !== undefined && unwell ? Number(status !== "Failed" && !pod?.stuck) : undefined,
    crashed: container ? { namespace, pod: name, container } : undefined,
  };
}

function errorOf(lists: readonly (Found<Dependent> & { resource: Resource })[], namespace: string): string | undefined {
  const forbidden = lists.filter(({ state }) => state === "forbidden").map(({ resource }) => resource.plural);
  const needed = [...new Set([...forbidden, PODS.plural])].join(", ");
  if (forbidden.length > 0) return `To see what it owns, ask for list and watch on ${needed} in ${namespace}.`;
  const failed = lists.find(({ error }) => error);
  return failed && `The ${failed.resource.plural} cannot be read: ${failed.error?.message}`;
}

/**
 * Makes sure that the tree leads to the Pod or ReplicaSet that the verdict gives as the cause. The verdict may know more
 * than the Pod says, from its Events, and a user may have the right to read verdicts but no Pods.
 */
function withNamedCause(row: ObjectRow, branch: TreeNode[]): TreeNode[] {
  const { cause } = parseProblem(row.message);
  const [top] = branch;
  if (!top || !cause?.object || row.rank === undefined) return branch;
  const { kind, name } = cause.object;
  const message = formatCause({ ...cause, object: undefined });
  const named = branch.find((node) => node !== top && node.kind === kind && node.name === name);
  if (named) return branch.map((node) => (node === named && node.rank === 1 ? { ...node, message } : node));
  // If all could be read, it is on its way or gone.
  if (!branch.some(({ dependents, dependentsError }) => dependents === "unread" || dependentsError)) return branch;

  const dependent = parseDependent(row.message);
  const parent = (dependent && branch.find((node) => referenceKey(node) === referenceKey(dependent))) ?? top;
  const reference = { group: kind === "Pod" ? "" : "apps", kind, namespace: parent.namespace, name };
  const key = parent.key + PATH_SEPARATOR + nodeKeyOf(reference);
  return [...branch, { key, ...reference, status: "", message, rank: 0, crashed: row.crashed }];
}
