// The input of `evaluate`.
import type { InventorySnapshot, WatchSnapshot } from "../inventory/snapshot.ts";
import type { Seq } from "../kube/cache/sequence.ts";
import type { Stabilizing } from "./condition.ts";
import type { HealthView } from "./health/rollout-health.ts";
import type { Selector, SummaryView } from "./rollout-summary.ts";
import type { SyncReference } from "./status.ts";
import type { Sync } from "./sync.ts";
import type { Timing } from "./timing.ts";
import type { KindLookup } from "./unknown-kinds.ts";

/** What the informers hold about one sync at one moment. */
export interface SyncInput {
  readonly reference: SyncReference;
  /** Undefined for a ResourceGroup that has no sync, such as kpt's. */
  readonly sync: Sync | undefined;
  /** When this version of the sync was received. */
  readonly syncObservedSeq: Seq;
  readonly syncWatch: WatchSnapshot | undefined;
  readonly inventory: InventorySnapshot;
  /** The condition that an earlier evaluation led to. Undefined if there is none, or if someone else has edited it. */
  readonly previous: Stabilizing | undefined;
  /** The flags, which the sync's annotations override. */
  readonly timing: Timing;
  /** Set if only part of the inventory counts. */
  readonly select: Selector | undefined;
  /** The present moment. A read that has a higher number started after this snapshot was taken. */
  readonly seq: Seq;
}

export interface SyncSnapshot extends SyncInput {
  /** The objects, counted by the criteria that `advance` gives for the same input, state and time. */
  readonly summary: SummaryView;
  readonly health: HealthView;
  /** What discovery last said about the kinds that the reconciler reports as unknown. */
  readonly kindLookup: KindLookup | undefined;
}
