// The real inventory client, with shards so small that a handful of objects fill several.
import { CallRunner } from "../../../src/inventory/client/call-runner.ts";
import type { Api, ApiRequest } from "../../../src/kube/api.ts";
import { ApiError } from "../../../src/kube/errors.ts";
import { groupRef, inventoryOf, isInStep, isSharded, shardsOf } from "../cluster/inventory.ts";
import { GROUP, same, type Json } from "../cluster/kinds.ts";
import { covers, scopeOf } from "../cluster/scope.ts";
import type { Store } from "../cluster/store.ts";
import type { Ledger } from "../truth/ledger.ts";
import { INVENTORY_ID, REFS, SOURCE_COMMIT } from "./catalog.ts";
import type { Entry } from "./dialects.ts";

const LAYOUT = { mostUnsharded: 2, perShard: { least: 1, first: 1.5, most: 2 } };

interface Host {
  readonly store: Store;
  readonly ledger: Ledger;
  /** Is told of each write. It may kill the process. */
  clientWrote(): void;
}

function merged(target: Json, patch: Json): Json {
  if (typeof patch !== "object" || Array.isArray(patch)) return patch;
  const result = { ...target };
  for (const key in patch) {
    if (patch[key] === null) delete result[key];
    else result[key] = merged(result[key], patch[key]);
  }
  return result;
}

const namesIn = (group: Json): string[] => (group?.spec.resources ?? []).map(({ name }: Json) => name);
const actuationsIn = (entries: readonly Json[] = []) =>
  entries.map(({ name, strategy, actuation }) => `${name} ${strategy} ${actuation}`).sort();

/** One life of the client. A write is served only when the reconciler's routine takes a step, so it can die before any. */
export class ShardingClient {
  readonly #host: Host;
  readonly #writes: (() => void)[] = [];
  readonly #calls: CallRunner;

  constructor(host: Host) {
    this.#host = host;
    const api = { request: (request: ApiRequest) => this.#request(request) } as Api;
    this.#calls = new CallRunner(() => api, GROUP, LAYOUT);
  }

  /** Makes the entries the whole inventory, and checks it after each write. `stored` is called by the write that does it. */
  *write(commit: string, entries: readonly Entry[], stored: () => void): Generator<void> {
    const { store, ledger } = this.#host;
    const objects = entries.map(({ name, reconcile, ...entry }) => ({
      ...{ ...REFS[name], ...entry },
      reconcile: reconcile === "Pending" ? undefined : reconcile,
    }));
    const before = inventoryOf(store);
    const holdsTheCall = (now: Json) =>
      now?.metadata.annotations?.[SOURCE_COMMIT] === commit &&
      isInStep(now) &&
      same(actuationsIn(now.status?.resourceStatuses), actuationsIn(entries));

    let outcome: { error?: unknown } | undefined;
    const labels = { "cli-utils.sigs.k8s.io/inventory-id": INVENTORY_ID };
    void this.#calls.write({ commit, objects, labels }, true).then(
      () => (outcome = {}),
      (error) => (outcome = { error }),
    );
    for (yield; !outcome; yield) {
      const write = this.#writes.shift();
      if (!write) continue;
      write();
      const now = inventoryOf(store);
      const listsAll = (names: string[]) => names.every((name) => namesIn(now).includes(name));
      if (!listsAll(namesIn(before)) && !listsAll(entries.map(({ name }) => name)))
        ledger.broke("an object is missing");
      const asBefore = same(actuationsIn(now.status?.resourceStatuses), actuationsIn(before?.status?.resourceStatuses));
      if (holdsTheCall(now)) stored();
      else if (isSharded(now) && isInStep(now) && !asBefore) ledger.broke("a mixture of shards is in step");
      if (isSharded(now) !== isSharded(before)) ledger.reached.add(isSharded(now) ? "sharded" : "merged back");
      this.#host.clientWrote();
    }
    if (outcome.error) return ledger.broke(`a call failed: ${outcome.error}`);
    const group = store.get(GROUP);
    if (!holdsTheCall(inventoryOf(store))) ledger.broke("a call has not stored what it was given");
    if (store.all(GROUP.kind).length !== 1 + shardsOf(store, group).length) ledger.broke("a call left an orphan");
    if (isSharded(before) && shardsOf(store, group).length > before.spec.subgroups?.length)
      ledger.reached.add("a new shard");
  }

  async #request(request: ApiRequest): Promise<Json> {
    const reply = request.method
      ? await new Promise((resolve) => this.#writes.push(() => resolve(this.#serve(request))))
      : this.#serve(request);
    if (reply instanceof ApiError) throw reply;
    return reply;
  }

  #serve(request: ApiRequest): Json {
    const { store } = this.#host;
    const { method, path, query } = request;
    const body = request.body && JSON.parse(JSON.stringify(request.body));
    const scope = scopeOf(request);
    if (!method && !scope.name) {
      const found = store.all(scope.kind).filter((version) => covers(scope, version));
      return { items: found.map(({ object }) => object) };
    }
    const name = scope.name ?? body.metadata.name;
    const ref = scope.kind === GROUP.kind ? groupRef(name) : { ...GROUP, kind: scope.kind, name };
    const live = store.get(ref);
    if (!live && method !== "POST") return new ApiError(404, "NotFound", "not found");
    if (!method) return live;
    const version = live?.metadata.resourceVersion;
    if (method !== "DELETE" && body.metadata.resourceVersion !== version)
      return new ApiError(409, "Conflict", "modified");

    if (method === "DELETE") store.delete(ref);
    else if (path.endsWith("/status")) {
      const { observedGenerations, ...stock } = body.status;
      store.setStatus(ref, merged(live.status, store.extended ? body.status : stock), query!.fieldManager);
    } else {
      const { metadata, spec } = merged(live, body);
      store.put(ref, { metadata, spec }, query!.fieldManager);
    }
    return store.get(ref) ?? {};
  }
}
