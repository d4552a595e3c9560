import { createHash, randomUUID } from "node:crypto";
import { hostname } from "node:os";
import type { SyncInformerOptions } from "../engine/sync-informers.ts";
import type { Api } from "../kube/api.ts";
import { Elector } from "../kube/runtime/leader-election/elector.ts";
import { LeaseStore } from "../kube/runtime/leader-election/lease.ts";

const LEASE = "config-sync-stabilizer";

/** Replicas with the same scope share a Lease, and each other scope has its own. The names must survive an upgrade. */
export function leaseNameOf({ kind, namespace, name, selector }: Omit<SyncInformerOptions, "log">): string {
  const scope = [kind, namespace, name, selector].map((part) => part ?? "");
  if (scope.every((part) => part === "")) return LEASE;
  return `${LEASE}-${createHash("sha256").update(scope.join("\n")).digest("hex").slice(0, 10)}`;
}

export function electorFor(api: Api, namespace: string, options: SyncInformerOptions): Elector {
  const store = new LeaseStore(api, { namespace, name: leaseNameOf(options) });
  return new Elector(store, { ...options, identity: `${hostname()}_${randomUUID()}` });
}
