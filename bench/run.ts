// The workloads by name, and what is run on each.
import { setTimeout as delay } from "node:timers/promises";
import {
  historyCrd,
  installCrd,
  startControlPlane,
  type ControlPlane,
  type Stabilizer,
} from "../test/support/index.ts";
import { measureCauses, type Causes } from "./causes.ts";
import { timeHelp, timeStatus, type StatusTimes } from "./commands.ts";
import { SIDECAR, stabilizer, stock, type Contender } from "./contenders.ts";
import { measureGate, type GateFigures } from "./gate.ts";
import { measureLeak, type Leak } from "./leak.ts";
import { measureNeighbours, type Neighbour } from "./neighbours.ts";
import { measureNotifications, type NotifyFigures } from "./notifications.ts";
import { measurePage, type PageFigures } from "./page.ts";
import { PEER_BIN } from "./peer.ts";
import { measurePods, type PodFigures } from "./pods.ts";
import { measureRollout, type Rollout } from "./rollout.ts";
import { Session, type ColdStart, type Latency } from "./session.ts";
import { commitToShards, shard, type ShardedCommit } from "./sharded.ts";
import { askProbe, peakMiB, type Spread } from "./usage.ts";
import { measureOwners, type OwnerFigures } from "./owners.ts";
import { measureVerdicts, type Verdicts } from "./verdicts.ts";
import { COMMIT, load, type Shape, type Tenant } from "./workloads.ts";

export interface Figures {
  coldStart: ColdStart;
  restMillicores?: number;
  churn?: { cpuSeconds: number; writes: number };
  latency?: Latency;
  floor?: { groupMs: Spread; conditionMs: Spread };
  coldStartFloorSeconds?: number;
  /** The reads of another cold start, made at once after the objects were created. */
  readsAfterRollout?: number;
  commit?: ShardedCommit;
  longestStallMs?: number;
  peakMiB: number;
}

export interface Comparison {
  shape: Shape;
  stabilizer: Figures;
  sidecar?: Figures;
  stock?: Figures;
}

export const SHAPES = {
  small: { syncs: 1, objects: 100 },
  large: { syncs: 1, objects: 5000 },
  fleet: { syncs: 200, objects: 25 },
  crowded: { syncs: 1, objects: 100, bystanders: 5000 },
  mixed: { syncs: 100, objects: 100, mixed: true },
  "fleet-x10": { syncs: 2000, objects: 25 },
  "large-x10": { syncs: 10, objects: 5000 },
  sharded: { syncs: 1, objects: 50_000, sharded: true },
} satisfies Record<string, Shape>;

export type ShapeName = keyof typeof SHAPES;

export interface Results {
  machine: { cpu?: string; cores: number; node: string; crds: string };
  bareNodeMiB: number;
  workloads: Partial<Record<ShapeName, Comparison>>;
  status?: StatusTimes;
  gate?: Record<string, GateFigures>;
  /** By workload, and then by the origin of the verdicts. */
  page?: Record<string, Record<string, PageFigures>>;
  help?: { helpMs: number; nodeMs: number };
  rollout?: Rollout;
  pods?: PodFigures[];
  verdicts?: Verdicts;
  leak?: Leak;
  neighbours?: Neighbour[];
  causes?: Causes;
  owners?: Record<string, OwnerFigures>;
  notifications?: { without: NotifyFigures; with: NotifyFigures };
}

export interface Settings {
  readonly samples: number;
  readonly runs: number;
  readonly neighbours?: readonly string[];
  readonly history?: boolean;
  readonly leakMinutes: number;
  readonly progress: (text: string) => void;
}

export const WORKLOADS = [
  "help",
  ...(Object.keys(SHAPES) as ShapeName[]),
  "gate",
  "ui-fleet",
  "ui-large",
  "rollout",
  "pods",
  "neighbours",
  "causes",
  "owners",
  "notifications",
  "verdicts",
  "leak",
] as const;

/** Runs one workload on a control plane of its own, and adds its figures to the results. */
export async function runWorkload(
  name: (typeof WORKLOADS)[number],
  results: Results,
  settings: Settings,
): Promise<void> {
  const { progress } = settings;
  if (name === "help") {
    results.help = await timeHelp();
    return;
  }
  if (name === "neighbours") {
    results.neighbours = await measureNeighbours(settings.neighbours, progress);
    return;
  }
  if (name === "notifications") {
    const without = await measureNotifications(false, progress);
    results.notifications = { without, with: await measureNotifications(true, progress) };
    return;
  }
  const needsPods = name === "verdicts" || name === "causes";
  const plane = await startControlPlane(needsPods ? { audit: false, controllerManager: true } : {});
  try {
    if (settings.history || name === "gate") await installCrd(plane.api, historyCrd());
    if (name === "leak") results.leak = await measureLeak(plane, settings.leakMinutes, progress);
    else if (name === "verdicts") results.verdicts = await measureVerdicts(plane, settings.runs, progress);
    else if (name === "gate") results.gate = await measureGate(plane, SHAPES.fleet, progress);
    else if (name === "causes") results.causes = await measureCauses(plane, progress);
    else if (name === "pods") results.pods = await measurePods(plane, progress);
    else if (name === "owners") results.owners = await measureOwners(plane, progress);
    else if (name === "ui-fleet" || name === "ui-large") {
      const shape = name === "ui-fleet" ? SHAPES["fleet-x10"] : SHAPES.large;
      results.page = { ...results.page, [name]: await measurePage(plane, shape, settings.samples, progress) };
    } else if (name === "rollout") {
      const [tenant] = await load(plane.api, { syncs: 1, objects: 500, deploymentEvery: 1 }, progress);
      results.rollout = await measureRollout(plane, tenant!);
    } else await compare(plane, name, results, settings);
  } finally {
    await plane.stop();
  }
}

/** For this long after an object has changed, a cold start reads its Pods, or what it owns. */
const RECENT = 62_000;

async function compare(plane: ControlPlane, name: ShapeName, results: Results, settings: Settings): Promise<void> {
  const shape: Shape = SHAPES[name];
  let tenants = await load(plane.api, shape, settings.progress);
  const recentUntil = performance.now() + RECENT;
  if (shape.sharded) tenants = [await shard(plane, tenants[0]!, COMMIT)];
  const tenfold = name.endsWith("-x10");
  const run = (who: string, contender: Contender, patience?: number): Promise<Figures> =>
    measure(plane, tenants, contender, { tenfold, patience, progress: (step) => settings.progress(`${who}: ${step}`) });

  const ours = stabilizer(settings.samples, [], true);
  const readsAfterRollout = name === "fleet" ? await readsOfColdStart(plane, tenants, ours) : undefined;
  // Those reads are by namespace, so they are too few to matter where there is only one.
  if (shape.syncs > 1) {
    settings.progress("letting the objects age");
    await delay(Math.max(recentUntil - performance.now(), 0));
  }
  const comparison: Comparison = { shape, stabilizer: { ...(await run("stabilizer", ours)), readsAfterRollout } };
  results.workloads[name] = comparison;
  // The sidecar's memory is compared with bare Node's, so it runs without the probe.
  if (name === "small") comparison.sidecar = await run("sidecar", stabilizer(settings.samples, SIDECAR));
  if (name === "fleet") {
    // The floor of the cold start has left the groups with no verdicts.
    await readsOfColdStart(plane, tenants, ours);
    results.status = await timeStatus(plane);
  }
  // Last, since the controller leaves alone a group that stock has written.
  const patience = tenfold ? Math.max(60, 11 * comparison.stabilizer.coldStart.seconds) : undefined;
  if (PEER_BIN && !shape.sharded) comparison.stock = await run("stock", stock, patience);
}

async function readsOfColdStart(
  plane: ControlPlane,
  tenants: readonly Tenant[],
  contender: Contender,
): Promise<number> {
  const session = await Session.start(plane, tenants, contender);
  return (await session.coldStart().finally(() => session.stop())).reads;
}

interface Course {
  readonly tenfold: boolean;
  /** The seconds after which a cold start is cut short, since the rest could change no verdict. */
  readonly patience?: number;
  readonly progress: (step: string) => void;
}

async function measure(
  plane: ControlPlane,
  tenants: readonly Tenant[],
  contender: Contender,
  { tenfold, patience, progress }: Course,
): Promise<Figures> {
  const ours = contender !== stock;
  const session = await Session.start(plane, tenants, contender);
  try {
    progress("cold start");
    const figures: Omit<Figures, "peakMiB"> = { coldStart: await session.coldStart(patience) };
    // At ten times the size, only the cold start is compared with stock.
    if (ours || !tenfold) {
      progress("churn");
      const { cpuSeconds, writes } = await session.churn();
      progress("rest");
      figures.restMillicores = await session.restMillicores();
      // Stock is followed for 30 s longer, and must not be charged for idling through them.
      figures.churn = { cpuSeconds: cpuSeconds - (contender.lag * figures.restMillicores) / 1e6, writes };
      progress("latency");
      figures.latency = await session.latency();
    }
    const patches = await session.writes();
    if (tenants[0]!.shards) {
      progress("commit");
      figures.commit = await commitToShards(plane, tenants[0]!);
    }
    const peak = peakMiB(session.child);
    if (contender.probed) figures.longestStallMs = (await askProbe(session.child as Stabilizer)).longestStallMs;
    if (ours) {
      progress("floor");
      figures.floor = {
        conditionMs: await session.floor("sync", patches, 20),
        groupMs: await session.floor("group", patches, 6),
      };
      if (!tenants[0]!.shards) figures.coldStartFloorSeconds = await session.coldStartFloor();
    }
    return { ...figures, peakMiB: peak };
  } finally {
    await session.stop();
  }
}
