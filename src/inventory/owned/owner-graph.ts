import { kindKey, type GroupKind } from "../../kstatus/identity.ts";
import type { Api } from "../../kube/api.ts";
import type { Discovery } from "../../kube/discovery.ts";
import { PODS, WORKLOADS, type Resource } from "../../kube/resource.ts";
import { getOrCreate } from "../../util/collections.ts";
import { endOfSecond } from "../../util/json.ts";
import { STOPPED } from "../../util/timers.ts";
import { DigestInformer, type DigestSource } from "../pods/digest-informer.ts";
import type { Refusals } from "../pods/refusals.ts";
import { dependentOf, linkOf, type Dependent, type Owned } from "./dependent.ts";

export interface GraphContext {
  readonly api: Api;
  readonly discovery: Discovery;
  readonly refusals: Refusals;
}

/** Where a graph looks. */
export interface GraphScope {
  /** Empty for the whole cluster. Pods are then left out, since there may be far too many. */
  readonly namespace: string;
  /** Whether it is for cluster-scoped owners. Only they can have a cluster-scoped object below them. */
  readonly clusterScoped: boolean;
}

/** How many owner references may lie between a custom resource and a workload or Pod. */
const MAX_DEPTH = 5;
/** How many kinds of objects in between are read. */
const MAX_LINK_KINDS = 24;
/** After this many reads on request, there is at most one a second, however many owners ask. */
const PROMPT_READS = 5;

/**
 * The owner references of one namespace. It reads the workloads and Pods, and the metadata of each kind that lies
 * between one of them and its top owner.
 */
export class OwnerGraph {
  readonly #context: GraphContext;
  readonly #scope: GraphScope;
  readonly #leaves: readonly DigestInformer<Dependent>[];
  /** By kind. `finding` until discovery has answered, and `unread` if that failed or the kind is out of scope. */
  readonly #links = new Map<string, DigestInformer<Dependent> | "finding" | "unread">();
  /** By the uid of the owner that they follow. */
  readonly #listeners = new Map<string, Set<() => void>>();
  readonly #abort = new AbortController();
  #wantedAfter = -Infinity;
  #reads = 0;

  constructor(context: GraphContext, scope: GraphScope) {
    this.#context = context;
    this.#scope = scope;
    this.#leaves = (scope.namespace ? [...WORKLOADS, PODS] : WORKLOADS).map((resource) =>
      this.#start(resource, false, (object, previous, receipt) => dependentOf(object, resource, previous, receipt)),
    );
  }

  get state(): Owned["state"] {
    const finding = [...this.#links.values()].includes("finding");
    if (finding || this.#awaited().some(({ readAt }) => readAt === -Infinity)) return "loading";
    return this.#leaves.every(({ state }) => state === "forbidden") ? "forbidden" : "ready";
  }

  /** When the oldest of the reads that it rests on was started. */
  get readAt(): number {
    return this.state === "loading" ? -Infinity : Math.min(...this.#awaited().map(({ readAt }) => readAt));
  }

  get isIdle(): boolean {
    return this.#listeners.size === 0;
  }

  /** Calls the listener when something under this owner may have changed. Returns a function that ends that. */
  listen(uid: string, listener: () => void): () => void {
    const listeners = getOrCreate(this.#listeners, uid, () => new Set()).add(listener);
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) this.#listeners.delete(uid);
    };
  }

  /** The workloads and Pods under an owner, at any depth. */
  dependentsOf(uid: string): Dependent[] {
    const informers = this.#informers().filter(({ state }) => state !== "forbidden");
    const found = new Map<string, Dependent>();
    for (let owners = [uid], depth = 0; owners.length > 0 && depth < MAX_DEPTH; depth++) {
      const level = owners.flatMap((owner) => informers.flatMap((informer) => informer.byKey(ownedKey(owner))));
      owners = [];
      for (const dependent of level) {
        if (!found.has(dependent.uid)) owners.push(dependent.uid);
        found.set(dependent.uid, dependent);
      }
    }
    return [...found.values()].filter(({ status, task }) => status ?? task);
  }

  ensureReadAfter(time: number): void {
    if (time <= this.#wantedAfter) return;
    this.#wantedAfter = ++this.#reads > PROMPT_READS ? endOfSecond(time) + 1 : time;
    for (const informer of this.#informers()) informer.ensureReadAfter(this.#wantedAfter);
  }

  stop(): void {
    this.#abort.abort(STOPPED);
    for (const informer of this.#informers()) informer.stop();
  }

  #informers(): DigestInformer<Dependent>[] {
    return [...this.#leaves, ...[...this.#links.values()].filter((link) => typeof link !== "string")];
  }

  /** A list of workloads that fails is waited for. A kind in between may be a stranger's, and may be broken for good. */
  #awaited(): DigestInformer<Dependent>[] {
    return this.#informers().filter(
      (informer) =>
        informer.state !== "forbidden" && (informer.state !== "unavailable" || this.#leaves.includes(informer)),
    );
  }

  #start(
    resource: Resource,
    metadataOnly: boolean,
    digestOf: DigestSource<Dependent>["digestOf"],
  ): DigestInformer<Dependent> {
    const scope = { namespace: resource.namespaced ? this.#scope.namespace : "", metadataOnly };
    const keysOf = ({ uid, owners }: Dependent): string[] => [uid, ...owners.map((owner) => ownedKey(owner.uid))];
    const informer = new DigestInformer(
      this.#context.api,
      { resource, scope, digestOf, keysOf },
      this.#context.refusals,
    );
    informer.ensureReadAfter(this.#wantedAfter);
    informer.changes$.subscribe((keys) => {
      const changed = keys?.flatMap((key) => (key.startsWith(OWNED) ? [] : informer.byKey(key))) ?? informer.all();
      const kinds = this.#links.size;
      for (const dependent of changed) this.#readOwnersOf(dependent);
      this.#notify(keys && kinds === this.#links.size ? this.#ownersAbove(keys) : this.#listeners.keys());
    });
    return informer;
  }

  /** An owner that is followed itself is taken to be the top one, which saves a second watch of its kind. */
  #readOwnersOf({ owners }: Dependent): void {
    for (const owner of owners) {
      const key = kindKey(owner);
      if (this.#listeners.has(owner.uid) || this.#links.has(key) || this.#links.size >= MAX_LINK_KINDS) continue;
      this.#links.set(key, "finding");
      void this.#readLinks(owner);
    }
  }

  async #readLinks(type: GroupKind): Promise<void> {
    const { signal } = this.#abort;
    const resource = await this.#context.discovery.find(type.group, type.kind, { signal }).catch(() => undefined);
    if (signal.aborted) return;
    const link =
      resource && (resource.namespaced || this.#scope.clusterScoped)
        ? this.#start(resource, true, (object, _, { now }) => linkOf(object, resource, now))
        : "unread";
    this.#links.set(kindKey(type), link);
    this.#notify(this.#listeners.keys());
  }

  /** The uids of the owners, at any height, of an object that has these index keys. */
  #ownersAbove(keys: readonly string[]): Set<string> {
    const uids = new Set(keys.flatMap((key) => (key.startsWith(OWNED) ? key.slice(OWNED.length) : [])));
    const informers = this.#informers();
    // A Set's iterator also visits what is added meanwhile, and a cycle of references adds nothing.
    for (const uid of uids) {
      for (const { owners } of informers.flatMap((informer) => informer.byKey(uid))) {
        for (const owner of owners) uids.add(owner.uid);
      }
    }
    return uids;
  }

  #notify(uids: Iterable<string>): void {
    for (const uid of uids) this.#listeners.get(uid)?.forEach((listener) => listener());
  }
}

const OWNED = "owned by ";

/** The index key of the objects that this one owns directly. An object's own key is its uid. */
function ownedKey(uid: string): string {
  return OWNED + uid;
}
