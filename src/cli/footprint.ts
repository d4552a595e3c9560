import { getHeapStatistics, setFlagsFromString } from "node:v8";

/** V8's defaults trade memory for throughput. The controller is mostly idle, so it needs the opposite. */
const FLAGS = [
  // The young generation stays at its first size instead of doubling to 32 MiB or more during the first lists.
  "--semi-space-growth-factor=1",
  // A full collection comes when the heap has grown by this much, rather than up to fourfold.
  "--heap-growing-percent=30",
  // The optimising compilers load 4 MiB of Node's code, and use up to 8 MiB more while they run.
  "--no-maglev",
  "--no-turbofan",
];

/**
 * There is one sidecar per sync, so memory matters most. It collects after 2 MiB of heap growth instead of 8, and does
 * without the baseline compiler's 2 MiB.
 */
const SIDECAR_FLAGS = ["--optimize-for-size", "--no-sparkplug"];

/** The heap from which a compiler is worth its memory. The second is that of about 20,000 objects. */
const LARGE_HEAP = { sidecar: 14 * 2 ** 20, standalone: 40 * 2 ** 20 };

/**
 * Makes V8 favour memory over speed. V8 reads these flags at each use, so they can be set in a running process. Do not
 * add the flags for the garbage collector's threads: changing those at run time crashes it.
 */
export function favourMemory(sidecar: boolean): void {
  for (const flag of sidecar ? [...FLAGS, ...SIDECAR_FLAGS] : FLAGS) setFlagsFromString(flag);
  const watch = setInterval(() => {
    if (getHeapStatistics().used_heap_size < LARGE_HEAP[sidecar ? "sidecar" : "standalone"]) return;
    setFlagsFromString(sidecar ? "--sparkplug" : "--turbofan");
    clearInterval(watch);
  }, 1000).unref();
}
