import { filter, firstValueFrom, startWith } from "rxjs";
import { GroupInformers, type Scope } from "../inventory/group-informers.ts";
import { SYNCS, SYSTEM_NAMESPACE, type SyncKind } from "../configsync/names.ts";
import type { Api } from "../kube/api.ts";
import type { ApiError } from "../kube/errors.ts";
import { Informer } from "../kube/cache/informer.ts";
import { nameSelector, type Identity } from "../kube/resource.ts";
import { crdNameOf } from "../kube/schema.ts";
import type { WatchHealth } from "../kube/cache/watch-health.ts";
import { parseSync, type Sync } from "../stabilizing/sync.ts";
import { UserError } from "../util/errors.ts";
import type { Log } from "../util/log.ts";

export interface SyncInformerOptions extends Scope {
  /** The default is both kinds. */
  readonly kind?: SyncKind;
  /** A label selector for the syncs. */
  readonly selector?: string;
  /** Whether to keep trying through any failure at the start, rather than give up on one that looks lasting. */
  readonly persistent?: boolean;
  readonly log: Log;
}

/** Failures that waiting seldom mends. */
const LASTING = [0, 400, 401, 403, 404];

/** Live copies of the syncs and the groups in a scope. */
export class SyncInformers {
  readonly syncs = new Map<SyncKind, Informer<Sync>>();
  readonly groups: GroupInformers;
  readonly #options: SyncInformerOptions;

  constructor(api: Api, options: SyncInformerOptions) {
    const { namespace, name, selector: labelSelector, log } = options;
    const fieldSelector = name === undefined ? undefined : nameSelector(name);
    this.#options = options;
    this.groups = new GroupInformers(api, options, log);
    for (const kind of options.kind ? [options.kind] : (["RootSync", "RepoSync"] as const)) {
      const selection = { namespace, labelSelector, fieldSelector };
      this.syncs.set(
        kind,
        new Informer(api, { ...selection, resource: SYNCS[kind], parse: (object) => parseSync(kind, object), log }),
      );
    }
  }

  /**
   * Resolves when the first lists are in. Groups are listed after syncs, and objects after groups, so that at a start
   * each was read no earlier than what it must vouch for, and nothing needs to be read twice.
   */
  async start(): Promise<void> {
    await Promise.all([...this.syncs].map(([kind, informer]) => this.#startSyncs(kind, informer)));
    const failure = await this.#firstList(this.groups.main);
    if (failure) throw explain(failure, this.groups.main);
  }

  stop(): void {
    for (const informer of [...this.syncs.values(), this.groups.main]) informer.stop();
  }

  *watches(): Generator<WatchHealth> {
    for (const { health } of this.syncs.values()) yield health;
    yield* this.groups.watches();
  }

  async #startSyncs(kind: SyncKind, informer: Informer<Sync>): Promise<void> {
    const failure = await this.#firstList(informer);
    if (!failure) return;
    // RootSyncs live in one namespace and RepoSyncs in the others, so rights to the kind that belongs there suffice.
    const { namespace } = this.#options;
    const misplaced = namespace !== undefined && (namespace === SYSTEM_NAMESPACE) === (kind === "RepoSync");
    if (failure.code !== 403 || !misplaced || this.#options.kind) throw explain(failure, informer);
    informer.stop();
    this.syncs.delete(kind);
  }

  #firstList<T extends Identity>(informer: Informer<T>): Promise<ApiError | undefined> {
    informer.start();
    const lasting = (failure: ApiError | undefined): boolean =>
      failure !== undefined && !this.#options.persistent && LASTING.includes(failure.code);
    const outcomes = informer.health$.pipe(
      startWith(undefined),
      filter((failure) => informer.hasSynced || lasting(failure)),
    );
    return firstValueFrom(outcomes, { defaultValue: undefined });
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
