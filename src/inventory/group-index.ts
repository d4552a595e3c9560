import { Subject, type Observable } from "rxjs";
import { specVersionOf, type Group } from "../configsync/group.ts";
import type { NamespacedName } from "../kube/resource.ts";
import { getOrCreate } from "../util/collections.ts";
import { listedSizeOf } from "./limits.ts";

interface Listed {
  /** Of the version that was parsed last, which may be part of a list that has not reached the cache yet. */
  readonly size: number;
  /** Of the version that is cached. Empty if none is. */
  readonly specVersion: string;
}

const NOTHING = { items: [], orphanedStatuses: [], subgroups: [], listedGroups: [], kinds: [], status: {} } as const;

/** The groups of an informer by namespace. It keeps the informer from caching more of a namespace than its limit. */
export class GroupIndex {
  readonly limit: number;
  readonly #namespaces = new Map<string, { size: number; readonly groups: Map<string, Listed> }>();
  readonly #changes = new Subject<string>();

  constructor(limit: number) {
    this.limit = limit;
  }

  /** Each namespace in which a group has been created, deleted or given a new spec. */
  get changes$(): Observable<string> {
    return this.#changes;
  }

  namesIn(namespace: string): Iterable<string> {
    return this.#namespaces.get(namespace)?.groups.keys() ?? [];
  }

  /** What to cache of a group that has just been parsed: all of it, or only its metadata if its namespace is full. */
  admit(group: Group): Group {
    if (this.limit === Infinity) return group;
    const size = listedSizeOf(group);
    const total = this.#set(group, { size, specVersion: this.#specVersionOf(group) });
    return total > this.limit ? { ...group, ...NOTHING, droppedSize: size } : group;
  }

  /** Call it with what the informer holds under a name, after each change. */
  record(named: NamespacedName, group: Group | undefined): void {
    if (this.limit === Infinity) return;
    const [before, specVersion] = [this.#specVersionOf(named), specVersionOf(group)];
    this.#set(named, group && { size: listedSizeOf(group), specVersion });
    if (specVersion !== before) this.#changes.next(named.namespace);
  }

  #specVersionOf({ namespace, name }: NamespacedName): string {
    return this.#namespaces.get(namespace)?.groups.get(name)?.specVersion ?? "";
  }

  /** Gives the namespace's new size. */
  #set({ namespace, name }: NamespacedName, listed: Listed | undefined): number {
    const all = getOrCreate(this.#namespaces, namespace, () => ({ size: 0, groups: new Map<string, Listed>() }));
    all.size += (listed?.size ?? 0) - (all.groups.get(name)?.size ?? 0);
    if (listed) all.groups.set(name, listed);
    else all.groups.delete(name);
    if (all.groups.size === 0) this.#namespaces.delete(namespace);
    return all.size;
  }
}
