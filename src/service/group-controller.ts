import { Subscription } from "rxjs";
import type { Group } from "../configsync/group.ts";
import type { Engine } from "../engine/engine.ts";
import type { SyncChange, SyncSession } from "../engine/sync-session.ts";
import type { InventoryChange } from "../inventory/inventories.ts";
import type { Inventory } from "../inventory/inventory.ts";
import { keyOf, type NamespacedName } from "../kube/resource.ts";
import { GroupWritePolicy, type GroupStatusMode } from "../resourcegroup/write-policy.ts";
import { getOrCreate } from "../util/collections.ts";
import type { JsonObject } from "../util/json.ts";
import { StatusReconciler, type ReconcilerContext } from "./reconciler.ts";

export interface GroupControllerOptions {
  readonly groupStatus: GroupStatusMode;
  /** Given with `--selector`: whether a group that no reconciler manages belongs to this shard, by its own labels. */
  readonly selectsLabels?: (labels: Readonly<JsonObject>) => boolean;
}

interface GroupWriter {
  readonly inventory: Inventory;
  readonly policy: GroupWritePolicy;
  readonly reconciler: StatusReconciler<Group>;
}

/** A group is reconciled this much later than its sync, so that the small, urgent write never waits for the large one. */
const GROUP_DELAY = 25;

/** Writes the status of each ResourceGroup in this controller's scope. */
export class GroupController {
  readonly #engine: Engine;
  readonly #context: ReconcilerContext;
  readonly #options: GroupControllerOptions;
  readonly #defersToSidecar: (session: SyncSession) => boolean;
  readonly #writers = new Map<string, GroupWriter>();
  /** The keys of the groups whose sync a sidecar writes. It writes the group too. */
  readonly #deferred = new Set<string>();
  readonly #subscriptions = new Subscription();

  constructor(
    engine: Engine,
    context: ReconcilerContext,
    options: GroupControllerOptions,
    defersToSidecar: (session: SyncSession) => boolean,
  ) {
    this.#engine = engine;
    this.#context = context;
    this.#options = options;
    this.#defersToSidecar = defersToSidecar;
    this.#subscriptions.add(engine.syncChanges$.subscribe((change) => this.#syncChanged(change)));
    this.#subscriptions.add(engine.inventories.changes$.subscribe((change) => this.#inventoryChanged(change)));
    this.#subscriptions.add(
      engine.inventories.amended$.subscribe((key) => this.#writers.get(key)?.reconciler.enqueue(GROUP_DELAY)),
    );
  }

  /** The inventories in this controller's scope, whether or not it writes their status. */
  inventories(): Inventory[] {
    return Array.from(this.#writers.values(), ({ inventory }) => inventory);
  }

  /** Call it on becoming the leader. */
  takeOver(): void {
    for (const { reconciler } of this.#writers.values()) reconciler.enqueue();
  }

  stop(): void {
    this.#subscriptions.unsubscribe();
    for (const key of this.#writers.keys()) this.#close(key);
  }

  #syncChanged({ named, open }: SyncChange): void {
    const key = keyOf(named);
    const group = this.#engine.informers.groups.main.get(named);
    if (!group || (open.length === 0 && !this.#ownsWithoutSync(group))) return this.#close(key);
    const { reconciler } = getOrCreate(this.#writers, key, () => this.#open(named));
    if (open.some(this.#defersToSidecar)) this.#deferred.add(key);
    else if (this.#deferred.delete(key)) reconciler.enqueue(GROUP_DELAY);
  }

  #inventoryChanged(change: InventoryChange): void {
    const writer = this.#writers.get(change.key);
    if (change.type === "group" || change.changed || writer?.policy.awaitsReads)
      writer?.reconciler.enqueue(GROUP_DELAY);
  }

  #ownsWithoutSync(group: Group): boolean {
    const { selectsLabels, groupStatus } = this.#options;
    if (groupStatus === "never") return false;
    // Under a selector, a managed group whose sync we do not see belongs to the shard that does.
    return !selectsLabels || (!group.managed && selectsLabels(group.labels));
  }

  #open(named: NamespacedName): GroupWriter {
    const inventory = this.#engine.inventories.retain(named);
    const policy = new GroupWritePolicy(this.#options.groupStatus);
    const reconciler = new StatusReconciler(this.#context, {
      named,
      informer: this.#engine.informers.groups.main,
      policy,
      plan: (group, schema, now) => {
        if (!this.#context.leadershipSignal() || this.#deferred.has(inventory.key)) return { requeueAt: Infinity };
        if (this.#engine.inventories.catchUp(inventory) === "later") return { requeueAt: now, waiting: true };
        if (inventory.untracked) return { requeueAt: Infinity };
        const plan = policy.plan(group, inventory.snapshot(), schema, now);
        inventory.read(plan.reads ?? []);
        return plan;
      },
      priority: 0,
    });
    reconciler.enqueue(GROUP_DELAY);
    return { inventory, policy, reconciler };
  }

  #close(key: string): void {
    const writer = this.#writers.get(key);
    if (!writer) return;
    this.#writers.delete(key);
    this.#deferred.delete(key);
    writer.reconciler.close();
    this.#engine.inventories.release(writer.inventory);
  }
}
