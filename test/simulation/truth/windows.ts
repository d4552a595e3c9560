// The cases that docs/condition.md gives up on: stock's only record of when a new spec was applied is in whole seconds.
import { conditionOf, type Json } from "../cluster/kinds.ts";
import { skews } from "../virtual-time.ts";
import type { Ledger } from "./ledger.ts";

export const second = (time: number) => Math.floor(time / 1000);

/** The earlier generations whose reconciler wrote in the second in which the sync's spec changed, or after it. */
export function outlivedGenerations(sync: Json, { specChanges, lastWrites, announced }: Ledger): number[] {
  const { generation } = sync.metadata;
  if (sync.status.observedGeneration !== generation || announced.has(generation)) return [];
  const changed = second(specChanges.get(generation)!);
  return [...lastWrites].flatMap(([by, time]) => (by < generation && second(time) >= changed ? [by] : []));
}

/** Whether a new spec was applied without Syncing, and with no write after the second in which it changed. */
export function appliedUnseen(sync: Json, ledger: Ledger): boolean {
  return !conditionOf(sync, "Syncing") && appliedWithinSecond(sync, ledger);
}

/** Whether the new spec's apply ended in the second of its change. Even its `Syncing` may then be the old reconciler's. */
export function appliedWithinSecond({ metadata: { generation } }: Json, { specChanges, lastWrites }: Ledger): boolean {
  // The reconciler dates its report by its own clock, and whole seconds do not show that to be slow by less than one.
  const behind = skews.reconciler > -1000 ? Math.min(skews.reconciler, 0) : 0;
  return generation > 1 && second((lastWrites.get(generation) ?? 0) + behind) <= second(specChanges.get(generation)!);
}
