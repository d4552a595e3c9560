import { CallRunner } from "./call-runner.ts";
import { apiOf, type Connection } from "./connection.ts";
import { LAYOUT } from "./layout.ts";
import type { InventoryObject, InventoryUpdate, ResourceGroup } from "./types.ts";
import { checkGroupName, checkOptions } from "./update-request.ts";

/** Writes one inventory, a ResourceGroup, as a reconciler does. Calls take effect in the order in which they are made. */
export class InventoryClient {
  readonly #calls: CallRunner;

  /** With `shard`, an inventory of more than 500 objects is kept as the named group and its shards. */
  constructor(
    connection: Connection,
    group: { readonly namespace: string; readonly name: string },
    options: { readonly shard?: boolean } = {},
  ) {
    apiOf(connection);
    const named = checkGroupName(group);
    this.#calls = new CallRunner(() => apiOf(connection), named, checkOptions(options).shard ? LAYOUT : undefined);
  }

  /** The named group as last written, or as read by a call that had nothing to write. Undefined until then. */
  get latest(): ResourceGroup | undefined {
    return this.#calls.latest;
  }

  /** Adds the objects to the inventory. With a new commit, the members that it does not name become Pending. */
  apply(update: InventoryUpdate): Promise<ResourceGroup> {
    return this.#calls.write(update, false);
  }

  /** Makes the objects the whole inventory. The objects that leave it are not deleted. */
  applyWithPrune(update: InventoryUpdate): Promise<ResourceGroup> {
    return this.#calls.write(update, true);
  }

  /** Every object of the inventory and of its shards, with what was last reported. None if the group does not exist. */
  read(): Promise<InventoryObject[]> {
    return this.#calls.read();
  }
}
