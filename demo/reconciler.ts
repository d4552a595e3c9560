// A reconciler in miniature. It keeps its inventory with this package's InventoryClient.
import { connect, InventoryClient, type InventoryObject } from "config-sync-stabilizer";
import { ApiError, inventoryRef, Reconciler, type ControlPlane, type KubeObject } from "../test/support/index.ts";
import type { SyncError } from "../test/support/index.ts";

export class DemoReconciler {
  /** Writes the RootSync's status and stamps objects, as Config Sync does. */
  readonly stock: Reconciler;
  readonly #inventory: InventoryClient;

  private constructor(stock: Reconciler, inventory: InventoryClient) {
    this.stock = stock;
    this.#inventory = inventory;
  }

  static async create(plane: ControlPlane): Promise<DemoReconciler> {
    const stock = await Reconciler.create(plane.api);
    const connection = await connect({ kubeconfig: plane.kubeconfig({ user: plane.users.admin }) });
    const { namespace, name } = inventoryRef(stock.sync);
    return new DemoReconciler(stock, new InventoryClient(connection, { namespace, name }));
  }

  /** Applies the commit that `stock.startCommit` announced, and then reports it as synced. */
  async apply(objects: KubeObject[]) {
    const commit = this.stock.current;
    await this.#inventory.apply({ commit, objects: objects.map(inventoryRef) });

    const outcomes: InventoryObject[] = [];
    const errors: SyncError[] = [];
    for (const object of objects) {
      try {
        await this.stock.applyObject(object);
        outcomes.push({ ...inventoryRef(object), actuation: "Succeeded" });
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        outcomes.push({ ...inventoryRef(object), actuation: "Failed" });
        errors.push({ code: "2009", errorMessage: `KNV2009: ${error.reason}` });
      }
    }
    await this.#inventory.applyWithPrune({ commit, objects: outcomes });
    await this.stock.finishSync(errors);
  }
}
