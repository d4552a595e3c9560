import type { Api } from "../../kube/api.ts";
import type { Discovered, Discovery } from "../../kube/discovery.ts";
import { ApiError, hasCode, NotServedError, retryAfterOf } from "../../kube/errors.ts";
import { nextSeq, type Seq } from "../../kube/cache/sequence.ts";
import { CRDS, pathOf, type Resource } from "../../kube/resource.ts";
import { crdNameOf, fieldSchema } from "../../kube/schema.ts";
import { Backoff } from "../../util/backoff.ts";
import { messageOf } from "../../util/errors.ts";
import { sleep } from "../../util/timers.ts";

export interface RESTMapping extends Resource {
  /** Whether it is a custom resource whose schema declares a status. */
  readonly promisesStatus: boolean;
}

export interface LocatorListener {
  served(mapping: RESTMapping): void;
  /** The server had no such kind at `since`, and still has none. */
  unserved(since: Seq): void;
  failed(error: ApiError): void;
}

const FIRST_POLL = 500;
const POLL = 2000;

/** Groups that no CRD can be in: those without a dot, and those of `*.k8s.io` that inventories commonly list. */
const BUILT_IN = /^[^.]*$|^(rbac\.authorization|networking|storage|apiextensions|admissionregistration)\.k8s\.io$/;

/** Finds where one kind is served, and keeps asking while it is not: its CRD may be on its way. */
export class KindResolver {
  readonly #api: Api;
  readonly #discovery: Discovery;
  readonly #type: Pick<Resource, "group" | "kind">;
  readonly #listener: LocatorListener;
  readonly #abort = new AbortController();
  #searching = false;
  #everServed = false;

  constructor(api: Api, discovery: Discovery, type: Pick<Resource, "group" | "kind">, listener: LocatorListener) {
    this.#api = api;
    this.#discovery = discovery;
    this.#type = type;
    this.#listener = listener;
  }

  search(): void {
    if (this.#searching) return;
    this.#searching = true;
    void this.#search();
  }

  stop(): void {
    this.#abort.abort();
  }

  async #search(): Promise<void> {
    const { signal } = this.#abort;
    const backoff = new Backoff(800, 6000);
    // Discovery lags behind a new CRD, and behind a restart, so one miss proves nothing. Absence makes objects Failed.
    const missesNeeded = this.#everServed ? 4 : 2;
    let misses: Seq[] = [];
    while (!signal.aborted) {
      const startedSeq = nextSeq();
      const outcome = await this.#locate().catch(asApiError);
      if (signal.aborted) return;
      if (!(outcome instanceof ApiError)) {
        this.#searching = false;
        this.#everServed = true;
        return this.#listener.served(outcome);
      }
      if (outcome instanceof NotServedError) {
        misses = [...misses, startedSeq].slice(-missesNeeded);
        if (misses.length === missesNeeded) this.#listener.unserved(misses.at(-2) ?? 0);
        await sleep(misses.length === 1 ? FIRST_POLL : POLL, signal);
      } else {
        misses = [];
        this.#listener.failed(outcome);
        await sleep(backoff.next(retryAfterOf(outcome)), signal);
      }
    }
  }

  async #locate(): Promise<RESTMapping> {
    const found = await this.#discovery.find(this.#type.group, this.#type.kind);
    return { ...found, promisesStatus: !BUILT_IN.test(found.group) && (await this.#promisesStatus(found)) };
  }

  async #promisesStatus(found: Discovered): Promise<boolean> {
    try {
      const crd = await this.#api.request({ path: pathOf(CRDS, "", crdNameOf(found)), signal: this.#abort.signal });
      return fieldSchema(crd, found.version, "status") !== undefined;
    } catch (error) {
      if (hasCode(error, 404)) return false;
      if (hasCode(error, 403)) return found.hasStatusSubresource;
      throw error;
    }
  }
}

function asApiError(error: unknown): ApiError {
  return error instanceof ApiError ? error : new ApiError(0, "BadReply", messageOf(error));
}
