import type { Group } from "../../configsync/group.ts";
import type { SyncKind } from "../../configsync/names.ts";
import { referenceKey, type ObjectReference } from "../../configsync/reference.ts";
import { commitOf } from "../../configsync/sync.ts";
import type { Child } from "../../inventory/snapshot.ts";
import type { ResultBasis } from "../../kstatus/verdict.ts";
import type { NamespacedName } from "../../kube/resource.ts";
import type { Stabilizing } from "../../stabilizing/condition.ts";
import type { Sync } from "../../stabilizing/sync.ts";

/** A sync with its group, or a group that has no sync. */
export interface SyncWithGroup extends NamespacedName {
  readonly sync: Sync | undefined;
  readonly group: Group | undefined;
}

export interface ObjectRow extends ObjectReference {
  readonly status: string;
  readonly strategy: string;
  readonly actuation: string;
  readonly reconcile: string;
  /** The start of the commit that last applied the object. Empty if that is not known. */
  readonly sourceHash: string;
  readonly message: string;
  /** Set if the object is in the way. The lowest is the worst. */
  readonly rank: number | undefined;
  readonly unhealthyBefore: boolean;
  /** What decided its status. A published verdict tells only of `owned`. */
  readonly basis?: ResultBasis;
  /** The workloads and Pods that it owns and that count, worst first. A published verdict names only the worst. */
  readonly children: readonly Child[];
  /** The container whose crash is the cause, if there is one. */
  readonly crashed?: { readonly namespace: string; readonly pod: string; readonly container: string };
}

/** What `status` and `wait` know about a sync at one moment. */
export interface SyncReport extends SyncWithGroup {
  readonly commit: string;
  readonly origin: "published" | "live";
  /** The published condition, or with origin `live`, the one that the controller would publish. */
  readonly verdict: Stabilizing | undefined;
  /** Whether the verdict is about the present rollout, and no read that could change it is in flight. */
  readonly current: boolean;
  /** The published condition, if it is behind the sync. */
  readonly stale: Stabilizing | undefined;
  /** Whether it has been behind for longer than a running controller would take. */
  readonly overdue?: boolean;
  /** What a live report is still waiting for. */
  readonly lacks?: "objects" | "causes";
  /** The verdict's counts and notes, without the objects that its message names. */
  headline(): string;
  /** The kinds of the objects that are assumed to be healthy. Undefined if there are none, and empty if they are not known. */
  assumedKinds(): readonly string[] | undefined;
  /** Every object of the inventory. It is a function because that is too much work to do for each change. */
  objects(): ObjectRow[];
  /** Says so if `--only` or `--ignore` matches nothing. With `final`, labels that are still unknown will stay so. */
  mismatch?(final: boolean): string | undefined;
}

export function kindOf({ sync }: SyncWithGroup): SyncKind | "ResourceGroup" {
  return sync?.kind ?? "ResourceGroup";
}

export function titleOf(subject: SyncWithGroup): string {
  return `${kindOf(subject)} ${subject.namespace}/${subject.name}`;
}

export function presentCommit({ sync, group }: SyncWithGroup): string {
  const annotation = group?.sourceCommit ?? "";
  return sync ? commitOf(sync, annotation) : annotation;
}

export function isHash(commit: string): boolean {
  return /^[0-9a-f]{40}([0-9a-f]{24})?$/.test(commit);
}

/** A hash is cut as git cuts it. A chart's version is left whole. */
export function shortCommit(commit: string): string {
  return isHash(commit) ? commit.slice(0, 7) : commit;
}

/** The objects that are in the way, worst first. */
export function problemsOf(rows: readonly ObjectRow[]): ObjectRow[] {
  return rows.filter(({ rank }) => rank !== undefined).sort(worstFirst);
}

export function worstFirst(a: ObjectRow, b: ObjectRow): number {
  const rank = (row: ObjectRow): number => row.rank ?? Number.MAX_SAFE_INTEGER;
  return rank(a) - rank(b) || (referenceKey(a) < referenceKey(b) ? -1 : 1);
}

/** A copy of a report that stays valid after its watches have stopped. */
export function frozen(report: SyncReport): SyncReport {
  const rows = report.objects();
  return { ...report, objects: () => rows };
}
