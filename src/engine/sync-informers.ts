import { merge, type Observable } from "rxjs";
import type { Group } from "../configsync/group.ts";
import { kindIn, SYNCS, type SyncKind } from "../configsync/names.ts";
import { GroupInformers, type GroupInformerOptions } from "../inventory/group-informers.ts";
import type { Api } from "../kube/api.ts";
import { Informer } from "../kube/cache/informer.ts";
import type { WatchHealth } from "../kube/cache/watch-health.ts";
import type { ApiError } from "../kube/errors.ts";
import { nameSelector, type Identity, type NamespacedName } from "../kube/resource.ts";
import { crdNameOf } from "../kube/schema.ts";
import { parseSync, type Sync } from "../stabilizing/sync.ts";
import { UserError } from "../util/errors.ts";
import type { Log } from "../util/log.ts";

export interface SyncInformerOptions extends GroupInformerOptions {
  /** Only this kind, as in a sidecar. */
  readonly kind?: SyncKind;
  /** Without `kind`, the kinds to try. @default both */
  readonly kinds?: readonly SyncKind[];
  /** A label selector for the syncs. */
  readonly selector?: string;
  /** Whether to keep trying through any failure at the start, rather than give up on one that looks permanent. */
  readonly persistent?: boolean;
  readonly log: Log;
}

/** The HTTP codes of failures that a retry is unlikely to fix. 0 is no reply at all. */
const PERMANENT_FAILURES = [0, 400, 401, 403, 404];

/** The informers for the RootSyncs, RepoSyncs and ResourceGroups in a scope. */
export class SyncInformers {
  readonly syncs = new Map<SyncKind, Informer<Sync>>();
  readonly groups: GroupInformers;
  readonly #options: SyncInformerOptions;

  constructor(api: Api, options: SyncInformerOptions) {
    const { namespace, name, selector: labelSelector, log } = options;
    const fieldSelector = name === undefined ? undefined : nameSelector(name);
    this.#options = options;
    this.groups = new GroupInformers(api, options, log);
    for (const kind of options.kind ? [options.kind] : (options.kinds ?? (["RootSync", "RepoSync"] as const))) {
      const selection = { namespace, labelSelector, fieldSelector };
      this.syncs.set(
        kind,
        new Informer(api, { ...selection, resource: SYNCS[kind], parse: (object) => parseSync(kind, object), log }),
      );
    }
  }

  /**
   * Resolves when the first lists have arrived. Groups are listed after syncs, and objects after groups, so that at a
   * start everything is fresh and nothing needs to be read twice.
   */
  async start(): Promise<void> {
    await this.startWithoutGroups();
    const { main } = this.groups;
    const failure = await this.#firstList(main.informer);
    if (failure) throw explain(failure, main.informer);
    // If the shards cannot be listed, that is for the status of their sync to say.
    const unlisted = [...main.shardInformers()].filter(({ hasSynced }) => !hasSynced);
    await Promise.all(unlisted.map((informer) => informer.waitForList(() => true)));
  }

  async startWithoutGroups(): Promise<void> {
    await Promise.all([...this.syncs].map(([kind, informer]) => this.#startSyncs(kind, informer)));
  }

  /** The informers of the syncs, and then that of the groups. */
  all(): (Informer<Sync> | Informer<Group>)[] {
    return [...this.syncs.values(), this.groups.main.informer];
  }

  /** Names each sync or group that has changed, or has been read again. */
  get changes$(): Observable<NamespacedName> {
    return merge(...Array.from(this.syncs.values(), ({ changes$ }) => changes$), this.groups.main.changes$);
  }

  stop(): void {
    for (const informer of this.all()) informer.stop();
  }

  *watches(): Generator<WatchHealth> {
    for (const { health } of this.syncs.values()) yield health;
    yield* this.groups.watches();
  }

  async #startSyncs(kind: SyncKind, informer: Informer<Sync>): Promise<void> {
    const failure = await this.#firstList(informer);
    if (!failure) return;
    // RootSyncs live in one namespace and RepoSyncs in the others, so permission for the kind that belongs there is enough.
    const { namespace } = this.#options;
    const misplaced = namespace !== undefined && kind !== kindIn(namespace);
    if (failure.code !== 403 || !misplaced || this.#options.kind) throw explain(failure, informer);
    informer.stop();
    this.syncs.delete(kind);
  }

  #firstList<T extends Identity>(informer: Informer<T>): Promise<ApiError | undefined> {
    informer.start();
    return informer.waitForList(({ code }) => !this.#options.persistent && PERMANENT_FAILURES.includes(code));
  }
}

function explain<T extends Identity>(failure: ApiError, { resource, health }: Informer<T>): Error {
  const crd = crdNameOf(resource);
  const where = health.namespace ? `in namespace ${health.namespace}` : "in all namespaces";
  const advice = `grant list and watch on it${health.namespace ? "" : ", or pass --namespace"}`;
  if (failure.code === 404) {
    return new UserError(`the CRD ${crd} is not installed; install Config Sync, or check the context`, {
      cause: failure,
    });
  }
  return failure.code === 403
    ? new UserError(`forbidden to list ${crd} ${where}; ${advice}`, { cause: failure })
    : failure;
}
