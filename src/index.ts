// The library. Every name here is kept for ever, and tsconfig.types.json lists the files that declare them.
export { InventoryClient } from "./inventory/client/client.ts";
export { connect, type Connection, type ConnectOptions } from "./inventory/client/connection.ts";
export type { InventoryObject, InventoryUpdate, ResourceGroup } from "./inventory/client/types.ts";
export { computeStatus, type ComputeStatusOptions } from "./kstatus/compute-status.ts";
export type { Basis, Status, Verdict } from "./kstatus/verdict.ts";
