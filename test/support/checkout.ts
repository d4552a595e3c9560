import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));

/** Fills a folder with the project's own files. What builds does so in a copy, since other tests are running dist/. */
export function copyOfCheckout(folder: string): string {
  const skipped = [".git", "node_modules", "dist", "coverage", "reports", ".stryker-tmp"];
  for (const name of readdirSync(CHECKOUT).filter((name) => !skipped.includes(name))) {
    cpSync(join(CHECKOUT, name), join(folder, name), { recursive: true });
  }
  return folder;
}
