import { setFlagsFromString } from "node:v8";

/** V8's defaults suit a busy server on a machine of its own. The controller mostly waits. */
const FLAGS = [
  // The young generation stays at its first size instead of doubling to 32 MiB or more during the first lists.
  "--semi-space-growth-factor=1",
  // A full collection comes when the heap has grown by this much, rather than up to fourfold.
  "--heap-growing-percent=30",
  "--no-maglev",
];

/** A sidecar's memory is paid once for each sync, and it never has more than one group to go through. */
const SIDECAR_FLAGS = [
  // A small heap is collected after 2 MiB of growth rather than 8.
  "--optimize-for-size",
  // The optimising compiler pages in 4 MiB of Node, and works in as much again.
  "--no-turbofan",
];

/**
 * Makes V8 favour memory. These flags are read each time that they matter, so they work in a running process.
 * Those for the collector's threads are not, and crash it.
 */
export function favourMemory(sidecar: boolean): void {
  for (const flag of sidecar ? [...FLAGS, ...SIDECAR_FLAGS] : FLAGS) setFlagsFromString(flag);
}
