import { keyOf } from "../../kube/resource.ts";
import { UserError } from "../../util/errors.ts";
import { asObject, type JsonObject } from "../../util/json.ts";
import { nextWrite, type Extended, type Target, type Write } from "./plan.ts";
import type { GroupStore } from "./store.ts";
import type { GroupName } from "./update-request.ts";

/** The writes of one attempt at a call, to the named group or to its shards. */
export class GroupWriter {
  readonly #store: GroupStore;
  readonly #root: GroupName;
  readonly #wroteRoot: (root: JsonObject) => void;
  #extended: Promise<Extended> | undefined;

  /** `live` is the named group as this attempt has read it. */
  constructor(store: GroupStore, root: GroupName, live: JsonObject | undefined, wroteRoot: (root: JsonObject) => void) {
    this.#store = store;
    this.#root = root;
    this.#wroteRoot = wroteRoot;
    // The server prunes undeclared fields on reads too, so if the field is present the CRD declares it.
    if (hasObservedGenerations(live)) this.#extended = Promise.resolve(true);
  }

  /** Writes to one group until it matches its target, which may depend on what the group holds. */
  async converge(
    name: string,
    stored: JsonObject | undefined,
    targetFor: (live: JsonObject | undefined) => Target,
  ): Promise<JsonObject> {
    const named = { namespace: this.#root.namespace, name };
    const attempted = new Set<string>();
    for (let live = stored; ;) {
      const extended = await (this.#extended ??= this.#store.isExtended());
      const write = nextWrite(live, named, targetFor(live), extended);
      if (!write) return asObject(live);
      const step = `${write.step} ${extended}`;
      if (attempted.has(step)) throw notStored(named, write);
      attempted.add(step);
      live = await this.#store.write(name, write);
      if (name === this.#root.name) this.#wroteRoot(live);
      if (hasObservedGenerations(write.body)) this.#extended = Promise.resolve(hasObservedGenerations(live));
    }
  }
}

function notStored(named: GroupName, { step }: Write): UserError {
  return new UserError(
    `the server did not store the ${step === "spec" ? "spec" : "status"} of the inventory ${keyOf(named)} as sent; check for an outdated ResourceGroup CRD or a mutating webhook`,
  );
}

function hasObservedGenerations(group: JsonObject | undefined): boolean {
  return asObject(group?.status).observedGenerations !== undefined;
}
