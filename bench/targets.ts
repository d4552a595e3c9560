// The targets, each judged within one run.
import type { Comparison, Results, ShapeName } from "./run.ts";

export interface Target {
  readonly target: string;
  /** Set for a target that is judged on each workload. */
  readonly workload?: ShapeName;
  readonly value: number;
  readonly relation: keyof typeof RELATIONS;
  readonly limit: number;
  readonly met: boolean;
}

const RELATIONS = {
  "<": (value: number, limit: number) => value < limit,
  "≤": (value: number, limit: number) => value <= limit,
  "≥": (value: number, limit: number) => value >= limit,
};

const FASTER_THAN_STOCK: Partial<Record<ShapeName, number>> = { small: 100, fleet: 100, large: 20, sharded: 100 };
const LEANER_THAN_STOCK: readonly ShapeName[] = ["large", "fleet", "crowded"];

const LONGEST_STALL = 100;

const ratio = (a?: number, b?: number): number | undefined => (a === undefined || b === undefined ? undefined : a / b);

/** A target whose figures were not measured in this run is left out. */
export function targetsOf(results: Results): Target[] {
  const { workloads, bareNodeMiB, status, gate, page, help, rollout, pods, owners, neighbours, verdicts, leak } =
    results;
  const targets: Target[] = [];
  const adder =
    (workload?: ShapeName) =>
    (target: string, value: number | undefined, relation: Target["relation"], limit?: number): void => {
      if (value === undefined || limit === undefined) return;
      targets.push({ target, workload, value, relation, limit, met: RELATIONS[relation](value, limit) });
    };

  for (const [name, { shape, stabilizer: ours, stock }] of Object.entries(workloads) as [ShapeName, Comparison][]) {
    const add = adder(name);
    const { coldStart, latency, floor, churn } = ours;
    const tenfold = name.endsWith("-x10");
    // Stock cannot hold the sharded inventory, so that is compared with the largest one that it can.
    const rival = shape.sharded ? workloads.large?.stock : stock;
    const groupSpeed = ratio(rival?.latency?.groupMs.median, latency?.groupMs.median);
    add("change to group status, times faster than stock", groupSpeed, "≥", FASTER_THAN_STOCK[name]);
    add(
      "change to Stabilizing, times the floor",
      ratio(latency?.conditionMs?.median, floor?.conditionMs.median),
      "≤",
      3,
    );
    if (tenfold) {
      const last = ratio(coldStart.conditionSeconds, ours.coldStartFloorSeconds);
      add("cold start to the last condition, times the floor", last, "≤", 1.25);
    } else add("cold start, times faster than stock", ratio(stock?.coldStart.seconds, coldStart.seconds), "≥", 10);
    const listed = shape.syncs * (shape.objects + 2) + (shape.bystanders ?? 0);
    add(
      "cold start, reads per 100 objects beyond the first 30",
      Math.max(coldStart.reads - 30, 0) / (listed / 100),
      "≤",
      1,
    );
    add("cold start, most writes to one group or sync", coldStart.mostWritesToOneObject, "≤", 1);
    if (LEANER_THAN_STOCK.includes(name))
      add("peak memory, times stock's", ratio(ours.peakMiB, stock?.peakMiB), "<", 1);
    add("CPU under churn, times stock's", ratio(churn?.cpuSeconds, stock?.churn?.cpuSeconds), "≤", 1);
    add("writes under churn", churn?.writes, "≤", 0);
    const tenth = tenfold ? workloads[name.slice(0, -4) as ShapeName]?.stabilizer : undefined;
    add("cold start, times that at a tenth of the size", ratio(coldStart.seconds, tenth?.coldStart.seconds), "≤", 12);
    add("peak memory, times that at a tenth of the size", ratio(ours.peakMiB, tenth?.peakMiB), "≤", 12);
    add("longest stall of the event loop, ms", ours.longestStallMs, "<", LONGEST_STALL);
    add("CPU at rest, millicores", ours.restMillicores, "<", 1);
    if (shape.sharded) add("peak memory, MiB", ours.peakMiB, "<", 200);
  }

  const add = adder();
  const { small, crowded } = workloads;
  add("small sidecar's peak memory, times bare Node's", ratio(small?.sidecar?.peakMiB, bareNodeMiB), "≤", 1.5);
  add("crowded's peak memory, times small's", ratio(crowded?.stabilizer.peakMiB, small?.stabilizer.peakMiB), "≤", 1.2);
  add("rollout: writes of the group a second", rollout?.writesPerSecond, "≤", 1.1);
  add("rollout: first change to first write, ms", rollout?.firstWriteMs, "≤", 100);
  add("leak run: heap at the end, times the start's", ratio(leak?.after.heapMiB, leak?.before.heapMiB), "≤", 1.1);
  add("leak run: open watches beyond the start's", leak && leak.after.watches - leak.before.watches, "≤", 0);
  add("`status -o table`, times faster than `nomos status`", ratio(status?.nomosMs, status?.tableMs), "≥", 3);
  for (const [form, { peakMiB }] of Object.entries(gate ?? {})) add(`\`wait --all\`, ${form}: MiB`, peakMiB, "<", 100);
  add("`--help`, times bare Node's start", ratio(help?.helpMs, help?.nodeMs), "≤", 2);
  for (const [name, origins] of Object.entries(page ?? {})) {
    const worst = (figure: "usableMs" | "slowestChangeMs" | "longestTaskMs"): number =>
      Math.max(...Object.values(origins).map((figures) => figures[figure]));
    add(`${name}: the page is usable, ms`, worst("usableMs"), "≤", 2000);
    add(`${name}: slowest change to the screen, ms`, worst("slowestChangeMs"), "≤", 500);
    add(`${name}: longest task of the page, ms`, worst("longestTaskMs"), "<", 200);
  }
  add("small sidecar's CPU at rest, millicores", small?.sidecar?.restMillicores, "<", 1);
  const [fewer, many] = pods ?? [];
  if (fewer && many) {
    add("pods: peak memory above rest, MiB", many.peakMiB - many.restMiB, "≤", 40);
    add("pods: reads for five times the workloads, times as many", many.reads / fewer.reads, "≤", 2);
    add("pods: watches of Pods left afterwards", fewer.watchesLeft + many.watchesLeft, "≤", 0);
    add(
      "pods: longest stall of the event loop, ms",
      Math.max(fewer.longestStallMs, many.longestStallMs),
      "<",
      LONGEST_STALL,
    );
  }
  const ownersStall = owners && Math.max(...Object.values(owners).map(({ longestStallMs }) => longestStallMs));
  add("owners: longest stall of the event loop, ms", ownersStall, "<", LONGEST_STALL);
  if (neighbours) {
    const changeCpu = (wanted: string): number | undefined => neighbours.find(({ name }) => name === wanted)?.changeCpu;
    const stall = Math.max(...neighbours.map(({ longestStallMs }) => longestStallMs));
    add("neighbours: longest stall of the event loop, ms", stall, "<", LONGEST_STALL);
    add("neighbours: CPU for 200 parents, times that for 25", ratio(changeCpu("raised"), changeCpu("shared")), "≤", 10);
  }
  if (verdicts) {
    const { failing, slow, mending, good, baseline } = verdicts;
    const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
    const healthy = [...slow, ...mending, good];
    const wrong = [...failing, ...healthy].map(({ runs, live, published }) => 2 * runs - live.right - published.right);
    const slowest = failing.flatMap(({ live, published }) => [live.slowestSeconds, published.slowestSeconds]);
    const delay = (way: "live" | "published"): number => good[way].medianSeconds - baseline![way].medianSeconds;
    add("verdicts: wrong exit codes or causes", sum(wrong), "≤", 0);
    add("verdicts: Failed published for a healthy commit", sum(healthy.map((row) => row.failedPublished)), "≤", 0);
    add("verdicts: slowest failure, s", Math.max(...slowest), "≤", 90);
    add(
      "verdicts: good commit, s later than the baseline",
      baseline && Math.max(delay("live"), delay("published")),
      "≤",
      1,
    );
  }
  return targets;
}
