import { map, merge, mergeMap, Subject, type Observable } from "rxjs";
import { parseGroup, type Group } from "../configsync/group.ts";
import { GROUPS } from "../configsync/names.ts";
import type { Api } from "../kube/api.ts";
import { Informer } from "../kube/cache/informer.ts";
import type { WatchHealth } from "../kube/cache/watch-health.ts";
import { keyOf, nameSelector, type NamespacedName } from "../kube/resource.ts";
import { getOrCreate } from "../util/collections.ts";
import type { JsonObject } from "../util/json.ts";
import type { Log } from "../util/log.ts";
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
  readonly informer: Informer<Group>;
  /** The inventories that have it as their group, or reach it from there. */
  readonly inventoryKeys: Set<string>;
}

/** One informer for the ResourceGroups in a scope, and one more for each group that they lead to outside it. */
export class GroupInformers {
  readonly main: Informer<Group>;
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
    this.main = this.#informerFor(options, (object) => this.index.admit(parseGroup(object)));
    this.main.changes$.subscribe((named) => this.index.record(named, this.main.get(named)));
    const usersOfMain = (): Set<string> =>
      new Set(
        [...this.#retained.values()].flatMap(({ informer, inventoryKeys }) =>
          informer === this.main ? [...inventoryKeys] : [],
        ),
      );
    this.changes$ = merge(
      merge(this.main.changes$.pipe(map(keyOf)), this.#changesOutsideScope).pipe(
        mergeMap((key) => [...(this.#retained.get(key)?.inventoryKeys ?? [])]),
      ),
      this.main.health$.pipe(mergeMap(usersOfMain)),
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
    const informer = this.#informerFor(named, parseGroup);
    const key = keyOf(named);
    merge(informer.changes$, informer.health$).subscribe(() => this.#changesOutsideScope.next(key));
    informer.start();
    return informer;
  }

  #informerFor({ namespace, name }: Scope, parse: (object: JsonObject) => Group): Informer<Group> {
    const fieldSelector = name === undefined ? undefined : nameSelector(name);
    return new Informer(this.#api, {
      resource: GROUPS,
      namespace,
      fieldSelector,
      pageSize: 100,
      parse,
      log: this.#log,
    });
  }
}
