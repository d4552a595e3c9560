import type { Group } from "../configsync/group.ts";
import type { InventorySnapshot, Member, ReadRequest } from "../inventory/snapshot.ts";
import { WATCH_UNAVAILABLE_AFTER } from "../kube/cache/watch-health.ts";
import type { StatusSchema } from "../kube/conditions.ts";
import type { Plan, WritePolicy } from "../kube/write-policy.ts";
import type { JsonObject } from "../util/json.ts";
import { clearingPatch, groupPatch, SHEDDING, type EntryInput } from "./status.ts";

/** `auto` leaves alone a group that the stock controller has written. */
export type GroupStatusMode = "auto" | "always" | "never";

export interface GroupPlan extends Plan {
  /** For the caller to make. */
  readonly reads?: readonly ReadRequest[];
}

interface InventoryInput extends Pick<InventorySnapshot, "members" | "changedSeq" | "loading"> {
  /** For a sharded group: what stands in for the members of its shards. */
  readonly summaries?: readonly EntryInput[];
}

const WRITE_INTERVAL = 1000;
/**
 * How long a change waits during an apply. The change may be just what ends the apply, and the reconciler then writes
 * the group too. Up to Config Sync 1.20, a conflict there fails the whole apply.
 */
const DELAY_DURING_APPLY = 5000;
/** How long a write waits for reads. After that, the objects that are still unread keep their stored entries. */
const READ_TIMEOUT = 2000;
/** etcd takes 1.5 MiB by default. The rest is room for metadata, and for the reconciler to add to the spec. */
const SIZE_BUDGET = 1_450_000;
/** The bytes of a spec entry besides its four values. */
const REFERENCE_OVERHEAD = 48;

const IDLE: Plan = { requeueAt: Infinity };

/** Decides when a group's status is written, and with what. */
export class GroupWritePolicy implements WritePolicy {
  readonly #mode: GroupStatusMode;
  #lastWrite = -Infinity;
  #waitingSince: number | undefined;
  #delayedSince: number | undefined;
  #everPlanned = false;
  /** The step of `SHEDDING` that was last planned. */
  #shed = 0;
  /** After the server has refused a patch as too large: the first step to try, for that generation of the group. */
  #floor = { shed: 0, generation: 0 };
  #generation = 0;

  constructor(mode: GroupStatusMode) {
    this.#mode = mode;
  }

  /** Whether a read that changes no status could still let a write go ahead. */
  get awaitsReads(): boolean {
    return this.#waitingSince !== undefined;
  }

  plan(group: Group, inventory: InventoryInput, schema: StatusSchema, now: number): GroupPlan {
    if (this.#mode === "never" || (this.#mode === "auto" && group.stockControlled)) return IDLE;
    if (!group.reconcilerObservedGeneration && !group.statusDisabled) return IDLE;
    const allowedAt = this.#lastWrite + WRITE_INTERVAL;
    if (now < allowedAt) return { requeueAt: allowedAt, waiting: true };
    if (group.statusDisabled) return { ...IDLE, patch: clearingPatch(group) };

    // The clock may have been set back.
    this.#delayedSince = isApplying(group) ? Math.min(this.#delayedSince ?? now, now) : undefined;
    const dueAt = (this.#delayedSince ?? -Infinity) + DELAY_DURING_APPLY;
    if (now < dueAt) return { requeueAt: dueAt };
    const plan = this.#planFromObjects(group, inventory, schema, now);
    if (!plan.waiting) this.#delayedSince = undefined;
    return plan;
  }

  sending(now: number): void {
    this.#lastWrite = now;
  }

  shrink(): boolean {
    if (this.#shed === SHEDDING.length - 1) return false;
    this.#floor = { shed: this.#shed + 1, generation: this.#generation };
    return true;
  }

  #planFromObjects(group: Group, inventory: InventoryInput, schema: StatusSchema, now: number): GroupPlan {
    const { members, changedSeq } = inventory;
    const readsTimeOutAt = (this.#waitingSince ?? now) + (this.#everPlanned ? READ_TIMEOUT : WATCH_UNAVAILABLE_AFTER);
    const wait = (): Plan => {
      this.#waitingSince ??= now;
      return { requeueAt: readsTimeOutAt, waiting: true };
    };
    const loading =
      inventory.loading ||
      members.some((member) => (!member.objectStatus || member.unconfirmed) && member.watchState !== "broken");
    if (loading && now < readsTimeOutAt) return wait();

    // An object's watch may lag behind the group's. A status from before the apply must not be written as its result.
    const isStale = (member: Member): boolean =>
      member.readSeq <= changedSeq && member.item.actuation !== "Pending" && member.watchState !== "blind";
    const stale = members.filter(isStale);
    const patchFrom = (trusted: (member: Member) => boolean): JsonObject | undefined =>
      this.#fit(group, inputsOf(inventory, trusted), schema, now);
    let reads: ReadRequest[] | undefined;
    // Stale objects are read only if their cached statuses would change what is stored.
    if (stale.length > 0 && patchFrom(() => true)) {
      reads = [{ type: "objects", members: stale, after: changedSeq }];
      if (now < readsTimeOutAt && stale.some(({ watchState }) => watchState !== "broken")) return { ...wait(), reads };
      this.#waitingSince ??= now;
    } else {
      this.#waitingSince = loading ? (this.#waitingSince ?? now) : undefined;
      if (stale.length > 0) return IDLE;
    }
    this.#everPlanned = true;
    return { ...IDLE, reads, patch: patchFrom((member) => !isStale(member)) };
  }

  /** The patch with the most detail that fits. */
  #fit(group: Group, inputs: readonly EntryInput[], schema: StatusSchema, now: number): JsonObject | undefined {
    this.#generation = group.generation;
    const specSize = group.items.reduce(
      (sum, { group, kind, namespace, name }) =>
        sum + REFERENCE_OVERHEAD + group.length + kind.length + namespace.length + name.length,
      0,
    );
    for (this.#shed = this.#floor.generation === group.generation ? this.#floor.shed : 0; ; this.#shed++) {
      const patch = groupPatch(group, inputs, schema, this.#shed, now);
      if (!patch || this.#shed === SHEDDING.length - 1) return patch;
      if (specSize + Buffer.byteLength(JSON.stringify(patch)) <= SIZE_BUDGET) return patch;
    }
  }
}

/** Whether the reconciler can be expected to write the group again. */
function isApplying({ managed, sourceCommit, items, status }: Group): boolean {
  if (!managed) return false;
  // A new, empty group is about to get its first status, unless the reconciler is too old to write one.
  if (items.length === 0) return Object.keys(status).length === 0;
  // Config Sync keeps every actuation Pending until its apply ends, and never writes the commit on the group.
  return !sourceCommit && items.every(({ actuation }) => actuation === "Pending");
}

function inputsOf(
  { members, loading, summaries = [] }: InventoryInput,
  trusted: (member: Member) => boolean,
): EntryInput[] {
  const inputs = members.map((member): EntryInput => {
    const { item, branch } = member;
    // A subgroup that has not been listed yet would look as if it did not exist.
    const known = trusted(member) && !(loading && branch !== undefined);
    return { item, branch, objectStatus: known ? member.objectStatus : undefined };
  });
  return inputs.concat(summaries);
}
