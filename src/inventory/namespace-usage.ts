import type { Group } from "../configsync/group.ts";
import { retryAfterOf } from "../kube/errors.ts";
import type { NamespacedName } from "../kube/resource.ts";
import { Backoff } from "../util/backoff.ts";
import { sleep } from "../util/timers.ts";
import type { Access } from "./access.ts";
import type { GroupInformers } from "./group-informers.ts";
import { groupLimitOf, listedSizeOf, KIND_WEIGHT } from "./limits.ts";
import { outlineOf } from "./outline.ts";

/** The groups that are read again together. More would be read by listing every group in the cluster. */
const READS_AT_ONCE = 8;

/**
 * Whether a namespace is past its limit. That depends only on the groups that exist, and not on the order in which
 * they came, so every replica gives the same answer, before and after a restart.
 */
export class NamespaceUsage {
  readonly namespace: string;
  pastLimit = false;
  /** The other namespaces whose groups the last measurement looked at. */
  reaches: readonly string[] = [];
  readonly #groups: GroupInformers;
  readonly #access: Access;
  /** The groups that were cached without their entries, and that would fit now. */
  #unread: Group[] = [];
  #rereading: AbortController | undefined;

  constructor(namespace: string, groups: GroupInformers, access: Access) {
    this.namespace = namespace;
    this.#groups = groups;
    this.#access = access;
  }

  /** Updates `pastLimit`. Gives the amount of work that it took, which is never much more than the limit. */
  measure(): number {
    const { namespace } = this;
    const { index } = this.#groups;
    const main = this.#groups.main.informer;
    const own: Group[] = [];
    let listed = 0;
    for (const name of index.namesIn(namespace)) {
      const group = main.get({ namespace, name });
      if (!group) continue;
      own.push(group);
      if ((listed += listedSizeOf(group)) > index.limit) break;
    }
    this.#unread = listed > index.limit ? [] : own.filter(({ droppedSize }) => droppedSize);
    if (this.#unread.length > 0) void this.#reread();
    const { size, work } =
      listed > index.limit || this.#unread.length > 0 ? { size: Infinity, work: 0 } : this.#expand(own);
    this.pastLimit = size > index.limit;
    return own.length + work;
  }

  close(): void {
    this.#rereading?.abort();
  }

  /** The size of the groups with their subgroups, or some size above the limit. */
  #expand(own: readonly Group[]): { size: number; work: number } {
    const { index, main } = this.#groups;
    const groupLimit = groupLimitOf(index.limit);
    const reaches = new Set<string>();
    const lookup = (named: NamespacedName): Group | undefined => {
      if (named.namespace !== this.namespace) reaches.add(named.namespace);
      const group = main.get(named);
      return group?.droppedSize ? undefined : group;
    };
    const source = { access: this.#access, subgroup: lookup, related: lookup };
    const included = new Set<Group>();
    const kinds = new Set<string>();
    let [entries, work] = [0, 0];
    // These are as stored, so each shard counts once, by itself.
    for (const root of own) {
      const { parts, size } = outlineOf(root, source, groupLimit);
      entries += Math.min(size, groupLimit);
      work += parts.length;
      // A group that is past its own limit watches nothing.
      for (const part of size > groupLimit ? [] : parts) {
        if ("item" in part || included.has(part.group)) continue;
        included.add(part.group);
        for (const kind of part.group.kinds) kinds.add(kind);
      }
      if (entries + KIND_WEIGHT * kinds.size > index.limit) break;
    }
    this.reaches = [...reaches];
    return { size: entries + KIND_WEIGHT * kinds.size, work: work + kinds.size };
  }

  /** Each reply changes the index, which leads to another measurement. */
  async #reread(): Promise<void> {
    if (this.#rereading) return;
    const { signal } = (this.#rereading = new AbortController());
    const { index } = this.#groups;
    const main = this.#groups.main.informer;
    const { namespace } = this;
    const backoff = new Backoff();
    while (this.#unread.length > 0 && !signal.aborted) {
      const batch = this.#unread.slice(0, READS_AT_ONCE);
      // A list that failed halfway may have left groups in the index that never reached the cache, and that take room.
      for (const name of [...index.namesIn(namespace)]) {
        if (!main.get({ namespace, name })) index.record({ namespace, name }, undefined);
      }
      let retryAfter: number | undefined;
      await Promise.all(batch.map((group) => main.readLive(group))).catch(
        (error) => (retryAfter = retryAfterOf(error)),
      );
      const left = this.#unread.filter((group) => main.get(group)?.droppedSize);
      const stuck = batch.some((group) => main.get(group)?.droppedSize);
      this.#unread = left;
      if (stuck) await sleep(backoff.next(retryAfter), signal);
    }
    this.#rereading = undefined;
  }
}
