// How many shards an inventory has, and which of them holds an object.
import { createHash } from "node:crypto";

export interface Layout {
  /** An inventory of up to this many objects is one group. */
  readonly mostUnsharded: number;
  /** Objects per shard, on average: at the least, when it is first sharded, and at the most. Some hold twice as many. */
  readonly perShard: { readonly least: number; readonly first: number; readonly most: number };
}

export const LAYOUT: Layout = { mostUnsharded: 500, perShard: { least: 100, first: 175, most: 200 } };

/** The named group lists every shard, and has to fit in etcd itself. */
export const MOST_OBJECTS = 500_000;

/** The number stays as it is for as long as it may, so that an inventory which hovers around one size moves nothing. */
export function shardCount(objects: number, present: number, { mostUnsharded, perShard }: Layout): number {
  if (objects <= mostUnsharded) return 0;
  if (present === 0) return Math.ceil(objects / perShard.first);
  return Math.min(Math.max(present, Math.ceil(objects / perShard.most)), Math.floor(objects / perShard.least));
}

/** Linear hashing: one more shard takes half of the objects of one other, and no other object moves. */
export function shardIndex(referenceKey: string, count: number): number {
  const hash = createHash("sha256").update(referenceKey).digest().readUInt32BE();
  const span = 2 ** Math.ceil(Math.log2(count));
  return hash % span < count ? hash % span : hash % (span / 2);
}
