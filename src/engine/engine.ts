import type { Access } from "../inventory/access.ts";
import { Inventory } from "../inventory/inventory.ts";
import { StatusWatcher, type StatusWatcherOptions } from "../inventory/status-watcher/status-watcher.ts";
import type { Api } from "../kube/api.ts";
import type { NamespacedName } from "../kube/cache/informer.ts";
import { keyOf } from "../kube/resource.ts";
import { getOrCreate } from "../util/collections.ts";
import type { SyncInformers } from "./sync-informers.ts";

export interface EngineOptions extends StatusWatcherOptions {
  readonly access: Access;
}

/** Live views of groups and their objects. It only reads: the controller and the live commands both build on it. */
export class Engine {
  readonly objects: StatusWatcher;
  readonly #informers: SyncInformers;
  readonly #access: Access;
  readonly #inventories = new Map<string, { readonly inventory: Inventory; holders: number }>();

  constructor(api: Api, informers: SyncInformers, options: EngineOptions) {
    this.objects = new StatusWatcher(api, options);
    this.#informers = informers;
    this.#access = options.access;
  }

  /** The view of a group, which need not exist. Its objects are watched until every holder has released it. */
  retain(named: NamespacedName): Inventory {
    const held = getOrCreate(this.#inventories, keyOf(named), () => {
      const sources = { groups: this.#informers.groups, objects: this.objects, access: this.#access };
      return { inventory: new Inventory(named, sources), holders: 0 };
    });
    held.holders++;
    return held.inventory;
  }

  release(inventory: Inventory): void {
    const held = this.#inventories.get(keyOf(inventory));
    if (held?.inventory !== inventory || --held.holders > 0) return;
    this.#inventories.delete(keyOf(inventory));
    inventory.close();
  }
}
