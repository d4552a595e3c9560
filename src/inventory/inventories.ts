import { ignoreElements, merge, share, Subject, tap, type Observable } from "rxjs";
import type { Api } from "../kube/api.ts";
import { keyOf, type NamespacedName } from "../kube/resource.ts";
import { getOrCreate } from "../util/collections.ts";
import type { Log } from "../util/log.ts";
import type { Access } from "./access.ts";
import { Backlog, WORK_PER_TURN } from "./backlog.ts";
import type { GroupInformers } from "./group-informers.ts";
import { Inventory, type Amended, type InventoryContext } from "./inventory.ts";
import { NamespaceUsage } from "./namespace-usage.ts";
import type { Member } from "./snapshot.ts";
import type { EntryUpdate } from "./status-watcher/cache-entry.ts";
import { StatusWatcher, type StatusWatcherOptions } from "./status-watcher/status-watcher.ts";
import type { TrackedObject } from "./tracked-object.ts";

export interface InventoriesOptions extends StatusWatcherOptions {
  readonly access: Access;
}

/** A change to the inventory with this key, which is the `namespace/name` of its ResourceGroup. */
export type InventoryChange =
  /** The group, a subgroup or the health of their watches may have changed, or they were read again. */
  | { readonly type: "group"; readonly key: string }
  /** `changed` is false if these objects' statuses are the same, and only their Pods, freshness or watch changed. */
  | { readonly type: "objects"; readonly key: string; readonly members: readonly Member[]; readonly changed: boolean };

/** An update that concerns more members than this takes too long to sort by inventory, and is given to them all. */
const MOST_ROUTED = 100_000;

/** The work of catching up an empty inventory, in entries. */
const TASK_WORK = 10;

/** More updated members than this are emitted over several turns. */
const MEMBERS_PER_CHANGE = 1000;

interface Retained {
  readonly inventory: Inventory;
  readonly tenant: Tenant;
  holders: number;
  /** Whether the last caller of `catchUp` was told to decide later. */
  putOff: boolean;
  // What has happened since it last caught up.
  groupChanged: boolean;
  updated: Member[] | "all" | undefined;
  statusChanged: boolean;
}

/** A namespace that has an inventory. */
interface Tenant {
  readonly usage: NamespaceUsage;
  readonly inventories: Set<Retained>;
}

/**
 * The inventories of one cluster that are in use. They share one informer for each kind and one entry for each object.
 * One change can concern thousands of them, so an inventory may lag: call `catchUp` before deciding anything from it.
 */
export class Inventories {
  readonly objects: StatusWatcher<TrackedObject>;
  /** Inventories follow their groups only while this stream has a subscriber. */
  readonly changes$: Observable<InventoryChange>;
  /** Each object whose status a rollout has just amended, with the key of its inventory. */
  readonly amended$: Observable<Amended>;
  readonly #context: InventoryContext;
  readonly #log: Log;
  readonly #retained = new Map<string, Retained>();
  readonly #tenants = new Map<string, Tenant>();
  /** Those whose groups lead to groups in other namespaces. */
  readonly #reaching = new Set<Tenant>();
  readonly #changes = new Subject<InventoryChange>();
  readonly #backlog = new Backlog<Retained | Tenant>((task) =>
    "usage" in task ? this.#measure(task) : this.#update(task),
  );

  constructor(api: Api, groups: GroupInformers, options: InventoriesOptions) {
    const groupReads = new Subject<string>();
    const amended = new Subject<Amended>();
    this.amended$ = amended;
    this.objects = new StatusWatcher(api, options);
    this.#context = { groups, objects: this.objects, access: options.access, groupReads, amended };
    this.#log = options.log;

    const inputs$ = merge(
      groups.index.changes$.pipe(tap((namespace) => this.#usageChanged(namespace))),
      merge(groups.changes$, groupReads).pipe(tap((key) => this.#groupChanged(this.#retained.get(key)))),
      this.objects.updates$.pipe(tap((update) => this.#route(update))),
    );
    this.changes$ = merge(this.#changes, inputs$.pipe(ignoreElements())).pipe(share());
  }

  /** Gives the inventory of a group. Its objects are watched until every caller has released it. */
  retain(named: NamespacedName): Inventory {
    const retained = this.#retained.get(keyOf(named)) ?? this.#open(named);
    if (retained.holders++ === 0) this.#groupChanged(retained);
    return retained.inventory;
  }

  release(inventory: Inventory): void {
    const retained = this.#retained.get(inventory.key);
    if (retained?.inventory === inventory && --retained.holders === 0) this.#backlog.add(inventory.namespace, retained);
  }

  /**
   * Applies every change that has arrived for an inventory, and emits it on `changes$`. If that was a whole turn's
   * work, the caller is told to decide in a later turn, but never twice in a row unless there is more to apply.
   */
  catchUp({ key, namespace }: Inventory): "decide" | "later" {
    const retained = this.#retained.get(key);
    if (!retained) return "decide";
    const work = this.#backlog.finish(namespace, retained.tenant) + this.#backlog.finish(namespace, retained);
    if (this.#backlog.isWaiting(namespace, retained)) return "later";
    retained.putOff = work > WORK_PER_TURN && !retained.putOff;
    return retained.putOff ? "later" : "decide";
  }

  /** Resolves once no inventory lags. */
  caughtUp(): Promise<void> {
    return this.#backlog.drained();
  }

  #open(named: NamespacedName): Retained {
    const { namespace } = named;
    const { groups, access } = this.#context;
    const tenant = getOrCreate(this.#tenants, namespace, () => ({
      usage: new NamespaceUsage(namespace, groups, access),
      inventories: new Set<Retained>(),
    }));
    if (tenant.inventories.size === 0) this.#backlog.add(namespace, tenant);
    const inventory = new Inventory(named, this.#context);
    const retained = {
      inventory,
      tenant,
      holders: 0,
      putOff: false,
      groupChanged: false,
      updated: undefined,
      statusChanged: false,
    };
    this.#retained.set(inventory.key, retained);
    tenant.inventories.add(retained);
    return retained;
  }

  #close(retained: Retained): void {
    const { inventory, tenant } = retained;
    this.#retained.delete(inventory.key);
    tenant.inventories.delete(retained);
    inventory.close();
    if (tenant.inventories.size > 0) return;
    tenant.usage.close();
    this.#tenants.delete(inventory.namespace);
    this.#reaching.delete(tenant);
  }

  #usageChanged(namespace: string): void {
    const reaching = [...this.#reaching].filter(({ usage }) => usage.reaches.includes(namespace));
    for (const tenant of [this.#tenants.get(namespace), ...reaching]) {
      if (tenant) this.#backlog.add(tenant.usage.namespace, tenant);
    }
  }

  #groupChanged(retained: Retained | undefined): void {
    if (!retained) return;
    retained.groupChanged = true;
    this.#backlog.add(retained.inventory.namespace, retained);
  }

  /** Splits an update into one change for each inventory that lists any of its objects. */
  #route({ entries, changed }: EntryUpdate): void {
    if (entries.reduce((sum, { holderCount }) => sum + holderCount, 0) > MOST_ROUTED) {
      for (const retained of [...this.#retained.values()]) this.#objectsChanged(retained, undefined, changed);
      return;
    }
    const byInventory = new Map<string, Member[]>();
    for (const entry of entries) {
      for (const member of this.objects.holdersOf(entry)) {
        if (member.active) getOrCreate(byInventory, member.inventoryKey, () => []).push(member);
      }
    }
    for (const [key, members] of byInventory) this.#objectsChanged(this.#retained.get(key), members, changed);
  }

  /** Without `members`, any of them may have changed. */
  #objectsChanged(retained: Retained | undefined, members: Member[] | undefined, changed: boolean): void {
    if (!retained) return;
    const { inventory, updated } = retained;
    if (!members || updated === "all") retained.updated = "all";
    else if (!updated) retained.updated = members;
    // However many updates wait, catching up costs no more than a look at every member.
    else if (updated.length + members.length > inventory.members.length) retained.updated = "all";
    else for (const member of members) updated.push(member);
    retained.statusChanged ||= changed;
    this.#backlog.add(inventory.namespace, retained);
  }

  #measure(tenant: Tenant): number {
    const { usage, inventories } = tenant;
    const { namespace, pastLimit } = usage;
    if (this.#tenants.get(namespace) !== tenant) return 0;
    const work = usage.measure();
    if (usage.reaches.length > 0) this.#reaching.add(tenant);
    else this.#reaching.delete(tenant);
    if (usage.pastLimit === pastLimit) return work;

    const fields = { namespace, limit: this.#context.groups.index.limit };
    if (usage.pastLimit) this.#log.warn(fields, "namespace is past its limit");
    else this.#log.info(fields, "namespace is within its limit again");
    for (const retained of [...inventories]) this.#groupChanged(retained);
    return work;
  }

  /** Gives the amount of work that it took. */
  #update(retained: Retained): number {
    const { inventory, tenant } = retained;
    const { key, size } = inventory;
    if (this.#retained.get(key) !== retained) return 0;
    if (retained.holders === 0) {
      this.#close(retained);
      return TASK_WORK + size;
    }
    // No inventory is built while its namespace may be past the limit.
    this.#backlog.finish(inventory.namespace, tenant);
    const { groupChanged, statusChanged } = retained;
    const { pastLimit } = tenant.usage;
    if (groupChanged && !pastLimit && inventory.prepare()) {
      this.#backlog.continueLater(inventory.namespace, retained);
      return WORK_PER_TURN;
    }

    const updated = retained.updated === "all" ? inventory.members : retained.updated;
    if (updated && updated.length > MEMBERS_PER_CHANGE) {
      retained.updated = updated.slice(MEMBERS_PER_CHANGE);
      this.#backlog.continueLater(inventory.namespace, retained);
      this.#changes.next({
        type: "objects",
        key,
        members: updated.slice(0, MEMBERS_PER_CHANGE),
        changed: statusChanged,
      });
      return MEMBERS_PER_CHANGE;
    }
    retained.groupChanged = retained.statusChanged = false;
    retained.updated = undefined;
    if (updated) this.#changes.next({ type: "objects", key, members: updated, changed: statusChanged });
    const { work, changed } = groupChanged ? inventory.refresh(pastLimit) : { work: 0, changed: [] };
    if (changed.length > 0) this.#changes.next({ type: "objects", key, members: changed, changed: true });
    if (groupChanged) this.#changes.next({ type: "group", key });
    return TASK_WORK + (updated?.length ?? 0) + work;
  }
}
