// What a process has used, from Linux's /proc and from the probe.
import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Child, Stabilizer } from "../test/support/index.ts";

/** Node's flags that load the probe. */
export const PROBE = ["--expose-gc", "--require", fileURLToPath(new URL("probe.cjs", import.meta.url))];

/** Of all its threads, user and system, in seconds. Neither Node nor Go ends a thread while it runs. */
export function cpuSeconds(child: Child): number {
  child.assertRunning();
  const tasks = `/proc/${child.pid}/task`;
  const nanoseconds = readdirSync(tasks).map((task) => parseInt(readFileSync(`${tasks}/${task}/schedstat`, "utf8")));
  return nanoseconds.reduce((sum, each) => sum + each) / 1e9;
}

function memoryMiB(child: Child, field: string): number {
  child.assertRunning();
  return Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))![1]) / 1024;
}

/** The most that was ever resident, the program's own file included. */
export const peakMiB = (child: Child): number => memoryMiB(child, "VmHWM");

export const residentMiB = (child: Child): number => memoryMiB(child, "VmRSS");

export interface Probed {
  readonly longestStallMs: number;
  /** The most CPU time that the main thread used without yielding. Measured only with `PROBE_TURNS` set. */
  readonly longestTurnCpuMs: number;
  readonly heapMiB: number;
}

export async function askProbe(stabilizer: Stabilizer): Promise<Probed> {
  const since = stabilizer.logs.length;
  stabilizer.process.kill("SIGUSR2");
  const { longestStallMs, longestTurnCpuMs, heapMiB } = await stabilizer.waitForLog("probe", since);
  return { longestStallMs, longestTurnCpuMs, heapMiB };
}

export interface Spread {
  readonly median: number;
  /** By nearest rank, so the slowest of fewer than 100 samples. */
  readonly p99: number;
  readonly samples: number;
}

export function spreadOf(values: readonly number[]): Spread {
  const sorted = values.toSorted((a, b) => a - b);
  const rank = (share: number): number => sorted[Math.ceil(share * sorted.length) - 1]!;
  return { median: rank(0.5), p99: rank(0.99), samples: sorted.length };
}
