import { retryAfterOf } from "../kube/errors.ts";
import type { Named } from "../kube/mirror.ts";
import type { Tick } from "../kube/order.ts";
import { keyOf } from "../kube/resource.ts";
import type { Sight } from "../kube/sight.ts";
import { Backoff } from "../util/backoff.ts";
import { Alarm } from "../util/timers.ts";
import type { Access } from "./access.ts";
import { sameInventory, type Group } from "./group.ts";
import type { GroupHandle, GroupSource } from "./group-source.ts";
import { Member, type MemberListener, type Placement } from "./member.ts";
import type { ObjectStore } from "./objects/object-store.ts";
import { placementsOf } from "./placements.ts";

export interface ViewListener extends MemberListener {
  /** The group may have changed, or been read again. If its members changed, `members` is a new array. */
  groupUpdated(): void;
}

export interface ViewSources {
  readonly groups: GroupSource;
  readonly objects: ObjectStore;
  readonly access: Access;
}

interface Branch {
  readonly handle: GroupHandle;
  /** As it was when the members were last made. */
  group: Group | undefined;
  blind: boolean;
}

/** One group, present or not, joined with live verdicts for its objects and those of its subgroups. */
export class GroupView implements MemberListener {
  readonly namespace: string;
  readonly name: string;
  readonly listeners = new Set<ViewListener>();
  readonly #sources: ViewSources;
  readonly #root: Branch;
  /** The group and its subgroups, by key. */
  #branches = new Map<string, Branch>();
  #members: readonly Member[] = [];
  #since: Tick = 0;
  #awaitingActuation = false;
  #reading = false;
  readonly #backoff = new Backoff(800, 6000);
  readonly #retry = new Alarm(() => this.#readEnded());

  constructor(named: Named, sources: ViewSources) {
    this.namespace = named.namespace;
    this.name = named.name;
    this.#sources = sources;
    this.#root = this.#branch(named);
    this.#rebuild();
  }

  get group(): Group | undefined {
    return this.#root.group;
  }

  get members(): readonly Member[] {
    return this.#members;
  }

  /** When we learnt of the reconciler's latest write. Objects read before then may be older than their apply. */
  get since(): Tick {
    return this.#since;
  }

  /** Whether some actuation is Pending. */
  get awaitingActuation(): boolean {
    return this.#awaitingActuation;
  }

  /** The health of the group's own watch. */
  get sight(): Sight {
    return this.#root.handle.mirror.sight;
  }

  /** Whether the group or a subgroup has yet to be listed. */
  get loading(): boolean {
    return this.#visible().some(({ mirror }) => !mirror.listed);
  }

  /** Whether the watch of the group or of a subgroup is down, so that it may have changed unseen. */
  get interrupted(): boolean {
    return this.#visible().some(({ mirror }) => mirror.sight.state === "broken");
  }

  /** The group and its subgroups reflect everything that the server had stored by this tick. */
  get readAt(): Tick {
    // A blind subgroup's objects are dropped, but those of the group itself stay as they were last read.
    return Math.min(...[this.#root.handle, ...this.#visible()].map((handle) => handle.mirror.readAt(handle)));
  }

  /** Has the group and its subgroups read again, unless they were read after `since`. Listeners hear of the result. */
  confirm(since: Tick): void {
    if (this.#reading) return;
    const stale = this.#visible().filter((handle) => handle.mirror.listed && handle.mirror.readAt(handle) <= since);
    if (stale.length === 0) return;
    this.#reading = true;
    Promise.all(stale.map((handle) => handle.mirror.refresh(handle))).then(
      () => {
        this.#backoff.reset();
        this.#readEnded();
      },
      (error: unknown) => {
        if (this.#branches.size > 0) this.#retry.set(Date.now() + this.#backoff.next(retryAfterOf(error)));
      },
    );
  }

  memberUpdated(member: Member, changed: boolean): void {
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

  #branch(named: Named): Branch {
    const handle = this.#sources.groups.retain(named, () => this.#update(branch));
    const branch: Branch = { handle, group: undefined, blind: false };
    this.#take(branch);
    return branch;
  }

  /** Brings a branch up to date, and says whether the reconciler's part of it changed. */
  #take(branch: Branch): boolean {
    const { mirror } = branch.handle;
    const group = mirror.get(branch.handle);
    const blind = mirror.sight.state === "blind";
    const changed = !sameInventory(branch.group, group) || blind !== branch.blind;
    if (changed) this.#since = Math.max(this.#since, mirror.learntAt(branch.handle));
    branch.group = group;
    branch.blind = blind;
    return changed;
  }

  #update(branch: Branch): void {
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
    const lookup = (named: Named): Group | undefined | Error => {
      const key = keyOf(named);
      const branch = branches.get(key) ?? this.#branches.get(key) ?? this.#branch(named);
      branches.set(key, branch);
      return branch.blind ? new Error(branch.handle.mirror.sight.problem) : branch.group;
    };
    this.#replace(this.group ? placementsOf(this.group, this.#sources.access, lookup) : [], branches);
  }

  /** The new members take hold before the old ones let go, so that no watch stops in between. */
  #replace(placements: readonly Placement[], branches: Map<string, Branch>): void {
    const old = this.#members;
    this.#members = placements.map((placement) => new Member(placement, this.#sources.objects, this));
    this.#awaitingActuation = placements.some(({ item }) => item.actuation === "Pending");
    for (const member of old) member.release();
    for (const [key, { handle }] of this.#branches) if (!branches.has(key)) handle.release();
    this.#branches = branches;
  }
}
