// The objects as an ARIA tree. The focus stays on the tree, and the arrow keys move its active row.
import { ChevronDown, ChevronRight } from "lucide-preact";
import type { JSX, RefObject } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { TreeNode } from "../../protocol.ts";
import { navigate } from "../navigation.ts";
import { Badge } from "../parts/badge.tsx";
import { useVirtualList } from "../parts/virtual-list.ts";
import type { SyncRoute } from "../route.ts";
import { CHOICES_KEPT, parentKeyOf, withExpanded, type TreeRow } from "./tree-model.ts";

export const TREE_ID = "tree";
const ROWS_PER_PAGE = 12;
/** As in sync.css. */
const DETAILS_COVER_TREE = "(width < 60rem)";

interface TreeProps {
  readonly route: SyncRoute;
  readonly rows: readonly TreeRow[];
  readonly live: boolean;
  /** A published verdict gives few objects a basis, and the column is left out if none has one. */
  readonly withBasis: boolean;
  /** The last chosen object that was scrolled to. It outlives the tree, which a search may remove. */
  readonly revealed: RefObject<string | undefined>;
}

export function ObjectTree({ route, rows, live, withBasis, revealed }: TreeProps): JSX.Element {
  const [activeKey, setActiveKey] = useState(route.object);
  const indexOf = (key: string | undefined): number => rows.findIndex((row) => row.key === key);
  const found = indexOf(activeKey);
  const active = Math.max(found < 0 ? indexOf(parentKeyOf(activeKey ?? "")) : found, 0);
  const { container, items, scrollTo } = useVirtualList<TreeRow, HTMLDivElement>(rows, 38, active);

  // After a reload or Back, the chosen object may be far down. A search that hides it for a while must not scroll again.
  const chosen = indexOf(route.object);
  useEffect(() => {
    if (chosen < 0 || revealed.current === route.object) return;
    revealed.current = route.object;
    setActiveKey(route.object);
    scrollTo(chosen, matchMedia(DETAILS_COVER_TREE).matches ? "start" : "auto");
  }, [route.object, chosen < 0]);

  const expand = ({ key }: TreeRow, expanded: boolean): void => navigate(withExpanded(route, key, expanded), true);
  const choose = ({ key, node, moreOf }: TreeRow): void => {
    setActiveKey(key);
    if (moreOf) navigate({ ...route, all: [...(route.all ?? []), moreOf].slice(-CHOICES_KEPT) }, true);
    else if (node && key !== route.object) navigate({ ...route, object: key, log: false });
  };
  const moveTo = (wanted: number): void => {
    const index = Math.min(Math.max(wanted, 0), rows.length - 1);
    setActiveKey(rows[index]?.key);
    scrollTo(index);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const row = rows[active];
    if (!row || event.altKey || event.ctrlKey || event.metaKey) return;
    const actions: Record<string, () => void> = {
      ArrowDown: () => moveTo(active + 1),
      ArrowUp: () => moveTo(active - 1),
      PageDown: () => moveTo(active + ROWS_PER_PAGE),
      PageUp: () => moveTo(active - ROWS_PER_PAGE),
      Home: () => moveTo(0),
      End: () => moveTo(Infinity),
      ArrowRight: () => (row.expanded === false ? expand(row, true) : row.expanded && moveTo(active + 1)),
      ArrowLeft: () => (row.expanded ? expand(row, false) : row.level > 1 && moveTo(indexOf(parentKeyOf(row.key)))),
      Enter: () => choose(row),
      " ": () => choose(row),
    };
    if (!Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]?.();
  };

  return (
    <div class={withBasis ? "card tree with-basis" : "card tree"}>
      <div class="tree-row head" aria-hidden="true">
        <span>Object</span>
        <span>Status</span>
        {withBasis && <span class="extra">Basis</span>}
        <span class="extra">Strategy</span>
        <span class="extra">Actuation</span>
      </div>
      <div
        id={TREE_ID}
        class="virtual"
        role="tree"
        aria-label="Objects"
        aria-activedescendant={items.some(({ index }) => index === active) ? `row-${active}` : undefined}
        tabIndex={0}
        onKeyDown={onKeyDown}
        {...container}
      >
        {items.map(({ row, index, props }) => (
          <div
            key={row.key}
            id={`row-${index}`}
            class={`tree-row ${index === active ? "active" : ""} ${row.level > 1 ? "nested" : ""}`}
            role="treeitem"
            aria-level={row.level}
            aria-posinset={row.position}
            aria-setsize={row.siblings}
            aria-expanded={row.expanded}
            aria-selected={row.key === route.object}
            onClick={() => choose(row)}
            {...props}
            style={{ ...props.style, "--level": row.level - 1 }}
          >
            {row.node ? (
              <NodeCells
                row={row}
                node={row.node}
                live={live}
                withBasis={withBasis}
                toggle={() => expand(row, !row.expanded)}
              />
            ) : (
              <span class={row.moreOf ? "remark more" : "remark"}>{row.remark}</span>
            )}
          </div>
        ))}
      </div>
    </div>
  );
}

interface NodeProps extends Pick<TreeProps, "live" | "withBasis"> {
  readonly row: TreeRow;
  readonly node: TreeNode;
  readonly toggle: () => void;
}

function NodeCells({ row: { level, expanded }, node, live, withBasis, toggle }: NodeProps): JSX.Element {
  const { kind, namespace, name, label, message, rank, basis, strategy, actuation } = node;
  const Chevron = expanded ? ChevronDown : ChevronRight;
  const onToggle = (event: Event): void => {
    event.stopPropagation();
    toggle();
  };
  return (
    <>
      <span class="object">
        <span class="toggle" onClick={expanded === undefined ? undefined : onToggle}>
          {expanded !== undefined && <Chevron class="icon" aria-hidden="true" />}
        </span>
        <span>
          <span class="muted">{kind}</span> <strong>{level === 1 && namespace ? `${namespace}/${name}` : name}</strong>{" "}
          {label && <span class="tag">{label}</span>}
        </span>
      </span>{" "}
      <span>
        <NodeStatus node={node} live={live} />
      </span>{" "}
      {withBasis && <Extra name="basis" value={basis} />}
      <Extra name="strategy" value={strategy} />
      <Extra name="actuation" value={actuation} />
      {rank !== undefined && message && <span class="message">{message}</span>}
    </>
  );
}

export function NodeStatus({ node: { status, rank }, live }: Pick<NodeProps, "node" | "live">): JSX.Element {
  if (!status) return <span class="muted">not read</span>;
  // An object that was pruned is meant to be gone.
  return <Badge word={status} live={live} tone={status === "NotFound" && rank === undefined ? "neutral" : undefined} />;
}

function Extra({ name, value }: { name: string; value: string | undefined }): JSX.Element {
  return (
    <span class={value === "Failed" || value === "Skipped" ? "extra bad" : "extra"}>
      {value && <span class="unseen">{name} </span>}
      {value}{" "}
    </span>
  );
}
