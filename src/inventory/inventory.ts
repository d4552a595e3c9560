import { retryAfterOf } from "../kube/errors.ts";
import type { NamespacedName } from "../kube/cache/informer.ts";
import type { Seq } from "../kube/cache/sequence.ts";
import { keyOf } from "../kube/resource.ts";
import type { WatchHealth } from "../kube/cache/watch-health.ts";
import { Backoff } from "../util/backoff.ts";
import { ResettableTimer } from "../util/timers.ts";
import type { Access } from "./access.ts";
import { sameInventory, type Group } from "../configsync/group.ts";
import type { GroupHandle, GroupInformers } from "./group-informers.ts";
import { TrackedObject, type MemberListener, type ResolvedEntry } from "./tracked-object.ts";
import type { StatusWatcher } from "./status-watcher/status-watcher.ts";
import { resolveEntries } from "./resolve-entries.ts";

export interface ViewListener extends MemberListener {
  /** The group may have changed, or been read again. If its members changed, `members` is a new array. */
  groupUpdated(): void;
}

export interface ViewSources {
  readonly groups: GroupInformers;
  readonly objects: StatusWatcher;
  readonly access: Access;
}

interface SubgroupNode {
  readonly handle: GroupHandle;
  /** As it was when the members were last made. */
  group: Group | undefined;
  blind: boolean;
}

/** One group, present or not, joined with live verdicts for its objects and those of its subgroups. */
export class Inventory implements MemberListener {
  readonly namespace: string;
  readonly name: string;
  readonly listeners = new Set<ViewListener>();
  readonly #sources: ViewSources;
  readonly #root: SubgroupNode;
  /** The group and its subgroups, by key. */
  #branches = new Map<string, SubgroupNode>();
  #members: readonly TrackedObject[] = [];
  #changedSeq: Seq = 0;
  #awaitingActuation = false;
  #reading = false;
  readonly #backoff = new Backoff(800, 6000);
  readonly #retry = new ResettableTimer(() => this.#readEnded());

  constructor(named: NamespacedName, sources: ViewSources) {
    this.namespace = named.namespace;
    this.name = named.name;
    this.#sources = sources;
    this.#root = this.#branch(named);
    this.#rebuild();
  }

  get group(): Group | undefined {
    return this.#root.group;
  }

  get members(): readonly TrackedObject[] {
    return this.#members;
  }

  /** When we learnt of the reconciler's latest write. Objects read before then may be older than their apply. */
  get changedSeq(): Seq {
    return this.#changedSeq;
  }

  /** Whether some actuation is Pending. */
  get awaitingActuation(): boolean {
    return this.#awaitingActuation;
  }

  /** The health of the group's own watch. */
  get health(): WatchHealth {
    return this.#root.handle.informer.health;
  }

  /** Whether the group or a subgroup has yet to be listed. */
  get loading(): boolean {
    return this.#visible().some(({ informer }) => !informer.hasSynced);
  }

  /** Whether the watch of the group or of a subgroup is down, so that it may have changed unseen. */
  get interrupted(): boolean {
    return this.#visible().some(({ informer }) => informer.health.state === "broken");
  }

  /** The group and its subgroups reflect everything that the server had stored by this tick. */
  get readSeq(): Seq {
    // A blind subgroup's objects are dropped, but those of the group itself stay as they were last read.
    return Math.min(...[this.#root.handle, ...this.#visible()].map((handle) => handle.informer.readSeq(handle)));
  }

  /** Has the group and its subgroups read again, unless they were read after `since`. Listeners hear of the result. */
  ensureFresh(since: Seq): void {
    if (this.#reading) return;
    const stale = this.#visible().filter(
      (handle) => handle.informer.hasSynced && handle.informer.readSeq(handle) <= since,
    );
    if (stale.length === 0) return;
    this.#reading = true;
    Promise.all(stale.map((handle) => handle.informer.readLive(handle))).then(
      () => {
        this.#backoff.reset();
        this.#readEnded();
      },
      (error: unknown) => {
        if (this.#branches.size > 0) this.#retry.set(Date.now() + this.#backoff.next(retryAfterOf(error)));
      },
    );
  }

  memberUpdated(member: TrackedObject, changed: boolean): void {
    for (const listener of this.listeners) listener.memberUpdated(member, changed);
  }

  close(): void {
    this.#retry.cancel();
    this.listeners.clear();
    this.#replace([], new Map());
  }

  #visible(): GroupHandle[] {
    return [...this.#branches.values()].filter(({ blind }) => !blind).map(({ handle }) => handle);
  }

  #readEnded(): void {
    this.#reading = false;
    for (const listener of this.listeners) listener.groupUpdated();
  }

  #branch(named: NamespacedName): SubgroupNode {
    const handle = this.#sources.groups.retain(named, () => this.#update(branch));
    const branch: SubgroupNode = { handle, group: undefined, blind: false };
    this.#take(branch);
    return branch;
  }

  /** Brings a branch up to date, and says whether the reconciler's part of it changed. */
  #take(branch: SubgroupNode): boolean {
    const { informer } = branch.handle;
    const group = informer.get(branch.handle);
    const blind = informer.health.state === "blind";
    const changed = !sameInventory(branch.group, group) || blind !== branch.blind;
    if (changed) this.#changedSeq = Math.max(this.#changedSeq, informer.observedSeq(branch.handle));
    branch.group = group;
    branch.blind = blind;
    return changed;
  }

  #update(branch: SubgroupNode): void {
    if (this.#branches.get(keyOf(branch.handle)) !== branch) return;
    const before = branch.group;
    if (this.#take(branch)) this.#rebuild();
    else if (branch.group !== before) this.#renewItems(before, branch.group);
    for (const listener of this.listeners) listener.groupUpdated();
  }

  /** Points the members at a version of the group that differs only in what status controllers write. */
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
    const branches = new Map([[keyOf(this), this.#root]]);
    const lookup = (named: NamespacedName): Group | undefined | Error => {
      const key = keyOf(named);
      const branch = branches.get(key) ?? this.#branches.get(key) ?? this.#branch(named);
      branches.set(key, branch);
      return branch.blind ? new Error(branch.handle.informer.health.problem) : branch.group;
    };
    this.#replace(this.group ? resolveEntries(this.group, this.#sources.access, lookup) : [], branches);
  }

  /** The new members take hold before the old ones let go, so that no watch stops in between. */
  #replace(resolved: readonly ResolvedEntry[], branches: Map<string, SubgroupNode>): void {
    const old = this.#members;
    this.#members = resolved.map((entry) => new TrackedObject(entry, this.#sources.objects, this));
    this.#awaitingActuation = resolved.some(({ item }) => item.actuation === "Pending");
    for (const member of old) member.release();
    for (const [key, { handle }] of this.#branches) if (!branches.has(key)) handle.release();
    this.#branches = branches;
  }
}
