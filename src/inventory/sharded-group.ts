import type { Subscription } from "rxjs";
import { sameInventory, type Group } from "../configsync/group.ts";
import { isUpdating, joinShards, mismatchedShards, withRenewedShard } from "../configsync/join-shards.ts";
import type { Informer } from "../kube/cache/informer.ts";
import { nextSeq, type Seq } from "../kube/cache/sequence.ts";
import { retryAfterOf } from "../kube/errors.ts";
import type { NamespacedName } from "../kube/resource.ts";
import { Backoff } from "../util/backoff.ts";
import { monotonicNow } from "../util/clock.ts";
import { ResettableTimer } from "../util/timers.ts";

/** A client that has written nothing for this long, in the middle of a call, is taken to have stopped. */
const CLIENT_TIMEOUT = 5000;
/** How long a shard's event may come after that of its named group, before both are read directly. */
const WATCH_TIMEOUT = 250;

/**
 * A sharded group, as its last finished call left it. While a client rewrites the shards, that version is held, as if
 * the watch were late. So a call of hundreds of writes is seen as one change, and nothing is decided from a mixture.
 * If the writes stop before the call has finished, the mixture is shown, with its lock-step open.
 */
export class ShardedGroup {
  /** It is the named group's own informer, unless that watches only the one name. */
  readonly shards: Informer<Group>;
  /** The named group, joined with its shards. */
  group: Group;
  /** False until it has been seen whole, or has been confirmed not to be. */
  hasSynced = false;
  /** When what its reconciler says last changed. */
  observedSeq: Seq = nextSeq();
  readonly #named: NamespacedName;
  readonly #informer: Informer<Group>;
  readonly #changed: () => void;
  readonly #subscription: Subscription | undefined;
  readonly #timer = new ResettableTimer(() => void this.#confirm());
  readonly #backoff = new Backoff();
  /** The version of each shard at the last `update`. One list brings an event for each, and the first sees them all. */
  readonly #seen = new Map<string, Group | undefined>();
  /** When the named group had last been read, as of the version that is shown. Its digests then vouch for the shards. */
  #readSeq: Seq = 0;
  /** Set while what is stored is not whole. It is `confirmed` once direct reads have shown the same. */
  #mixture: { readonly signature: string; confirmed: boolean } | undefined;

  /** `changed` is called when it has changed for another reason than a call of `update`. */
  constructor(root: Group, informer: Informer<Group>, shards: Informer<Group>, changed: () => void) {
    this.#named = { namespace: root.namespace, name: root.name };
    this.#informer = informer;
    this.shards = shards;
    this.#changed = changed;
    this.group = joinShards(root, () => undefined);
    if (shards === informer) return;
    this.#subscription = shards.changes$.subscribe(({ name }) => this.shardChanged(name));
    this.#subscription.add(
      shards.health$.subscribe(() => {
        this.update();
        changed();
      }),
    );
    shards.start();
  }

  get readSeq(): Seq {
    return this.#readSeq;
  }

  /** Whether `group` is what is stored now, and is whole. Only then may its status be written. */
  get atRest(): boolean {
    return this.hasSynced && !this.#mixture;
  }

  shardChanged(name: string): void {
    const [before, seen, shard] = [this.group, this.#seen.get(name), this.#shard(name)];
    if (!this.#seen.has(name) || seen === shard) return;
    const renewed = this.atRest && seen && shard && withRenewedShard(before, seen, shard);
    if (renewed) {
      this.#seen.set(name, shard);
      this.group = renewed;
    } else this.update();
    if (this.group !== before) this.#changed();
  }

  update(): void {
    const root = this.#informer.get(this.#named);
    if (!root?.manifest || !this.shards.hasSynced) return;
    this.#seen.clear();
    for (const name of root.shardNames) this.#seen.set(name, this.#shard(name));
    const updating = isUpdating(root);
    if (!updating && !root.manifest.unreadable && this.#mismatched(root).length === 0) {
      this.#mixture = undefined;
      this.#timer.cancel();
      return this.#show(root);
    }

    const shards = Array.from(this.#seen.values(), (shard) => [shard?.generation, shard?.digest]);
    const signature = JSON.stringify([root.uid, root.generation, root.manifest, updating, shards]);
    if (signature !== this.#mixture?.signature) {
      this.#mixture = { signature, confirmed: false };
      this.#timer.set(monotonicNow() + (updating ? CLIENT_TIMEOUT : WATCH_TIMEOUT));
    }
    if (this.#mixture.confirmed) this.#show(root);
  }

  close(): void {
    this.#mixture = undefined;
    this.#timer.cancel();
    this.#subscription?.unsubscribe();
    if (this.shards !== this.#informer) this.shards.stop();
  }

  #shard(name: string): Group | undefined {
    return this.shards.get({ namespace: this.#named.namespace, name });
  }

  #mismatched(root: Group): string[] {
    return mismatchedShards(root, ({ name }) => this.#shard(name));
  }

  #show(root: Group): void {
    const group = joinShards(root, ({ name }) => this.#shard(name));
    if (!this.hasSynced || !sameInventory(this.group, group)) this.observedSeq = nextSeq();
    this.group = group;
    this.hasSynced = true;
    this.#readSeq = this.#informer.readSeq(this.#named);
  }

  /** A watch may be late, so a mixture counts only if it is still there after direct reads. */
  async #confirm(): Promise<void> {
    const [mixture, root] = [this.#mixture, this.#informer.get(this.#named)];
    if (!mixture || !root) return;
    const { namespace } = root;
    const shards = isUpdating(root) ? [] : this.#mismatched(root);
    try {
      await Promise.all([
        this.#informer.readLive(root),
        ...shards.map((name) => this.shards.readLive({ namespace, name })),
      ]);
    } catch (error) {
      if (mixture === this.#mixture) this.#timer.set(monotonicNow() + this.#backoff.next(retryAfterOf(error)));
      return;
    }
    this.#backoff.reset();
    if (mixture !== this.#mixture) return;
    mixture.confirmed = true;
    this.update();
    this.#changed();
  }
}
