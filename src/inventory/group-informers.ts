import { Subscription } from "rxjs";
import type { Api } from "../kube/api.ts";
import { Informer, type NamespacedName } from "../kube/cache/informer.ts";
import { keyOf, nameSelector } from "../kube/resource.ts";
import type { WatchHealth } from "../kube/cache/watch-health.ts";
import type { Log } from "../util/log.ts";
import { groupPageSize, parseGroup, type Group } from "../configsync/group.ts";
import { GROUPS } from "../configsync/names.ts";

/** Narrows what is watched to a namespace, or to one name in it. */
export interface Scope {
  readonly namespace?: string;
  readonly name?: string;
}

/** One party's interest in one group. */
export interface GroupHandle extends NamespacedName {
  readonly informer: Informer<Group>;
  release(): void;
}

interface Interest {
  readonly informer: Informer<Group>;
  readonly listeners: Set<() => void>;
  readonly subscription: Subscription;
}

/** The groups in a scope, by one watch, and any subgroup outside it, by a watch of its own. */
export class GroupInformers {
  readonly main: Informer<Group>;
  readonly #api: Api;
  readonly #scope: Scope;
  readonly #log: Log;
  readonly #interests = new Map<string, Interest>();

  constructor(api: Api, scope: Scope, log: Log) {
    this.#api = api;
    this.#scope = scope;
    this.#log = log;
    this.main = this.#informer(scope);
    this.main.changes$.subscribe((named) => this.#notify(keyOf(named)));
  }

  *watches(): Generator<WatchHealth> {
    yield this.main.health;
    for (const { informer } of this.#interests.values()) if (informer !== this.main) yield informer.health;
  }

  /** Calls the listener whenever the group, or the health of its watch, may have changed. */
  retain({ namespace, name }: NamespacedName, listener: () => void): GroupHandle {
    const key = keyOf({ namespace, name });
    const interest = this.#interests.get(key) ?? this.#open({ namespace, name });
    this.#interests.set(key, interest);
    interest.listeners.add(listener);
    const release = (): void => {
      if (!interest.listeners.delete(listener) || interest.listeners.size > 0) return;
      this.#interests.delete(key);
      interest.subscription.unsubscribe();
    };
    return { namespace, name, informer: interest.informer, release };
  }

  #open(named: NamespacedName): Interest {
    const { namespace = named.namespace, name = named.name } = this.#scope;
    const covered = namespace === named.namespace && name === named.name;
    const informer = covered ? this.main : this.#informer(named);
    const notify = (): void => this.#notify(keyOf(named));
    const subscription = new Subscription(() => (covered ? informer.forget(named) : informer.stop()));
    subscription.add(informer.health$.subscribe((failure) => failure ?? notify()));
    if (!covered) {
      informer.changes$.subscribe(notify);
      informer.start();
    }
    return { informer, subscription, listeners: new Set() };
  }

  #notify(key: string): void {
    for (const listener of [...(this.#interests.get(key)?.listeners ?? [])]) listener();
  }

  #informer({ namespace, name }: Scope): Informer<Group> {
    const fieldSelector = name === undefined ? undefined : nameSelector(name);
    return new Informer(this.#api, {
      resource: GROUPS,
      namespace,
      fieldSelector,
      pageSize: groupPageSize,
      parse: parseGroup,
      log: this.#log,
    });
  }
}
