import { isDeepStrictEqual } from "node:util";
import type { Observer } from "rxjs";
import { sameInventory, type Group } from "../configsync/group.ts";
import type { Informer } from "../kube/cache/informer.ts";
import type { Seq } from "../kube/cache/sequence.ts";
import { retryAfterOf } from "../kube/errors.ts";
import { keyOf, type NamespacedName } from "../kube/resource.ts";
import { Backoff } from "../util/backoff.ts";
import { monotonicNow } from "../util/clock.ts";
import { ResettableTimer } from "../util/timers.ts";
import type { Access } from "./access.ts";
import type { GroupInformers } from "./group-informers.ts";
import { resolveEntries, type ResolvedEntry } from "./resolve-entries.ts";
import type { Amendment, InventorySnapshot, Member, ReadRequest } from "./snapshot.ts";
import { CacheEntry } from "./status-watcher/cache-entry.ts";
import type { StatusWatcher } from "./status-watcher/status-watcher.ts";
import { TrackedObject, type TrackingContext } from "./tracked-object.ts";

/** What all the inventories of one cluster share. */
export interface InventoryContext {
  readonly groups: GroupInformers;
  readonly objects: StatusWatcher<TrackedObject>;
  readonly access: Access;
  /** Is given an inventory's key when a read of its groups has succeeded, or has failed and may be tried again. */
  readonly groupReads: Pick<Observer<string>, "next">;
  /** Is given an inventory's key when a rollout has amended the status of one of its objects. */
  readonly amended: Pick<Observer<string>, "next">;
}

/** The group or one of its subgroups. */
interface GroupNode extends NamespacedName {
  readonly informer: Informer<Group>;
  /** The version that the members were made from. */
  group: Group | undefined;
  blind: boolean;
}

/** One ResourceGroup, which need not exist, with its subgroups and the status of every object that they list. */
export class Inventory implements NamespacedName {
  readonly namespace: string;
  readonly name: string;
  readonly key: string;
  readonly #context: InventoryContext;
  readonly #tracking: TrackingContext;
  readonly #root: GroupNode;
  /** The group and its subgroups, by key. */
  #nodes = new Map<string, GroupNode>();
  #members: readonly TrackedObject[] = [];
  #changedSeq: Seq = 0;
  #awaitingActuation = false;
  #reading = false;
  readonly #backoff = new Backoff();
  readonly #retry = new ResettableTimer(() => this.#readEnded());

  constructor(named: NamespacedName, context: InventoryContext) {
    this.namespace = named.namespace;
    this.name = named.name;
    this.key = keyOf(named);
    this.#context = context;
    this.#tracking = { key: this.key, watcher: context.objects, amendments: new WeakMap() };
    this.#root = this.#retainGroup(named);
    this.#rebuild();
  }

  get members(): readonly Member[] {
    return this.#members;
  }

  /** Its cost depends on the number of subgroups, and not on the number of objects. */
  snapshot(): InventorySnapshot {
    const visible = this.#visibleNodes();
    const { kind, state, problem } = this.#root.informer.health;
    return {
      group: this.#root.group,
      members: this.#members,
      changedSeq: this.#changedSeq,
      // A blind subgroup's objects are dropped, but the group's own objects are kept, so its last read always counts.
      readSeq: Math.min(...[this.#root, ...visible].map((node) => node.informer.readSeq(node))),
      awaitingActuation: this.#awaitingActuation,
      loading: visible.some(({ informer }) => !informer.hasSynced),
      interrupted: visible.some(({ informer }) => informer.health.state === "broken"),
      watch: { kind, state, problem },
    };
  }

  /** Starts the reads that a decision asked for. Their results arrive as changes of the inventory. */
  read(requests: readonly ReadRequest[]): void {
    for (const request of requests) {
      if (request.type === "group") this.#readGroups(request.after);
      else if (request.type === "pods") this.#readPods(request.member, request.notBefore);
      else {
        for (const { cacheEntry } of request.members) {
          if (cacheEntry instanceof CacheEntry) cacheEntry.ensureFresh(request.after);
        }
      }
    }
  }

  /** Sets or removes the amendment of a member's status. */
  amend({ cacheEntry }: Member, amendment: Amendment | undefined): void {
    const { amendments } = this.#tracking;
    if (!cacheEntry) return;
    const before = amendments.get(cacheEntry);
    if (before === amendment || isDeepStrictEqual(before, amendment)) return;
    if (amendment) amendments.set(cacheEntry, amendment);
    else amendments.delete(cacheEntry);
    this.#context.amended.next(this.key);
  }

  /** Brings the members up to date after the group or a subgroup has changed in its informer. */
  groupChanged(groupKey: string): void {
    const node = this.#nodes.get(groupKey);
    if (!node) return;
    const before = node.group;
    if (this.#refresh(node)) this.#rebuild();
    else if (node.group !== before) this.#renewItems(before, node.group);
  }

  close(): void {
    this.#retry.cancel();
    this.#replace([], new Map());
  }

  #visibleNodes(): GroupNode[] {
    return [...this.#nodes.values()].filter(({ blind }) => !blind);
  }

  #readPods({ cacheEntry }: Member, notBefore: number): void {
    if (cacheEntry instanceof CacheEntry) this.#context.objects.pods.ensureReadAfter(cacheEntry, notBefore);
  }

  #readGroups(after: Seq): void {
    if (this.#reading) return;
    const stale = this.#visibleNodes().filter(
      (node) => node.informer.hasSynced && node.informer.readSeq(node) <= after,
    );
    if (stale.length === 0) return;
    this.#reading = true;
    Promise.all(stale.map((node) => node.informer.readLive(node))).then(
      () => {
        this.#backoff.reset();
        this.#readEnded();
      },
      (error: unknown) => {
        const closed = this.#nodes.size === 0;
        if (!closed) this.#retry.set(monotonicNow() + this.#backoff.next(retryAfterOf(error)));
      },
    );
  }

  #readEnded(): void {
    this.#reading = false;
    this.#context.groupReads.next(this.key);
  }

  #retainGroup({ namespace, name }: NamespacedName): GroupNode {
    const informer = this.#context.groups.retain({ namespace, name }, this.key);
    const node: GroupNode = { namespace, name, informer, group: undefined, blind: false };
    this.#refresh(node);
    return node;
  }

  /** Copies a group from its informer, and says whether the part that a reconciler writes has changed. */
  #refresh(node: GroupNode): boolean {
    const { informer } = node;
    const group = informer.get(node);
    const blind = informer.health.state === "blind";
    const changed = !sameInventory(node.group, group) || blind !== node.blind;
    if (changed) this.#changedSeq = Math.max(this.#changedSeq, informer.observedSeq(node));
    node.group = group;
    node.blind = blind;
    return changed;
  }

  /** Points the members at a new version of a group, which differs only in what status controllers write. */
  #renewItems(before: Group | undefined, after: Group | undefined): void {
    const first = before?.items[0];
    this.#members.forEach((member, start) => {
      if (member.item !== first) return;
      after?.items.forEach((item, offset) => {
        const renewed = this.#members[start + offset];
        if (renewed) renewed.item = item;
      });
    });
  }

  #rebuild(): void {
    const nodes = new Map([[this.key, this.#root]]);
    const lookup = (named: NamespacedName): Group | undefined | Error => {
      const key = keyOf(named);
      const node = nodes.get(key) ?? this.#nodes.get(key) ?? this.#retainGroup(named);
      nodes.set(key, node);
      return node.blind ? new Error(node.informer.health.problem) : node.group;
    };
    const { group } = this.#root;
    this.#replace(group ? resolveEntries(group, this.#context.access, lookup) : [], nodes);
  }

  /** The new members are retained before the old ones are released, so that no watch stops in between. */
  #replace(entries: readonly ResolvedEntry[], nodes: Map<string, GroupNode>): void {
    const old = this.#members;
    this.#members = entries.map((entry) => new TrackedObject(entry, this.#tracking));
    this.#awaitingActuation = entries.some(({ item }) => item.actuation === "Pending");
    for (const member of old) member.release();
    for (const [key, node] of this.#nodes) if (!nodes.has(key)) this.#context.groups.release(node, this.key);
    this.#nodes = nodes;
  }
}
