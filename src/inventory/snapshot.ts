// What the pure decisions see of an inventory, and how they ask for reads. Nothing here can change a cache.
import type { Group, InventoryEntry } from "../configsync/group.ts";
import type { ObjectReference } from "../configsync/reference.ts";
import type { Seq } from "../kube/cache/sequence.ts";
import type { WatchHealth, WatchState } from "../kube/cache/watch-health.ts";
import type { Result, Status } from "../kstatus/verdict.ts";
import type { Cause } from "./diagnosis/cause.ts";
import type { WorkloadPods } from "./diagnosis/workload-pods.ts";
import type { Owned, OwnedScope } from "./owned/dependent.ts";
import type { ObjectStatus } from "./status-watcher/object-status.ts";

/** A read-only view of one object of an inventory. It is not a copy, since that would cost time for each event. */
export interface Member {
  readonly item: InventoryEntry;
  /** The key of the top-level subgroup that it is under. Undefined for the group's own objects. */
  readonly branch: string | undefined;
  /** The name of the shard that lists it, if that is one of the group's own. */
  readonly shard?: string;
  /** Whether a Config Sync reconciler manages the group that lists it. */
  readonly managed: boolean;
  /** Its status by what the object itself says. Undefined until it has been read. */
  readonly ownStatus: ObjectStatus | undefined;
  /** The status that counts: its own, as the rollout has amended it. */
  readonly objectStatus: ObjectStatus | undefined;
  /** Undefined unless it is a workload whose Pods have been asked for. */
  readonly pods: WorkloadPods | undefined;
  /** Undefined unless it is a custom resource whose dependents are being followed. */
  readonly owned: Owned | undefined;
  /** Those of its dependents that count in this rollout, worst first. */
  readonly children: readonly Child[];
  /** What its Pods or Events say is wrong. */
  readonly cause: Cause | undefined;
  /** Whether it has been unwell since a failure that an earlier rollout left. */
  readonly inherited: boolean;
  /** Whether its status awaits a read, such as that of its Pods, before it may end a rollout. */
  readonly unconfirmed: boolean;
  readonly watchState: WatchState;
  /** When its last consistent read started. The status reflects all that the server had stored by then. */
  readonly readSeq: Seq;
  /** Whether the first lookup of its cause has yet to return. */
  readonly lookupPending: boolean;
  /** Identifies the object when the group changes and its members are made anew. Undefined if it is not watched. */
  readonly cacheEntry: object | undefined;
}

/** A workload or a Pod that a custom resource owns, with its own verdict. */
export interface Child extends ObjectReference {
  readonly status: Status;
  readonly message: string;
}

/** How a rollout corrects an object's own status, from the object's Pods and from what happened before the rollout. */
export interface Amendment {
  readonly result?: Result;
  readonly cause?: Cause;
  /** When an inherited failure got its fresh chance. The object's deadline counts from no earlier than this. */
  readonly since?: number;
  readonly unconfirmed?: boolean;
  readonly children?: readonly Child[];
}

export type WatchSnapshot = Pick<WatchHealth, "kind" | "state" | "problem">;

export interface InventorySnapshot {
  /** Undefined if the ResourceGroup does not exist. A sharded one is joined with its shards. */
  readonly group: Group | undefined;
  /** The group's objects and those of its subgroups. It is a new array whenever the reconciler changes a group. */
  readonly members: readonly Member[];
  /** When we received the reconciler's latest write to a group. An object read before then may predate its apply. */
  readonly changedSeq: Seq;
  /** The group and its subgroups reflect all that the server had stored by this point. */
  readonly readSeq: Seq;
  /** Whether some actuation is Pending. */
  readonly awaitingActuation: boolean;
  /** Whether the group or a subgroup has yet to be listed. */
  readonly loading: boolean;
  /** Whether the watch of the group or of a subgroup is broken, so that a change may have been missed. */
  readonly interrupted: boolean;
  /** Why its objects are not tracked, if it or its namespace is past a limit. It then has no members, and is never fresh. */
  readonly untracked?: string;
  /** The group's own watch. */
  readonly watch: WatchSnapshot;
}

/** One shard of an inventory. */
export interface ShardSnapshot extends Pick<InventorySnapshot, "members" | "changedSeq"> {
  readonly group: Group;
}

/** Asks for a read from the API server that starts later than `after`. Nothing is sent if there has been one. */
export type ReadRequest =
  /** The group and its subgroups. */
  | { readonly type: "group"; readonly after: Seq }
  | { readonly type: "objects"; readonly members: readonly Member[]; readonly after: Seq }
  /** A workload's Pods. This one is asked for by the time of day, since it is a clock that runs out. */
  | { readonly type: "pods"; readonly member: Member; readonly notBefore: number }
  /** What a custom resource owns, with its Pods. That is followed until a request with no scope. */
  | {
      readonly type: "owned";
      readonly member: Member;
      readonly scope: OwnedScope | undefined;
      readonly notBefore: number;
    };
