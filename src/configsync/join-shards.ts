// Makes one group of a sharded group and its shards, so that nothing else needs to know how an inventory is stored.
import { keyOf, type NamespacedName } from "../kube/resource.ts";
import { concat } from "../util/collections.ts";
import { sameInventory, type Group } from "./group.ts";
import { referenceKey } from "./reference.ts";
import { shardName, UNREADABLE_MANIFEST } from "./shards.ts";

export type ShardLookup = (named: NamespacedName) => Group | undefined;

/** Whether a client is between its first write to a sharded inventory and its last. */
export function isUpdating({ manifest, reconcilerObservedGeneration, statusDisabled }: Group): boolean {
  return manifest?.update !== undefined || (!reconcilerObservedGeneration && !statusDisabled);
}

/** The names of the shards that do not hold what the named group says they do. */
export function mismatchedShards(root: Group, lookup: ShardLookup): string[] {
  // With the status disabled a controller removes the actuations, and nothing is concluded from them.
  if (!root.manifest || root.statusDisabled) return [];
  const { digests } = root.manifest;
  const recorded = new Map(digests.map((digest, index) => [shardName(root.name, index), digest]));
  const listed = new Set(root.shardNames);
  return [...new Set([...recorded.keys(), ...listed])].filter((name) => {
    const shard = lookup({ namespace: root.namespace, name });
    if (!shard?.digest || !listed.has(name) || shard.digest !== recorded.get(name)) return true;
    return !shard.reconcilerObservedGeneration || ![root.sourceCommit, ""].includes(shard.sourceCommit);
  });
}

/**
 * The named group with the objects of its shards as its own. Unless the shards are those of one finished call, its
 * lock-step counts as open, so that none of their actuations is believed. Any other group is returned as it is.
 */
export function joinShards(root: Group, lookup: ShardLookup): Group {
  if (!root.manifest) return root;
  const { namespace, shardNames } = root;
  const shardProblem = isUpdating(root) ? undefined : problemWith(root, lookup);
  const whole = !isUpdating(root) && !shardProblem;
  const stored = [root, ...shardNames.flatMap((name) => lookup({ namespace, name }) ?? [])];
  const parts = whole ? stored : withoutRepeats(stored);
  const shared = {
    shardProblem,
    reconcilerObservedGeneration: whole,
    listedGroups: parts.flatMap(({ listedGroups }) => listedGroups),
    kinds: [...new Set(parts.flatMap(({ kinds }) => kinds))],
    droppedSize: parts.find(({ droppedSize }) => droppedSize)?.droppedSize,
  };
  return withParts(parts, shared);
}

/** A joined group with a new version of one shard. Undefined unless that differs only in what controllers write. */
export function withRenewedShard(joined: Group, before: Group, after: Group): Group | undefined {
  const index = joined.parts?.indexOf(before) ?? -1;
  if (!joined.parts || index < 0 || !sameInventory(before, after)) return undefined;
  const { shardProblem, reconcilerObservedGeneration, listedGroups, kinds, droppedSize } = joined;
  const shared = { shardProblem, reconcilerObservedGeneration, listedGroups, kinds, droppedSize };
  return withParts(joined.parts.with(index, after), shared);
}

/** The items are put together only when someone asks, since every write of a shard's status makes a new version. */
function withParts(parts: readonly Group[], shared: Partial<Group>): Group {
  let items: Group["items"] | undefined;
  return {
    ...(parts[0] as Group),
    ...shared,
    parts,
    get items(): Group["items"] {
      return (items ??= concat(parts.map((part) => part.items)));
    },
  };
}

/** The groups of a list as inventories: each sharded group is joined, and no shard stands by itself. */
export function joinAllShards(groups: readonly Group[]): Group[] {
  const byKey = new Map(groups.map((group) => [keyOf(group), group]));
  return groups.filter(({ isShard }) => !isShard).map((group) => joinShards(group, (named) => byKey.get(keyOf(named))));
}

function problemWith(root: Group, lookup: ShardLookup): string | undefined {
  if (root.manifest?.unreadable) return `the ResourceGroup cannot be read: ${UNREADABLE_MANIFEST}`;
  const [name] = mismatchedShards(root, lookup);
  if (name === undefined) return undefined;
  const fault = lookup({ namespace: root.namespace, name }) ? "does not hold what this commit wrote" : "is missing";
  return `the ResourceGroup's shard ${name} ${fault}`;
}

/** An object that is moving is in two parts for a while. */
function withoutRepeats(parts: readonly Group[]): Group[] {
  const seen = new Set<string>();
  return parts.map((part) => {
    const items = part.items.filter((item) => seen.size < seen.add(referenceKey(item)).size);
    return items.length === part.items.length ? part : { ...part, items, digest: undefined };
  });
}
