import { getHeapStatistics, setFlagsFromString } from "node:v8";

/** V8's defaults suit a busy server on a machine of its own. The controller mostly waits. */
const FLAGS = [
  // The young generation stays at its first size instead of doubling to 32 MiB or more during the first lists.
  "--semi-space-growth-factor=1",
  // A full collection comes when the heap has grown by this much, rather than up to fourfold.
  "--heap-growing-percent=30",
  // The optimising compilers page in 4 MiB of Node, and work in up to twice that.
  "--no-maglev",
  "--no-turbofan",
];

/** A heap of this size holds some 20,000 objects. Then the optimising compiler halves the stalls, and its cost is small. */
const LARGE_HEAP = 40 * 2 ** 20;

/**
 * Makes V8 favour memory. These flags are read each time that they matter, so they work in a running process.
 * Those for the collector's threads are not, and crash it.
 */
export function favourMemory(sidecar: boolean): void {
  for (const flag of FLAGS) setFlagsFromString(flag);
  // A sidecar's memory is paid once for each sync. This collects a small heap after 2 MiB of growth rather than 8.
  if (sidecar) return setFlagsFromString("--optimize-for-size");
  const watch = setInterval(() => {
    if (getHeapStatistics().used_heap_size < LARGE_HEAP) return;
    setFlagsFromString("--turbofan");
    clearInterval(watch);
  }, 1000).unref();
}
