// The view of every sync in every context.
import { merge } from "rxjs";
import { sourceTypeOf, type SyncResource } from "../../configsync/sync.ts";
import { repositoryOf } from "../../configsync/sync-state.ts";
import { kindOf, type SyncReport } from "../../engine/report/sync-report.ts";
import type { SyncScope } from "../../engine/sync-listing.ts";
import { parseRepository } from "../../notify/repository.ts";
import { summaryOf, verdictOf } from "../../reading/sync-summary.ts";
import { asObject, asString } from "../../util/json.ts";
import type { FleetParts, FleetSync } from "../protocol.ts";
import type { ClusterFeed } from "./cluster-feed.ts";
import { commitOf } from "./git-links.ts";
import type { Screen } from "./updates.ts";

export function fleetScreen(feeds: readonly ClusterFeed[], scope: SyncScope): Screen<FleetParts, FleetSync> {
  // A report is replaced when it changes, so a change to one sync of thousands makes one row.
  const rows = new WeakMap<SyncReport, FleetSync>();
  const rowFor = (context: string, report: SyncReport): FleetSync => {
    const row = rows.get(report) ?? rowOf(context, report);
    rows.set(report, row);
    return row;
  };
  return {
    changes$: merge(...feeds.map(({ snapshots$ }) => snapshots$)),
    view: () => ({
      parts: { clusters: feeds.map(({ snapshot }) => snapshot.cluster), scope: describeScope(scope) },
      rows: feeds.flatMap(({ context, snapshot }) => snapshot.reports.map((report) => rowFor(context, report))),
      now: Object.fromEntries(feeds.map(({ context, snapshot }) => [context, snapshot.now ?? 0])),
    }),
  };
}

function rowOf(context: string, report: SyncReport): FleetSync {
  const { namespace, name, sync, commit } = report;
  const kind = kindOf(report);
  return {
    ...{ key: [context, kind, namespace, name].join("/"), context, kind, namespace, name },
    ...summaryOf(report),
    verdict: verdictOf(report),
    commit: commitOf(commit),
    repository: sync ? repositoryNameOf(sync) : "",
  };
}

/** Syncs that have the same name here can have the same commits. */
function repositoryNameOf(sync: SyncResource): string {
  const [type, address] = [sourceTypeOf(sync), repositoryOf(sync)];
  if (type === "helm") return `${address.replace(/\/$/, "")}/${asString(asObject(sync.spec.helm).chart)}`;
  const repository = type === "git" ? parseRepository(address) : undefined;
  return repository ? [new URL(repository.origin).hostname, ...repository.path].join("/").toLowerCase() : address;
}

function describeScope({ name, namespace, labels }: SyncScope): string {
  const flags = [name && `--name ${name}`, namespace && `--namespace ${namespace}`, labels && `-l ${labels.text}`];
  return flags.filter(Boolean).join(" ");
}
