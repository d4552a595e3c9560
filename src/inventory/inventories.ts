import { map, merge, mergeMap, share, Subject, tap, type Observable } from "rxjs";
import type { Api } from "../kube/api.ts";
import { keyOf, type NamespacedName } from "../kube/resource.ts";
import { getOrCreate } from "../util/collections.ts";
import type { Access } from "./access.ts";
import type { GroupInformers } from "./group-informers.ts";
import { Inventory, type InventoryContext } from "./inventory.ts";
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

/** The inventories of one cluster that are in use. They share one informer for each kind and one entry for each object. */
export class Inventories {
  readonly objects: StatusWatcher<TrackedObject>;
  /** Inventories follow their groups only while this stream has a subscriber. */
  readonly changes$: Observable<InventoryChange>;
  /** The key of each inventory in which a rollout has just amended an object's status. */
  readonly amended$: Observable<string>;
  readonly #context: InventoryContext;
  readonly #retained = new Map<string, { readonly inventory: Inventory; holders: number }>();

  constructor(api: Api, groups: GroupInformers, options: InventoriesOptions) {
    const groupReads = new Subject<string>();
    const amended = new Subject<string>();
    this.amended$ = amended;
    this.objects = new StatusWatcher(api, options);
    this.#context = { groups, objects: this.objects, access: options.access, groupReads, amended };

    const groupChanges$ = groups.changes$.pipe(
      tap(({ inventoryKey, groupKey }) => this.#retained.get(inventoryKey)?.inventory.groupChanged(groupKey)),
      map(({ inventoryKey }) => inventoryKey),
    );
    this.changes$ = merge(
      merge(groupChanges$, groupReads).pipe(map((key): InventoryChange => ({ type: "group", key }))),
      this.objects.updates$.pipe(mergeMap((update) => this.#route(update))),
    ).pipe(share());
  }

  /** Gives the inventory of a group. Its objects are watched until every caller has released it. */
  retain(named: NamespacedName): Inventory {
    const retained = getOrCreate(this.#retained, keyOf(named), () => ({
      inventory: new Inventory(named, this.#context),
      holders: 0,
    }));
    retained.holders++;
    return retained.inventory;
  }

  release(inventory: Inventory): void {
    const retained = this.#retained.get(inventory.key);
    if (retained?.inventory !== inventory || --retained.holders > 0) return;
    this.#retained.delete(inventory.key);
    inventory.close();
  }

  /** Splits an update into one change for each inventory that lists any of its objects. */
  #route({ entries, changed }: EntryUpdate): InventoryChange[] {
    const byInventory = new Map<string, Member[]>();
    for (const entry of entries) {
      for (const member of this.objects.holdersOf(entry)) {
        getOrCreate(byInventory, member.inventoryKey, () => []).push(member);
      }
    }
    return Array.from(byInventory, ([key, members]) => ({ type: "objects", key, members, changed }));
  }
}
