import type { GroupKind } from "../configsync/errors.ts";
import type { Discovery } from "../kube/discovery.ts";
import { NotServedError } from "../kube/errors.ts";
import type { KindLookup } from "../stabilizing/unknown-kinds.ts";

/** One kind that is lacking is enough, so a longer list is not looked up in full. */
const MOST_KINDS = 10;

/** Asks discovery about the kinds that one sync's reconciler reports as unknown. */
export class KindLookups {
  latest: KindLookup | undefined;
  readonly #discovery: Pick<Discovery, "find">;
  readonly #done: () => void;
  #running = false;

  constructor(discovery: Pick<Discovery, "find">, done: () => void) {
    this.#discovery = discovery;
    this.#done = done;
  }

  start(kinds: readonly GroupKind[], at: number): void {
    if (this.#running) return;
    this.#running = true;
    const lookups = kinds.slice(0, MOST_KINDS).map(({ group, kind }) => this.#discovery.find(group, kind));
    void Promise.allSettled(lookups).then((results) => {
      const lacking = results.some((result) => result.status === "rejected" && result.reason instanceof NotServedError);
      this.latest = { kinds, at, lacking };
      this.#running = false;
      this.#done();
    });
  }
}
