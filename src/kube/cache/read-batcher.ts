import { onAbort } from "../../util/abort.ts";
import { monotonicNow } from "../../util/clock.ts";
import { concat, getOrCreate } from "../../util/collections.ts";
import type { Api } from "../api.ts";
import { hasCode } from "../errors.ts";
import type { ListOptions } from "../list.ts";
import { nameSelector, type NamespacedName } from "../resource.ts";
import { readInTurn } from "../turns.ts";

export interface ReadBatcherOptions<T> {
  /** Up to this many objects of a namespace are read by name. More are read by one list of the namespace. */
  readonly byName: number;
  readonly mayListAll: boolean;
  readonly signal: AbortSignal;
  /** Makes one list, which covers these objects, and stores its result. With no namespace, it is of all namespaces. */
  readonly read: (wanted: readonly T[], narrowing: ListOptions, signal: AbortSignal) => Promise<void>;
}

/** What one namespace has asked for in this turn of the event loop. */
interface Batch<T> {
  /** An object that is asked for again may be in it twice. */
  readonly wanted: (readonly T[])[];
  readonly done: Promise<void>;
}

/** Up to this many namespaces are read one by one. */
const BY_NAMESPACE = 8;
/** How long namespaces wait for a list of all of them, which what one of them holds can make slow. */
const SHARED_LIST_TIMEOUT = 2000;
/** How long no such list is tried after one was too slow, or was refused. */
const SHARED_LIST_PAUSE = 60_000;
/** Failures that a list of one namespace would have too. */
const OUTAGES = [0, 401, 429, 502, 503];

/** Gathers direct reads of one kind into few lists, in such a way that no namespace's read depends on another's. */
export class ReadBatcher<T extends NamespacedName> {
  readonly #api: Api;
  readonly #options: ReadBatcherOptions<T>;
  #pending: { readonly batches: Map<string, Batch<T>>; readonly sharedList: Promise<boolean> } | undefined;
  #noSharedListUntil = 0;

  constructor(api: Api, options: ReadBatcherOptions<T>) {
    this.#api = api;
    this.#options = options;
  }

  /** The objects must all be in this namespace. */
  read(namespace: string, objects: readonly T[]): Promise<void> {
    const { batches, sharedList } = (this.#pending ??= this.#gather());
    const batch = getOrCreate(batches, namespace, () => {
      const wanted: Batch<T>["wanted"] = [];
      const done = sharedList.then((listed) => (listed ? undefined : this.#readNamespace(namespace, concat(wanted))));
      return { wanted, done };
    });
    batch.wanted.push(objects);
    return batch.done;
  }

  #gather(): { batches: Map<string, Batch<T>>; sharedList: Promise<boolean> } {
    const batches = new Map<string, Batch<T>>();
    const sharedList = new Promise((resolve) => setImmediate(resolve)).then(() => {
      this.#pending = undefined;
      const worthIt =
        this.#options.mayListAll && batches.size > BY_NAMESPACE && monotonicNow() >= this.#noSharedListUntil;
      return worthIt && this.#listAll(concat([...batches.values()].flatMap(({ wanted }) => wanted)));
    });
    return { batches, sharedList };
  }

  /** Says whether it worked. */
  async #listAll(wanted: readonly T[]): Promise<boolean> {
    const { read, signal } = this.#options;
    const patience = new AbortController();
    const giveUp = (): void => patience.abort();
    const timer = setTimeout(giveUp, SHARED_LIST_TIMEOUT);
    const stopListening = onAbort(signal, giveUp);
    try {
      await read(wanted, {}, patience.signal);
      return true;
    } catch (error) {
      if (!patience.signal.aborted && hasCode(error, ...OUTAGES)) throw error;
    } finally {
      clearTimeout(timer);
      stopListening();
    }
    this.#noSharedListUntil = monotonicNow() + SHARED_LIST_PAUSE;
    return false;
  }

  async #readNamespace(namespace: string, wanted: readonly T[]): Promise<void> {
    const { byName, read, signal } = this.#options;
    const list = (objects: readonly T[], narrowing: ListOptions): Promise<void> =>
      readInTurn(this.#api, namespace, signal, () => read(objects, { namespace, ...narrowing }, signal));
    const distinct = new Map<string, T>();
    for (const object of wanted) if (distinct.set(object.name, object).size > byName) return list(wanted, {});
    // A list by name rather than a get, since only a list says at which version an object is absent.
    await Promise.all(
      [...distinct.values()].map((object) => list([object], { fieldSelector: nameSelector(object.name) })),
    );
  }
}
