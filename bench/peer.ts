// Config Sync's own programs, from the folder that PEER_BIN names.
import { spawnSync } from "node:child_process";
import { accessSync, constants } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { findProgram } from "../test/support/programs.ts";

export const PEER_BIN = process.env.PEER_BIN;

export const peerProgram = (name: "resource-group" | "nomos"): string => join(PEER_BIN!, name);

const ISOLATED = "STABILIZER_BENCH_ISOLATED";

/**
 * The stock controller sends telemetry to localhost:4317, and no flag stops that. So the benchmark starts itself again
 * in a network namespace of its own, and this returns only in there.
 */
export async function isolate(): Promise<void> {
  for (const name of ["resource-group", "nomos"] as const) accessSync(peerProgram(name), constants.X_OK);
  if (process.env[ISOLATED] && Object.keys(networkInterfaces()).join() === "lo") return;
  // Nothing can be downloaded from inside.
  for (const name of ["etcd", "kube-apiserver"]) await findProgram(name);
  const self = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const flags = [...(process.getuid?.() === 0 ? [] : ["--map-root-user"]), "--net"];
  const { status, error } = spawnSync(
    "unshare",
    [...flags, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...self],
    {
      stdio: "inherit",
      env: { ...process.env, [ISOLATED]: "1" },
    },
  );
  if (error) throw new Error(`PEER_BIN needs unshare and ip, for a network namespace: ${error.message}`);
  process.exit(status ?? 1);
}
