import { Subject, type Observable } from "rxjs";
import type { Group } from "../configsync/group.ts";
import { stemOf, stemOfShard } from "../configsync/shards.ts";
import type { Informer } from "../kube/cache/informer.ts";
import type { Seq } from "../kube/cache/sequence.ts";
import type { WatchHealth } from "../kube/cache/watch-health.ts";
import { keyOf, type NamespacedName } from "../kube/resource.ts";
import { ShardedGroup } from "./sharded-group.ts";
import type { WatchSnapshot } from "./snapshot.ts";

/** The groups of an informer as inventories see them: one that is sharded comes joined with its shards. */
export class GroupCache {
  readonly informer: Informer<Group>;
  readonly #shardsOf: (root: Group) => Informer<Group>;
  /** By the namespace and the stem of the name, which is all that a shard's name tells. */
  readonly #sharded = new Map<string, ShardedGroup>();
  readonly #changes = new Subject<NamespacedName>();

  /** `shardsOf` gives the informer for a group's shards. Unless it is `informer`, the cache starts and stops it. */
  constructor(informer: Informer<Group>, shardsOf: (root: Group) => Informer<Group>) {
    this.informer = informer;
    this.#shardsOf = shardsOf;
    informer.changes$.subscribe({ next: (named) => this.#changed(named), complete: () => this.#close() });
  }

  /** Names each group that was added, deleted, changed or read again. A change of a shard is one of its group too. */
  get changes$(): Observable<NamespacedName> {
    return this.#changes;
  }

  /** Undefined unless the group is sharded. */
  sharded({ namespace, name }: NamespacedName): ShardedGroup | undefined {
    const found = this.#sharded.size > 0 ? this.#sharded.get(keyOf({ namespace, name: stemOf(name) })) : undefined;
    return found?.group.name === name ? found : undefined;
  }

  get(named: NamespacedName): Group | undefined {
    return this.sharded(named)?.group ?? this.informer.get(named);
  }

  hasSynced(named: NamespacedName): boolean {
    return this.sharded(named)?.hasSynced ?? this.informer.hasSynced;
  }

  /** That of the group's watch, or of its shards' if that is worse. */
  healthOf(named: NamespacedName): WatchSnapshot {
    const own = this.informer.healthOf(named);
    const shards = this.sharded(named)?.shards.health;
    return shards?.state === "blind" || (shards?.state === "broken" && own.state !== "blind") ? shards : own;
  }

  /** When the version that `get` gives was received. */
  observedSeq(named: NamespacedName): Seq {
    return this.sharded(named)?.observedSeq ?? this.informer.observedSeq(named);
  }

  /** The version that `get` gives reflects all that the server had stored by this point. */
  readSeq(named: NamespacedName): Seq {
    return this.sharded(named)?.readSeq ?? this.informer.readSeq(named);
  }

  /** The informers that it has started for shards. */
  *shardInformers(): Generator<Informer<Group>> {
    for (const { shards } of this.#sharded.values()) if (shards !== this.informer) yield shards;
  }

  *watches(): Generator<WatchHealth> {
    yield this.informer.health;
    for (const { health } of this.shardInformers()) yield health;
  }

  #changed({ namespace, name }: NamespacedName): void {
    const named = { namespace, name };
    const group = this.informer.get(named);
    let sharded = this.sharded(named);
    if (sharded && (!group?.manifest || group.uid !== sharded.group.uid)) {
      sharded.close();
      this.#sharded.delete(keyOf({ namespace, name: stemOf(name) }));
      sharded = undefined;
    }
    if (!sharded && group?.manifest) {
      sharded = new ShardedGroup(group, this.informer, this.#shardsOf(group), () => this.#changes.next(named));
      const key = keyOf({ namespace, name: stemOf(name) });
      this.#sharded.get(key)?.close();
      this.#sharded.set(key, sharded);
    }
    sharded?.update();
    const stem = this.#sharded.size > 0 ? stemOfShard(name) : undefined;
    if (stem !== undefined) this.#sharded.get(keyOf({ namespace, name: stem }))?.shardChanged(name);
    this.#changes.next(named);
  }

  #close(): void {
    for (const sharded of this.#sharded.values()) sharded.close();
    this.#changes.complete();
  }
}
