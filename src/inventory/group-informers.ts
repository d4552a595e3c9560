import { map, merge, mergeMap, Subject, type Observable } from "rxjs";
import { groupPageSize, parseGroup, type Group } from "../configsync/group.ts";
import { GROUPS } from "../configsync/names.ts";
import type { Api } from "../kube/api.ts";
import { Informer } from "../kube/cache/informer.ts";
import type { WatchHealth } from "../kube/cache/watch-health.ts";
import { keyOf, nameSelector, type NamespacedName } from "../kube/resource.ts";
import { getOrCreate } from "../util/collections.ts";
import type { Log } from "../util/log.ts";

/** Narrows what is watched to a namespace, or to one name in it. */
export interface Scope {
  readonly namespace?: string;
  readonly name?: string;
}

/** A group that an inventory uses, or the health of its watch, may have changed. */
export interface GroupChange {
  readonly groupKey: string;
  readonly inventoryKey: string;
}

interface RetainedGroup {
  readonly informer: Informer<Group>;
  /** The inventories that have it as their group or as a subgroup. */
  readonly inventoryKeys: Set<string>;
}

/** One informer for the ResourceGroups in a scope, and one more for each subgroup that is outside it. */
export class GroupInformers {
  readonly main: Informer<Group>;
  /** Emits once for each inventory that has retained the group. */
  readonly changes$: Observable<GroupChange>;
  readonly #api: Api;
  readonly #scope: Scope;
  readonly #log: Log;
  readonly #retained = new Map<string, RetainedGroup>();
  readonly #changesOutsideScope = new Subject<string>();

  constructor(api: Api, scope: Scope, log: Log) {
    this.#api = api;
    this.#scope = scope;
    this.#log = log;
    this.main = this.#informerFor(scope);
    const keysInScope = (): string[] =>
      [...this.#retained].flatMap(([key, { informer }]) => (informer === this.main ? [key] : []));
    this.changes$ = merge(
      this.main.changes$.pipe(map(keyOf)),
      this.main.health$.pipe(mergeMap(keysInScope)),
      this.#changesOutsideScope,
    ).pipe(
      mergeMap((groupKey) =>
        Array.from(this.#retained.get(groupKey)?.inventoryKeys ?? [], (inventoryKey) => ({ groupKey, inventoryKey })),
      ),
    );
  }

  *watches(): Generator<WatchHealth> {
    yield this.main.health;
    for (const { informer } of this.#retained.values()) if (informer !== this.main) yield informer.health;
  }

  /** Gives the informer that caches a group, and keeps it running until every inventory has released the group. */
  retain(named: NamespacedName, inventoryKey: string): Informer<Group> {
    const retained = getOrCreate(this.#retained, keyOf(named), () => ({
      informer: this.#isInScope(named) ? this.main : this.#startOutsideScope(named),
      inventoryKeys: new Set<string>(),
    }));
    retained.inventoryKeys.add(inventoryKey);
    return retained.informer;
  }

  release(named: NamespacedName, inventoryKey: string): void {
    const retained = this.#retained.get(keyOf(named));
    if (!retained?.inventoryKeys.delete(inventoryKey) || retained.inventoryKeys.size > 0) return;
    this.#retained.delete(keyOf(named));
    if (retained.informer === this.main) this.main.forget(named);
    else retained.informer.stop();
  }

  #isInScope({ namespace, name }: NamespacedName): boolean {
    return (this.#scope.namespace ?? namespace) === namespace && (this.#scope.name ?? name) === name;
  }

  #startOutsideScope(named: NamespacedName): Informer<Group> {
    const informer = this.#informerFor(named);
    const key = keyOf(named);
    merge(informer.changes$, informer.health$).subscribe(() => this.#changesOutsideScope.next(key));
    informer.start();
    return informer;
  }

  #informerFor({ namespace, name }: Scope): Informer<Group> {
    const fieldSelector = name === undefined ? undefined : nameSelector(name);
    return new Informer(this.#api, {
      resource: GROUPS,
      namespace,
      fieldSelector,
      pageSize: groupPageSize,
      parse: parseGroup,
      log: this.#log,
    });
  }
}
