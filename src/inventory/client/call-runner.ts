import type { Api } from "../../kube/api.ts";
import { hasCode, retryAfterOf } from "../../kube/errors.ts";
import { keyOf } from "../../kube/resource.ts";
import { Backoff, DELAYS } from "../../util/backoff.ts";
import { UserError } from "../../util/errors.ts";
import type { JsonObject } from "../../util/json.ts";
import { sleep } from "../../util/timers.ts";
import { GroupWriter } from "./group-writer.ts";
import type { Layout } from "./layout.ts";
import { targetOf, type Target } from "./plan.ts";
import { isSharded, readInventory, readObjects } from "./read.ts";
import { involvesShards, planShards } from "./shard-plan.ts";
import { ShardWriter } from "./shard-writer.ts";
import { checkSize } from "./size.ts";
import { GroupStore } from "./store.ts";
import type { InventoryObject, InventoryUpdate, ResourceGroup } from "./types.ts";
import { checkUpdate, type GroupName, type ObjectReport, type UpdateRequest } from "./update-request.ts";

const ATTEMPTS = 20;
/** The group was deleted (404), another writer changed it (409), or the server is overloaded. */
const RETRYABLE = [404, 409, 429, 503, 504];

/** Makes the calls of one `InventoryClient`, one after the other, and retries each. */
export class CallRunner {
  readonly #group: GroupName;
  readonly #layout: Layout | undefined;
  readonly #store: GroupStore;
  #latest: ResourceGroup | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  /** Each object's last report in this commit, used to tell a repeated report from a new one. */
  #lastReported = { commit: "", reports: new Map<string, ObjectReport>() };

  /** Without a layout, it does not shard. */
  constructor(api: () => Api, group: GroupName, layout: Layout | undefined) {
    this.#group = group;
    this.#layout = layout;
    this.#store = new GroupStore(api, group);
  }

  get latest(): ResourceGroup | undefined {
    return this.#latest;
  }

  read(): Promise<InventoryObject[]> {
    return this.#inTurn(() => withRetries(() => readObjects(this.#store)));
  }

  async write(update: InventoryUpdate, prune: boolean): Promise<ResourceGroup> {
    const request = checkUpdate(this.#group, update, prune);
    return this.#inTurn(() => this.#update(request));
  }

  #inTurn<T>(call: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(call);
    this.#queue = result.catch(() => {});
    return result;
  }

  async #update(request: UpdateRequest): Promise<ResourceGroup> {
    if (this.#lastReported.commit !== request.commit)
      this.#lastReported = { commit: request.commit, reports: new Map() };
    const { reports } = this.#lastReported;
    const ownDigests = new Set<string>();
    try {
      const group = await withRetries(() => this.#attempt(request, ownDigests));
      if (request.prune) reports.clear();
      for (const [key, report] of request.reports) reports.set(key, report);
      return group;
    } catch (error) {
      // The last write may have been stored despite the error, so what was last reported is unknown.
      for (const key of request.reports.keys()) reports.delete(key);
      throw error;
    }
  }

  /** Reads the inventory, then writes to it until it matches the request. */
  async #attempt(request: UpdateRequest, ownDigests: Set<string>): Promise<ResourceGroup> {
    const [layout, lastReported] = [this.#layout, this.#lastReported.reports];
    const live = await this.#store.read();
    const writer = new GroupWriter(this.#store, this.#group, live, (root) => (this.#latest = asResourceGroup(root)));
    if (!layout && isSharded(live)) {
      throw new UserError(
        `the inventory ${keyOf(this.#group)} is sharded; pass { shard: true } to the InventoryClient that writes it`,
      );
    }
    const stored = layout && (await readInventory(this.#store, live));
    if (stored && involvesShards(stored, request, layout)) {
      const plan = planShards(stored, request, { layout, lastReported, ownDigests });
      const root = await new ShardWriter(this.#store, writer, request, ownDigests).write(stored, plan);
      return (this.#latest = asResourceGroup(root));
    }

    const targetFor = (group: JsonObject | undefined): Target => targetOf(group, request, lastReported);
    checkSize(this.#group, live, targetFor(live));
    const group = await writer.converge(this.#group.name, live, targetFor);
    for (const orphan of stored?.shards.keys() ?? []) await this.#store.deleteShard(orphan);
    return (this.#latest = asResourceGroup(group));
  }
}

function asResourceGroup(object: JsonObject): ResourceGroup {
  return object as unknown as ResourceGroup;
}

async function withRetries<T>(attempt: () => Promise<T>): Promise<T> {
  const backoff = new Backoff(DELAYS.conflict);
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!hasCode(error, ...RETRYABLE) || backoff.failures + 1 === ATTEMPTS) throw error;
      await sleep(backoff.next(retryAfterOf(error)));
    }
  }
}
