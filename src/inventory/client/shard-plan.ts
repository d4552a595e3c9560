// Computes what a call writes to a sharded inventory. The caller may crash after any write, and others may read between
// writes, so the stages are ordered to keep every object listed, and to show no mixture as if it were whole:
//
// 1. unlisted: new shards get their content, while the named group does not list them yet.
// 2. open: the named group lists them too, and its generation goes up, which opens its lock-step.
// 3. keeping: listed shards get their new objects and actuations. None loses an object yet.
// 4. dropping: listed shards lose the objects that have moved or left.
// 5. commit: the named group gets the commit, the final list of shards and their digests, all in one write.
// 6. close: its status gets the generation, which closes the lock-step.
// 7. orphans: the shards that it no longer lists are deleted.
//
// Stage 2 is left out if stages 3 and 4 would change no digest. Stage 5 then switches from one whole state to the next.
import { STATUS_MODE } from "../../configsync/names.ts";
import { referenceKey, type ObjectReference } from "../../configsync/reference.ts";
import { digestOf, namesShardOf, shardName, type Manifest } from "../../configsync/shards.ts";
import { keyOf, type NamespacedName } from "../../kube/resource.ts";
import { UserError } from "../../util/errors.ts";
import { asObject, asString, type JsonObject } from "../../util/json.ts";
import { entryFor, pendingEntry } from "./entries.ts";
import { MOST_OBJECTS, shardCount, shardIndex, type Layout } from "./layout.ts";
import { annotationsFor } from "./metadata.ts";
import {
  hasController,
  hasForeignActuations,
  listedShards,
  membersOf,
  resetEntry,
  type StoredGroup,
  type StoredInventory,
} from "./stored.ts";
import { referenceOf, type ObjectReport, type UpdateRequest } from "./update-request.ts";

/** What one group is to hold. */
export interface Content {
  readonly members: readonly ObjectReference[];
  /** Empty if the status is disabled. */
  readonly entries: readonly JsonObject[];
  readonly digest: string;
}

/** By the shard's name. */
export type Contents = ReadonlyMap<string, Content>;

/** The parts of the named group that are about its shards. */
export interface RootState {
  /** Undefined once the inventory is one group again. */
  readonly manifest: Manifest | undefined;
  readonly shards: readonly string[];
  readonly content: Content;
}

export interface ShardPlan {
  readonly statusDisabled: boolean;
  readonly unlisted: Contents;
  readonly open: RootState | undefined;
  readonly keeping: Contents;
  readonly dropping: Contents;
  readonly commit: RootState;
  /** The subgroups that are no shards. */
  readonly subgroups: readonly NamespacedName[];
  readonly orphans: readonly string[];
}

export interface CallState {
  readonly layout: Layout;
  readonly lastReported: ReadonlyMap<string, ObjectReport>;
  /** The digests of the shards that earlier attempts at this call have written. */
  readonly ownDigests: ReadonlySet<string>;
}

interface Row {
  readonly key: string;
  readonly reference: ObjectReference;
  readonly entry: JsonObject;
}

/** Whether the inventory has shards before the call, or after it. */
export function involvesShards(stored: StoredInventory, { prune, reports }: UpdateRequest, layout: Layout): boolean {
  if (stored.root?.group.manifest || listedShards(stored).length > 0) return true;
  const kept = prune ? [] : (stored.root?.group.items ?? []).filter((item) => !reports.has(referenceKey(item)));
  return reports.size + kept.length > layout.mostUnsharded;
}

export function planShards(stored: StoredInventory, request: UpdateRequest, call: CallState): ShardPlan {
  const root = stored.root?.group;
  const statusDisabled =
    annotationsFor(asObject(stored.root?.object.metadata), request).result[STATUS_MODE] === "disabled";
  const reset = root?.sourceCommit !== request.commit || hasForeignActuations(stored, call.ownDigests);
  const rows = rowsOf(stored, request, call, reset);
  const contentOf = (held: readonly Row[]): Content => toContent(held, statusDisabled);
  /** What a group holds now, as well as what it is to hold. */
  const union = (wanted: readonly Row[], live: StoredGroup | undefined): Row[] => {
    const keys = new Set(wanted.map(({ key }) => key));
    const leaving = (live?.group.items ?? []).filter((item) => !keys.has(referenceKey(item)));
    const rowOf = (item: (typeof leaving)[number]): Row => {
      const reference = referenceOf(item);
      return { key: referenceKey(item), reference, entry: item.resourceStatus ?? pendingEntry(reference) };
    };
    return [...wanted, ...leaving.map(rowOf)];
  };

  const count = shardCount(rows.length, root?.manifest?.digests.length ?? 0, call.layout);
  const buckets = Array.from({ length: count }, (): Row[] => []);
  if (count > 0) for (const row of rows) buckets[shardIndex(row.key, count)]?.push(row);

  const listed = new Set(listedShards(stored));
  const unlisted = new Map<string, Content>();
  const keeping = new Map<string, Content>();
  const dropping = new Map<string, Content>();
  const names = buckets.map((_, index) => shardName(request.name, index));
  const digests = buckets.map((bucket, index) => {
    const name = names[index] ?? "";
    const live = stored.shards.get(name);
    const content = contentOf(bucket);
    const both = listed.has(name) ? union(bucket, live) : bucket;
    const loses = both.length > bucket.length;
    const gains = both.length > (live?.group.items.length ?? 0) || live?.group.reconcilerObservedGeneration === false;
    if (loses && gains) keeping.set(name, contentOf(both));
    (loses ? dropping : listed.has(name) ? keeping : unlisted).set(name, content);
    return content.digest;
  });

  const own = count > 0 ? [] : rows;
  const changesListed = [...keeping, ...dropping].some(
    ([name, { digest }]) => digest !== stored.shards.get(name)?.group.digest,
  );
  const update = reset ? "newCommit" : "sameCommit";
  const open: RootState = {
    manifest: { digests: root?.manifest?.digests ?? [], update },
    shards: [...new Set([...listed, ...names])],
    content: contentOf(union(own, stored.root)),
  };
  return {
    statusDisabled,
    unlisted,
    open: changesListed || count === 0 ? open : undefined,
    keeping,
    dropping,
    commit: { manifest: count > 0 ? { digests } : undefined, shards: names, content: contentOf(own) },
    subgroups: otherSubgroups(stored, request, listed),
    orphans: [...stored.shards.keys()].filter((name) => !names.includes(name)),
  };
}

/** Every object that the inventory has after the call, with its entry. With `reset`, no stored actuation is kept. */
function rowsOf(stored: StoredInventory, request: UpdateRequest, call: CallState, reset: boolean): Row[] {
  const members = membersOf(stored);
  const controlled = hasController(stored);
  const keys = new Set([...(request.prune ? [] : members.keys()), ...request.reports.keys()]);
  if (keys.size > MOST_OBJECTS) {
    throw new UserError(
      `the inventory ${keyOf(request)} is too large: it would have ${keys.size} objects, and the limit is ${MOST_OBJECTS}; split it into several`,
    );
  }
  return [...keys].flatMap((key) => {
    const [member, report] = [members.get(key), request.reports.get(key)];
    const kept = member && (reset || !member.entry ? resetEntry(member, controlled) : member.entry);
    if (!report) return member && kept ? { key, reference: member.reference, entry: kept } : [];
    // A controller keeps its verdicts up to date, so a commit that repeats an actuation need not wipe them.
    const context = { previous: call.lastReported.get(key), hasController: controlled };
    return { key, reference: report.reference, entry: entryFor(report, controlled ? member?.entry : kept, context) };
  });
}

function toContent(rows: readonly Row[], statusDisabled: boolean): Content {
  const sorted = rows.toSorted((a, b) => (a.key < b.key ? -1 : 1));
  const items = sorted.map(({ reference, entry }) => ({
    strategy: statusDisabled ? "" : asString(entry.strategy),
    actuation: statusDisabled ? "" : asString(entry.actuation),
    ...reference,
  }));
  return {
    members: sorted.map(({ reference }) => reference),
    entries: statusDisabled ? [] : sorted.map(({ entry }) => entry),
    digest: digestOf(items),
  };
}

function otherSubgroups(stored: StoredInventory, root: NamespacedName, shards: ReadonlySet<string>): NamespacedName[] {
  const isShard = namesShardOf(root);
  const others = (stored.root?.group.subgroups ?? []).filter((named) => !isShard(named) || !shards.has(named.name));
  const taken = others.find(isShard);
  if (taken) throw nameTaken(root, taken.name);
  return others;
}

export function nameTaken(root: NamespacedName, name: string): UserError {
  return new UserError(
    `cannot shard the inventory ${keyOf(root)}: the ResourceGroup ${name} is none of its shards, but has the name of one; rename it`,
  );
}
