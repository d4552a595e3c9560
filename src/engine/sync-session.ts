// The lifecycle of syncs: which exist, and when one is replaced by another of the same name.
import type { Informer } from "../kube/cache/informer.ts";
import { keyOf, type NamespacedName } from "../kube/resource.ts";
import type { SyncReference } from "../stabilizing/status.ts";
import type { Sync } from "../stabilizing/sync.ts";
import type { SyncInformers } from "./sync-informers.ts";

/** One sync, from when it is first seen until it is deleted. A sync that is created again gets a new session. */
export interface SyncSession {
  readonly reference: SyncReference;
  /** The latest version. It and the informer are undefined for a ResourceGroup that has no sync. */
  readonly sync: Sync | undefined;
  readonly informer: Informer<Sync> | undefined;
}

/** The sync or the ResourceGroup with this name has changed, or has been read again. */
export interface SyncChange {
  readonly named: NamespacedName;
  /** The sessions that exist under the name now. There can be two: a RootSync and a RepoSync. */
  readonly open: readonly SyncSession[];
  readonly closed: readonly SyncSession[];
  /** The sessions whose sync has just been replaced by a later version. */
  readonly updated: readonly SyncUpdate[];
}

export interface SyncUpdate {
  readonly session: SyncSession;
  readonly before: Sync;
  readonly after: Sync;
}

type OpenSession = Omit<SyncSession, "sync"> & { sync: Sync | undefined };

/** The open sessions of one cluster. */
export class SyncSessions {
  readonly #informers: SyncInformers;
  readonly #loneGroups: boolean;
  /** By `namespace/name`, which is also the key of their inventory. */
  readonly #byKey = new Map<string, readonly OpenSession[]>();

  /** With `loneGroups`, a ResourceGroup that has no sync gets a session too. */
  constructor(informers: SyncInformers, loneGroups: boolean) {
    this.#informers = informers;
    this.#loneGroups = loneGroups;
  }

  all(): SyncSession[] {
    return [...this.#byKey.values()].flat();
  }

  withKey(key: string): readonly SyncSession[] {
    return this.#byKey.get(key) ?? [];
  }

  /** Opens, updates and closes the sessions under one name, to match the informers. */
  update({ namespace, name }: NamespacedName): SyncChange {
    const named = { namespace, name };
    const earlier = this.#byKey.get(keyOf(named)) ?? [];
    const updated: SyncUpdate[] = [];
    const open = this.#wanted(named).map((wanted) => {
      const session = earlier.find(({ reference }) => reference.uid === wanted.reference.uid) ?? wanted;
      const [before, after] = [session.sync, wanted.sync];
      if (before && after && before !== after) updated.push({ session, before, after });
      session.sync = after;
      return session;
    });
    if (open.length > 0) this.#byKey.set(keyOf(named), open);
    else this.#byKey.delete(keyOf(named));
    return { named, open, closed: earlier.filter((session) => !open.includes(session)), updated };
  }

  #wanted(named: NamespacedName): OpenSession[] {
    const { namespace, name } = named;
    const syncs = [...this.#informers.syncs.values()].flatMap((informer) => {
      const sync = informer.get(named);
      return sync ? [{ reference: { namespace, name, kind: sync.kind, uid: sync.uid }, sync, informer }] : [];
    });
    const group = this.#loneGroups && syncs.length === 0 ? this.#informers.groups.main.get(named) : undefined;
    if (!group || group.isShard) return syncs;
    return [{ reference: { ...named, kind: "ResourceGroup", uid: group.uid }, sync: undefined, informer: undefined }];
  }
}
