// Whether history can be kept: the CRD may be missing, or the right to write it in a namespace.
import { HOW_TO_INSTALL, isNotFound } from "../../history/store.ts";
import { hasCode } from "../../kube/errors.ts";
import { messageOf } from "../../util/errors.ts";
import type { Log } from "../../util/log.ts";

/** After a refusal, a rollout's start or outcome leads to another attempt no sooner than this. */
const SHORTEST_PAUSE = 1000;
/** Without either, there is another attempt after this long. */
const LONGEST_PAUSE = 600_000;
/** The scope of a missing CRD. */
const EVERYWHERE = "";

export interface Refusal {
  readonly at: number;
  /** How long to wait if nothing happens. */
  readonly pause: number;
}

export class HistoryAccess {
  readonly #log: Log;
  readonly #required: boolean;
  /** By namespace, since a tenant's quota or webhook can refuse too, and must not stop another's history. */
  readonly #refusals = new Map<string, Refusal>();
  readonly #worked = new Set<string>();

  /** With `required`, a refusal is an error, since notifications depend on history. */
  constructor(log: Log, required = false) {
    this.#log = log;
    this.#required = required;
  }

  refusalIn(namespace: string): Refusal | undefined {
    return this.#refusals.get(EVERYWHERE) ?? this.#refusals.get(namespace);
  }

  /** When to try again for a sync whose rollout began or got its outcome at `changedAt`. */
  static retryAt({ at, pause }: Refusal, changedAt: number): number {
    return at + (changedAt > at ? SHORTEST_PAUSE : pause);
  }

  /** Takes an error of a request that started at `at`. Says whether it was a refusal. */
  refused(namespace: string, error: unknown, at: number): boolean {
    const noCrd = hasCode(error, 404) && !isNotFound(error);
    if (!noCrd && !hasCode(error, 403)) return false;
    if (!noCrd) this.#refusals.delete(EVERYWHERE);
    const scope = noCrd ? EVERYWHERE : namespace;
    const cause = noCrd ? `the CRD is not installed; to keep history, run ${HOW_TO_INSTALL}` : messageOf(error);
    const level = this.#refusals.size > 0 ? "debug" : this.#required ? "error" : "info";
    this.#log[level]({ error: cause }, this.#required ? "cannot notify without history" : "doing without history");
    // A server that is starting refuses everything for a moment, so what has worked before is soon tried again.
    const first = this.#worked.has(scope) || this.#required ? SHORTEST_PAUSE : LONGEST_PAUSE;
    const last = this.#refusals.get(scope);
    this.#refusals.set(scope, { at, pause: last ? Math.min(2 * last.pause, LONGEST_PAUSE) : first });
    return true;
  }

  /** Says whether that has ended a refusal. */
  allowed(namespace: string): boolean {
    const wasRefused = this.refusalIn(namespace) !== undefined;
    for (const scope of [EVERYWHERE, namespace]) {
      this.#worked.add(scope);
      this.#refusals.delete(scope);
    }
    if (wasRefused && this.#refusals.size === 0) this.#log.info({}, "keeping history");
    return wasRefused;
  }
}
