import { map, merge, mergeMap, Subject, type Observable } from "rxjs";
import { parseGroup, type Group } from "../configsync/group.ts";
import { GROUPS } from "../configsync/names.ts";
import { shardSelector } from "../configsync/shards.ts";
import type { Api } from "../kube/api.ts";
import { Informer } from "../kube/cache/informer.ts";
import type { WatchHealth } from "../kube/cache/watch-health.ts";
import { keyOf, nameSelector, type NamespacedName } from "../kube/resource.ts";
import { getOrCreate } from "../util/collections.ts";
import type { JsonObject } from "../util/json.ts";
import type { Log } from "../util/log.ts";
import { GroupCache } from "./group-cache.ts";
import { GroupIndex } from "./group-index.ts";

/** Narrows what is watched to a namespace, or to one name in it. */
export interface Scope {
  readonly namespace?: string;
  readonly name?: string;
}

export interface GroupInformerOptions extends Scope {
  /** How much the groups of one namespace may make us track, as `limits.ts` counts it. @default no limit */
  readonly namespaceLimit?: number;
}

interface RetainedGroup {
  readonly cache: GroupCache;
  /** The inventories that have it as their group, or reach it from there. */
  readonly inventoryKeys: Set<string>;
}

/**
 * One informer for the ResourceGroups in a scope, and one more for each group that they lead to outside it. An informer
 * for a single name gets another for that group's shards.
 */
export class GroupInformers {
  readonly main: GroupCache;
  /** The groups in `main`, by namespace. */
  readonly index: GroupIndex;
  /** The key of each inventory that has retained a group, when the group or the health of its watch may have changed. */
  readonly changes$: Observable<string>;
  readonly #api: Api;
  readonly #scope: Scope;
  readonly #log: Log;
  readonly #retained = new Map<string, RetainedGroup>();
  readonly #changesOutsideScope = new Subject<string>();

  constructor(api: Api, options: GroupInformerOptions, log: Log) {
    this.#api = api;
    this.#scope = options;
    this.#log = log;
    this.index = new GroupIndex(options.namespaceLimit ?? Infinity);
    const informer = this.#informerFor(options, (object) => this.index.admit(parseGroup(object)));
    informer.changes$.subscribe((named) => this.index.record(named, informer.get(named)));
    this.main = this.#cacheFor(informer, options);
    const usersOfMain = (): Set<string> =>
      new Set(
        [...this.#retained.values()].flatMap(({ cache, inventoryKeys }) =>
          cache === this.main ? [...inventoryKeys] : [],
        ),
      );
    this.changes$ = merge(
      merge(this.main.changes$.pipe(map(keyOf)), this.#changesOutsideScope).pipe(
        mergeMap((key) => [...(this.#retained.get(key)?.inventoryKeys ?? [])]),
      ),
      informer.health$.pipe(mergeMap(usersOfMain)),
    );
  }

  *watches(): Generator<WatchHealth> {
    yield* this.main.watches();
    for (const { cache } of this.#retained.values()) if (cache !== this.main) yield* cache.watches();
  }

  /** Gives the cache that has a group, and keeps its informer running until every inventory has released the group. */
  retain(named: NamespacedName, inventoryKey: string): GroupCache {
    const retained = getOrCreate(this.#retained, keyOf(named), () => ({
      cache: this.#isInScope(named) ? this.main : this.#startOutsideScope(named),
      inventoryKeys: new Set<string>(),
    }));
    retained.inventoryKeys.add(inventoryKey);
    return retained.cache;
  }

  release(named: NamespacedName, inventoryKey: string): void {
    const retained = this.#retained.get(keyOf(named));
    if (!retained?.inventoryKeys.delete(inventoryKey) || retained.inventoryKeys.size > 0) return;
    this.#retained.delete(keyOf(named));
    const { informer } = retained.cache;
    if (retained.cache === this.main) informer.forget(named);
    else informer.stop();
  }

  #isInScope({ namespace, name }: NamespacedName): boolean {
    return (this.#scope.namespace ?? namespace) === namespace && (this.#scope.name ?? name) === name;
  }

  #startOutsideScope(named: NamespacedName): GroupCache {
    const informer = this.#informerFor(named, parseGroup);
    const cache = this.#cacheFor(informer, named);
    const key = keyOf(named);
    merge(cache.changes$, informer.health$).subscribe(() => this.#changesOutsideScope.next(key));
    informer.start();
    return cache;
  }

  #cacheFor(informer: Informer<Group>, scope: Scope): GroupCache {
    return new GroupCache(informer, ({ namespace, name }) =>
      scope.name === undefined ? informer : this.#informerFor({ namespace }, parseGroup, shardSelector(name)),
    );
  }

  #informerFor(
    { namespace, name }: Scope,
    parse: (object: JsonObject) => Group,
    labelSelector?: string,
  ): Informer<Group> {
    const fieldSelector = name === undefined ? undefined : nameSelector(name);
    return new Informer(this.#api, {
      resource: GROUPS,
      namespace,
      fieldSelector,
      labelSelector,
      pageSize: 100,
      parse,
      log: this.#log,
    });
  }
}
