import { sameEntries, type Group } from "../configsync/group.ts";
import type { Seq } from "../kube/cache/sequence.ts";
import type { Access } from "./access.ts";
import { WORK_PER_TURN } from "./backlog.ts";
import type { Contents, Outline } from "./outline.ts";
import { resolveContents } from "./resolve-entries.ts";
import type { ShardSnapshot } from "./snapshot.ts";
import { TrackedObject, type TrackingContext } from "./tracked-object.ts";

type MemberList = readonly TrackedObject[];

interface Shard extends ShardSnapshot {
  readonly members: MemberList;
}

/** Making a member takes about this many times the work of looking at one. */
const MAKING = 4;

/** The members of an inventory's own shards. Those of a shard are made again only if that shard lists other objects. */
export class ShardMembers {
  readonly #tracking: TrackingContext;
  readonly #access: Access;
  #present = new Map<string, Shard>();
  /** Made ahead of the next `rebuild`. They are no members yet. */
  readonly #prepared = new Map<string, Shard>();

  constructor(tracking: TrackingContext, access: Access) {
    this.#tracking = tracking;
    this.#access = access;
  }

  /** By name. */
  get present(): ReadonlyMap<string, ShardSnapshot> {
    return this.#present;
  }

  /** Does one turn's share of making the members that a sharded group will need. Says whether any are left to make. */
  prepare(root: Group): boolean {
    let work = 0;
    for (const group of root.parts?.slice(1) ?? []) {
      const made = [this.#present, this.#prepared].some((shards) => listsTheSame(shards.get(group.name), group));
      if (made || !isSelfContained(group)) continue;
      if (work >= WORK_PER_TURN) return true;
      for (const member of this.#prepared.get(group.name)?.members ?? []) member.release();
      const contents = { group, branch: undefined, managed: root.managed, namespaces: [root.namespace] };
      this.#prepared.set(group.name, this.#make(contents, { root, cycles: new Map() }, false));
      work += MAKING * group.items.length;
    }
    return false;
  }

  /**
   * Takes the shards of a new outline, and gives the members of each, and those that are no longer needed.
   * `changedSeq` is for the shards whose content has changed.
   */
  rebuild(outline: Outline | undefined, changedSeq: Seq): { inShards: MemberList[]; unneeded: MemberList[] } {
    const before = [...this.#present.values(), ...this.#prepared.values()];
    const shards = outline?.shards.map((contents) => this.#shardFor(contents, outline, changedSeq)) ?? [];
    this.#present = new Map(shards.map((shard) => [shard.group.name, shard]));
    this.#prepared.clear();
    const unneeded = before.filter(({ group, members }) => this.#present.get(group.name)?.members !== members);
    return { inShards: shards.map(({ members }) => members), unneeded: unneeded.map(({ members }) => members) };
  }

  /** Takes a version of a shard that differs only in what status controllers write. Gives the members that this changes. */
  renew(group: Group): TrackedObject[] {
    const shard = this.#present.get(group.name);
    if (!shard || shard.group === group) return [];
    this.#present.set(group.name, { ...shard, group });
    return renew(shard.members, group);
  }

  #shardFor(contents: Contents, outline: Outline, changedSeq: Seq): Shard {
    const { group } = contents;
    const [old, prepared] = [this.#present.get(group.name), this.#prepared.get(group.name)];
    const reusable = isSelfContained(group) ? [old, prepared].find((each) => listsTheSame(each, group)) : undefined;
    const { members } = reusable ?? this.#make(contents, outline, true);
    if (reusable && reusable.group !== group) renew(members, group);
    if (reusable && reusable === prepared) for (const member of members) member.activate();
    return { group, members, changedSeq: old && sameEntries(old.group, group) ? old.changedSeq : changedSeq };
  }

  #make(contents: Contents, outline: Pick<Outline, "root" | "cycles">, active: boolean): Shard {
    const { group } = contents;
    const tracking = { ...this.#tracking, shard: group.name };
    const entries = resolveContents(contents, outline, this.#access);
    return { group, changedSeq: 0, members: entries.map((entry) => new TrackedObject(entry, tracking, active)) };
  }
}

/**
 * Whether a shard's members depend on nothing but its spec. That is not so for a listed group, which may close a cycle,
 * nor for a listed sync, which may be this one.
 */
function isSelfContained({ listedGroups, kinds, digest }: Group): boolean {
  return (
    digest !== undefined && listedGroups.length === 0 && !kinds.some((kind) => kind.startsWith("configsync.gke.io/"))
  );
}

function listsTheSame(shard: Shard | undefined, { uid, generation, items }: Group): boolean {
  const { group } = shard ?? {};
  return (
    group?.digest !== undefined &&
    group.uid === uid &&
    group.generation === generation &&
    group.items.length === items.length
  );
}

function renew(members: MemberList, { items }: Group): TrackedObject[] {
  return members.filter((member, index) => member.renew(items[index] ?? member.item));
}
