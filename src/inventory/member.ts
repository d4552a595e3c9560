import type { Tick } from "../kube/order.ts";
import type { SightState } from "../kube/sight.ts";
import type { Item } from "./group.ts";
import type { ObjectStore } from "./objects/object-store.ts";
import { without, type Observation } from "./objects/observation.ts";
import type { Slot, SlotListener } from "./objects/slot.ts";

/** Where an object stands in a group and its subgroups. */
export interface Placement {
  readonly item: Item;
  /** The key of the group's own subgroup under which it lies. Undefined for the group's own objects. */
  readonly branch?: string;
  /** Whether a reconciler manages the group that lists it. */
  readonly managed: boolean;
  /** A verdict that needs no watch: for a subgroup itself, or an entry that is malformed or out of bounds. */
  readonly fixed?: Observation;
}

export interface MemberListener {
  /** With `changed` false, only how far the observation can be trusted has moved. */
  memberUpdated(member: Member, changed: boolean): void;
}

const EXPIRED = without("Current", "completed, and removed after its time to live");

/** One object of one group: what the reconciler says that it did, and what we see. */
export class Member implements SlotListener {
  item: Item;
  readonly branch: string | undefined;
  readonly managed: boolean;
  readonly slot: Slot | undefined;
  readonly #fixed: Observation | undefined;
  readonly #store: ObjectStore;
  readonly #listener: MemberListener;

  constructor({ item, branch, managed, fixed }: Placement, store: ObjectStore, listener: MemberListener) {
    this.item = item;
    this.branch = branch;
    this.managed = managed;
    this.#fixed = fixed;
    this.#store = store;
    this.#listener = listener;
    this.slot = fixed ? undefined : store.retain(item, this);
  }

  /** Undefined until there is a verdict. */
  get observation(): Observation | undefined {
    const seen = this.#fixed ?? this.slot?.observation;
    if (seen?.judgement.ifFirstConsumer && this.inquiring) return undefined;
    if (seen && this.#ignoredMutation(seen)) return { ...seen, ignoresMutation: true };
    if (!seen || !this.#hasExpired(seen)) return seen;
    return { ...seen, judgement: EXPIRED.judgement };
  }

  get sight(): SightState {
    return this.slot?.sight ?? "live";
  }

  /** The observation reflects everything that the server had stored by this tick. */
  get readAt(): Tick {
    return this.slot?.readAt ?? Infinity;
  }

  /** Whether a first look-up of the cause is still to come back. */
  get inquiring(): boolean {
    return this.slot !== undefined && this.#store.isInquiring(this.slot);
  }

  slotUpdated(changed: boolean): void {
    this.#listener.memberUpdated(this, changed);
  }

  release(): void {
    if (this.slot) this.#store.release(this.item, this.slot, this);
  }

  /** Whether an object that is gone ignored mutation. The group remembers: no other skipped apply has a result. */
  #ignoredMutation({ judgement }: Observation): boolean {
    const { strategy, actuation, entry } = this.item;
    if (judgement.status !== "NotFound" || strategy !== "Apply" || actuation !== "Skipped") return false;
    return entry?.reconcile === "Succeeded" || entry?.reconcile === "Failed";
  }

  /** Whether this is a Job that is gone, or going, because it completed. If we did not see it go, the group remembers. */
  #hasExpired({ judgement, gone }: Observation): boolean {
    const { group, kind, strategy, entry } = this.item;
    if (kind !== "Job" || group !== "batch" || strategy === "Delete" || this.#store.kstatusOnly) return false;
    if (judgement.status === "Terminating") return judgement.expiring === true;
    if (judgement.status !== "NotFound") return false;
    return gone?.expired ?? (entry?.reconcile ? entry.reconcile === "Succeeded" : entry?.status === "Current");
  }
}
