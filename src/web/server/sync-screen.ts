// The view of one sync: its verdict, its tree of objects and its history.
import { distinctUntilChanged, filter, map, merge, NEVER, switchMap, take } from "rxjs";
import { describeKind } from "../../configsync/reference.ts";
import { sourceOf, stateOf } from "../../configsync/sync-state.ts";
import type { SyncReport } from "../../engine/report/sync-report.ts";
import { summaryOf, verdictOf } from "../../reading/sync-summary.ts";
import { UNDECIDED } from "../../reading/verdicts.ts";
import { describeAssumed, describeStale } from "../../reading/wording.ts";
import { truncate } from "../../util/text.ts";
import { PATH_SEPARATOR, type SyncDetails, type SyncId, type SyncParts, type TreeNode } from "../protocol.ts";
import type { ClusterFeed } from "./cluster-feed.ts";
import type { ClusterReader } from "./cluster-reader.ts";
import { gitLinksOf } from "./git-links.ts";
import { historyStateOf } from "./history-view.ts";
import { nodeKeyOf, treeOf } from "./tree.ts";
import type { Screen } from "./updates.ts";

const ERRORS_SENT = 100;
const ERROR_LIMIT = 4000;

/** `opened` has the keys of the inventory's objects that the user has opened. */
export function syncScreen(feed: ClusterFeed, id: SyncId, opened: ReadonlySet<string>): Screen<SyncParts, TreeNode> {
  const ownChanges$ = feed.snapshots$.pipe(
    map(({ cluster }) => ({ state: cluster.state, report: feed.reportOf(id) })),
    distinctUntilChanged((a, b) => a.state === b.state && a.report === b.report),
  );
  const readerChanges$ = feed.snapshots$.pipe(
    map(() => feed.reader),
    filter(Boolean),
    take(1),
    switchMap(({ changes$ }) => changes$),
  );
  return {
    changes$: merge(ownChanges$, readerChanges$),
    view: () => {
      const { cluster, now = 0 } = feed.snapshot;
      const [report, reader] = [feed.reportOf(id), feed.reader];
      if (!report || !reader) return withoutSync(cluster, now);
      const { sync, commit } = report;
      const history = sync ? historyStateOf(reader.historyOf(sync), sync, commit, now) : { state: "notASync" as const };
      const rows = nodesOf(report, reader, opened);
      return { parts: { cluster, sync: detailsOf(report), history }, rows, now: { [feed.context]: now } };
    },
  };
}

/** For a URL that names a context which this command was not asked to read. */
export function unknownContextScreen(context: string): Screen<SyncParts, TreeNode> {
  const error = "this command does not read that context; start it with --contexts, and name it there";
  return { changes$: NEVER, view: () => withoutSync({ context, state: "error", error }, 0) };
}

/** Undefined unless the sync's tree has that node now. Nothing else of a cluster can be asked for. */
export function findNode(report: SyncReport, reader: ClusterReader, key: string): TreeNode | undefined {
  const [top = ""] = key.split(PATH_SEPARATOR);
  const rows = report.objects().filter((row) => nodeKeyOf(row) === top);
  const within = (ownedBy: Parameters<typeof treeOf>[2]): TreeNode | undefined =>
    treeOf(rows, new Set([top]), ownedBy).find((node) => node.key === key);
  // The verdict's own nodes are found without starting a watch.
  return (
    within(() => ({ state: "forbidden", error: undefined, items: [] })) ??
    within((owner, resource) => reader.ownedBy(owner, resource))
  );
}

function withoutSync(cluster: SyncParts["cluster"], now: number): ReturnType<Screen<SyncParts, TreeNode>["view"]> {
  return { parts: { cluster, sync: null, history: { state: "loading" } }, rows: [], now: { [cluster.context]: now } };
}

function nodesOf(report: SyncReport, reader: ClusterReader, opened: ReadonlySet<string>): TreeNode[] {
  const nodes = treeOf(report.objects(), opened, (owner, resource) => reader.ownedBy(owner, resource));
  // A published verdict names the kinds of its assumed objects, but not the objects.
  const assumed = new Set(report.origin === "published" ? report.assumedKinds() : []);
  if (assumed.size === 0) return nodes;
  return nodes.map((node) =>
    node.status === "Current" && assumed.has(describeKind(node)) ? { ...node, basis: "assumed kind" } : node,
  );
}

function detailsOf(report: SyncReport): SyncDetails {
  const { sync, commit, origin, stale } = report;
  const { state = "", syncedAt, errors = [] } = sync ? stateOf(sync, commit) : {};
  const verdict = verdictOf(report);
  return {
    ...{ verdict, origin, state, syncedAt },
    headline: verdict === UNDECIDED ? "This commit has no verdict yet." : report.headline(),
    since: summaryOf(report).since,
    commit: gitLinksOf(sync).commit(commit),
    source: sync ? sourceOf(sync) : "",
    errors: errors.slice(0, ERRORS_SENT).map((error) => truncate(error, ERROR_LIMIT)),
    omittedErrors: Math.max(errors.length - ERRORS_SENT, 0),
    warnings: [stale && describeStale(stale, report), describeAssumed(report)].filter((text) => text !== undefined),
  };
}
