import { filter, firstValueFrom, startWith } from "rxjs";
import { GroupSource, type Scope } from "../inventory/group-source.ts";
import { SYNCS, SYSTEM_NAMESPACE, type SyncKind } from "../inventory/names.ts";
import type { Api } from "../kube/api.ts";
import type { ApiError } from "../kube/errors.ts";
import { Mirror } from "../kube/mirror.ts";
import { nameSelector, type Identity } from "../kube/resource.ts";
import { crdNameOf } from "../kube/schema.ts";
import type { Sight } from "../kube/sight.ts";
import { parseSync, type Sync } from "../stabilizing/sync.ts";
import { UserError } from "../util/errors.ts";
import type { Log } from "../util/log.ts";

export interface RegistryOptions extends Scope {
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
export class Registry {
  readonly syncs = new Map<SyncKind, Mirror<Sync>>();
  readonly groups: GroupSource;
  readonly #options: RegistryOptions;

  constructor(api: Api, options: RegistryOptions) {
    const { namespace, name, selector: labelSelector, log } = options;
    const fieldSelector = name === undefined ? undefined : nameSelector(name);
    this.#options = options;
    this.groups = new GroupSource(api, options, log);
    for (const kind of options.kind ? [options.kind] : (["RootSync", "RepoSync"] as const)) {
      const selection = { namespace, labelSelector, fieldSelector };
      this.syncs.set(
        kind,
        new Mirror(api, { ...selection, resource: SYNCS[kind], parse: (object) => parseSync(kind, object), log }),
      );
    }
  }

  /**
   * Resolves when the first lists are in. Groups are listed after syncs, and objects after groups, so that at a start
   * each was read no earlier than what it must vouch for, and nothing needs to be read twice.
   */
  async start(): Promise<void> {
    await Promise.all([...this.syncs].map(([kind, mirror]) => this.#startSyncs(kind, mirror)));
    const failure = await this.#firstList(this.groups.main);
    if (failure) throw explain(failure, this.groups.main);
  }

  stop(): void {
    for (const mirror of [...this.syncs.values(), this.groups.main]) mirror.stop();
  }

  *sights(): Generator<Sight> {
    for (const { sight } of this.syncs.values()) yield sight;
    yield* this.groups.sights();
  }

  async #startSyncs(kind: SyncKind, mirror: Mirror<Sync>): Promise<void> {
    const failure = await this.#firstList(mirror);
    if (!failure) return;
    // RootSyncs live in one namespace and RepoSyncs in the others, so rights to the kind that belongs there suffice.
    const { namespace } = this.#options;
    const misplaced = namespace !== undefined && (namespace === SYSTEM_NAMESPACE) === (kind === "RepoSync");
    if (failure.code !== 403 || !misplaced || this.#options.kind) throw explain(failure, mirror);
    mirror.stop();
    this.syncs.delete(kind);
  }

  #firstList<T extends Identity>(mirror: Mirror<T>): Promise<ApiError | undefined> {
    mirror.start();
    const lasting = (failure: ApiError | undefined): boolean =>
      failure !== undefined && !this.#options.persistent && LASTING.includes(failure.code);
    const outcomes = mirror.health.pipe(
      startWith(undefined),
      filter((failure) => mirror.listed || lasting(failure)),
    );
    return firstValueFrom(outcomes, { defaultValue: undefined });
  }
}

function explain<T extends Identity>(failure: ApiError, { resource, sight }: Mirror<T>): Error {
  const crd = crdNameOf(resource);
  const where = sight.namespace ? `in namespace ${sight.namespace}` : "in all namespaces";
  const advice = `grant list and watch on it${sight.namespace ? "" : ", or pass --namespace"}`;
  if (failure.code === 404) {
    return new UserError(`the CRD ${crd} is not installed; install Config Sync, or check the context`, {
      cause: failure,
    });
  }
  return failure.code === 403
    ? new UserError(`forbidden to list ${crd} ${where}; ${advice}`, { cause: failure })
    : failure;
}
