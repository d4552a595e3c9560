import { isDeepStrictEqual } from "node:util";
import type { Observer } from "rxjs";
import { countOf, sameInventory, specVersionOf, type Group, type InventoryEntry } from "../configsync/group.ts";
import type { Seq } from "../kube/cache/sequence.ts";
import { retryAfterOf } from "../kube/errors.ts";
import { keyOf, type NamespacedName } from "../kube/resource.ts";
import { Backoff } from "../util/backoff.ts";
import { monotonicNow } from "../util/clock.ts";
import { concat, getOrCreate } from "../util/collections.ts";
import { ResettableTimer } from "../util/timers.ts";
import type { Access } from "./access.ts";
import type { GroupCache } from "./group-cache.ts";
import type { GroupInformers } from "./group-informers.ts";
import { groupLimitOf, groupPastLimit, namespacePastLimit } from "./limits.ts";
import { outlineOf, type Outline } from "./outline.ts";
import { InventoryOwners } from "./owned/inventory-owners.ts";
import { resolvePart } from "./resolve-entries.ts";
import { ShardMembers } from "./shard-members.ts";
import type { Amendment, InventorySnapshot, Member, ReadRequest, ShardSnapshot } from "./snapshot.ts";
import { CacheEntry } from "./status-watcher/cache-entry.ts";
import type { StatusWatcher } from "./status-watcher/status-watcher.ts";
import { releaseAll, TrackedObject, type TrackingContext } from "./tracked-object.ts";

/** What all the inventories of one cluster share. */
export interface InventoryContext {
  readonly groups: GroupInformers;
  readonly objects: StatusWatcher<TrackedObject>;
  readonly access: Access;
  /** Is given an inventory's key when a read of its groups has succeeded, or has failed and may be tried again. */
  readonly groupReads: Pick<Observer<string>, "next">;
  readonly amended: Pick<Observer<Amended>, "next">;
}

/** A rollout has amended the status of this member of the inventory with this key. */
export interface Amended {
  readonly key: string;
  readonly member: Member;
}

interface Refreshed {
  /** About how much work it was, in entries. */
  readonly work: number;
  /** If the members are the same as before: those whose status has changed with their entry. */
  readonly changed: readonly Member[];
}

/** The group, one of its subgroups, or a group that could close a cycle. */
interface GroupNode extends NamespacedName {
  readonly cache: GroupCache;
  /** The version that the members were made from. */
  group: Group | undefined;
  blind: boolean;
  /** Whether its entries are members. Otherwise it matters only which groups it leads to. */
  included: boolean;
}

/**
 * One ResourceGroup, which need not exist, with its subgroups and the status of every object that they list.
 * It changes only in `refresh`, and is loading until that is first called.
 */
export class Inventory implements NamespacedName {
  readonly namespace: string;
  readonly name: string;
  readonly key: string;
  readonly #context: InventoryContext;
  readonly #tracking: TrackingContext;
  readonly #root: GroupNode;
  /** By key. Empty before the first `refresh`, and after `close`. */
  #nodes = new Map<string, GroupNode>();
  #members: readonly TrackedObject[] = [];
  #membersOutsideShards: readonly TrackedObject[] = [];
  readonly #shards: ShardMembers;
  #changedSeq: Seq = 0;
  #awaitingActuation = false;
  #namespacePastLimit = false;
  #untracked: string | undefined;
  #reading = false;
  readonly #backoff = new Backoff();
  readonly #retry = new ResettableTimer(() => this.#readEnded());

  constructor(named: NamespacedName, context: InventoryContext) {
    this.namespace = named.namespace;
    this.name = named.name;
    this.key = keyOf(named);
    this.#context = context;
    const owners = new InventoryOwners(context.objects.owned);
    this.#tracking = { key: this.key, watcher: context.objects, amendments: new WeakMap(), owners };
    this.#shards = new ShardMembers(this.#tracking, context.access);
    this.#root = this.#retainGroup(named);
  }

  /** The version that the members were made from. */
  get group(): Group | undefined {
    return this.#root.group;
  }

  /** The group's own shards, by name. */
  get shards(): ReadonlyMap<string, ShardSnapshot> {
    return this.#shards.present;
  }

  get membersOutsideShards(): readonly Member[] {
    return this.#membersOutsideShards;
  }

  get members(): readonly Member[] {
    return this.#members;
  }

  /** Why its objects are not tracked, if it or its namespace is past a limit. */
  get untracked(): string | undefined {
    return this.#untracked;
  }

  /** About how much work a `refresh` is, in entries. */
  get size(): number {
    return this.#members.length + this.#nodes.size;
  }

  /** Its cost depends on the number of subgroups, and not on the number of objects. */
  snapshot(): InventorySnapshot {
    const visible = this.#visibleNodes();
    const unlisted = [...this.#nodes.values()].some((node) => !node.blind && !node.cache.hasSynced(node));
    const untracked = this.#untracked;
    const { kind, state, problem } = this.#root.cache.healthOf(this.#root);
    return {
      untracked,
      group: this.#root.group,
      members: this.#members,
      changedSeq: this.#changedSeq,
      // A blind subgroup's objects are dropped, but the group's own objects are kept, so its last read always counts.
      readSeq: untracked ? 0 : Math.min(...[this.#root, ...visible].map((node) => node.cache.readSeq(node))),
      awaitingActuation: this.#awaitingActuation,
      loading: unlisted || this.#nodes.size === 0,
      interrupted: visible.some((node) => node.cache.healthOf(node).state === "broken"),
      watch: { kind, state, problem },
    };
  }

  /** Starts the reads that a decision asked for. Their results arrive as changes of the inventory. */
  read(requests: readonly ReadRequest[]): void {
    for (const request of requests) {
      if (request.type === "group") this.#readGroups(request.after);
      else if (request.type === "pods") this.#readPods(request.member, request.notBefore);
      else if (request.type === "owned") this.#tracking.owners.follow(request);
      else {
        for (const { cacheEntry } of request.members) {
          if (cacheEntry instanceof CacheEntry) cacheEntry.ensureFresh(request.after);
        }
      }
    }
  }

  /** Sets or removes the amendment of a member's status. */
  amend(member: Member, amendment: Amendment | undefined): void {
    const { cacheEntry } = member;
    const { amendments } = this.#tracking;
    if (!cacheEntry) return;
    const before = amendments.get(cacheEntry);
    if (before === amendment || isDeepStrictEqual(before, amendment)) return;
    if (amendment) amendments.set(cacheEntry, amendment);
    else amendments.delete(cacheEntry);
    this.#context.amended.next({ key: this.key, member });
  }

  /** Does one turn's share of what a large, sharded group needs before `refresh`. Says whether there is more to do. */
  prepare(): boolean {
    const root = this.#root;
    const group = root.cache.get(root);
    if (!group?.parts || (this.shards.size > 0 && sameInventory(root.group, group))) return false;
    return root.cache.hasSynced(root) && !this.#isTooLarge(group) && this.#shards.prepare(group);
  }

  /** Brings the members up to date with the groups in the informers. */
  refresh(namespacePastLimit: boolean): Refreshed {
    const changed: TrackedObject[] = [];
    const sizeBefore = this.size;
    let outdated = this.#nodes.size === 0 || namespacePastLimit !== this.#namespacePastLimit;
    this.#namespacePastLimit = namespacePastLimit;
    const renewals = new Map<InventoryEntry | undefined, Group>();
    for (const node of new Set([this.#root, ...this.#nodes.values()])) {
      const before = node.group;
      if (this.#refreshNode(node)) outdated = true;
      else if (node.included && before && node.group && node.group !== before) {
        const earlier = before.parts ?? [before];
        (node.group.parts ?? [node.group]).forEach((part, index) => {
          if (part === earlier[index]) return;
          if (node === this.#root && index > 0) changed.push(...this.#shards.renew(part));
          else renewals.set(earlier[index]?.items[0], part);
        });
      }
    }
    if (outdated) {
      this.#rebuild();
      return { work: Math.max(sizeBefore, this.size), changed: [] };
    }
    if (renewals.size > 0) this.#renewItems(renewals, changed);
    return { work: this.#membersOutsideShards.length + this.#nodes.size + this.shards.size, changed };
  }

  close(): void {
    this.#retry.cancel();
    this.#nodes.set(this.key, this.#root);
    this.#replace(undefined, new Map());
  }

  /** A sidecar's shards are not in the index of their namespace, so their size is checked here too. */
  #isTooLarge(group: Group): boolean {
    const { limit } = this.#context.groups.index;
    return group.droppedSize !== undefined || (group.parts !== undefined && countOf(group) > limit);
  }

  /** The group and its subgroups, unless their watch is blind. */
  #visibleNodes(): GroupNode[] {
    return [...this.#nodes.values()].filter(({ included, blind }) => included && !blind);
  }

  #readPods({ cacheEntry }: Member, notBefore: number): void {
    if (cacheEntry instanceof CacheEntry) this.#context.objects.pods.ensureReadAfter(cacheEntry, notBefore);
  }

  #readGroups(after: Seq): void {
    if (this.#reading) return;
    // Of a sharded group only the named group is read, since its digests show whether the cached shards are its own.
    const stale = this.#visibleNodes().filter(
      (node) => node.cache.informer.hasSynced && node.cache.informer.readSeq(node) <= after,
    );
    if (stale.length === 0) return;
    this.#reading = true;
    Promise.all(stale.map((node) => node.cache.informer.readLive(node))).then(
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
    const cache = this.#context.groups.retain({ namespace, name }, this.key);
    const node: GroupNode = { namespace, name, cache, group: undefined, blind: false, included: false };
    this.#refreshNode(node);
    return node;
  }

  /** Copies a group from its informer, and says whether the members must be made again. */
  #refreshNode(node: GroupNode): boolean {
    const { cache, group: before, included } = node;
    // A group that has just been sharded keeps its objects until its shards have been listed.
    const group = (cache.hasSynced(node) ? undefined : before) ?? cache.get(node);
    const blind = cache.healthOf(node).state === "blind";
    const changed = included
      ? !sameInventory(before, group) || blind !== node.blind
      : before !== group && specVersionOf(before) !== specVersionOf(group);
    node.group = group;
    node.blind = blind;
    if (changed && included) this.#noteChange(node);
    return changed || before?.ignored !== group?.ignored;
  }

  #noteChange(node: GroupNode): void {
    this.#changedSeq = Math.max(this.#changedSeq, node.cache.observedSeq(node));
  }

  /**
   * Points the members at new versions of groups, which differ only in what status controllers write. Each is given
   * under the first item of its old version. The members whose status this changes are added to `changed`.
   */
  #renewItems(renewals: ReadonlyMap<InventoryEntry | undefined, Group>, changed: TrackedObject[]): void {
    const members = this.#membersOutsideShards;
    members.forEach((member, start) => {
      renewals.get(member.item)?.items.forEach((item, offset) => {
        const renewed = members[start + offset];
        if (renewed?.renew(item)) changed.push(renewed);
      });
    });
  }

  #rebuild(): void {
    const { access, groups } = this.#context;
    const { group } = this.#root;
    const { limit } = groups.index;
    const groupLimit = groupLimitOf(limit);
    const nodes = new Map([[this.key, this.#root]]);
    const included = new Set([this.#root]);
    const nodeOf = (named: NamespacedName): GroupNode =>
      getOrCreate(nodes, keyOf(named), () => this.#nodes.get(keyOf(named)) ?? this.#retainGroup(named));
    const subgroup = (named: NamespacedName): Group | undefined | Error => {
      const node = nodeOf(named);
      included.add(node);
      if (node.group?.droppedSize) return new Error(namespacePastLimit(node.namespace, limit));
      return node.blind ? new Error(node.cache.healthOf(node).problem) : node.group;
    };

    let outline: Outline | undefined;
    this.#untracked = undefined;
    if (this.#namespacePastLimit || (group && this.#isTooLarge(group)))
      this.#untracked = namespacePastLimit(this.namespace, limit);
    else if (group)
      outline = outlineOf(group, { access, subgroup, related: (named) => nodeOf(named).group }, groupLimit);
    if (outline && outline.size > groupLimit) this.#untracked = groupPastLimit(groupLimit);

    for (const node of nodes.values()) {
      if (!node.included && included.has(node) && (node.group || node.blind)) this.#noteChange(node);
      node.included = included.has(node);
    }
    this.#replace(this.#untracked ? undefined : outline, nodes);
  }

  /** The new members are retained before the old ones are released, so that no watch stops in between. */
  #replace(outline: Outline | undefined, nodes: Map<string, GroupNode>): void {
    const old = this.#membersOutsideShards;
    const make = (part: Outline["parts"][number]): TrackedObject[] =>
      outline
        ? resolvePart(part, outline, this.#context.access).map((entry) => new TrackedObject(entry, this.#tracking))
        : [];
    const [own = [], ...others] = outline?.parts.map(make) ?? [];
    const { inShards, unneeded } = this.#shards.rebuild(outline, this.#changedSeq);
    this.#membersOutsideShards = concat([own, ...others]);
    this.#members = inShards.length > 0 ? concat([own, ...inShards, ...others]) : this.#membersOutsideShards;
    this.#awaitingActuation = this.#members.some(({ item }) => item.actuation === "Pending");
    this.#tracking.owners.align(this.#members);
    void releaseAll([old, ...unneeded]);
    for (const [key, node] of this.#nodes) if (!nodes.has(key)) this.#context.groups.release(node, this.key);
    this.#nodes = nodes;
  }
}
