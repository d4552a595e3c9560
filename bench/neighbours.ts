// One namespace holds something costly, and changes it while another tenant's Deployment fails.
import { setTimeout as delay } from "node:timers/promises";
import * as kit from "../test/support/index.ts";
import type { Api, Child, KubeObject } from "../test/support/index.ts";
import { kubeconfigFor } from "./contenders.ts";
import { askProbe, cpuSeconds, peakMiB, PROBE } from "./usage.ts";
import { inParallel, range } from "./workloads.ts";

export interface Neighbour {
  readonly name: string;
  readonly startCpu: number;
  readonly changeCpu: number;
  /** From the server's reply to the other tenant's change until the benchmark's watch shows Failed. */
  readonly otherTenantMs: number;
  readonly longestStallMs: number;
  readonly longestTurnCpuMs: number;
  readonly peakMiB: number;
}

interface Content {
  readonly objects?: readonly KubeObject[];
  /** The first one loses an entry. */
  readonly groups: readonly KubeObject[];
  /** The names of the groups that have a sync. */
  readonly synced: readonly string[];
  readonly flags?: readonly string[];
}

const NAMESPACE = "neighbour";
const PATIENCE = 600_000;

const configMaps = (count: number, prefix = "settings"): KubeObject[] =>
  range(count).map((n) => kit.configMap(NAMESPACE, `${prefix}-${n}`));
const namesOf = (groups: readonly KubeObject[]): string[] => groups.map(({ metadata }) => metadata.name!);

/** Groups that each reach one group of 3,000 through this many subgroups of their own, or name it directly. */
function sharing(parents: number, branches = 0): Content {
  const parentOf = (name: string, children: string[]): KubeObject =>
    kit.resourceGroup(NAMESPACE, name, [], {
      spec: { subgroups: children.map((child) => ({ namespace: NAMESPACE, name: child })) },
    });
  const objects = configMaps(3000);
  const between = range(branches).map((n) => parentOf(`branch-${n}`, ["large"]));
  const above = range(parents).map((n) => parentOf(`parent-${n}`, branches ? namesOf(between) : ["large"]));
  const groups = [kit.resourceGroup(NAMESPACE, "large", objects), ...between, ...above];
  return { objects, groups, synced: namesOf(above) };
}

/** A synced group for each list of objects. */
function listing(lists: readonly KubeObject[][], objects?: KubeObject[]): Content {
  const groups = lists.map((list, n) => kit.resourceGroup(NAMESPACE, `group-${n}`, list));
  return { objects, groups, synced: namesOf(groups) };
}

export const NEIGHBOURS: Record<string, () => Content> = {
  past: () => sharing(200),
  raised: () => ({ ...sharing(200), flags: ["--namespace-limit", "1000000"] }),
  shared: () => sharing(25),
  branches: () => sharing(3, 6),
  "many-groups": () => {
    const objects = configMaps(80);
    return listing(Array<KubeObject[]>(1000).fill(objects), objects);
  },
  "many-kinds": () => listing([range(3000).map((n) => kit.resource(`g${n}.example/v1`, "Absent", NAMESPACE, "one"))]),
  full: () => {
    const lists = range(20).map((n) => configMaps(4980, `settings-${n}`));
    return listing(lists, lists.flat());
  },
  flood: () => listing(range(40).map((n) => configMaps(10_000, `absent-${n}`))),
};

export async function measureNeighbours(
  names: readonly string[] = Object.keys(NEIGHBOURS),
  progress: (text: string) => void,
): Promise<Neighbour[]> {
  const rows: Neighbour[] = [];
  for (const name of names) {
    const plane = await kit.startControlPlane({ audit: false });
    try {
      progress(`${name}: loading`);
      const content = NEIGHBOURS[name]!();
      await load(plane.api, content);
      progress(`${name}: measuring`);
      rows.push({ name, ...(await measure(plane, content)) });
    } finally {
      await plane.stop();
    }
  }
  return rows;
}

async function load(api: Api, { objects = [], groups, synced }: Content): Promise<void> {
  await api.create(kit.namespace(NAMESPACE));
  await inParallel(objects, (object) => api.create(object));
  // The server times out on many large groups at once.
  await inParallel(groups, (group) => api.create(group), 2);
  await inParallel(synced, async (name) => {
    const reconciler = await kit.Reconciler.create(api, { namespace: NAMESPACE, name });
    reconciler.current = kit.sha(1);
    await reconciler.finishSync();
  });
}

async function measure(plane: kit.ControlPlane, { groups, flags = [] }: Content): Promise<Omit<Neighbour, "name">> {
  const { api } = plane;
  const namespace = await plane.namespace();
  const web = kit.deployment(namespace, "web");
  const reconciler = await kit.Reconciler.create(api, { namespace });
  await reconciler.commit(kit.sha(1), [web]);
  const condition = await reconciler.record();
  const args = ["run", "--kubeconfig", kubeconfigFor(plane), "--metrics-address", "127.0.0.1:0", ...flags];
  const child = kit.spawnCli(args, { nodeFlags: PROBE, env: { PROBE_TURNS: "1" } });
  try {
    const { address } = await child.waitForLog("serving metrics");
    const scrape = async (): Promise<string> => (await fetch(`http://${address}/metrics`)).text();
    await condition.until("Succeeded", { timeout: PATIENCE });
    const startCpu = await cpuOnceQuiet(child);

    await api.patch(groups[0]!, [{ op: "remove", path: "/spec/resources/0" }]);
    await kit.setHealth(api, web, "failed");
    const changedAt = performance.now();
    await condition.until("Failed", { timeout: PATIENCE });
    const otherTenantMs = performance.now() - changedAt;
    const changeCpu = (await cpuOnceQuiet(child)) - startCpu;

    await scrape();
    const peak = peakMiB(child);
    const { longestStallMs, longestTurnCpuMs } = await askProbe(child);
    return { startCpu, changeCpu, otherTenantMs, longestStallMs, longestTurnCpuMs, peakMiB: peak };
  } finally {
    condition.stop();
    await child.stop("SIGKILL");
  }
}

/** Its CPU time, once it has used under a fifth of a core for 3 s, or after 3 minutes. Missing kinds cost some at rest. */
async function cpuOnceQuiet(child: Child): Promise<number> {
  for (let round = 0; round < 60; round++) {
    const before = cpuSeconds(child);
    await delay(3000);
    if (cpuSeconds(child) - before < 0.6) break;
  }
  return cpuSeconds(child);
}
