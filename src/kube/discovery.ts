import PQueue from "p-queue";
import { onAbort } from "../util/abort.ts";
import { monotonicNow } from "../util/clock.ts";
import { groupBy } from "../util/collections.ts";
import type { JsonObject } from "../util/json.ts";
import { ResettableTimer, STOPPED } from "../util/timers.ts";
import type { Api } from "./api.ts";
import {
  readIndex,
  readKinds,
  readVersions,
  type Discovered,
  type GroupVersion,
  type Index,
} from "./discovery-documents.ts";
import { NotServedError, retryAfterOf } from "./errors.ts";
import { CRDS, pathOf, type Resource } from "./resource.ts";
import { crdNameOf } from "./schema.ts";

export type { Discovered };

export interface FindOptions {
  /** Set if a recent answer has turned out to be wrong. A kind is never found missing by a cached answer. */
  readonly skipCache?: boolean;
  readonly signal?: AbortSignal;
}

interface Lookup {
  readonly group: string;
  readonly kind: string;
  /** Only the first call counts. */
  settle(outcome: Discovered | Error): void;
}

/** Each request of a round that the index could not answer delays the next round by this long. */
const SPACING = 600;
const CACHE_LIFETIME = 10_000;
const CORE_VERSIONS: readonly GroupVersion[] = [{ version: "v1", kinds: undefined }];

/**
 * Maps kinds to API resources, at a cost that does not depend on how many kinds are missing. It works in rounds. Each
 * reads the index of all API groups once, which answers every lookup of a kind that is there.
 *
 * The index may lag behind a group's own documents, so it is not enough to show that a kind is missing. Each round
 * also asks one of the groups that lack a kind directly. Only if that agrees is the index believed for the others.
 */
export class Discovery {
  readonly #api: Api;
  readonly #waiting = new Set<Lookup>();
  readonly #timer = new ResettableTimer(() => void this.#runRound());
  /** The groups that are being asked directly. Their lookups wait, and no others do. */
  readonly #asking = new Set<string>();
  /** The groups that exist, and have been asked directly because the index does not have their kinds. */
  readonly #asked = new Set<string>();
  readonly #lacking = new Rotation();
  readonly #unindexed = new Rotation();
  /** A CRD may be a megabyte, and a start may need hundreds. */
  readonly #definitions = new PQueue({ concurrency: 8 });
  #index: { readonly groups: Index; readonly at: number } | undefined;
  /** These change only with the server's version. */
  #coreKinds: ReadonlyMap<string, Discovered> | undefined;
  #readingIndex = false;
  #nextRoundAt = 0;

  constructor(api: Api) {
    this.#api = api;
  }

  /** Takes the most preferred version that has the kind. Throws `NotServedError` if none has. */
  find(group: string, kind: string, { skipCache, signal }: FindOptions = {}): Promise<Discovered> {
    const cached = skipCache ? undefined : this.#cached(group, kind);
    if (cached) return Promise.resolve(cached);
    return new Promise((resolve, reject) => {
      const stopListening = onAbort(signal, () => lookup.settle(STOPPED));
      const settle: Lookup["settle"] = (outcome) => {
        this.#waiting.delete(lookup);
        if (this.#waiting.size === 0) this.#timer.cancel();
        stopListening();
        if (outcome instanceof Error) reject(outcome);
        else resolve(outcome);
      };
      const lookup: Lookup = { group, kind, settle };
      this.#waiting.add(lookup);
      this.#schedule();
    });
  }

  /** Reads the CRD of a resource. */
  definitionOf(resource: Resource, signal: AbortSignal): Promise<JsonObject> {
    return this.#definitions.add(() => this.#api.request({ path: pathOf(CRDS, "", crdNameOf(resource)), signal }));
  }

  #cached(group: string, kind: string): Discovered | undefined {
    if (group === "") return this.#coreKinds?.get(kind);
    const recent = this.#index && monotonicNow() < this.#index.at + CACHE_LIFETIME ? this.#index.groups : undefined;
    return findIn(recent?.get(group), kind);
  }

  #schedule(): void {
    if (this.#waiting.size > 0 && !this.#readingIndex) this.#timer.set(this.#nextRoundAt);
  }

  #charge(wait = SPACING): void {
    this.#nextRoundAt = Math.max(this.#nextRoundAt, monotonicNow()) + wait;
  }

  async #runRound(): Promise<void> {
    if (monotonicNow() < this.#nextRoundAt) return this.#schedule();
    const due = [...this.#waiting].filter(({ group }) => !this.#asking.has(group));
    const core = due.filter(({ group }) => group === "");
    const others = due.filter(({ group }) => group !== "");
    if (core.length > 0) void this.#ask("", CORE_VERSIONS, core);
    if (others.length === 0) return;
    this.#readingIndex = true;
    try {
      this.#index = { groups: await readIndex(this.#api), at: monotonicNow() };
      this.#answerFrom(this.#index.groups, others);
    } catch (error) {
      this.#charge(Math.max(SPACING, retryAfterOf(error)));
      for (const lookup of others) lookup.settle(error as Error);
    }
    this.#readingIndex = false;
    this.#schedule();
  }

  #answerFrom(index: Index, lookups: readonly Lookup[]): void {
    const rest = groupBy(
      settleFound(lookups, ({ group, kind }) => findIn(index.get(group), kind)),
      ({ group }) => group,
    );
    if (rest.size === 0) return;
    this.#charge();
    const ask = (group: string, cost = SPACING): Promise<boolean> =>
      this.#ask(group, index.get(group), rest.get(group) ?? [], cost);
    const isIndexed = (group: string): boolean => index.get(group)?.every(({ kinds }) => kinds) ?? true;

    const unindexed = [...rest.keys()].filter((group) => !isIndexed(group));
    const inTurn = this.#unindexed.next(unindexed.filter((group) => this.#asked.has(group)));
    if (inTurn !== undefined) void ask(inTurn);
    // On a server with no aggregated discovery this is how every kind is found, so the first look does not wait.
    for (const group of unindexed.filter((each) => !this.#asked.has(each))) {
      this.#asked.add(group);
      void ask(group, 0);
    }

    const lacking = [...rest.keys()].filter(isIndexed);
    const sample = this.#lacking.next(lacking);
    if (sample === undefined) return;
    void ask(sample).then((agrees) => {
      if (agrees) for (const group of lacking) rest.get(group)?.forEach(settleMissing);
    });
  }

  /** Answers the lookups in one group from its own documents, and says whether all their kinds are missing. */
  async #ask(
    group: string,
    known: readonly GroupVersion[] | undefined,
    lookups: readonly Lookup[],
    cost = SPACING,
  ): Promise<boolean> {
    this.#asking.add(group);
    let rest = lookups;
    let requests = 0;
    let failure: Error | undefined;
    const attempt = <T>(request: Promise<T>): Promise<T | undefined> => {
      requests++;
      return request.catch((error: unknown) => void (failure ??= error as Error));
    };
    for (const { version } of known ?? (await attempt(readVersions(this.#api, group))) ?? []) {
      if (rest.length === 0) break;
      const kinds = await attempt(readKinds(this.#api, group, version));
      if (group === "") this.#coreKinds = kinds;
      rest = settleFound(rest, ({ kind }) => kinds?.get(kind));
    }
    if (rest.length > 0) this.#charge(requests * cost);
    for (const lookup of rest) {
      if (failure) lookup.settle(failure);
      else settleMissing(lookup);
    }
    this.#asking.delete(group);
    this.#schedule();
    return !failure && rest.length === lookups.length;
  }
}

function findIn(versions: readonly GroupVersion[] | undefined, kind: string): Discovered | undefined {
  return versions?.find(({ kinds }) => kinds?.has(kind))?.kinds?.get(kind);
}

/** Gives the lookups that are left. */
function settleFound(lookups: readonly Lookup[], find: (lookup: Lookup) => Discovered | undefined): Lookup[] {
  return lookups.filter((lookup) => {
    const found = find(lookup);
    if (found) lookup.settle(found);
    return !found;
  });
}

function settleMissing(lookup: Lookup): void {
  lookup.settle(new NotServedError(lookup.group, lookup.kind));
}

/** Picks names in alphabetical order, round and round, from a set that may change between the picks. */
class Rotation {
  #last = "";

  next(names: readonly string[]): string | undefined {
    const sorted = names.toSorted();
    const picked = sorted.find((name) => name > this.#last) ?? sorted[0];
    this.#last = picked ?? this.#last;
    return picked;
  }
}
