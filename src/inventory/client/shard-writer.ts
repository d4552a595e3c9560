import PQueue from "p-queue";
import { isShard } from "../../configsync/shards.ts";
import { hasCode } from "../../kube/errors.ts";
import type { JsonObject } from "../../util/json.ts";
import type { GroupWriter } from "./group-writer.ts";
import { readAgain } from "./read.ts";
import { nameTaken, type Contents, type ShardPlan } from "./shard-plan.ts";
import { commitTarget, newRootTarget, openingOf, shardTarget } from "./shard-targets.ts";
import { checkSize } from "./size.ts";
import type { GroupStore } from "./store.ts";
import type { StoredInventory } from "./stored.ts";
import type { UpdateRequest } from "./update-request.ts";

const CONCURRENCY = 4;

/** Goes through the stages of `shard-plan.ts`, for one attempt at a call. */
export class ShardWriter {
  readonly #store: GroupStore;
  readonly #writer: GroupWriter;
  readonly #request: UpdateRequest;
  readonly #ownDigests: Set<string>;
  /** The latest version of each shard, by name. */
  readonly #shards = new Map<string, JsonObject>();

  /** It adds the digest of each shard that it writes to `ownDigests`. */
  constructor(store: GroupStore, writer: GroupWriter, request: UpdateRequest, ownDigests: Set<string>) {
    this.#store = store;
    this.#writer = writer;
    this.#request = request;
    this.#ownDigests = ownDigests;
  }

  /** Gives the named group. */
  async write(stored: StoredInventory, plan: ShardPlan): Promise<JsonObject> {
    const [request, store, writer] = [this.#request, this.#store, this.#writer];
    const { name } = request;
    for (const [shard, { object }] of stored.shards) this.#shards.set(shard, object);
    checkSize(request, stored.root?.object, commitTarget(stored.root?.object, request, plan));

    // A shard names the uid of its owner, so that comes first.
    let root = stored.root?.object ?? (await writer.converge(name, undefined, (live) => newRootTarget(live, request)));
    // Each stage can take long, and a controller's write to the named group meanwhile must not make the call start over.
    if (await this.#writeShards(plan.unlisted, root, plan)) root = await readAgain(store, root);
    if (plan.open) root = await writer.converge(name, root, openingOf(root, plan.open, plan));
    if (await this.#writeShards(plan.keeping, root, plan)) root = await readAgain(store, root);
    if (await this.#writeShards(plan.dropping, root, plan)) root = await readAgain(store, root);
    root = await writer.converge(name, root, (live) => commitTarget(live, request, plan));
    await forEach(plan.orphans, (orphan) => store.deleteShard(orphan));
    return root;
  }

  /** Says whether any of them had to be written. */
  async #writeShards(contents: Contents, root: JsonObject, plan: ShardPlan): Promise<boolean> {
    let wrote = false;
    await forEach([...contents], async ([name, content]) => {
      const before = this.#shards.get(name);
      this.#ownDigests.add(content.digest);
      try {
        const after = await this.#writer.converge(name, before, (live) => shardTarget(live, content, root, plan));
        this.#shards.set(name, after);
        wrote ||= after !== before;
      } catch (error) {
        const existing = !before && hasCode(error, 409) ? await this.#store.read(name) : undefined;
        throw existing && !isShard(existing) ? nameTaken(this.#request, name) : error;
      }
    });
    return wrote;
  }
}

/** After a failure no more are started, and those under way are awaited, so that no write outlives its attempt. */
async function forEach<T>(items: readonly T[], action: (item: T) => Promise<void>): Promise<void> {
  const queue = new PQueue({ concurrency: CONCURRENCY });
  const failures: unknown[] = [];
  const run = (item: T): unknown => failures.length === 0 && action(item).catch((error) => failures.push(error));
  await queue.addAll(items.map((item) => () => run(item)));
  if (failures.length > 0) throw failures[0];
}
