// The build under test: this checkout's dist/, or the one that STABILIZER_BIN is in.
import { devNull } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { BINARY, runCli } from "../support/index.ts";

export const DIST = dirname(BINARY);
export const PACKAGE_ROOT = dirname(DIST);

export function importLibrary(): Promise<any> {
  return import(pathToFileURL(join(DIST, "index.js")).href);
}

/** Runs a command that must succeed, and gives its stdout. Unless the arguments name a kubeconfig, it has an empty one. */
export async function outputOf(args: string[], input?: string): Promise<string> {
  const { code, stdout, stderr } = await runCli(args, { env: { KUBECONFIG: devNull }, input });
  if (code !== 0) throw new Error(`stabilizer ${args.join(" ")} exited with ${code}: ${stderr}`);
  return stdout;
}
