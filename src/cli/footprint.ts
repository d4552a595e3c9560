import { setFlagsFromString } from "node:v8";

/** V8's defaults suit a busy server on a machine of its own. The controller mostly waits, and runs once per sync. */
const FLAGS = [
  // The young generation stays at its first size instead of doubling to 32 MiB or more during the first lists.
  "--semi-space-growth-factor=1",
  // A full collection comes when the heap has grown by this much, rather than up to fourfold.
  "--heap-growing-percent=30",
  // A small heap is collected after 2 MiB of growth rather than 8, and is compacted.
  "--optimize-for-size",
  // The optimising compilers page in 4 MiB of Node and cost as much CPU as they save: most time goes to JSON and TLS.
  "--no-turbofan",
  "--no-maglev",
];

/**
 * Makes V8 favour memory. These flags are read each time that they matter, so they work in a running process.
 * Those for the collector's threads are not, and crash it.
 */
export function favourMemory(): void {
  for (const flag of FLAGS) setFlagsFromString(flag);
}
