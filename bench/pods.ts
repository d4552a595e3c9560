// Many Deployments roll out in namespaces that are full of other Pods. The benchmark makes the ReplicaSets and Pods itself.
import { setTimeout as delay } from "node:timers/promises";
import * as kit from "../test/support/index.ts";
import type { Api, ControlPlane, KubeObject } from "../test/support/index.ts";
import { kubeconfigFor } from "./contenders.ts";
import { isRead } from "./session.ts";
import { askProbe, cpuSeconds, peakMiB, PROBE, residentMiB } from "./usage.ts";
import { inParallel, range } from "./workloads.ts";

export interface PodFigures {
  readonly workloads: number;
  readonly seconds: number;
  /** Gets, lists and watches, with each page of a list. */
  readonly reads: number;
  readonly cpuSeconds: number;
  readonly restMiB: number;
  readonly peakMiB: number;
  readonly longestStallMs: number;
  readonly watchesLeft: number;
}

const NAMESPACES = 10;
const OTHER_PODS = 20_000;
const REPLICAS = 10;
/** The second is the workload, and the first shows how the requests grow. */
const SIZES = [100, 500];
/** The Pods are made over this time, and come up over as long again, so that the sizes differ in nothing else. */
const PHASE = 20_000;
const PATIENCE = 600_000;
const REVISION = "deployment.kubernetes.io/revision";

const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }: KubeObject) => [
  { apiVersion, kind, name, uid, controller: true },
];

async function evenly<T>(items: readonly T[], work: (item: T) => Promise<unknown>): Promise<void> {
  const startedAt = performance.now();
  const step = async (n: number): Promise<void> => {
    await delay(Math.max(startedAt + (PHASE * n) / items.length - performance.now(), 0));
    await work(items[n]!);
  };
  await inParallel(range(items.length), step, 2);
}

/** What the Deployment controller and the ReplicaSet controller do first. Gives the new Pods. */
async function startRollout(api: Api, declared: KubeObject, revision: number): Promise<KubeObject[]> {
  const { namespace, name } = declared.metadata;
  const annotations = { [REVISION]: String(revision) };
  const labels = { app: name, "pod-template-hash": kit.sha(revision).slice(0, 10) };
  const deployment = await api.patch(declared, { metadata: { annotations } }, { subresource: "status" });
  const metadata = { labels, annotations, ownerReferences: ownedBy(deployment) };
  const spec = { selector: deployment.spec.selector, template: deployment.spec.template };
  const replicaSet = await api.create(
    kit.replicaSet(namespace!, `${name}-${revision}`, { replicas: REPLICAS, metadata, spec }),
  );
  await kit.setHealth(api, declared, "progressing");
  const options = { container: kit.PROBED, metadata: { labels, ownerReferences: ownedBy(replicaSet) } };
  return Promise.all(range(REPLICAS).map((n) => api.create(kit.pod(namespace!, `${name}-${revision}-${n}`, options))));
}

export async function measurePods(plane: ControlPlane, progress: (text: string) => void): Promise<PodFigures[]> {
  const { api } = plane;
  const namespaces = await Promise.all(range(NAMESPACES).map(() => plane.namespace("team")));
  await inParallel(range(OTHER_PODS), (n) => {
    if (n % 5000 === 0) progress(`loading Pods, ${n} of ${OTHER_PODS}`);
    const labels = { app: `other-${Math.floor(n / 100)}`, "pod-template-hash": kit.sha(n).slice(0, 10) };
    return api.create(
      kit.pod(namespaces[n % NAMESPACES]!, `other-${n}`, { container: kit.PROBED, metadata: { labels } }),
    );
  });
  const reconcilers = await Promise.all(namespaces.map((namespace) => kit.Reconciler.create(api, { namespace })));
  const figures: PodFigures[] = [];
  for (const [index, workloads] of SIZES.entries()) {
    progress(`${workloads} workloads`);
    figures.push(await rollOut(plane, reconcilers, workloads, index + 1));
  }
  return figures;
}

async function rollOut(
  plane: ControlPlane,
  reconcilers: kit.Reconciler[],
  workloads: number,
  revision: number,
): Promise<PodFigures> {
  const { api } = plane;
  const declaredBy = ({ sync }: kit.Reconciler, image: string) =>
    range(workloads / NAMESPACES).map((n) =>
      kit.deployment(sync.metadata.namespace!, `service-${workloads}-${n}`, {
        replicas: REPLICAS,
        container: kit.PROBED,
        image,
      }),
    );
  const [before, commit] = [kit.sha(`before ${revision}`), kit.sha(revision)];
  await Promise.all(reconcilers.map((reconciler) => reconciler.commit(before, declaredBy(reconciler, "app:0"))));
  const conditions = await Promise.all(reconcilers.map((reconciler) => reconciler.record()));
  const user = plane.users.withAllRights();
  const controller = kit.spawnCli(["run", "--kubeconfig", kubeconfigFor(plane, user)], { nodeFlags: PROBE });
  const podWatches = async () => (await plane.audit.openWatches({ user: user.name, resource: "pods" })).length;
  try {
    for (const condition of conditions) await condition.until("Succeeded", { commit: before, timeout: PATIENCE });
    await delay(20_000);
    const [since, startedAt] = [await plane.audit.mark(), performance.now()];
    const [restMiB, cpuBefore] = [residentMiB(controller), cpuSeconds(controller)];

    const declared = reconcilers.map((reconciler) => declaredBy(reconciler, "app:1"));
    await Promise.all(reconcilers.map((reconciler, index) => reconciler.begin(commit, declared[index]!)));
    // In turns, so that every namespace is busy for the whole time.
    const deployments = declared[0]!.flatMap((_, n) => declared.map((list) => list[n]!));
    const pods = new Map<KubeObject, KubeObject[]>();
    await evenly(deployments, async (each) => pods.set(each, await startRollout(api, each, revision)));
    await evenly(deployments, async (each) => {
      await Promise.all(pods.get(each)!.map((pod) => kit.setHealth(api, pod, "ready")));
      await kit.setHealth(api, each, "ready");
    });
    await Promise.all(reconcilers.map((reconciler) => reconciler.finish()));
    for (const condition of conditions) await condition.until("Succeeded", { commit, timeout: PATIENCE });
    const seconds = (performance.now() - startedAt) / 1000;
    for (let waited = 0; waited < 30 && (await podWatches()) > 0; waited++) await delay(1000);

    const reads = (await plane.audit.requests({ user: user.name, since })).filter(isRead);
    return {
      ...{ workloads, seconds, restMiB },
      reads: reads.length,
      cpuSeconds: cpuSeconds(controller) - cpuBefore,
      peakMiB: peakMiB(controller),
      watchesLeft: await podWatches(),
      longestStallMs: (await askProbe(controller)).longestStallMs,
    };
  } finally {
    for (const condition of conditions) condition.stop();
    await controller.stop("SIGKILL");
  }
}
