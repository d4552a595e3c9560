import { hasCode, retryAfterOf } from "../../kube/errors.ts";
import { Backoff, DELAYS } from "../../util/backoff.ts";
import { UserError } from "../../util/errors.ts";
import { asObject, type JsonObject } from "../../util/json.ts";
import { sleep } from "../../util/timers.ts";
import { apiOf, type Connection } from "./connection.ts";
import { nextWrite, targetOf, type Write } from "./plan.ts";
import { checkSize } from "./size.ts";
import { GroupStore } from "./store.ts";
import type { InventoryUpdate, ResourceGroup } from "./types.ts";
import {
  checkGroupName,
  checkUpdate,
  type GroupName,
  type ObjectReport,
  type UpdateRequest,
} from "./update-request.ts";

const ATTEMPTS = 20;
/** The group was deleted (404), another writer changed it (409), or the server is overloaded. */
const RETRYABLE = [404, 409, 429, 503, 504];

/** Writes one inventory, a ResourceGroup, as a reconciler does. Calls take effect in the order in which they are made. */
export class InventoryClient {
  readonly #group: GroupName;
  readonly #store: GroupStore;
  #latest: ResourceGroup | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  /** Each object's last report in this commit, used to tell a repeated report from a new one. */
  #lastReported = { commit: "", reports: new Map<string, ObjectReport>() };

  constructor(connection: Connection, group: { readonly namespace: string; readonly name: string }) {
    apiOf(connection);
    this.#group = checkGroupName(group);
    this.#store = new GroupStore(() => apiOf(connection), this.#group);
  }

  /** The group as last written, or as read by a call that had nothing to write. Undefined until then. */
  get latest(): ResourceGroup | undefined {
    return this.#latest;
  }

  /** Adds the objects to the inventory. With a new commit, the members that it does not name become Pending. */
  apply(update: InventoryUpdate): Promise<ResourceGroup> {
    return this.#enqueue(update, false);
  }

  /** Makes the objects the whole inventory. The objects that leave it are not deleted. */
  applyWithPrune(update: InventoryUpdate): Promise<ResourceGroup> {
    return this.#enqueue(update, true);
  }

  async #enqueue(update: InventoryUpdate, prune: boolean): Promise<ResourceGroup> {
    const request = checkUpdate(this.#group, update, prune);
    const result = this.#queue.then(() => this.#retry(request));
    this.#queue = result.catch(() => {});
    return result;
  }

  async #retry(request: UpdateRequest): Promise<ResourceGroup> {
    if (this.#lastReported.commit !== request.commit)
      this.#lastReported = { commit: request.commit, reports: new Map() };
    const backoff = new Backoff(DELAYS.conflict);
    for (;;) {
      try {
        const group = await this.#attempt(request);
        if (request.prune) this.#lastReported.reports.clear();
        for (const [key, report] of request.reports) this.#lastReported.reports.set(key, report);
        return group;
      } catch (error) {
        if (!hasCode(error, ...RETRYABLE) || backoff.failures + 1 === ATTEMPTS) {
          // The last write may have been stored despite the error, so what was last reported is unknown.
          for (const key of request.reports.keys()) this.#lastReported.reports.delete(key);
          throw error;
        }
        await sleep(backoff.next(retryAfterOf(error)));
      }
    }
  }

  /** Reads the group, then writes to it until it matches the request. */
  async #attempt(request: UpdateRequest): Promise<ResourceGroup> {
    let live = await this.#store.read();
    let target = targetOf(live, request, this.#lastReported.reports);
    checkSize(this.#group, live, target);
    // The server prunes undeclared fields on reads too, so if the field is present the CRD declares it.
    let extended = hasObservedGenerations(live) || (await this.#store.isExtended());
    const attempted = new Set<string>();

    for (let write; (write = nextWrite(live, request, target, extended));) {
      const step = `${write.step} ${extended}`;
      if (attempted.has(step)) throw this.#notStored(write);
      attempted.add(step);
      live = await this.#store.write(write);
      this.#latest = live as unknown as ResourceGroup;
      if (hasObservedGenerations(write.body)) extended = hasObservedGenerations(live);
      target = targetOf(live, request, this.#lastReported.reports);
    }
    return (this.#latest = live as unknown as ResourceGroup);
  }

  #notStored({ step }: Write): UserError {
    const { namespace, name } = this.#group;
    return new UserError(
      `the server did not store the ${step === "spec" ? "spec" : "status"} of the inventory ${namespace}/${name} as sent; check for an outdated ResourceGroup CRD or a mutating webhook`,
    );
  }
}

function hasObservedGenerations(group: JsonObject | undefined): boolean {
  return asObject(group?.status).observedGenerations !== undefined;
}
