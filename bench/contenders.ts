// The programs that are measured.
import {
  Child,
  ROOT_NAMESPACE,
  spawnCli,
  temporaryFolder,
  type ControlPlane,
  type User,
} from "../test/support/index.ts";
import { peerProgram } from "./peer.ts";
import { PROBE } from "./usage.ts";

export interface Contender {
  /** Whether it publishes the Stabilizing condition as well as group status. */
  readonly publishesCondition: boolean;
  /** For how long after an event it may still act on it, in ms. */
  readonly lag: number;
  /** The fewest changes that are timed, one after another; or one for each sync, all waited for together. */
  readonly samples: number | "one pass";
  /** Whether the probe is loaded into it. */
  readonly probed?: boolean;
  start(plane: ControlPlane, user: User): Child;
}

export const SIDECAR = ["--sync-kind", "RootSync", "--sync-namespace", ROOT_NAMESPACE, "--sync-name", "root-sync"];

/** Over loopback the controller would not ask for gzip, so stock must not pay for it either. */
export const kubeconfigFor = (plane: ControlPlane, user?: User): string =>
  plane.kubeconfig({ user, cluster: { "disable-compression": true } });

export const stabilizer = (samples: number, flags: string[] = [], probed = false): Contender => ({
  probed,
  publishesCondition: true,
  lag: 1000,
  samples,
  start: (plane, user) =>
    spawnCli(["run", "--kubeconfig", kubeconfigFor(plane, user), ...flags], { nodeFlags: probed ? PROBE : [] }),
});

/** It holds every event back for a fixed 30 s, so further passes would cost minutes and show the same. */
export const stock: Contender = {
  publishesCondition: false,
  lag: 31_000,
  samples: "one pass",
  start: (plane, user) =>
    new Child(peerProgram("resource-group"), ["--metrics-addr=0"], {
      env: { KUBECONFIG: kubeconfigFor(plane, user), HOME: temporaryFolder() },
    }),
};
