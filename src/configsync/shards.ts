// How a sharded inventory is stored. docs/sharding.md describes this format, and every later version must read it.
import { createHash } from "node:crypto";
import type { NamespacedName } from "../kube/resource.ts";
import { asArray, asObject, asString, type JsonObject } from "../util/json.ts";
import { referenceKey, type ObjectReference } from "./reference.ts";

/** On the named group. Its value is a `Manifest`, as JSON. */
export const SHARDS_ANNOTATION = "config-sync-stabilizer/shards";
/** On each shard. Its value is `stemOf` the named group. */
export const SHARD_LABEL = "config-sync-stabilizer/shard-of";

const VERSION = 1;
const UPDATES = ["sameCommit", "newCommit"] as const;
const LONGEST_LABEL = 63;

/** What the named group says about its shards. */
export interface Manifest {
  /** The `digestOf` each shard, by its index, as of the last call that finished. */
  readonly digests: readonly string[];
  /** Set while a call rewrites shards. With `newCommit`, their actuations may be those of more than one commit. */
  readonly update?: (typeof UPDATES)[number];
  /** Set if the annotation is malformed, or is in a later format. */
  readonly unreadable?: boolean;
}

export const UNREADABLE_MANIFEST = `its annotation ${SHARDS_ANNOTATION} is malformed, or was written by a later version`;

/** Undefined for a group that is not sharded. */
export function parseManifest(annotation: unknown): Manifest | undefined {
  if (annotation === undefined) return undefined;
  try {
    const { version, digests, update } = asObject(JSON.parse(asString(annotation)));
    const known = UPDATES.find((each) => each === update);
    if (version === VERSION && Array.isArray(digests) && known === update) {
      return { digests: asArray(digests).map(asString), update: known };
    }
  } catch {
    // It is not JSON.
  }
  return { digests: [], unreadable: true };
}

export function formatManifest({ digests, update }: Manifest): string {
  return JSON.stringify({ version: VERSION, update, digests });
}

/** A group's name, shortened if it must be to fit in a label. */
export function stemOf(name: string): string {
  if (name.length <= LONGEST_LABEL) return name;
  return `${name.slice(0, LONGEST_LABEL - 9).replace(/[.-]+$/, "")}-${sha256(name).slice(0, 8)}`;
}

export function shardName(name: string, index: number): string {
  return `${stemOf(name)}-shard-${index}`;
}

/** The label selector for a group's shards. */
export function shardSelector(name: string): string {
  return `${SHARD_LABEL}=${stemOf(name)}`;
}

/** The stem of the group that a shard of this name belongs to. Undefined if no shard has such a name. */
export function stemOfShard(name: string): string | undefined {
  return /^(.+)-shard-\d+$/.exec(name)?.[1];
}

/** Gives a test of whether a subgroup has the name of one of this group's shards. */
export function namesShardOf(root: NamespacedName): (subgroup: NamespacedName) => boolean {
  const stem = stemOf(root.name);
  return ({ namespace, name }) => namespace === root.namespace && stemOfShard(name) === stem;
}

/** Whether a group is labelled and named as a shard. */
export function isShard(object: JsonObject): boolean {
  const { name, labels } = asObject(object.metadata);
  const stem = asObject(labels)[SHARD_LABEL];
  return stem !== undefined && stem === stemOfShard(asString(name));
}

/** Identifies all that a reconciler says in a shard: which objects it lists, in which order, and what was done to each. */
export function digestOf(items: readonly (ObjectReference & { strategy: string; actuation: string })[]): string {
  return sha256(items.map((item) => `${referenceKey(item)} ${item.strategy} ${item.actuation}\n`).join("")).slice(
    0,
    12,
  );
}

function sha256(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}
