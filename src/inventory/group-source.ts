import { Subscription } from "rxjs";
import type { Api } from "../kube/api.ts";
import { Mirror, type Named } from "../kube/mirror.ts";
import { keyOf, nameSelector } from "../kube/resource.ts";
import type { Sight } from "../kube/sight.ts";
import type { Log } from "../util/log.ts";
import { groupPageSize, parseGroup, type Group } from "./group.ts";
import { GROUPS } from "./names.ts";

/** Narrows what is watched to a namespace, or to one name in it. */
export interface Scope {
  readonly namespace?: string;
  readonly name?: string;
}

/** One party's interest in one group. */
export interface GroupHandle extends Named {
  readonly mirror: Mirror<Group>;
  release(): void;
}

interface Interest {
  readonly mirror: Mirror<Group>;
  readonly listeners: Set<() => void>;
  readonly subscription: Subscription;
}

/** The groups in a scope, by one watch, and any subgroup outside it, by a watch of its own. */
export class GroupSource {
  readonly main: Mirror<Group>;
  readonly #api: Api;
  readonly #scope: Scope;
  readonly #log: Log;
  readonly #interests = new Map<string, Interest>();

  constructor(api: Api, scope: Scope, log: Log) {
    this.#api = api;
    this.#scope = scope;
    this.#log = log;
    this.main = this.#mirror(scope);
    this.main.changes.subscribe((named) => this.#notify(keyOf(named)));
  }

  *sights(): Generator<Sight> {
    yield this.main.sight;
    for (const { mirror } of this.#interests.values()) if (mirror !== this.main) yield mirror.sight;
  }

  /** Calls the listener whenever the group, or the health of its watch, may have changed. */
  retain({ namespace, name }: Named, listener: () => void): GroupHandle {
    const key = keyOf({ namespace, name });
    const interest = this.#interests.get(key) ?? this.#open({ namespace, name });
    this.#interests.set(key, interest);
    interest.listeners.add(listener);
    const release = (): void => {
      if (!interest.listeners.delete(listener) || interest.listeners.size > 0) return;
      this.#interests.delete(key);
      interest.subscription.unsubscribe();
    };
    return { namespace, name, mirror: interest.mirror, release };
  }

  #open(named: Named): Interest {
    const { namespace = named.namespace, name = named.name } = this.#scope;
    const covered = namespace === named.namespace && name === named.name;
    const mirror = covered ? this.main : this.#mirror(named);
    const notify = (): void => this.#notify(keyOf(named));
    const subscription = new Subscription(() => (covered ? mirror.forget(named) : mirror.stop()));
    subscription.add(mirror.health.subscribe((failure) => failure ?? notify()));
    if (!covered) {
      mirror.changes.subscribe(notify);
      mirror.start();
    }
    return { mirror, subscription, listeners: new Set() };
  }

  #notify(key: string): void {
    for (const listener of [...(this.#interests.get(key)?.listeners ?? [])]) listener();
  }

  #mirror({ namespace, name }: Scope): Mirror<Group> {
    const fieldSelector = name === undefined ? undefined : nameSelector(name);
    return new Mirror(this.#api, {
      resource: GROUPS,
      namespace,
      fieldSelector,
      pageSize: groupPageSize,
      parse: parseGroup,
      log: this.#log,
    });
  }
}
