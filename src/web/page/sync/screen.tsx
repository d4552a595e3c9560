// One sync: what is in the way, and what happened before.
import { History, ListTree, LoaderCircle, SearchX, Unplug } from "lucide-preact";
import type { JSX } from "preact";
import type { SyncParts, TreeNode, View } from "../../protocol.ts";
import { HistoryTab } from "../history/tab.tsx";
import { Frame } from "../parts/frame.tsx";
import { ClusterNotice, Empty } from "../parts/notice.tsx";
import { FLEET, hrefOf, syncHref, syncIdOf, type SyncRoute } from "../route.ts";
import { urlOf } from "../server.ts";
import { useStream } from "../stream.ts";
import { ObjectsTab } from "./objects.tsx";
import { Summary } from "./summary.tsx";
import { openedObjects } from "./tree-model.ts";

export function SyncScreen({ route }: { route: SyncRoute }): JSX.Element {
  const stream = useStream<SyncParts, TreeNode>(urlOf("sync", { ...syncIdOf(route), open: openedObjects(route) }));
  const { view, connection } = stream;
  const { context, namespace, name, screen } = route;
  const trail = [{ text: context, href: hrefOf({ ...FLEET, context }) }, { text: `${namespace}/${name}` }];
  return (
    <Frame
      title={`${screen === "history" ? "History of " : ""}${namespace}/${name} · ${context}`}
      stream={stream}
      clusters={view ? [view.parts.cluster] : []}
      trail={trail}
    >
      {view && <Sync route={route} view={view} connected={connection === "live"} />}
    </Frame>
  );
}

interface SyncProps {
  readonly route: SyncRoute;
  readonly view: View<SyncParts, TreeNode>;
  readonly connected: boolean;
}

function Sync({ route, view, connected }: SyncProps): JSX.Element {
  const { cluster, sync, history } = view.parts;
  const now = view.now[route.context] ?? 0;
  const live = connected && cluster.state === "live";
  const notice = cluster.error && <ClusterNotice cluster={cluster} now={now} />;
  if (!sync) {
    return (
      <>
        {notice}
        <NoSync route={route} cluster={cluster} />
      </>
    );
  }
  const onHistory = route.screen === "history";
  return (
    <>
      <div class="heading">
        <h1>
          {route.namespace}/{route.name}
        </h1>
        <p class="muted">
          {route.kind} in {route.context}
        </p>
      </div>
      {notice}
      <Summary sync={sync} history={history} live={live} now={now} />
      <nav class="tabs" aria-label="Views of this sync">
        <a href={syncHref(route)} aria-current={!onHistory && "page"}>
          <ListTree class="icon" aria-hidden="true" />
          Objects
        </a>
        <a href={syncHref(route, "history")} aria-current={onHistory && "page"}>
          <History class="icon" aria-hidden="true" />
          History
        </a>
      </nav>
      {onHistory ? (
        <HistoryTab route={route} history={history} sync={sync} live={live} now={now} />
      ) : (
        <ObjectsTab route={route} nodes={view.rows} live={live} now={now} />
      )}
    </>
  );
}

function NoSync({ route, cluster }: Pick<SyncProps, "route"> & Pick<SyncParts, "cluster">): JSX.Element {
  const { context, kind, namespace, name } = route;
  const back = <a href={hrefOf(FLEET)}>Go to the fleet</a>;
  if (cluster.state === "connecting") {
    return (
      <Empty alone icon={LoaderCircle} title={`Reading ${context}`}>
        <p>If it needs a login, look at the terminal.</p>
      </Empty>
    );
  }
  if (cluster.error) {
    return (
      <Empty alone icon={Unplug} title={`Nothing is known of ${namespace}/${name}`}>
        <p>{back}</p>
      </Empty>
    );
  }
  return (
    <Empty alone icon={SearchX} title={`No ${kind} ${namespace}/${name} is seen in ${context}`}>
      <p>It may have been deleted, or be left out by the command's flags or by your rights. {back}</p>
    </Empty>
  );
}
