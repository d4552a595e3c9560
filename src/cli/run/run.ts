import { favourMemory } from "../footprint.ts";
import type { RunFlags } from "./command.ts";
import { scopeOf } from "./scope.ts";

/** V8 is set up before the controller's code is loaded, since loading alone would grow the heap for good. */
export async function run(flags: RunFlags): Promise<void> {
  favourMemory(scopeOf(flags, process.env).sidecar);
  await (await import("./start.ts")).start(flags);
}
