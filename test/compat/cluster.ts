// What every cluster here has besides Config Sync's CRDs: a namespace, and an operator's kind.
import { crd, installCrd, namespace, poll, resource, resourceGroup, sync } from "../support/index.ts";
import type { Api, ControlPlane, Ref } from "../support/index.ts";
import { outputOf } from "./build.ts";

export const SHOP = "shop";
export const CRD_SETS = ["stock", "extended"] as const;

/** A custom resource, since its spec reads the same from every version of the API server. */
export const database = (name: string, extra = {}) =>
  resource("example.com/v1", "Database", SHOP, name, { spec: { size: 1 }, ...extra });

export function setPhase(api: Api, object: Ref, phase: "Ready" | "Pending" | "Failed") {
  return api.setStatus(object, ({ metadata }) => ({ observedGeneration: metadata.generation, phase }));
}

export async function prepareCluster({ api }: ControlPlane) {
  await Promise.all([api.apply(namespace(SHOP)), installCrd(api, crd("example.com", "Database"))]);
}

/** Runs `crds extend`, and waits until the server, which takes a moment, accepts the new fields. */
export async function extendCrds(plane: ControlPlane) {
  await outputOf(["crds", "extend", "--kubeconfig", plane.kubeconfig()]);
  const status = { conditions: [{ type: "Probe", status: "True", observedGeneration: 1 }] };
  for (const probe of [
    sync("RootSync", SHOP, "probe", { status }),
    sync("RepoSync", SHOP, "probe", { status }),
    resourceGroup(SHOP, "probe", [], { status: { observedGenerations: { reconciler: 1 } } }),
  ]) {
    const dryRun = `${await plane.api.collection(probe)}?dryRun=All&fieldValidation=Strict`;
    await poll(`the extended ${probe.kind}`, () => plane.api.request("POST", dryRun, probe).catch(() => false));
  }
}
