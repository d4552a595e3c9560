// How soon a tenant reads why its Pod is stuck: alone, and beside a namespace in which 300 Deployments are stuck too.
import { Pipeline } from "../test/e2e/early-failure/pipeline.ts";
import { deployment, spawnCli, type ControlPlane, type KubeObject } from "../test/support/index.ts";
import { kubeconfigFor } from "./contenders.ts";
import { range } from "./workloads.ts";

/** The slowest of the runs, from a push until the condition has the cause. */
export interface Causes {
  readonly aloneSeconds: number;
  readonly besideSeconds: number;
}

const RUNS = 3;
const STUCK_DEPLOYMENTS = 300;
const PATIENCE = 600_000;

/** Only an Event tells of a missing volume, so this cause needs every kind of lookup. */
const stuck = (namespace: string, name: string): KubeObject =>
  deployment(namespace, name, {
    replicas: 1,
    podSpec: { volumes: [{ name: "files", configMap: { name: "absent" } }] },
  });

export async function measureCauses(plane: ControlPlane, progress: (text: string) => void): Promise<Causes> {
  const controller = spawnCli(["run", "--kubeconfig", kubeconfigFor(plane)]);
  const pipelines: Pipeline[] = [];

  async function addTenant(): Promise<Pipeline> {
    const pipeline = await new Pipeline(plane, { controller: false }).start();
    pipelines.push(pipeline);
    return pipeline;
  }

  async function slowestCause(): Promise<number> {
    const seconds: number[] = [];
    for (let run = 0; run < RUNS; run++) {
      const tenant = await addTenant();
      const pushedAt = performance.now();
      await tenant.push([stuck(tenant.namespace, "web")]);
      await tenant.condition.until("InProgress", { message: /"absent" not found/, timeout: PATIENCE });
      seconds.push((performance.now() - pushedAt) / 1000);
    }
    return Math.max(...seconds);
  }

  try {
    await controller.waitForLog("started");
    const aloneSeconds = await slowestCause();
    progress("starting the neighbour's Deployments");
    const neighbour = await addTenant();
    const objects = range(STUCK_DEPLOYMENTS).map((n) => stuck(neighbour.namespace, `web-${n}`));
    await neighbour.push(objects);
    // kube-controller-manager has a rate limit of its own, which is not what is measured.
    for (const object of objects) {
      await plane.api.waitFor(object, ({ status }) => status?.replicas === 1, PATIENCE);
    }
    return { aloneSeconds, besideSeconds: await slowestCause() };
  } finally {
    await controller.stop("SIGKILL");
    await Promise.all(pipelines.map((pipeline) => pipeline.stop()));
  }
}
