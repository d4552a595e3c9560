import type { Group } from "../configsync/group.ts";
import { GROUPS } from "../configsync/names.ts";
import type { Engine } from "../engine/engine.ts";
import type { InventoryChange } from "../inventory/inventories.ts";
import type { Inventory } from "../inventory/inventory.ts";
import type { ShardedGroup } from "../inventory/sharded-group.ts";
import type { Member, ShardSnapshot } from "../inventory/snapshot.ts";
import type { StatusSchema } from "../kube/conditions.ts";
import type { NamespacedName } from "../kube/resource.ts";
import type { Plan } from "../kube/write-policy.ts";
import { summaryOf } from "../resourcegroup/shard-summary.ts";
import { GroupWritePolicy, type GroupStatusMode } from "../resourcegroup/write-policy.ts";
import { getOrCreate } from "../util/collections.ts";
import { StatusReconciler, type ReconcilerContext } from "./reconciler.ts";

/** A group is reconciled this much later than its sync, so that the small, urgent write never waits for the large one. */
const GROUP_DELAY = 25;
/** How long a sharded group's summary waits for its shards to be written: the first time, and later. */
const SHARDS_TIMEOUT = { first: 120_000, later: 5000 };

const IDLE: Plan = { requeueAt: Infinity };

interface ShardWriter {
  readonly policy: GroupWritePolicy;
  readonly reconciler: StatusReconciler<Group>;
  /** What it last planned from. Undefined if it has not been able to. */
  planned: Pick<ShardSnapshot, "group" | "changedSeq"> | undefined;
  /** The version that its last plan had a patch for. */
  patched: Group | undefined;
  /** Whether something has changed that no plan has taken in yet. */
  outdated: boolean;
}

/** Writes the status of one inventory: of its ResourceGroup, and of each shard if it has any. */
export class GroupWriter {
  readonly inventory: Inventory;
  readonly #engine: Engine;
  readonly #context: ReconcilerContext;
  readonly #mode: GroupStatusMode;
  readonly #policy: GroupWritePolicy;
  readonly #reconciler: StatusReconciler<Group>;
  readonly #shards = new Map<string, ShardWriter>();
  /** What the shard writers belong to, and what they take from the named group and from the CRD. */
  #shardsOf: { readonly sharded: ShardedGroup | undefined; readonly settings: string } | undefined;
  #deferred = false;
  #awaitingShardsSince: number | undefined;
  #summarised = false;

  constructor(engine: Engine, context: ReconcilerContext, named: NamespacedName, mode: GroupStatusMode) {
    this.inventory = engine.inventories.retain(named);
    this.#engine = engine;
    this.#context = context;
    this.#mode = mode;
    this.#policy = new GroupWritePolicy(mode);
    this.#reconciler = new StatusReconciler(context, {
      named,
      informer: engine.informers.groups.main.informer,
      policy: this.#policy,
      plan: (group, schema, now) => this.#whyNotYet(now) ?? this.#planGroup(group, schema, now),
      priority: 0,
    });
    this.#reconciler.enqueue(GROUP_DELAY);
    this.#alignShards();
  }

  get reconcilers(): StatusReconciler<Group>[] {
    return [this.#reconciler, ...Array.from(this.#shards.values(), ({ reconciler }) => reconciler)];
  }

  /** Says whether a sidecar writes the sync, and so its group too. */
  defer(deferred: boolean): void {
    const resumes = this.#deferred && !deferred;
    this.#deferred = deferred;
    if (resumes) this.enqueueAll(GROUP_DELAY);
  }

  enqueueAll(delay?: number): void {
    this.#reconciler.enqueue(delay);
    for (const shard of this.#shards.values()) this.#enqueueShard(shard, delay);
  }

  changed(change: InventoryChange): void {
    if (change.type === "group") {
      this.#alignShards();
      return this.#reconciler.enqueue(GROUP_DELAY);
    }
    const parts = this.#shards.size > 0 ? new Set(change.members.map(({ shard }) => shard)) : [undefined];
    for (const name of parts) {
      const policy = name === undefined ? this.#policy : this.#shards.get(name)?.policy;
      if (change.changed || policy?.awaitsReads) this.memberChanged({ shard: name });
    }
  }

  memberChanged({ shard }: Pick<Member, "shard">): void {
    if (shard === undefined) this.#reconciler.enqueue(GROUP_DELAY);
    else this.#enqueueShard(this.#shards.get(shard), GROUP_DELAY);
  }

  close(): void {
    this.#reconciler.close();
    for (const name of this.#shards.keys()) this.#closeShard(name);
    this.#engine.inventories.release(this.inventory);
  }

  /** Undefined if a plan can be made now. */
  #whyNotYet(now: number): Plan | undefined {
    if (this.#mode === "never" || !this.#context.leadershipSignal() || this.#deferred) return IDLE;
    if (this.#context.firstConditions.opened) return { ...IDLE, waiting: true };
    if (this.#engine.inventories.catchUp(this.inventory) === "later") return { requeueAt: now, waiting: true };
    const sharded = this.#engine.informers.groups.main.sharded(this.inventory);
    // A write during a client's call would only make that call start over.
    return this.inventory.untracked || sharded?.atRest === false ? IDLE : undefined;
  }

  #planGroup(group: Group, schema: StatusSchema, now: number): Plan {
    const { inventory } = this;
    const snapshot = inventory.snapshot();
    const shards = [...inventory.shards.values()];
    if (group.manifest) {
      const { first, later } = SHARDS_TIMEOUT;
      this.#awaitingShardsSince = this.#shardsAreBusy() ? (this.#awaitingShardsSince ?? now) : undefined;
      const dueAt = (this.#awaitingShardsSince ?? -Infinity) + (this.#summarised ? later : first);
      if (now < dueAt) return { requeueAt: dueAt, waiting: true };
      [this.#awaitingShardsSince, this.#summarised] = [undefined, true];
    }
    const subgroups = [...group.subgroups, ...shards.map(({ group: { namespace, name } }) => ({ namespace, name }))];
    const summaries = shards.flatMap((shard) => summaryOf(shard.group));
    const input = { ...snapshot, members: inventory.membersOutsideShards, summaries };
    const plan = this.#policy.plan(group.manifest ? { ...group, subgroups } : group, input, schema, now);
    inventory.read(plan.reads ?? []);
    return plan;
  }

  #planShard(writer: ShardWriter, group: Group, schema: StatusSchema, now: number): Plan {
    const notYet = this.#whyNotYet(now);
    const { inventory } = this;
    const [shard, root] = [inventory.shards.get(group.name), inventory.group];
    // The patch repeats the members' actuations, so they must be those of the version that it is locked to.
    if (notYet || shard?.group !== group || !root) {
      writer.planned = undefined;
      return notYet ?? IDLE;
    }
    const { inventoryId, sourceCommit, statusDisabled } = root;
    const asPart = { ...group, inventoryId, sourceCommit, statusDisabled };
    const plan = writer.policy.plan(asPart, { ...shard, loading: false }, schema, now);
    // One list reads a kind for every shard, so each must not ask for one of its own.
    if (plan.reads) inventory.read([{ type: "objects", members: inventory.members, after: shard.changedSeq }]);
    writer.planned = shard;
    if (plan.waiting) return plan;
    const wasBusy = writer.outdated || writer.patched === group;
    writer.outdated = false;
    writer.patched = plan.patch && group;
    if (wasBusy && this.#awaitingShardsSince !== undefined && !this.#shardsAreBusy()) this.#reconciler.enqueue();
    return plan;
  }

  /** Whether the status of some shard is about to change. */
  #shardsAreBusy(): boolean {
    const { shards } = this.inventory;
    return [...this.#shards].some(([name, { outdated, patched }]) => outdated || patched === shards.get(name)?.group);
  }

  /** Opens and closes the writers of shards, and enqueues those whose shard has changed. */
  #alignShards(): void {
    const { shards, group } = this.inventory;
    const sharded = this.#mode === "never" ? undefined : this.#engine.informers.groups.main.sharded(this.inventory);
    const { keyed, recordsGeneration } = this.#context.schemas.of(GROUPS);
    const settings = [group?.inventoryId, group?.statusDisabled, keyed, recordsGeneration].join();
    const before = this.#shardsOf;
    this.#shardsOf = sharded && { sharded, settings };
    for (const name of this.#shards.keys())
      if (sharded !== before?.sharded || !shards.has(name)) this.#closeShard(name);
    if (!sharded) return;
    for (const [name, shard] of shards) {
      const writer = getOrCreate(this.#shards, name, () => this.#openShard(shard.group, sharded));
      if (writer.planned?.changedSeq !== shard.changedSeq || settings !== before?.settings) {
        this.#enqueueShard(writer, GROUP_DELAY);
      } else if (writer.planned.group !== shard.group) writer.reconciler.enqueue(GROUP_DELAY);
    }
  }

  #openShard({ namespace, name }: NamespacedName, { shards: informer }: ShardedGroup): ShardWriter {
    const policy = new GroupWritePolicy(this.#mode);
    const reconciler = new StatusReconciler(this.#context, {
      named: { namespace, name },
      informer,
      policy,
      plan: (group, schema, now) => this.#planShard(writer, group, schema, now),
      priority: 0,
    });
    const writer: ShardWriter = { policy, reconciler, planned: undefined, patched: undefined, outdated: true };
    return writer;
  }

  #enqueueShard(writer: ShardWriter | undefined, delay: number | undefined): void {
    if (!writer) return;
    writer.outdated = true;
    writer.reconciler.enqueue(delay);
  }

  #closeShard(name: string): void {
    this.#shards.get(name)?.reconciler.close();
    this.#shards.delete(name);
  }
}
