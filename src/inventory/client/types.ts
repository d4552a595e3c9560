// The library's public types. This file ships as a declaration, so it imports only other public types.
import type { Status } from "../../kstatus/verdict.ts";

export type Strategy = "Apply" | "Delete";
export type Actuation = "Pending" | "Succeeded" | "Skipped" | "Failed";
export type Reconcile = "Pending" | "Succeeded" | "Skipped" | "Failed" | "Timeout";

/** An object in an inventory, and the reconciler's progress on it in this commit. */
export interface InventoryObject {
  /** The API group, without a version. Empty or absent for the core group. */
  readonly group?: string;
  readonly kind: string;
  /** Empty or absent for a cluster-scoped object. */
  readonly namespace?: string;
  readonly name: string;
  /** Default: `Apply`. */
  readonly strategy?: Strategy;
  /** Whether the apply or delete has been made. Default: `Pending`. */
  readonly actuation?: Actuation;
  /** Whether it has taken effect. Default: what a controller has found since that actuation, or `Pending`. */
  readonly reconcile?: Reconcile;
  /** Default: what the other three imply, or `Unknown`. */
  readonly status?: Status;
}

export interface InventoryUpdate {
  /** The revision that is being applied: a git commit, an image's digest or a chart's version. */
  readonly commit: string;
  readonly objects: readonly InventoryObject[];
  /** The group's labels. They replace those of earlier calls, and leave other writers' alone. Default: no change. */
  readonly labels?: Readonly<Record<string, string>>;
  /** The group's annotations, on the same terms as `labels`. */
  readonly annotations?: Readonly<Record<string, string>>;
}

interface Reference {
  readonly group: string;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

interface Condition {
  readonly type: string;
  readonly status: string;
  readonly reason?: string;
  readonly message?: string;
  readonly lastTransitionTime?: string;
}

interface MemberStatus extends Reference {
  readonly status: Status;
  readonly strategy?: Strategy;
  readonly actuation?: Actuation;
  readonly reconcile?: Reconcile;
  readonly sourceHash?: string;
  readonly conditions?: readonly Condition[];
}

interface Subgroup {
  readonly namespace: string;
  readonly name: string;
}

interface SubgroupStatus extends Subgroup {
  readonly status: Status;
  readonly conditions?: readonly Condition[];
}

/** A ResourceGroup, as the API server returned it. */
export interface ResourceGroup {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: {
    readonly namespace: string;
    readonly name: string;
    readonly uid: string;
    readonly resourceVersion: string;
    readonly generation: number;
    readonly labels?: Readonly<Record<string, string>>;
    readonly annotations?: Readonly<Record<string, string>>;
  };
  readonly spec?: {
    readonly resources?: readonly Reference[];
    readonly subgroups?: readonly Subgroup[];
  };
  readonly status?: {
    readonly observedGeneration?: number;
    readonly observedGenerations?: { readonly reconciler?: number; readonly resourceGroupController?: number };
    readonly resourceStatuses?: readonly MemberStatus[];
    readonly subgroupStatuses?: readonly SubgroupStatus[];
    readonly conditions?: readonly Condition[];
  };
}
