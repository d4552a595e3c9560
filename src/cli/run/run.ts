import { favourMemory } from "../footprint.ts";
import type { RunFlags } from "./flags.ts";
import { scopeOf } from "./scope.ts";

/** Sets V8's flags before importing the controller, since the import alone would permanently grow the heap. */
export async function run(flags: RunFlags): Promise<void> {
  favourMemory(scopeOf(flags, process.env).sidecar);
  await (await import("./start.ts")).start(flags);
}
