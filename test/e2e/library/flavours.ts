// The sets of CRDs that a cluster may have, and the way from one to the other.
import { afterAll, beforeAll, describe, expect } from "vitest";
import { connect, InventoryClient, type Connection } from "../../../src/index.ts";
import { configSyncCrds, poll, resourceGroup, ROOT_NAMESPACE, runCli, sharedPath, sync } from "../../support/index.ts";
import type { ControlPlane, CrdSource, User } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";

export const GROUP_CRD = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "resourcegroups.kpt.dev" },
};

/** Runs a suite on our own CRDs and on Config Sync's, each with one control plane. */
export function forEachSource(suite: (plane: ControlPlane, source: CrdSource) => void) {
  for (const source of ["own", "upstream"] as const) {
    const absent = source === "upstream" && !sharedPath("upstream-crds");
    const title = absent ? "upstream CRDs (skipped: ../shared/upstream-crds is not there)" : `${source} CRDs`;
    describe.skipIf(absent)(title, () => suite(useControlPlane({ crds: source }), source));
  }
}

/** Runs a suite on each source of CRDs: as shipped, and then extended. */
export function forEachFlavour(suite: (plane: ControlPlane, extended: boolean) => void) {
  forEachSource((plane) => {
    describe("stock", () => suite(plane, false));
    describe("extended", () => {
      beforeAll(() => extendCrds(plane));
      suite(plane, true);
    });
  });
}

export async function extendCrds(plane: ControlPlane) {
  const exit = await runCli(["crds", "extend", "--kubeconfig", plane.kubeconfig()]);
  expect(exit).toMatchObject({ code: 0, stderr: "" });
  await untilServed(plane, true);
}

/** What an upgrade of Config Sync does. */
export async function restoreCrds(plane: ControlPlane, source: CrdSource) {
  for (const definition of configSyncCrds(source)) await plane.api.apply(definition);
  await untilServed(plane, false);
}

/** The server takes up a changed schema a moment after it has stored it. */
async function untilServed({ api }: ControlPlane, extended: boolean) {
  const conditions = [{ type: "Probe", status: "True", observedGeneration: 1 }];
  const probes = [
    [resourceGroup(ROOT_NAMESPACE, "probe"), { observedGenerations: { reconciler: 1 } }],
    [sync("RootSync", ROOT_NAMESPACE, "probe"), { conditions }],
    [sync("RepoSync", ROOT_NAMESPACE, "probe"), { conditions }],
  ] as const;
  for (const [probe, status] of probes) {
    // A server that knows a field does not complain of it, and a dry run stores nothing.
    const path = `${await api.collection(probe)}?dryRun=All&fieldValidation=Strict`;
    await poll(`the new schema of ${probe.kind}`, () =>
      api.request("POST", path, { ...probe, status }).then(
        () => extended,
        (error) => !extended && /unknown field/.test(error.message),
      ),
    );
  }
}

/** Gives a function that makes a client, with a user and a namespace of its own unless they are given. */
export function useClients(plane: ControlPlane) {
  const connections: Connection[] = [];
  afterAll(() => connections.forEach((connection) => connection.close()));
  return async (options: { namespace?: string; user?: User; server?: string; shard?: boolean } = {}) => {
    const { namespace = await plane.namespace(), user = plane.users.withAllRights() } = options;
    const connection = await connect({ kubeconfig: plane.kubeconfig({ user, server: options.server }) });
    connections.push(connection);
    const client = new InventoryClient(connection, { namespace, name: "repo-sync" }, { shard: options.shard });
    const group = resourceGroup(namespace, "repo-sync");
    const writes = (since?: number) => plane.audit.writes({ user: user.name, since });
    return { client, connection, group, namespace, user, writes };
  };
}

export const DONE = { strategy: "Apply", actuation: "Succeeded", reconcile: "Succeeded" } as const;

/** A ConfigMap as an inventory lists it. */
export const member = (namespace: string, name: string, extra = {}) => ({
  group: "",
  kind: "ConfigMap",
  namespace,
  name,
  ...extra,
});

export const commitOf = (group) => group.metadata.annotations?.["configsync.gke.io/source-commit"];

/** The generation for which the reconciler has closed the lock-step. */
export const handshakeOf = ({ status }, extended: boolean) =>
  extended ? status?.observedGenerations?.reconciler : status?.observedGeneration;
