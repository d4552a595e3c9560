// Fills a release's folder from the build under test.
import { startControlPlane, type ControlPlane } from "../support/index.ts";
import { outputOf } from "./build.ts";
import { CRD_SETS, extendCrds, prepareCluster } from "./cluster.ts";
import type { Recording } from "./recordings.ts";
import { OBJECTS, RULE_FILES } from "./rules/samples.ts";
import { verdictsUnder } from "./rules/verdicts.ts";
import { recordInventory, recordRoles, recordStatuses } from "./stored/record.ts";
import { clusterFacts } from "./surface/cluster-facts.ts";
import { offlineFacts } from "./surface/offline-facts.ts";
import { inspectTypes } from "./surface/types.ts";

async function onNewCluster<T>(work: (plane: ControlPlane) => Promise<T>): Promise<T> {
  const plane = await startControlPlane({ crds: "own", audit: false });
  return work(plane).finally(() => plane.stop());
}

async function recordSurface(recording: Recording) {
  const surface = { types: inspectTypes().facts, ...(await offlineFacts()), ...(await onNewCluster(clusterFacts)) };
  for (const [part, facts] of Object.entries(surface))
    recording.write(`surface/${part}.yaml`, [...new Set(facts)].sort());
}

async function recordRules(recording: Recording) {
  recording.write("rules/objects.yaml", { apiVersion: "v1", kind: "List", items: OBJECTS });
  const verdicts: Record<string, string[]> = {};
  for (const [file, content] of Object.entries(RULE_FILES)) {
    recording.writeRaw(`rules/files/${file}`, content);
    verdicts[file] = await verdictsUnder(recording, file);
  }
  recording.write("rules/verdicts.yaml", verdicts);
}

function recordStored(recording: Recording, crds: (typeof CRD_SETS)[number]) {
  return onNewCluster(async (plane) => {
    await prepareCluster(plane);
    if (crds === "extended") await extendCrds(plane);
    await recordStatuses(plane, recording, `${crds}-crds`);
    if (crds === "stock") await recordRoles(plane, recording);
    await recordInventory(plane, recording, `${crds}-crds`);
  });
}

export async function recordRelease(recording: Recording) {
  const version = (await outputOf(["--version"])).trim();
  if (version !== recording.version) throw new Error(`That build is ${version}, not ${recording.version}.`);
  await recordRules(recording);
  await Promise.all([recordSurface(recording), ...CRD_SETS.map((crds) => recordStored(recording, crds))]);
}
