import { auditTime, BehaviorSubject, interval, merge, Subject, type Observable } from "rxjs";
import type { Cluster } from "../../engine/clusters.ts";
import { kindOf, type SyncReport } from "../../engine/report/sync-report.ts";
import { follow } from "../../reading/follow.ts";
import type { ClusterResult, Query } from "../../reading/read.ts";
import { HEARTBEAT, type ClusterState, type SyncId } from "../protocol.ts";
import { ClusterReader } from "./cluster-reader.ts";

/** What is known of one context at one moment. */
export interface ClusterSnapshot {
  readonly cluster: ClusterState;
  readonly reports: readonly SyncReport[];
  /** The API server's time. Undefined until it has answered. */
  readonly now?: number;
}

/** Changes that come within this many ms make one snapshot. */
const BATCH_DELAY = 20;

/** Follows the syncs of one context for as long as the command runs, for all the pages that are open. */
export class ClusterFeed {
  readonly context: string;
  readonly #snapshots: BehaviorSubject<ClusterSnapshot>;
  #reader: ClusterReader | undefined;

  constructor(cluster: Cluster, query: Query) {
    const { context } = cluster;
    this.context = context;
    this.#snapshots = new BehaviorSubject<ClusterSnapshot>({ cluster: { context, state: "connecting" }, reports: [] });

    const changes = new Subject<void>();
    let read: (() => ClusterResult) | undefined;
    merge(changes, interval(HEARTBEAT))
      .pipe(auditTime(BATCH_DELAY))
      .subscribe(() => read && this.#snapshots.next(snapshotOf(read(), this.snapshot)));
    void follow(cluster, query, {
      changed: () => changes.next(),
      offer: (offered, api) => {
        read = offered;
        this.#reader ??= api && new ClusterReader(api, query.statusOptions);
        changes.next();
      },
    });
  }

  get snapshot(): ClusterSnapshot {
    return this.#snapshots.value;
  }

  /** The present snapshot, and each later one. */
  get snapshots$(): Observable<ClusterSnapshot> {
    return this.#snapshots;
  }

  /** For what is read only while a page shows it. Undefined until the context has answered. */
  get reader(): ClusterReader | undefined {
    return this.#reader;
  }

  reportOf({ kind, namespace, name }: SyncId): SyncReport | undefined {
    return this.snapshot.reports.find(
      (report) => report.name === name && report.namespace === namespace && kindOf(report) === kind,
    );
  }
}

function snapshotOf(result: ClusterResult, previous: ClusterSnapshot): ClusterSnapshot {
  const { context, error, unreachable, forbidden, absent, confinedTo, reports, now } = result;
  if (!error || absent) return { cluster: { context, state: "live", confinedTo, absence: error }, reports, now };
  const state = unreachable ? "unreachable" : forbidden ? "forbidden" : "error";
  const lostAt = previous.cluster.state === "live" ? now : previous.cluster.lostAt;
  return { cluster: { context, state, error, lostAt, confinedTo }, reports, now };
}
