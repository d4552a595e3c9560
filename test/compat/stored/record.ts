// Has the build store one of everything in a cluster, and saves it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { configMap, entryOf, INVENTORY_ID, OWNING_INVENTORY, resourceGroup } from "../../support/index.ts";
import { annotated, startStabilizer, type Api, type ControlPlane, type Ref } from "../../support/index.ts";
import { outputOf, PACKAGE_ROOT } from "../build.ts";
import { database, setPhase, SHOP } from "../cluster.ts";
import type { Recording } from "../recordings.ts";
import { play, type SceneName } from "../scenes.ts";
import { FIRST_CALL, FOREIGN, INVENTORY, LATER_CALLS, makeCall } from "./inventory.ts";
import { snapshot } from "./snapshot.ts";

const REASONS: SceneName[] = ["root-sync", "failed", "blocked", "unobservable"];
const TRAILERS: SceneName[] = ["same-commit", "since", "spec-since"];
const ANNOTATIONS: SceneName[] = ["deadline", "soak", "grace", "ignore"];

const API_VERSIONS: Record<string, string> = { ConfigMap: "v1", Deployment: "apps/v1", Database: "example.com/v1" };

/** A sync, its group if it has one, and the group's members. */
async function playAndList(api: Api, name: SceneName): Promise<Ref[]> {
  const { sync, group } = (await play(api, name, { awaitMessage: true })).reconciler;
  const listed = (await api.find(group))?.spec.resources;
  const members = listed?.map(({ kind, namespace, name }: any) => {
    return { apiVersion: API_VERSIONS[kind], kind, metadata: { namespace, name } };
  });
  return members ? [sync, group, ...members] : [sync];
}

/** A kpt group with a subgroup, and with members that are another's, missing, and out of its reach. */
async function addKptGroups(api: Api): Promise<Ref[]> {
  const shared = await api.create(annotated(configMap(SHOP, "shared"), { [OWNING_INVENTORY]: "another" }));
  const db = await setPhase(api, await api.create(database("part")), "Failed");
  const part = await api.create(resourceGroup(SHOP, "part", [db]));
  const members = [shared, configMap(SHOP, "missing"), configMap("default", "out-of-reach")];
  const extra = {
    metadata: { labels: { [INVENTORY_ID]: "package" } },
    spec: { subgroups: [{ namespace: SHOP, name: "part" }] },
  };
  const whole = await api.create(resourceGroup(SHOP, "package", members, extra));
  await api.waitFor(
    whole,
    (group) => entryOf(group, "shared") && group.status.subgroupStatuses?.[0].status === "Failed",
  );
  return [whole, part, shared, db];
}

/** Runs a controller for as long as `work` takes, and then until it has written all that it wants to. */
async function underController<T>(flags: string[], work: () => Promise<T>): Promise<T> {
  const controller = await startStabilizer(flags);
  const result = await work();
  await controller.idle();
  await controller.stop();
  return result;
}

export async function recordStatuses(plane: ControlPlane, recording: Recording, folder: string) {
  const { api } = plane;
  const cluster = ["--kubeconfig", plane.kubeconfig()];
  const samples: Record<string, Ref[]> = {};
  const sidecar = [...cluster, "--sync-name", "sidecar", "--sync-namespace", SHOP, "--soak", "1h"];
  samples.sidecar = await underController(sidecar, () => playAndList(api, "sidecar"));
  await underController(cluster, async () => {
    const scenes = [...REASONS, ...TRAILERS, ...ANNOTATIONS];
    samples["kpt-groups"] = await addKptGroups(api);
    await Promise.all(scenes.map(async (name) => (samples[name] = await playAndList(api, name))));
  });

  const { syncs } = JSON.parse(await outputOf(["status", "-o", "json", ...cluster])).clusters[0];
  for (const [name, refs] of Object.entries(samples)) {
    const objects = await Promise.all(refs.map((ref) => snapshot(api, ref)));
    const report = syncs.find((sync: any) => sync.name === name);
    recording.write(`${folder}/statuses/${name}.yaml`, { objects, report });
  }
}

/** The roles that the manifests install, and those that `rbac` prints for the groups now in the cluster. */
export async function recordRoles(plane: ControlPlane, recording: Recording) {
  const shipped = readFileSync(join(PACKAGE_ROOT, "manifests/account/status-writer.yaml"), "utf8");
  const printed = await outputOf(["rbac", "--kubeconfig", plane.kubeconfig()]);
  recording.writeRaw("roles.yaml", `${shipped}---\n${printed.replace(/^---\n/, "")}`);
}

export async function recordInventory(plane: ControlPlane, recording: Recording, folder: string) {
  await makeCall(plane, FIRST_CALL);
  await plane.api.patch(INVENTORY, FOREIGN);
  // The other writer has raised the generation, and the client now catches up with that.
  await makeCall(plane, FIRST_CALL);
  const group = await snapshot(plane.api, INVENTORY);
  const later = [];
  for (const call of LATER_CALLS) later.push({ call, result: await makeCall(plane, call) });
  recording.write(`${folder}/inventory.yaml`, { call: FIRST_CALL, group, later });
}
