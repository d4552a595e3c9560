// Passes the least that 0.1.0 asked for, so it stops compiling if an argument or a field becomes required. Never run.
import { computeStatus, connect, InventoryClient } from "config-sync-stabilizer";

export async function useEverything() {
  (await connect({})).close();
  const client = new InventoryClient(await connect(), { namespace: "shop", name: "repo-sync" });
  const update = { commit: "c1", objects: [{ kind: "Namespace", name: "shop" }] } as const;
  return [await client.apply(update), await client.applyWithPrune(update), computeStatus({}), computeStatus({}, {})];
}
