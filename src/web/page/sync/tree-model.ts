// Which rows of the tree are shown, and in what order.
import { groupBy } from "../../../util/collections.ts";
import { PATH_SEPARATOR, type TreeNode } from "../../protocol.ts";
import type { SyncRoute } from "../route.ts";
import { compareText, count, matcherFor } from "../words.ts";

export interface TreeRow {
  readonly key: string;
  /** From 1. */
  readonly level: number;
  /** Among the rows that have the same parent, from 1. */
  readonly position: number;
  readonly siblings: number;
  /** Undefined for a remark, such as why no Pods are shown. */
  readonly node?: TreeNode;
  /** Undefined if it has nothing to open. */
  readonly expanded?: boolean;
  readonly remark?: string;
  /** Set if the remark stands for more children of this node. */
  readonly moreOf?: string;
}

/** The children of each node, worst first. Those of the inventory itself are under the empty key. */
export type Tree = ReadonlyMap<string, readonly TreeNode[]>;

/** One workload with many Pods must not push the next problem off the screen. */
const CHILDREN_SHOWN = 5;
/** The URL keeps this many of the latest choices of each sort. */
export const CHOICES_KEPT = 30;

export function parentKeyOf(key: string): string {
  return key.slice(0, Math.max(key.lastIndexOf(PATH_SEPARATOR), 0));
}

export function treeOf(nodes: readonly TreeNode[]): Tree {
  const rank = (node: TreeNode): number => node.rank ?? Number.MAX_SAFE_INTEGER;
  const sorted = nodes.toSorted(
    (a, b) =>
      rank(a) - rank(b) ||
      compareText(a.kind, b.kind) ||
      compareText(a.namespace, b.namespace) ||
      compareText(a.name, b.name),
  );
  return groupBy(sorted, ({ key }) => parentKeyOf(key));
}

/** The inventory's objects whose dependents the server must read, beside those of the objects in the way. */
export function openedObjects({ open = [], all = [], object = "" }: SyncRoute): string[] {
  const keys = [...open, ...all, parentKeyOf(object)].map((key) => key.split(PATH_SEPARATOR)[0] ?? "");
  return [...new Set(keys)].filter(Boolean).sort();
}

/** The route in which a row is open or closed. Closing one also drops the choice of an object under it. */
export function withExpanded(route: SyncRoute, key: string, expanded: boolean): SyncRoute {
  const others = (keys: readonly string[] = []): string[] =>
    keys.filter((each) => each !== key).slice(1 - CHOICES_KEPT);
  const [open, closed] = [others(route.open), others(route.closed)];
  (expanded ? open : closed).push(key);
  const hidesChoice = !expanded && route.object?.startsWith(key + PATH_SEPARATOR);
  return { ...route, open, closed, ...(hidesChoice && { object: undefined, log: false }) };
}

export function rowsOf(tree: Tree, route: SyncRoute): TreeRow[] {
  const { open = [], closed = [], all = [], object = "", problems, search } = route;
  const matches = matcherFor(search);
  const childrenOf = (key: string): readonly TreeNode[] => tree.get(key) ?? [];
  const leadsToChoice = ({ key }: TreeNode): boolean => object.startsWith(key + PATH_SEPARATOR);
  const isFound = (node: TreeNode): boolean =>
    matches(() => `${node.kind} ${node.namespace}/${node.name} ${node.status} ${node.message}`) ||
    childrenOf(node.key).some(isFound);
  const isExpanded = (node: TreeNode): boolean => {
    if (open.includes(node.key) || leadsToChoice(node)) return true;
    const leadsToCause = childrenOf(node.key).some(({ rank }) => rank !== undefined);
    // Whoever opens a Deployment is after its Pods.
    const onlyReplicaSet = node.kind === "ReplicaSet" && childrenOf(parentKeyOf(node.key)).length === 1;
    return !closed.includes(node.key) && (leadsToCause || onlyReplicaSet);
  };

  const rows: TreeRow[] = [];
  const add = (nodes: readonly TreeNode[], level: number, remarks: readonly Remark[]): void => {
    const siblings = nodes.length + remarks.length;
    nodes.forEach((node, index) => {
      const expanded = node.dependents ? isExpanded(node) : undefined;
      rows.push({ key: node.key, level, position: index + 1, siblings, node, expanded });
      if (!expanded) return;
      const children = childrenOf(node.key);
      const shown = children.filter(
        (child, place) =>
          place < CHILDREN_SHOWN || all.includes(node.key) || child.key === object || leadsToChoice(child),
      );
      add(shown, level + 1, remarksUnder(node, children.length, shown.length));
    });
    remarks.forEach((remark, index) => rows.push({ ...remark, level, position: nodes.length + index + 1, siblings }));
  };
  add(
    childrenOf("").filter((node) => (!problems || node.rank !== undefined) && isFound(node)),
    1,
    [],
  );
  return rows;
}

type Remark = Pick<TreeRow, "key" | "remark" | "moreOf">;

function remarksUnder({ key, dependents, dependentsError }: TreeNode, children: number, shown: number): Remark[] {
  // Under an object whose dependents have not been read are only those that the verdict names.
  const partial = dependents === "unread" && children > 0;
  const more = shown < children ? `Show ${count(children - shown, "more object")}` : partial && "Show all that it owns";
  const nothing = dependents === "read" ? "It owns no workloads or Pods." : "Reading what it owns…";
  const remark = dependentsError ?? (children === 0 && nothing);
  return [
    ...(more ? [{ key: `${key}${PATH_SEPARATOR}more`, remark: more, moreOf: key }] : []),
    ...(remark ? [{ key: `${key}${PATH_SEPARATOR}remark`, remark }] : []),
  ];
}
