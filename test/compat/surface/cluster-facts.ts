// The part of the surface that shows only on a cluster, with a controller running.
import {
  ApiProxy,
  entryOf,
  freePort,
  resourceGroup,
  secret,
  spawnCli,
  type ControlPlane,
} from "../../support/index.ts";
import { prepareCluster, SHOP } from "../cluster.ts";
import { FIRST, play, type SceneName } from "../scenes.ts";
import { Endpoints } from "./endpoints.ts";
import { reportFacts } from "./reports.ts";

/** Between them they have every reason and every state of a sync. */
const SCENES: SceneName[] = [
  "root-sync",
  "failed",
  "blocked",
  "unobservable",
  "deadline",
  "soak",
  "stalled",
  "reconciling",
  "applying",
  "deleting",
];

/** A group with no sync. It lists a Secret, which the controller is not allowed to watch. */
async function addKptGroup({ api }: ControlPlane) {
  const metadata = { annotations: { "configsync.gke.io/source-commit": FIRST } };
  const group = await api.create(resourceGroup(SHOP, "package", [secret(SHOP, "password")], { metadata }));
  await api.waitFor(group, (written) => entryOf(written, "password"));
}

export async function clusterFacts(plane: ControlPlane) {
  await prepareCluster(plane);
  const proxy = await ApiProxy.start(plane);
  proxy.on({ resource: "secrets" }, (request) => request.refuse(403, "Forbidden"));
  const releaseLists = proxy.hold({ resource: "resourcegroups" });
  const kubeconfig = plane.kubeconfig({ server: proxy.server });
  // The port is chosen here, since the controller logs its own choice only once it has started.
  const endpoints = new Endpoints(`127.0.0.1:${await freePort()}`);
  const flags = ["--kubeconfig", kubeconfig, "--metrics-address", endpoints.address, "--log-level", "debug"];
  const controller = spawnCli(["run", ...flags]);
  try {
    await proxy.until(() => proxy.held.length > 0);
    await endpoints.probeRoutes("before the first lists");
    await endpoints.scrapeWith('state="starting"');
    releaseLists();
    await controller.waitForLog("started");
    await endpoints.probeRoutes("once started");

    await Promise.all([...SCENES.map((name) => play(plane.api, name)), addKptGroup(plane)]);
    await controller.idle();
    const reports = await reportFacts(plane);
    await endpoints.scrapeWith('state="blind"');

    proxy.goDown();
    await endpoints.scrapeWith('state="broken"', 'code="none"');
    await endpoints.probeRoutes("in an outage");
    return { ...reports, metrics: endpoints.metrics, routes: endpoints.routes };
  } finally {
    await controller.stop("SIGKILL");
    proxy.stop();
  }
}
