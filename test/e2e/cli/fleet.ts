// Syncs whose verdicts are written as the controller would write them, so that a test can have many, cheaply.
import { Reconciler, setCondition, sha, type ControlPlane } from "../../support/index.ts";

export const CRASH =
  "no Pod has been up for 1m; pod web-502d96-0 CrashLoopBackOff: container app stopped with exit code 3";

const messageFor = (reason: string, namespace: string) =>
  ({
    Succeeded: "4/4 ready",
    Failed: `3/4 ready, 1 failed. Deployment ${namespace}/web: ${CRASH}`,
    InProgress: `2/4 ready, 2 in progress. Deployment ${namespace}/web: 1/2 ready. Job ${namespace}/seed: running`,
    Blocked: "source error: KNV2004: authentication required",
  })[reason];

export interface TenantOptions {
  namespace?: string;
  name?: string;
  labels?: Record<string, string>;
  repo?: string;
}

export type Tenant = Awaited<ReturnType<typeof tenant>>;

/** A sync that has applied commit 1 with an empty inventory, and whose condition has this reason. */
export async function tenant(plane: ControlPlane, reason: string | undefined, options: TenantOptions = {}) {
  const { namespace = await plane.namespace(), name, labels, repo } = options;
  const sync = { metadata: { labels }, ...(repo && { spec: { git: { repo } } }) };
  const reconciler = await Reconciler.create(plane.api, { namespace, name, sync });
  const publish = (reason: string, message = messageFor(reason, namespace)) =>
    reconciler.updateSyncStatus((status) =>
      setCondition(status, {
        ...{ type: "Stabilizing", status: reason === "InProgress" ? "True" : "False", reason },
        ...{ commit: reconciler.current, message: `${message} [generation 1]` },
      }),
    );
  const land = async (commit: string, reason?: string) => {
    await reconciler.commit(commit, []);
    if (reason) await publish(reason);
  };
  await land(sha(1), reason);
  return { namespace, reconciler, key: `${namespace}/${reconciler.sync.metadata.name}`, publish, land };
}
