import { merge, Subject, type Observable } from "rxjs";
import type { ObjectReference } from "../../configsync/reference.ts";
import { parseHistory, type History } from "../../history/record.ts";
import { HISTORIES, ownerOf, type Owner } from "../../history/store.ts";
import { DigestInformer, type DigestSource } from "../../inventory/pods/digest-informer.ts";
import { Refusals } from "../../inventory/pods/refusals.ts";
import type { StatusOptions } from "../../inventory/status-watcher/status-watcher.ts";
import type { Api } from "../../kube/api.ts";
import { Discovery } from "../../kube/discovery.ts";
import { identityOf, nameSelector, type NamespacedName, type Resource } from "../../kube/resource.ts";
import { getOrCreate } from "../../util/collections.ts";
import { dependentOf, ownerKeyOf, type Dependent } from "./dependent.ts";

/** What an informer has at this moment. */
export interface Found<T> extends Pick<DigestInformer<never>, "state" | "error"> {
  readonly items: readonly T[];
}

export interface StoredHistory {
  readonly uid: string;
  readonly owner: Owner;
  readonly history: History;
}

interface Running<T extends { readonly uid: string }> {
  readonly informer: DigestInformer<T>;
  readonly idle: NodeJS.Timeout;
}

/** An informer stops when nobody has asked it for this long. An open page asks with every heartbeat. */
const IDLE_TIMEOUT = 15_000;

/**
 * Watches what only a sync's own screen needs: its history, and what its objects own. A watch starts when it is first
 * asked for, and is shared by all pages.
 */
export class ClusterReader {
  readonly api: Api;
  readonly discovery: Discovery;
  readonly statusOptions: StatusOptions;
  readonly #refusals: Refusals;
  readonly #changes = new Subject<unknown>();
  readonly #dependents = new Map<string, Running<Dependent>>();
  readonly #histories = new Map<string, Running<StoredHistory>>();

  constructor(api: Api, statusOptions: StatusOptions) {
    this.api = api;
    this.discovery = new Discovery(api);
    this.statusOptions = statusOptions;
    this.#refusals = new Refusals(api.clock.forPolling);
  }

  /** Emits when an earlier answer may have changed. */
  get changes$(): Observable<unknown> {
    return this.#changes;
  }

  /** The objects of one kind that an object owns directly, in its own namespace. */
  ownedBy(owner: ObjectReference, resource: Resource): Found<Dependent> {
    const informer = this.#informer(this.#dependents, {
      resource,
      scope: { namespace: owner.namespace },
      digestOf: (object, previous, receipt) => dependentOf(object, resource, previous, receipt, this.statusOptions),
      keysOf: ({ owners }) => owners,
    });
    return { state: informer.state, error: informer.error, items: informer.byKey(ownerKeyOf(owner)) };
  }

  historyOf({ namespace, name }: NamespacedName): Found<StoredHistory> {
    const informer = this.#informer(this.#histories, {
      resource: HISTORIES,
      scope: { namespace, fieldSelector: nameSelector(name) },
      digestOf: (object) => ({ uid: identityOf(object).uid, owner: ownerOf(object), history: parseHistory(object) }),
      keysOf: () => [],
    });
    return { state: informer.state, error: informer.error, items: [...informer.all()] };
  }

  #informer<T extends { readonly uid: string }>(
    running: Map<string, Running<T>>,
    source: DigestSource<T>,
  ): DigestInformer<T> {
    const key = [source.resource.kind, source.scope.namespace, source.scope.fieldSelector].join("/");
    const { informer, idle } = getOrCreate(running, key, () => {
      const started = new DigestInformer(this.api, source, this.#refusals);
      merge(started.changes$, started.errors$).subscribe((change) => this.#changes.next(change));
      const stop = (): void => {
        started.stop();
        running.delete(key);
      };
      return { informer: started, idle: setTimeout(stop, IDLE_TIMEOUT) };
    });
    idle.refresh();
    return informer;
  }
}
