import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { temporaryFolder } from "../../support/index.ts";

export const PLUGIN_SCRIPT = fileURLToPath(new URL("plugin.cjs", import.meta.url));
export const V1 = "client.authentication.k8s.io/v1";

export interface Behaviour {
  /** What each run answers. `lifetime`, in milliseconds, becomes an expirationTimestamp. */
  statuses?: object[];
  /** A line for stderr. */
  say?: string;
  /** Another, at its end. */
  done?: string;
  /** Asks on stderr, and gives what is typed as the token. */
  prompt?: string;
  /** How long it takes, in milliseconds. */
  lasts?: number;
  /** It does not end until this file exists. */
  gate?: string;
  exitCode?: number;
  /** Printed in place of an ExecCredential. */
  output?: string;
  /** The version of the answer, if not the one that was asked for. */
  apiVersion?: string;
}

/** The `exec` of a kubeconfig's user, and a record of its runs. */
export function plugin(behaviour: Behaviour, { env = [], ...fields }: Record<string, any> = {}) {
  const record = join(temporaryFolder(), "runs");
  const exec = {
    ...{ apiVersion: V1, command: process.execPath, args: [PLUGIN_SCRIPT], interactiveMode: "IfAvailable", ...fields },
    env: [{ name: "PLUGIN", value: JSON.stringify({ record, ...behaviour }) }, ...env],
  };
  const lines = () => (existsSync(record) ? readFileSync(record, "utf8").split("\n").slice(0, -1) : []);
  return { exec, record, runs: (): any[] => lines().map((line) => JSON.parse(line)) };
}
