import { STABILIZING } from "./condition.ts";
import type { Sync } from "./sync.ts";

/** Config Sync reports on an apply every 5 s if anything has changed, so a longer time might never come. */
const QUIET_TIME = 3000;

/** Notices when someone else writes a sync's status. The first version that is seen counts as such a write. */
export class ReconcilerActivity {
  #version: string | undefined;
  #theirs = "";
  #lastWrite = 0;

  /** When the status will have been left alone for long enough that a write of ours is unlikely to conflict. */
  get quietAt(): number {
    return this.#lastWrite + QUIET_TIME;
  }

  observe({ resourceVersion, status, conditions }: Sync, now: number): void {
    if (resourceVersion === this.#version) return;
    const theirs = JSON.stringify({ ...status, conditions: conditions.filter(({ type }) => type !== STABILIZING) });
    if (theirs !== this.#theirs) this.#lastWrite = now;
    this.#version = resourceVersion;
    this.#theirs = theirs;
  }
}
