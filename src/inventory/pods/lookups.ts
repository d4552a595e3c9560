// Lists ReplicaSets and Events. Neither is watched, and lookups that are made together share one list for each namespace.
import type { Api } from "../../kube/api.ts";
import { ApiError, hasCode } from "../../kube/errors.ts";
import { list, type ListOptions } from "../../kube/list.ts";
import { EVENTS, REPLICA_SETS, type Resource } from "../../kube/resource.ts";
import { monotonicNow } from "../../util/clock.ts";
import { getOrCreate, groupBy } from "../../util/collections.ts";
import { FairQueue } from "../../util/fair-queue.ts";
import { asObject, asString, type JsonObject } from "../../util/json.ts";
import { sleep } from "../../util/timers.ts";
import { eventSummaryOf, type EventSummary } from "../diagnosis/events.ts";
import { controllerOf } from "../diagnosis/pod-status.ts";
import type { Workload } from "../diagnosis/workload.ts";
import { replicaSetSummaryOf, type ReplicaSetSummary } from "../diagnosis/workload-pods.ts";
import type { Refusals } from "./refusals.ts";
import { spacingAfter } from "./spacing.ts";

/** Up to this many lookups in a namespace are made one by one, each with its own selector. */
const SEPARATE_LOOKUPS = 2;
/** Lookups that only repeat an earlier one are collected for this long, and are limited to this many batches a second. */
const REPEAT_DELAY = 500;
const REPEATS_PER_SECOND = 5;
/** Urgent lookups in a namespace count as being in a row until there has been none for this long. */
const ROW_ENDS_AFTER = 3000;
const TIMEOUT = 10_000;

/** How to find the objects of one kind that belong to some owners. */
interface Source<T> {
  readonly resource: Resource;
  /** The uid of the object that this one belongs to. */
  readonly ownerOf: (object: JsonObject) => string;
  readonly summaryOf: (object: JsonObject) => T;
}

interface Batch<T> {
  /** The options that would select one owner's objects, by its uid. */
  readonly wanted: Map<string, ListOptions>;
  readonly found: Promise<Map<string, T[]>>;
}

export class Lookups {
  readonly #api: Api;
  readonly #refusals: Refusals;
  readonly #urgent = new FairQueue({ concurrency: 16, share: 4 });
  readonly #repeats = new FairQueue({ concurrency: 3, share: 1, perSecond: REPEATS_PER_SECOND });
  /** The batches that have not started yet. */
  readonly #batches = new Map<string, Batch<unknown>>();
  /** How many urgent batches there have been in a row, and when the last one was due. */
  readonly #rows = new Map<string, { readonly batches: number; readonly lastAt: number }>();

  constructor(api: Api, refusals: Refusals) {
    this.#api = api;
    this.#refusals = refusals;
  }

  /** A Deployment's own ReplicaSets. */
  async replicaSets({ namespace, uid, selector }: Workload, urgent: boolean): Promise<ReplicaSetSummary[]> {
    const source = { resource: REPLICA_SETS, ownerOf: controllerOf, summaryOf: replicaSetSummaryOf };
    return (await this.#find(source, namespace, [[uid, { labelSelector: selector }]], urgent)).get(uid) ?? [];
  }

  /** The Events of some objects, by uid. */
  async events(namespace: string, uids: readonly string[], urgent: boolean): Promise<Map<string, EventSummary[]>> {
    const ownerOf = ({ involvedObject }: JsonObject): string => asString(asObject(involvedObject).uid);
    // A uid is put in a field selector, so it must not contain selector syntax.
    const wanted = uids
      .filter((uid) => /^[\w-]+$/.test(uid))
      .map((uid) => [uid, { fieldSelector: `involvedObject.uid=${uid}` }] as const);
    const found = await this.#find({ resource: EVENTS, ownerOf, summaryOf: eventSummaryOf }, namespace, wanted, urgent);
    return new Map(uids.map((uid) => [uid, found.get(uid) ?? []]));
  }

  #find<T>(
    source: Source<T>,
    namespace: string,
    owners: Iterable<readonly [string, ListOptions]>,
    urgent: boolean,
  ): Promise<Map<string, T[]>> {
    const key = `${source.resource.plural} ${namespace} ${urgent}`;
    const batch = getOrCreate(this.#batches, key, () => {
      const wanted = new Map<string, ListOptions>();
      const run = (): Promise<Map<string, T[]>> => {
        this.#batches.delete(key);
        return this.#list(source, namespace, wanted);
      };
      const delay = urgent ? this.#delayOfUrgent(key) : REPEAT_DELAY;
      const collected = delay > 0 ? sleep(delay) : new Promise((resolve) => setImmediate(resolve));
      return { wanted, found: collected.then(() => (urgent ? this.#urgent : this.#repeats).add(namespace, run)) };
    }) as Batch<T>;
    for (const [uid, options] of owners) batch.wanted.set(uid, options);
    return batch.found;
  }

  #delayOfUrgent(key: string): number {
    const now = monotonicNow();
    for (const [other, { lastAt }] of this.#rows) if (now > lastAt + ROW_ENDS_AFTER) this.#rows.delete(other);
    const { batches, lastAt } = this.#rows.get(key) ?? { batches: 0, lastAt: now };
    const dueAt = Math.max(now, lastAt + spacingAfter(batches));
    this.#rows.set(key, { batches: batches + 1, lastAt: dueAt });
    return dueAt - now;
  }

  async #list<T>(
    { resource, ownerOf, summaryOf }: Source<T>,
    namespace: string,
    wanted: ReadonlyMap<string, ListOptions>,
  ): Promise<Map<string, T[]>> {
    const request = `list ${resource.plural}`;
    if (this.#refusals.has(request, namespace)) throw new ApiError(403, "Forbidden", `${request} was refused before`);
    const read = async (options: ListOptions, keeps: (owner: string) => boolean): Promise<(readonly [string, T])[]> => {
      const transform = (object: JsonObject): readonly [string, T] | undefined =>
        keeps(ownerOf(object)) ? [ownerOf(object), summaryOf(object)] : undefined;
      return (await list(this.#api, resource, { ...options, namespace, timeout: TIMEOUT }, transform)).items;
    };
    const reads =
      wanted.size > SEPARATE_LOOKUPS
        ? [read({}, (owner) => wanted.has(owner))]
        : Array.from(wanted, ([uid, options]) => read(options, (owner) => owner === uid));
    try {
      const byOwner = groupBy((await Promise.all(reads)).flat(), ([owner]) => owner);
      return new Map(Array.from(byOwner, ([owner, found]) => [owner, found.map(([, summary]) => summary)]));
    } catch (error) {
      if (hasCode(error, 403)) this.#refusals.add(request, namespace);
      throw error;
    }
  }
}
