// The targets, each a ratio or a count within one run.
import type { Comparison, Results, ShapeName } from "./run.ts";

export interface Target {
  readonly target: string;
  readonly value: number;
  readonly relation: keyof typeof RELATIONS;
  readonly limit: number;
  readonly met: boolean;
}

const RELATIONS = {
  "<": (value: number, limit: number) => value < limit,
  "<=": (value: number, limit: number) => value <= limit,
  ">=": (value: number, limit: number) => value >= limit,
};

const FASTER_THAN_STOCK: Partial<Record<ShapeName, number>> = { small: 100, fleet: 100, large: 20 };
const LEANER_THAN_STOCK: readonly ShapeName[] = ["large", "fleet", "crowded"];

const ratio = (a?: number, b?: number): number | undefined => (a === undefined || b === undefined ? undefined : a / b);

/** A target whose figures were not measured in this run is left out. */
export function targetsOf({ workloads, bareNodeMiB, status, help, rollout, leak }: Results): Target[] {
  const targets: Target[] = [];
  const add = (target: string, value: number | undefined, relation: Target["relation"], limit?: number): void => {
    if (value === undefined || limit === undefined) return;
    targets.push({ target, value, relation, limit, met: RELATIONS[relation](value, limit) });
  };

  for (const [name, { shape, stabilizer: ours, stock }] of Object.entries(workloads) as [ShapeName, Comparison][]) {
    const { coldStart, latency, floor, churn } = ours;
    const groupSpeed = ratio(stock?.latency?.groupMs.median, latency?.groupMs.median);
    add(`${name}: change to group status, times faster than stock`, groupSpeed, ">=", FASTER_THAN_STOCK[name]);
    const overFloor = ratio(latency?.conditionMs?.median, floor?.conditionMs.median);
    add(`${name}: change to Stabilizing, times the floor`, overFloor, "<=", 3);
    add(`${name}: cold start, times faster than stock`, ratio(stock?.coldStart.seconds, coldStart.seconds), ">=", 10);
    // Discovery, schemas and watches take a fixed number, and a page should hold 100 objects or more.
    const listed = shape.syncs * (shape.objects + 2) + (shape.bystanders ?? 0);
    add(`${name}: reads at a cold start`, coldStart.reads, "<=", 30 + Math.ceil(listed / 100));
    add(`${name}: most writes to one group or sync at a cold start`, coldStart.mostWritesToOneObject, "<=", 1);
    if (LEANER_THAN_STOCK.includes(name))
      add(`${name}: peak memory, times stock's`, ratio(ours.peakMiB, stock?.peakMiB), "<", 1);
    add(`${name}: CPU under churn, times stock's`, ratio(churn?.cpuSeconds, stock?.churn?.cpuSeconds), "<=", 1);
    add(`${name}: writes under churn`, churn?.writes, "<=", 0);
    add(`${name}: longest stall of the event loop, ms`, ours.longestStallMs, "<", 200);
  }

  const { small, crowded } = workloads;
  add("small sidecar: peak memory, times bare Node's", ratio(small?.sidecar?.peakMiB, bareNodeMiB), "<=", 1.5);
  add("crowded: peak memory, times small's", ratio(crowded?.stabilizer.peakMiB, small?.stabilizer.peakMiB), "<=", 1.2);
  for (const name of ["fleet", "large"] as const) {
    const [tenfold, plain] = [workloads[`${name}-x10`]?.stabilizer, workloads[name]?.stabilizer];
    add(
      `${name}-x10: cold start, times ${name}'s`,
      ratio(tenfold?.coldStart.seconds, plain?.coldStart.seconds),
      "<=",
      12,
    );
    add(`${name}-x10: peak memory, times ${name}'s`, ratio(tenfold?.peakMiB, plain?.peakMiB), "<=", 12);
  }
  add("rollout: writes of the group a second", rollout?.writesPerSecond, "<=", 1.1);
  add("rollout: first change to first write, ms", rollout?.firstWriteMs, "<=", 100);
  add("leak: heap at the end, times the start's", ratio(leak?.after.heapMiB, leak?.before.heapMiB), "<=", 1.1);
  add("leak: open watches at the end", leak?.after.watches, "<=", leak?.before.watches);
  add("status: times faster than nomos", ratio(status?.nomosMs, status?.statusMs), ">=", 5);
  add("--help: times bare Node's start", ratio(help?.helpMs, help?.nodeMs), "<=", 2);
  return targets;
}
