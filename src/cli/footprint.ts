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

/** The heap for about 20,000 objects. From here TurboFan is worth its memory, since it halves event-loop stalls. */
const LARGE_HEAP = 40 * 2 ** 20;

/**
 * Makes V8 favour memory over speed. V8 reads these flags at each use, so they can be set in a running process. Do not
 * add the flags for the garbage collector's threads: changing those at run time crashes it.
 */
export function favourMemory(sidecar: boolean): void {
  for (const flag of FLAGS) setFlagsFromString(flag);
  // There is one sidecar per sync, so memory matters most. This collects after 2 MiB of heap growth instead of 8.
  if (sidecar) return setFlagsFromString("--optimize-for-size");
  const watch = setInterval(() => {
    if (getHeapStatistics().used_heap_size < LARGE_HEAP) return;
    setFlagsFromString("--turbofan");
    clearInterval(watch);
  }, 1000).unref();
}
