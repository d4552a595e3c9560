import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** A path in the reference folder beside the checkout, or undefined where there is none. */
export function sharedPath(name: string): string | undefined {
  const path = fileURLToPath(new URL(`../../../shared/${name}`, import.meta.url));
  return existsSync(path) ? path : undefined;
}
