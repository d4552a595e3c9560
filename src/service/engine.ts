import type { Access } from "../inventory/access.ts";
import { GroupView } from "../inventory/group-view.ts";
import { ObjectStore, type StoreOptions } from "../inventory/objects/object-store.ts";
import type { Api } from "../kube/api.ts";
import type { Named } from "../kube/mirror.ts";
import { keyOf } from "../kube/resource.ts";
import { getOrCreate } from "../util/collections.ts";
import type { Registry } from "./registry.ts";

export interface EngineOptions extends StoreOptions {
  readonly access: Access;
}

/** Live views of groups and their objects. It only reads: the controller and the live commands both build on it. */
export class Engine {
  readonly objects: ObjectStore;
  readonly #registry: Registry;
  readonly #access: Access;
  readonly #views = new Map<string, { readonly view: GroupView; holders: number }>();

  constructor(api: Api, registry: Registry, options: EngineOptions) {
    this.objects = new ObjectStore(api, options);
    this.#registry = registry;
    this.#access = options.access;
  }

  /** The view of a group, which need not exist. Its objects are watched until every holder has released it. */
  retain(named: Named): GroupView {
    const held = getOrCreate(this.#views, keyOf(named), () => {
      const sources = { groups: this.#registry.groups, objects: this.objects, access: this.#access };
      return { view: new GroupView(named, sources), holders: 0 };
    });
    held.holders++;
    return held.view;
  }

  release(view: GroupView): void {
    const held = this.#views.get(keyOf(view));
    if (held?.view !== view || --held.holders > 0) return;
    this.#views.delete(keyOf(view));
    view.close();
  }
}
