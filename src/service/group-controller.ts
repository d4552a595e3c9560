import { Subscription } from "rxjs";
import type { Group } from "../configsync/group.ts";
import type { Engine } from "../engine/engine.ts";
import type { SyncChange, SyncSession } from "../engine/sync-session.ts";
import type { Inventory } from "../inventory/inventory.ts";
import { keyOf } from "../kube/resource.ts";
import type { GroupStatusMode } from "../resourcegroup/write-policy.ts";
import { getOrCreate } from "../util/collections.ts";
import type { JsonObject } from "../util/json.ts";
import { GroupWriter } from "./group-writer.ts";
import type { ReconcilerContext } from "./reconciler.ts";

export interface GroupControllerOptions {
  readonly groupStatus: GroupStatusMode;
  /** Given with `--selector`: whether a group that no reconciler manages is this controller's, by its own labels. */
  readonly selectsLabels?: (labels: Readonly<JsonObject>) => boolean;
}

/** Keeps a `GroupWriter` for each ResourceGroup in this controller's scope. */
export class GroupController {
  readonly #engine: Engine;
  readonly #context: ReconcilerContext;
  readonly #options: GroupControllerOptions;
  readonly #defersToSidecar: (session: SyncSession) => boolean;
  readonly #writers = new Map<string, GroupWriter>();
  readonly #subscriptions = new Subscription();

  constructor(
    engine: Engine,
    context: ReconcilerContext,
    options: GroupControllerOptions,
    defersToSidecar: (session: SyncSession) => boolean,
  ) {
    this.#engine = engine;
    this.#context = context;
    this.#options = options;
    this.#defersToSidecar = defersToSidecar;
    const { changes$, amended$ } = engine.inventories;
    this.#subscriptions.add(engine.syncChanges$.subscribe((change) => this.#syncChanged(change)));
    this.#subscriptions.add(changes$.subscribe((change) => this.#writers.get(change.key)?.changed(change)));
    this.#subscriptions.add(amended$.subscribe(({ key, member }) => this.#writers.get(key)?.memberChanged(member)));
  }

  /** The inventories in this controller's scope, whether or not it writes their status. */
  inventories(): Inventory[] {
    return Array.from(this.#writers.values(), ({ inventory }) => inventory);
  }

  /** Call it on becoming the leader, once the first conditions have been written. */
  takeOver(): void {
    this.#context.firstGroups.expect([...this.#writers.values()].flatMap(({ reconcilers }) => reconcilers));
    for (const writer of this.#writers.values()) writer.enqueueAll();
  }

  stop(): void {
    this.#subscriptions.unsubscribe();
    for (const key of this.#writers.keys()) this.#close(key);
  }

  #syncChanged({ named, open }: SyncChange): void {
    const key = keyOf(named);
    const group = this.#engine.informers.groups.main.get(named);
    // A shard is written by the writer of its named group, so it goes wherever that group's sync does.
    if (!group || group.isShard || (open.length === 0 && !this.#ownsWithoutSync(group))) return this.#close(key);
    const create = (): GroupWriter => new GroupWriter(this.#engine, this.#context, named, this.#options.groupStatus);
    getOrCreate(this.#writers, key, create).defer(open.some(this.#defersToSidecar));
  }

  #ownsWithoutSync(group: Group): boolean {
    const { selectsLabels, groupStatus } = this.#options;
    if (groupStatus === "never") return false;
    // Under a selector, a managed group whose sync we do not see belongs to the controller that does.
    return !selectsLabels || (!group.managed && selectsLabels(group.labels));
  }

  #close(key: string): void {
    this.#writers.get(key)?.close();
    this.#writers.delete(key);
  }
}
