// What the server sends to the page. This JSON is internal: both ends come from one build, and any release may change
// it. Programs should read `status -o json` and `history -o json`.
//
// Times are milliseconds since the epoch, by the clock of the cluster's API server.
import type { ObjectReference } from "../configsync/reference.ts";

export interface Keyed {
  readonly key: string;
}

/** All that one screen shows. A part is sent again whole when it changes, and a row alone. */
export interface View<Parts, Row extends Keyed> {
  readonly parts: Parts;
  readonly rows: readonly Row[];
  /** The present time of each context. */
  readonly now: Readonly<Record<string, number>>;
}

/** One server-sent event. The first of a stream has the whole view, and each later one has what has changed. */
export interface Update<Parts, Row extends Keyed> extends View<Partial<Parts>, Row> {
  readonly removed: readonly string[];
}

/** An update is sent at least this often, so that the page can tell a quiet server from a lost one. */
export const HEARTBEAT = 1000;

export interface ClusterState {
  readonly context: string;
  /** In any state but `live`, what is known of the cluster may no longer be true. */
  readonly state: "connecting" | "live" | "unreachable" | "forbidden" | "error";
  readonly error?: string;
  /** When it stopped being live. Undefined if it is live, or never was. */
  readonly lostAt?: number;
  /** The context's own namespace, if the user may not read the others. */
  readonly confinedTo?: string;
  /** Says that no sync has the name that the command was given, and names the nearest. */
  readonly absence?: string;
}

/** Names one sync, or a ResourceGroup that has none. */
export interface SyncId {
  readonly context: string;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

export interface FleetParts {
  readonly clusters: readonly ClusterState[];
  /** The flags that narrow the fleet, as they would be typed. */
  readonly scope: string;
}

export interface FleetSync extends Keyed, SyncId {
  readonly verdict: string;
  readonly commit: Commit;
  /** The same for every spelling of one git repository. Empty if it has no source. */
  readonly repository: string;
  readonly readiness?: { readonly ready: number; readonly total: number };
  readonly problem: string;
  readonly since?: number;
}

/** A git commit, an image's digest or a chart's version. */
export interface Commit {
  /** Empty if there is none. */
  readonly id: string;
  readonly short: string;
  /** Its page on the git host. */
  readonly url?: string;
}

/** The git host's page for what changed since an earlier commit. */
export interface Comparison {
  readonly base: string;
  readonly url: string;
}

export interface SyncParts {
  readonly cluster: ClusterState;
  /** Null if the cluster has no such sync, or has not answered. */
  readonly sync: SyncDetails | null;
  readonly history: HistoryState;
}

export interface SyncDetails {
  readonly verdict: string;
  /** The verdict's counts and notes. */
  readonly headline: string;
  readonly origin: "published" | "live";
  readonly since?: number;
  readonly commit: Commit;
  readonly source: string;
  /** Config Sync's own word, such as SYNCED. Empty for a ResourceGroup that has no sync. */
  readonly state: string;
  readonly syncedAt?: number;
  readonly errors: readonly string[];
  readonly omittedErrors: number;
  /** What limits the trust in the verdict. */
  readonly warnings: readonly string[];
}

/** Separates the keys of a node's ancestors from its own. */
export const PATH_SEPARATOR = ">";

/** An object of the inventory, or one that such an object owns. Its key is its path from the top. */
export interface TreeNode extends Keyed, ObjectReference {
  /** Empty for an object that the verdict names, and that was not read. */
  readonly status: string;
  readonly message: string;
  /** Set if it is in the way, or on the path to a cause. The lowest is the worst. */
  readonly rank?: number;
  readonly basis?: string;
  readonly strategy?: string;
  readonly actuation?: string;
  readonly reconcile?: string;
  /** A few words beside its name, such as a ReplicaSet's revision. */
  readonly label?: string;
  /** The container whose log can be asked for. */
  readonly crashed?: { readonly namespace: string; readonly pod: string; readonly container: string };
  /** How far the objects that it owns have been read. Undefined if its kind owns none. */
  readonly dependents?: "unread" | "loading" | "read";
  /** Why some of them are missing. */
  readonly dependentsError?: string;
}

/** What the user may not be able to read. */
export type Readable<T> = { readonly value: T; readonly error?: undefined } | { readonly error: string };

export interface ObjectDetails {
  readonly object: Readable<ObjectState>;
  readonly warnings: Readable<readonly Warning[]>;
}

export interface ObjectState {
  /** What decides its status, by the rules of this command. */
  readonly basis: string;
  readonly field?: string;
  readonly conditions: readonly ObjectCondition[];
  readonly containers: readonly ContainerState[];
}

export interface ObjectCondition {
  readonly type: string;
  readonly status: string;
  readonly reason: string;
  readonly message: string;
  readonly since?: number;
}

export interface ContainerState {
  readonly name: string;
  readonly image: string;
  readonly state: string;
  readonly restarts: number;
}

/** An Event of type Warning. */
export interface Warning {
  readonly reason: string;
  readonly message: string;
  readonly count: number;
  readonly lastSeen: number;
}

export interface CrashLog {
  readonly lines: readonly string[];
  /** Why the lines are missing, or are not the last ones. */
  readonly error: string | null;
}

export type HistoryState =
  | { readonly state: "loading" | "notASync" }
  | { readonly state: "notInstalled"; readonly command: string }
  | { readonly state: "forbidden" | "error"; readonly error: string }
  | RecordedHistory;

export interface RecordedHistory {
  readonly state: "read";
  /** Set while its watch is failing, when it may be out of date. */
  readonly error?: string;
  /** Newest first. */
  readonly rollouts: readonly RolloutDetails[];
  /** `comparison` is from it to the present commit. */
  readonly lastGood?: { readonly commit: Commit; readonly comparison?: Comparison };
  readonly failingSince?: { readonly time?: number; readonly commit: Commit };
  /** How many rollouts have an outcome, and how many of those outcomes are failures. */
  readonly ended: number;
  readonly failed: number;
  readonly medianToSucceeded?: number;
  readonly medianToRecovery?: number;
}

/** A label and its text. */
export type Field = readonly [label: string, text: string];

export interface RolloutDetails {
  readonly number: number;
  readonly commit: Commit;
  readonly comparison?: Comparison;
  readonly generation: number;
  readonly startedAt?: number;
  /** Its last reason, or Superseded if it never ended. */
  readonly verdict: string;
  /** `Failed`, or `Succeeded, then Failed`. */
  readonly result: string;
  /** From its start to its outcome. Undefined if it has no ending, or was not watched throughout. */
  readonly took?: number;
  readonly isLastGood: boolean;
  /** Oldest first. */
  readonly transitions: readonly RolloutTransition[];
  readonly omittedTransitions: number;
  /** The objects that were in the way at its worst moment, and why. */
  readonly problems: readonly Field[];
  readonly omittedProblems: number;
  /** Whether that moment was a failure. */
  readonly failed: boolean;
  /** `2 changed, 1 pruned`. */
  readonly changeCounts: string;
  readonly changes: readonly Field[];
  readonly deliveries: readonly RolloutDelivery[];
}

export interface RolloutTransition {
  readonly time?: number;
  readonly reason: string;
  readonly message: string;
  /** Whether no controller was watching for some of the time before it. */
  readonly afterGap: boolean;
}

export interface RolloutDelivery {
  readonly reason: string;
  readonly destination: string;
  readonly state: string;
  readonly time?: number;
  readonly detail: string;
}
