// The tab with the tree of objects, and beside it the details of one.
import { CircleCheck, Inbox, SearchX } from "lucide-preact";
import type { JSX } from "preact";
import { useMemo, useRef } from "preact/hooks";
import type { TreeNode } from "../../protocol.ts";
import { Filters } from "../parts/filters.tsx";
import { Empty } from "../parts/notice.tsx";
import { syncHref, type SyncRoute } from "../route.ts";
import { count } from "../words.ts";
import { Details } from "./details.tsx";
import { ObjectTree } from "./tree.tsx";
import { rowsOf, treeOf } from "./tree-model.ts";

interface ObjectsProps {
  readonly route: SyncRoute;
  readonly nodes: readonly TreeNode[];
  readonly live: boolean;
  readonly now: number;
}

export function ObjectsTab({ route, nodes, live, now }: ObjectsProps): JSX.Element {
  const tree = useMemo(() => treeOf(nodes), [nodes]);
  const rows = useMemo(() => rowsOf(tree, route), [tree, route]);
  const revealed = useRef<string>(undefined);
  const inventory = tree.get("") ?? [];
  if (inventory.length === 0) {
    return (
      <Empty icon={Inbox} title="The inventory is empty">
        <p>
          Config Sync lists a commit's objects once it has fetched and parsed it. If it cannot, its errors are above.
        </p>
      </Empty>
    );
  }
  const inTheWay = inventory.filter(({ rank }) => rank !== undefined).length;
  return (
    <>
      <Filters route={route} label="Search objects" placeholder="Kind, name or message">
        <span class="result muted">
          {count(inventory.length, "object")}
          {inTheWay > 0 && `, ${inTheWay.toLocaleString("en")} in the way`}
        </span>
      </Filters>
      <div class={route.object ? "objects with-details" : "objects"}>
        {rows.length > 0 ? (
          <ObjectTree {...{ route, rows, live, revealed }} withBasis={inventory.some(({ basis }) => basis)} />
        ) : (
          <Empty
            icon={route.search ? SearchX : CircleCheck}
            title={route.search ? "No object matches" : "No object is in the way"}
          >
            <p>
              <a href={syncHref(route)}>Show all objects</a>
            </p>
          </Empty>
        )}
        {route.object && (
          <Details route={route} node={nodes.find(({ key }) => key === route.object)} live={live} now={now} />
        )}
      </div>
    </>
  );
}
