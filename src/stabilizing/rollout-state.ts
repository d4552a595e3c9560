import type { Group } from "../configsync/group.ts";
import type { Inventory } from "../inventory/inventory.ts";
import type { Seq } from "../kube/cache/sequence.ts";
import { asObject, asString, asTime } from "../util/json.ts";
import { isAbout, type Stabilizing } from "./condition.ts";
import { progressOf, progressOfGroup, type ApplyProgress } from "./apply-progress.ts";
import { conditionOf, currentSyncingCondition, isObserved, isSyncing } from "../configsync/sync.ts";
import type { Sync } from "./sync.ts";

/** One commit under one generation of a sync, and what has been learnt about its apply. */
export class Rollout {
  readonly commit: string;
  readonly generation: number;
  /** The commit was applied before, under another spec. Its tokens, and what the sync said then, prove nothing. */
  readonly sameCommit: boolean;
  /** The reconciler has applied all of it once, so a later apply is only a re-sync. */
  appliedOnce = false;
  readonly #specChangedAt: number | undefined;
  /** Whether we saw the spec change, and so would also see the apply that follows. */
  readonly #witnessed: boolean;
  #sawPending = false;
  #signature = "";
  #stepSeq: Seq = 0;
  /** The group's actuations as they were first read after the present apply began. */
  #baseline: { readonly since: Seq; readonly actuations: string } | undefined;
  #reset = false;

  constructor(
    commit: string,
    sync: Sync | undefined,
    previous: Rollout | undefined,
    published: Stabilizing | undefined,
  ) {
    this.commit = commit;
    this.generation = sync?.generation ?? 0;
    this.#specChangedAt = sync?.specChangedAt;
    this.#witnessed = previous?.commit === commit;
    this.sameCommit = this.#witnessed || (sync !== undefined && repeatsCommit(this, sync, published));
  }

  /** When we learnt of the latest step of the apply. A group or an object read before then may predate it. */
  get stepSeq(): Seq {
    return this.#stepSeq;
  }

  /** Whether the group's actuations are known to have been reset by the apply that is under way. */
  get reset(): boolean {
    return this.#reset;
  }

  /** Takes in the sync as it was learnt at the given tick. */
  observe(sync: Sync | undefined, observedSeq: Seq, inventory: Inventory, partial: boolean): ApplyProgress {
    if (!sync) return progressOfGroup(inventory.awaitingActuation);
    const signature = signatureOf(sync);
    if (signature !== this.#signature) {
      this.#signature = signature;
      this.#stepSeq = observedSeq;
      this.#baseline = undefined;
      this.#reset = false;
    }
    if (isSyncing(sync) && isObserved(sync) && !this.#reset && !this.appliedOnce) inventory.ensureFresh(this.#stepSeq);
    this.observeGroup(sync, inventory);
    const { awaitingActuation } = inventory;
    const reapplied = this.#reapplied(sync, inventory.group);
    return progressOf(sync, {
      commit: this.commit,
      sameCommit: this.sameCommit,
      reapplied,
      awaitingActuation,
      partial,
    });
  }

  /**
   * A reconciler does one apply at a time, so once it has said that it is syncing this commit, any change to the group
   * is this commit's. Only a read made after that can tell a change from an event that came late.
   */
  observeGroup(sync: Sync, inventory: Inventory): void {
    this.#sawPending ||= inventory.awaitingActuation;
    if (this.#reset || !isSyncing(sync) || !isObserved(sync) || inventory.readSeq <= this.#stepSeq) return;
    if (this.#baseline?.since === inventory.changedSeq || signatureOf(sync) !== this.#signature) return;
    const actuations = inventory.group?.items.map(({ actuation }) => actuation.slice(0, 2)).join("") ?? "";
    const reconcilerObservedGeneration = inventory.group?.reconcilerObservedGeneration === true;
    this.#reset =
      reconcilerObservedGeneration &&
      (inventory.awaitingActuation || (this.#baseline?.actuations ?? actuations) !== actuations);
    // While the spec is ahead of the status, the members have changed and the actuations have not.
    this.#baseline = { since: inventory.changedSeq, actuations };
  }

  /** Without `Syncing`, only the server's own record of who wrote when tells the new spec's apply from the old one's. */
  #reapplied(sync: Sync, group: Group | undefined): boolean {
    const groupWrittenAt = group ? group.appliedAt : 0;
    const changedAt = this.#specChangedAt;
    if (changedAt === undefined || groupWrittenAt === undefined) return true;
    const reportedAt = asTime(asObject(sync.status.sync).lastUpdate) ?? 0;
    if (Math.max(groupWrittenAt, reportedAt) > changedAt) return true;
    // Those times are in whole seconds. A reconciler that had to be restarted did not apply within the same one.
    const restarted = conditionOf(sync, "Reconciling") !== undefined;
    return groupWrittenAt === changedAt && (this.#sawPending || !(this.#witnessed || restarted));
  }
}

function repeatsCommit(rollout: Rollout, sync: Sync, published: Stabilizing | undefined): boolean {
  if (published?.commit === rollout.commit)
    return !isAbout(published, rollout) || published.trailer.sameCommit === true;
  if (sync.generation <= 1) return false;
  // Until the new spec is observed, it is the old reconciler that names commits.
  if (!isObserved(sync)) return true;
  if (currentSyncingCondition(sync)?.status === "False") return false;
  // With no history to go by: a commit that was synced before, or was tried before the spec changed.
  const tried = [sync.status.source, sync.status.rendering, sync.status.sync]
    .map(asObject)
    .some(
      ({ commit, lastUpdate }) =>
        asString(commit) === rollout.commit && (asTime(lastUpdate) ?? Infinity) < (sync.specChangedAt ?? 0),
    );
  return tried || sync.status.lastSyncedCommit === rollout.commit;
}

/** Changes whenever an apply begins or ends, even if the one in between went unseen. */
function signatureOf(sync: Sync): string {
  if (isSyncing(sync)) return `syncing ${isObserved(sync)}`;
  const { commit, lastUpdate } = asObject(sync.status.sync);
  const syncing = conditionOf(sync, "Syncing");
  const reconciling = conditionOf(sync, "Reconciling")?.status;
  const { lastSyncedCommit } = sync.status;
  return JSON.stringify([
    commit,
    lastUpdate,
    lastSyncedCommit,
    syncing?.status,
    syncing?.updatedAt,
    reconciling,
    isObserved(sync),
  ]);
}
