// Everything here works in plain scripts too. The hooks that need vitest are in vitest.ts.
export * from "./api.ts";
export * from "./audit.ts";
export * from "./certificates.ts";
export * from "./conditions.ts";
export * from "./control-plane.ts";
export * from "./crds.ts";
export * from "./history.ts";
export * from "./objects.ts";
export * from "./process.ts";
export * from "./programs.ts";
export * from "./proxy.ts";
export * from "./reconciler.ts";
export * from "./shared.ts";
export * from "./stabilizer.ts";
export * from "./users.ts";
export * from "./waiting.ts";
export * from "./workloads.ts";
